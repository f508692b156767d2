import { DEFAULT_RULES } from "../../../protocols/core/rule-defaults.ts";
import { Engine } from "../../../src/engine/engine.ts";
import { createLog } from "../../../src/system/log.ts";
import { APPLICATION_TABLES } from "../../../src/tables.ts";
import { Disk, MemoryStore } from "../../fakes/memory-store.ts";
import { ScriptedChat, ScriptedPager, ScriptedWakeSender } from "../../fakes/scripted-adapters.ts";
import { VirtualClock } from "../../fakes/virtual-clock.ts";

const byHandle = (members) => new Map(members.map((each) => [each.handle, each]));
const agent = (handle, accounts, more = {}) => ({
  ...{ role: "agent", handle, accounts, owner: "lead", hasToken: true, aliases: [], domains: [], reportOnly: false },
  ...more,
});

/** A real engine on a virtual clock, with two scripted platforms, red and blue, a doorbell and a pager. */
export class EngineHarness {
  readonly clock: VirtualClock;
  readonly disk: Disk;
  readonly red: ScriptedChat;
  readonly blue: ScriptedChat;
  readonly wakeSender: ScriptedWakeSender;
  readonly pager: ScriptedPager;
  readonly logged = [];
  engine!: Engine;
  store!: MemoryStore;

  /** Give another rig's clock and disk for a second node. */
  constructor({ clock = new VirtualClock(), disk = new Disk() } = {}) {
    this.clock = clock;
    this.disk = disk;
    this.red = new ScriptedChat(clock);
    this.blue = new ScriptedChat(clock);
    this.wakeSender = new ScriptedWakeSender(clock);
    this.pager = new ScriptedPager(clock);
  }

  /** The owner `lead` is on both platforms and has the pager. `vega` has the doorbell. Only `humans` is a mirror. */
  config({ rooms = ["work", "side"], platforms = ["red", "blue"], settings = {}, team = {} } = {}) {
    const setup = (name) => ({
      settings: settings[name],
      rooms: new Map(rooms.map((room) => [room, room])),
      members: [],
    });
    return {
      store: "memory",
      http: { host: "127.0.0.1", port: 8470, allowedHosts: [] },
      platforms: new Map(platforms.map((name) => [name, { platform: this[name].platform, setup: setup(name) }])),
      tokens: new Map(),
      wakes: new Map([["vega", { method: this.wakeSender.method }]]),
      pagers: new Map([["lead", [{ kind: this.pager.kind }]]]),
      team: {
        name: "acme",
        timezone: "UTC",
        rules: DEFAULT_RULES,
        owners: byHandle([{ role: "owner", handle: "lead", accounts: { red: "1", blue: "b1" }, hasPager: true }]),
        agents: byHandle([
          agent("juno", { red: "2" }),
          agent("atlas", { red: "3" }),
          agent("twin", { red: "3" }),
          agent("vega", {}, { wakesPerHour: 60 }),
        ]),
        rooms: new Map(rooms.map((name) => [name, { name, mirror: name === "humans" && "decisions", platforms }])),
        defaultRoom: "work",
        secrets: [],
        ...team,
      },
    };
  }

  async start({ shared = false, observe = false, url = "http://127.0.0.1:1", ...shape } = {}) {
    const log = createLog({ level: "info", stream: { write: (line) => this.logged.push(JSON.parse(line)) } });
    this.store = new MemoryStore(this.disk, this.clock, shared);
    this.engine = new Engine({
      tables: APPLICATION_TABLES,
      config: this.config(shape),
      store: this.store,
      log,
      clock: this.clock,
      observe,
    });
    await this.clock.finish(this.engine.start(url));
    return this;
  }

  /** Nothing more reaches the disk, as after `kill -9`. */
  async crash() {
    this.store.failing = "all";
    await this.clock.finish(this.engine.stop());
  }

  decide(work) {
    return this.clock.finish(this.engine.decide(work));
  }

  /** Has the rules send these, in one batch. */
  send(...sends) {
    return this.decide((ctx) => {
      for (const send of sends) ctx.send({ to: [], about: [], ...send });
    });
  }

  undeliverable() {
    return this.clock.finish(this.engine.undeliverable());
  }

  get bugs() {
    return this.logged.filter((entry) => entry.err);
  }
}

export const line = (text, route = {}, more = {}) => ({
  kind: "mirror",
  text: [text],
  route: { via: "room", room: "work", platforms: ["red"], ...route },
  ...more,
});

/** Something that never answers. */
export const hang = () => new Promise(() => {});
