import { postMessage } from "../../protocols/messages/api-post.ts";
import { Unavailable } from "../../src/engine/unavailable.ts";
import { Disk } from "../fakes/memory-store.ts";
import { failure } from "../fakes/scripted-adapters.ts";
import { Audit } from "./audit.ts";
import { Chance, SECOND } from "./chance.ts";
import { Host } from "./host.ts";
import { Platform } from "./platform.ts";
import { randomTeam } from "./team.ts";
import { LONGEST_PAUSE_MS, Timeline } from "./timeline.ts";

/** A fault put into the store or an adapter on purpose, to prove that the simulation would notice it. */
export type Plant = "early-ack" | "no-fence" | "blind-resend";

/** A longer story that some seeds have beside their random traffic, and how likely each is. */
const EPISODES = { flood: 0.15, backlog: 0.15, relapse: 0.25, setBack: 0.1 };
export type Episode = keyof typeof EPISODES;

export interface Options {
  /** Gives the seed this episode and no other. */
  readonly episode?: Episode;
  readonly plant?: Plant;
  /** Is told each step. */
  readonly print?: (line: string) => void;
}

/** A random team, its platforms, its store and the one or two nodes that serve it. */
export class World {
  readonly chance: Chance;
  readonly timeline: Timeline;
  readonly episodes: Episode[];
  readonly plant: Plant | undefined;
  readonly tracing: boolean;
  readonly disk = new Disk();
  readonly shared: boolean;
  readonly rates;
  readonly platforms: Platform[];
  readonly team;
  readonly hosts: Host[] = [];
  readonly audit: Audit;
  /** What reached the pagers and the doorbells. */
  readonly alerts = [];
  readonly rings = [];
  /** The invariants that have been broken. */
  readonly faults: string[] = [];
  storeDown = false;
  outages = 0;
  /** When anything was last sent, or tried. */
  lastCallAt = 0;
  #starts = 0;
  /** The spans in which no process was running. */
  readonly #downtimes: { from: number; to: number }[] = [];

  constructor(seed: number, { episode, plant, print }: Options) {
    const chance = new Chance(seed, print);
    this.chance = chance;
    this.plant = plant;
    this.tracing = print !== undefined;
    this.timeline = new Timeline(chance);
    this.episodes = episode
      ? [episode]
      : (Object.keys(EPISODES) as Episode[]).filter((name) => chance.odds(EPISODES[name]));
    // Without random faults to excuse a delay, the bounds on pages are tight.
    const calm = chance.odds(0.4);
    const rate = (most: number) => (calm ? 0 : chance.rate(most));
    this.rates = {
      crash: rate(0.015),
      // A missing fence shows only where one node freezes and another takes over.
      freeze: plant === "no-fence" ? 0.05 : rate(0.015),
      store: rate(0.08),
      event: rate(0.4),
      call: rate(0.4),
      refusal: rate(0.03),
    };
    const nodes = plant === "no-fence" ? 2 : chance.between(1, 2);
    this.shared = nodes > 1 || chance.odds(0.3);
    const names = ["red", "blue", "green"].slice(0, chance.between(1, 3));
    this.platforms = names.map((name) => new Platform(this, name));
    this.team = randomTeam(chance, names);
    this.audit = new Audit(this);
    for (let slot = 0; slot < nodes; slot++) this.#boot(slot);
  }

  /** A call from a process to the outside world, which may fail before or after `act` has its effect. */
  async call(host: Host, what: string, act: () => object) {
    const { chance, rates } = this;
    // The engine runs on for a moment after a kill that came in the middle of its turn.
    if (host.dead) await host.sleep(0);
    this.lastCallAt = host.elapsed();
    const passing = ["retry", "limited", "unknown", "unanswered"];
    const fault = chance.strikes(rates.call) ? chance.pick(passing) : chance.strikes(rates.refusal) && "permanent";
    chance.trace(`${host.name} calls ${what.slice(0, 200).replaceAll("\n", "⏎")} → ${fault || "ok"}`);
    if (fault) this.timeline.trouble(LONGEST_PAUSE_MS);
    const value = !fault || fault === "unanswered" ? act() : undefined;
    await host.step("with a call in flight");
    if (chance.strikes(0.05)) await host.sleep(chance.between(1, 5 * SECOND));
    if (fault === "limited") return failure("retry", { retryAfterMs: chance.between(1, 5) * SECOND });
    return fault ? failure(fault === "unanswered" ? "unknown" : fault) : { ok: true, ...value };
  }

  /** Posts through the API as a client does: to any node, and again under the same key until it is answered. */
  async post(from: string, draft) {
    const { chance } = this;
    for (;;) {
      const host = chance.pick(this.hosts);
      const receipt = await new Promise((resolve, reject) => {
        const lost = () => resolve(undefined);
        if (host.dead) return lost();
        host.onDeath.add(lost);
        const refused = (error) => (error instanceof Unavailable ? lost() : reject(error));
        host.soon(() => host.engine.decide((ctx) => postMessage(ctx, from, draft)).then(resolve, refused));
      });
      if (receipt) this.audit.answered(draft, receipt);
      if (receipt && !chance.strikes(this.rates.event)) return;
      await chance.clock.sleep(chance.between(50, 2 * SECOND));
    }
  }

  /** How much of the time between two moments no process was running. */
  downtime(from: number, to: number) {
    return this.#downtimes.reduce(
      (sum, span) => sum + Math.max(0, Math.min(to, span.to) - Math.max(from, span.from)),
      0,
    );
  }

  configFor(host: Host) {
    const { team } = this;
    const record = (list, what: string) => (message, attempt) =>
      this.call(host, `${what} ${JSON.stringify(message)}`, () => {
        list.push({ ...message, key: attempt.key, elapsed: host.elapsed() });
        return {};
      });
    const method = { repeatable: false, load: async () => ({ ring: record(this.rings, "a doorbell") }) };
    const kind = { type: "beeper", load: async () => ({ alert: record(this.alerts, "a pager") }) };
    const setUp = (platform: Platform) => {
      const rooms = [...team.rooms.values()].filter(({ platforms }) => platforms.includes(platform.name));
      return {
        platform: { load: async () => ({ connect: () => platform.adapterFor(host) }) },
        setup: { rooms: new Map(rooms.map(({ name }) => [name, name])), members: [] },
      };
    };
    const those = (members, has, value) => new Map([...members.values()].filter(has).map((m) => [m.handle, value]));
    return {
      store: "memory",
      http: { host: "127.0.0.1", port: 8470, allowedHosts: [] },
      platforms: new Map(this.platforms.map((platform) => [platform.name, setUp(platform)])),
      tokens: new Map(),
      wakes: those(team.agents, ({ wakesPerHour }) => wakesPerHour, { method }),
      pagers: those(team.owners, ({ hasPager }) => hasPager, [{ kind }]),
      team,
    };
  }

  /** Starts a node, and another in its place whenever it has died. */
  #boot(slot: number) {
    const { chance } = this;
    const host = new Host(this, `node${slot}.${++this.#starts}`);
    this.hosts[slot] = host;
    const downtime = this.#downtimes.at(-1);
    if (downtime) downtime.to = Math.min(downtime.to, host.elapsed());
    host.onDeath.add(() => {
      if (this.hosts.every(({ dead }) => dead)) this.#downtimes.push({ from: host.elapsed(), to: Infinity });
      chance.clock.after(chance.between(1, chance.pick([1, 12]) * SECOND), () => this.#boot(slot));
    });
    host.soon(() => host.start());
  }
}
