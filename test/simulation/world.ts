import { postMessage } from "../../protocols/messages/api-post.ts";
import { Unavailable } from "../../src/store/unavailable.ts";
import { Disk } from "../fakes/memory-store.ts";
import { failure } from "../fakes/scripted-adapters.ts";
import { Host } from "./host.ts";
import { InvariantChecker } from "./invariants.ts";
import { Platform } from "./platform.ts";
import { SECOND, SeededRandom } from "./random.ts";
import { hasSchedules, routinesFor } from "./schedules.ts";
import { randomTeam } from "./team.ts";
import { LONGEST_PAUSE_MS, Timeline } from "./timeline.ts";

/** A fault put into the store or an adapter on purpose, to prove that the simulation would notice it. */
export type InjectedBug = "early-ack" | "no-fence" | "blind-resend";

/** A longer story that some seeds have beside their random traffic, and how likely each is. */
const EPISODES = { flood: 0.15, backlog: 0.15, relapse: 0.25, setBack: 0.1, approvals: 0.2, waiting: 0.3 };
export type Episode = keyof typeof EPISODES;

export interface Options {
  /** Gives the seed this episode and no other. */
  readonly episode?: Episode;
  readonly plant?: InjectedBug;
  /** Is told each step. */
  readonly print?: (line: string) => void;
}

/** A random team, its platforms, its store and the one or two nodes that serve it. */
export class World {
  readonly random: SeededRandom;
  readonly timeline: Timeline;
  readonly episodes: Episode[];
  readonly plant: InjectedBug | undefined;
  readonly tracing: boolean;
  readonly disk = new Disk();
  readonly shared: boolean;
  readonly rates;
  readonly platforms: Platform[];
  readonly team;
  readonly hosts: Host[] = [];
  readonly audit: InvariantChecker;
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
    const random = new SeededRandom(seed, print);
    this.random = random;
    this.plant = plant;
    this.tracing = print !== undefined;
    this.timeline = new Timeline(random);
    this.episodes = episode
      ? [episode]
      : (Object.keys(EPISODES) as Episode[]).filter((name) => random.odds(EPISODES[name]));
    // Without random faults to excuse a delay, the bounds on pages are tight.
    const calm = random.odds(0.4);
    const rate = (most: number) => (calm ? 0 : random.rate(most));
    this.rates = {
      crash: rate(0.015),
      // A missing fence shows only where one node freezes and another takes over.
      freeze: plant === "no-fence" ? 0.05 : rate(0.015),
      store: rate(0.08),
      event: rate(0.4),
      call: rate(0.4),
      refusal: rate(0.03),
    };
    const nodes = plant === "no-fence" ? 2 : random.between(1, 2);
    this.shared = nodes > 1 || random.odds(0.3);
    const names = ["red", "blue", "green"].slice(0, random.between(1, 3));
    this.platforms = names.map((name) => new Platform(this, name));
    this.team = randomTeam(random, names);
    if (hasSchedules(seed) && !episode) this.team.routines = routinesFor(this.team, random.clock.now());
    this.audit = new InvariantChecker(this);
    for (let slot = 0; slot < nodes; slot++) this.#boot(slot);
  }

  /** A call from a process to the outside world, which may fail before or after `act` has its effect. */
  async call(host: Host, what: string, act: () => object) {
    const { random, rates } = this;
    // The engine runs on for a moment after a kill that came in the middle of its turn.
    if (host.dead) await host.sleep(0);
    this.lastCallAt = host.elapsed();
    const passing = ["retry", "limited", "unknown", "unanswered"];
    const fault = random.strikes(rates.call) ? random.pick(passing) : random.strikes(rates.refusal) && "permanent";
    random.trace(`${host.name} calls ${what.slice(0, 200).replaceAll("\n", "⏎")} → ${fault || "ok"}`);
    if (fault) this.timeline.trouble(LONGEST_PAUSE_MS);
    const value = !fault || fault === "unanswered" ? act() : undefined;
    await host.step("with a call in flight");
    if (random.strikes(0.05)) await host.sleep(random.between(1, 5 * SECOND));
    if (fault === "limited") return failure("retry", { retryAfterMs: random.between(1, 5) * SECOND });
    return fault ? failure(fault === "unanswered" ? "unknown" : fault) : { ok: true, ...value };
  }

  /** Posts through the API as a client does: to any node, and again under the same key until it is answered. */
  async post(from: string, draft) {
    const { random } = this;
    for (;;) {
      const host = random.pick(this.hosts);
      const receipt = await new Promise((resolve, reject) => {
        const lost = () => resolve(undefined);
        if (host.dead) return lost();
        host.onDeath.add(lost);
        const refused = (error) => (error instanceof Unavailable ? lost() : reject(error));
        host.soon(() => host.engine.decide((ctx) => postMessage(ctx, from, draft)).then(resolve, refused));
      });
      if (receipt) this.audit.answered(draft, receipt);
      if (receipt && !random.strikes(this.rates.event)) return;
      await random.clock.sleep(random.between(50, 2 * SECOND));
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
    const method = { repeatable: false, load: async () => ({ send: record(this.rings, "a doorbell") }) };
    const kind = { type: "beeper", load: async () => ({ alert: record(this.alerts, "a pager") }) };
    const setUp = (platform: Platform) => {
      const rooms = [...team.rooms.values()].filter(({ platforms }) => platforms.includes(platform.name));
      return {
        platform: { load: async () => ({ connect: ({ discovering }) => platform.adapterFor(host, discovering) }) },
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
    const { random } = this;
    const host = new Host(this, `node${slot}.${++this.#starts}`);
    this.hosts[slot] = host;
    const downtime = this.#downtimes.at(-1);
    if (downtime) downtime.to = Math.min(downtime.to, host.elapsed());
    host.onDeath.add(() => {
      if (this.hosts.every(({ dead }) => dead)) this.#downtimes.push({ from: host.elapsed(), to: Infinity });
      random.clock.after(random.between(1, random.pick([1, 12]) * SECOND), () => this.#boot(slot));
    });
    host.soon(() => host.start());
  }
}
