import { SECOND, type SeededRandom } from "./random.ts";

/** The longest that Watchbill takes to try a call again, or to have a node leading again. */
export const LONGEST_PAUSE_MS = 30 * SECOND;

interface Span {
  readonly from: number;
  readonly to: number;
}

/** When faults struck, in elapsed milliseconds. The checks use it to tell which time counts. */
export class Timeline {
  /** How long nodes have been frozen, in all. */
  frozenMs = 0;
  #leader = { name: "", since: 0 };
  #lastCommitAt = 0;
  /** Steps back that a step forward followed before any commit, so that Watchbill saw only their sum. */
  #hiddenMs = 0;
  readonly #random: SeededRandom;
  readonly #troubles: Span[] = [];
  readonly #jumps: { readonly at: number; readonly ms: number }[] = [];

  constructor(random: SeededRandom) {
    this.#random = random;
  }

  get now() {
    return this.#random.clock.elapsed();
  }

  /** A fault strikes that may hold up a page for `ms`, recovery included. */
  trouble(ms: number) {
    this.#troubles.push({ from: this.now, to: this.now + ms });
  }

  /** The end of the first `ms` after `from` that no fault disturbs. A step of the clock is no excuse. */
  deadline(from: number, ms: number) {
    let start = from;
    for (const { from: began, to } of this.#troubles) if (began <= start + ms && to > start) start = to;
    return start + ms;
  }

  jump(ms: number) {
    this.#random.trace(`the wall clock jumps by ${ms} ms`);
    if (ms > 0) this.#hiddenMs += Math.min(ms, this.jumped("back", this.#lastCommitAt));
    this.#jumps.push({ at: this.now, ms });
    this.#random.clock.jump(ms);
  }

  /** A process has committed. One that has just started or taken over cannot know what the wall clock did before. */
  recordLeader(name: string) {
    this.#lastCommitAt = this.now;
    if (name !== this.#leader.name) this.#leader = { name, since: this.now };
  }

  /** The time that may count against an agent: short freezes, and steps forward that the leader did not live through. */
  unnoticed() {
    return this.frozenMs + this.#hiddenMs + this.jumped("forward") - this.jumped("forward", this.#leader.since + 1);
  }

  /** How far the wall clock has been set in one direction since `from`. */
  jumped(direction: "forward" | "back", from = 0) {
    const sign = direction === "forward" ? 1 : -1;
    return this.#jumps.reduce((sum, { at, ms }) => sum + (at >= from ? Math.max(0, sign * ms) : 0), 0);
  }
}
