import { MINUTE } from "../../../protocols/time/duration.ts";
import { sleep } from "../backoff.ts";

/** Half of the 50 a minute that Slack allows. The rest is for catching up, and for finding a post that is in doubt. */
const REQUESTS_PER_MINUTE = 25;

/** Paces the search of old history. */
export class HistoryBudget {
  readonly #times: number[] = [];

  /** Counts one request, and waits until the next may go. */
  async spend(signal: AbortSignal): Promise<void> {
    this.#times.push(Date.now());
    if (this.#times.length < REQUESTS_PER_MINUTE) return;
    await sleep(Math.max(0, (this.#times.shift() ?? 0) + MINUTE - Date.now()), signal);
  }
}
