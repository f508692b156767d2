import { type Store, StoreError } from "../../adapters/store/port.ts";
import { Engine } from "../../src/engine/engine.ts";
import type { Clock } from "../../src/system/clock.ts";
import { createLog } from "../../src/system/log.ts";
import { APPLICATION_TABLES } from "../../src/tables.ts";
import { MemoryStore } from "../fakes/memory-store.ts";
import { SECOND } from "./random.ts";
import { LONGEST_PAUSE_MS } from "./timeline.ts";
import type { World } from "./world.ts";

/**
 * One run of the process, with the real engine in it. Every timer and every answer from outside comes through `after`,
 * so that a freeze holds them all and a crash loses them all.
 */
export class Host implements Clock {
  readonly name: string;
  readonly engine: Engine;
  dead = false;
  /** Called once it has crashed or stopped. */
  readonly onDeath = new Set<() => void>();
  readonly #world: World;
  #thawAt = 0;
  /** The store answers one connection's calls in order. */
  #line: Promise<unknown> = Promise.resolve();

  constructor(world: World, name: string) {
    this.#world = world;
    this.name = name;
    const write = (line: string) => {
      const { msg, err, cause = "", subject = "", delivery = "" } = JSON.parse(line);
      world.random.trace(`${name} logs: ${msg} ${subject}${delivery} ${cause}`);
      if (err) world.faults.push(`${name} logged a bug: ${msg}: ${err.stack}`);
    };
    const log = createLog({ level: world.tracing ? "debug" : "error", stream: { write } });
    this.engine = new Engine({
      tables: APPLICATION_TABLES,
      config: world.configFor(this),
      store: this.#store(),
      log,
      clock: this,
    });
  }

  now = () => this.#world.random.clock.now();
  elapsed = () => this.#world.random.clock.elapsed();
  random = () => this.#world.random.clock.random();
  soon = (run: () => void) => void this.after(0, run);
  sleep = (ms: number) => new Promise<void>((resolve) => this.after(ms, resolve));

  after(ms: number, callback: () => void) {
    const { clock } = this.#world.random;
    const due = () => {
      if (this.dead) return;
      if (this.#thawAt > clock.elapsed()) cancel = clock.after(this.#thawAt - clock.elapsed(), due);
      else callback();
    };
    let cancel = clock.after(ms, due);
    return () => cancel();
  }

  start() {
    this.#world.random.trace(`${this.name} starts`);
    // As the command does, it exits where a store of its own cannot be used.
    this.engine.start(`http://${this.name}`).catch((error) => {
      if (!(error instanceof StoreError)) this.#world.faults.push(`${this.name} failed to start: ${error.stack}`);
      this.die("exits");
    });
  }

  die(how: string) {
    if (this.dead) return;
    this.#world.random.trace(`${this.name} ${how}`);
    this.dead = true;
    this.#world.timeline.trouble(LONGEST_PAUSE_MS);
    for (const mourn of this.onDeath) mourn();
  }

  /** A point between two effects, at which the process may be killed or frozen, and which takes a moment. */
  async step(where: string) {
    const { random, rates } = this.#world;
    if (random.strikes(rates.crash)) this.die(`is killed ${where}`);
    else if (random.strikes(rates.freeze)) {
      this.#thawAt = this.elapsed() + random.between(1, 8 * SECOND);
      this.#world.timeline.frozenMs += this.#thawAt - this.elapsed();
      this.#world.timeline.trouble(LONGEST_PAUSE_MS);
      random.trace(`${this.name} is frozen ${where}, until ${this.#thawAt / SECOND}`);
    }
    const ms = random.strikes(0.3) ? random.between(1, 40) : 0;
    if (ms > 0 || this.dead || this.#thawAt > this.elapsed()) await this.sleep(ms);
  }

  #store(): Store {
    const { random, rates, disk, shared, plant } = this.#world;
    const memory = new MemoryStore(disk, random.clock, shared);
    const unfenced = new MemoryStore(disk, random.clock, false);
    for (const store of [memory, unfenced])
      store.afterCommit = (writes) => {
        // A term's first commit is only a probe of the store.
        if (writes[0]?.[0] !== "probe") this.#world.timeline.recordLeader(this.name);
        this.#world.audit.committed(writes);
      };
    const inLine = <T>(what: string, call: () => Promise<T>) => {
      const answer = this.#line.then(async () => {
        await this.step(`before ${what}`);
        if (this.#world.storeDown || random.strikes(rates.store / 4)) {
          this.#world.timeline.trouble(LONGEST_PAUSE_MS);
          throw new StoreError(`No answer to ${what}.`);
        }
        const result = await call();
        await this.step(`after ${what}`);
        return result;
      });
      this.#line = answer.catch(() => undefined);
      return answer;
    };
    const commit = (writes) =>
      inLine("a commit", async () => {
        memory.failing = random.strikes(rates.store) ? random.pick(["commit", "answer"]) : undefined;
        if (memory.failing) this.#world.timeline.trouble(LONGEST_PAUSE_MS);
        if (memory.failing) random.trace(`${this.name} gets a failure of the ${memory.failing}`);
        await (plant === "no-fence" && !memory.failing ? unfenced : memory).commit(writes);
      });
    return {
      shared,
      get: (keys) => inLine("a read", () => memory.get(keys)),
      range: (range) => inLine("a read", () => memory.range(range)),
      lease: (node, ttlMs) => inLine("a lease", () => memory.lease(node, ttlMs)),
      commit: plant === "early-ack" ? async (writes) => void commit(writes).catch(() => undefined) : commit,
      close: () => inLine("closing", () => memory.close()).catch(() => undefined),
    };
  }
}
