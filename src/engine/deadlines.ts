import type { Deadline } from "../../protocols/ledger/deadline-heap.ts";
import { soonest } from "../../protocols/ledger/ledger.ts";
import { settleMessage } from "../../protocols/messages/settling.ts";
import { MESSAGES } from "../../protocols/records/message.ts";
import type { Records } from "../../protocols/records/records.ts";
import { fireNextDeadline } from "../../protocols/referee.ts";
import type { Instant } from "../../protocols/time/instant.ts";
import type { Batch } from "../store/batch.ts";
import type { EngineCounters } from "./counters.ts";
import { deadLetterMessage } from "./dead-letter.ts";

/** After this many, the batch ends, so that inputs and the lease's renewal are not held up. */
const MOST_PER_BATCH = 500;
const RETRY_BROKEN_MS = 60_000;

const nameOf = (due: Deadline): string => `${due.table} ${due.id} ${due.at}`;

/** Fires the rules' deadlines, and defers one that throws, so that it does not block the others. */
export class DeadlineRunner {
  readonly #records: Records;
  readonly #counters: EngineCounters;
  readonly #broken = new Set<string>();
  #retryAt: Instant | undefined;

  constructor(records: Records, counters: EngineCounters) {
    this.#counters = counters;
    this.#records = records;
  }

  nextAt(): Instant | undefined {
    return soonest(this.#next()?.at, this.#retryAt);
  }

  async fire(batch: Batch): Promise<void> {
    const { now } = batch.ctx;
    if (this.#retryAt !== undefined && this.#retryAt <= now) {
      this.#retryAt = undefined;
      this.#broken.clear();
      this.#records.restoreDeferred();
    }
    for (let count = 0; count < MOST_PER_BATCH; count++) {
      const due = this.#next();
      if (!due || due.at > now) return;
      const setAside = (): boolean => {
        this.#broken.add(nameOf(due));
        this.#retryAt ??= now + RETRY_BROKEN_MS;
        return true;
      };
      if (!(await batch.tryStep(`run the clock of ${due.table} ${due.id}`, fireNextDeadline, setAside))) return;
      this.#counters.recordDeadline(now - due.at);
      if (due.table === MESSAGES.name && this.#broken.has(nameOf(due))) await this.#applyAlone(batch, due.id);
    }
  }

  /**
   * A message that never settles would block its sender's deadlines for ever, unnoticed. It is tried alone first, since
   * the message that threw may have been an earlier one, which is applied before it in a catch-up.
   */
  async #applyAlone(batch: Batch, id: string): Promise<void> {
    for (const work of [settleMessage, deadLetterMessage]) {
      const message = this.#records.messages.getOpen(id);
      if (message) await batch.tryStep(`apply message ${id}`, (ctx) => work(ctx, message));
    }
  }

  /** Undoing a step schedules its deadline afresh, so a broken one is known by name and deferred as often as it comes. */
  #next(): Deadline | undefined {
    for (;;) {
      const due = this.#records.nextDeadline();
      if (!due || this.#broken.size === 0 || !this.#broken.has(nameOf(due))) return due;
      this.#records.deferDeadline();
    }
  }
}
