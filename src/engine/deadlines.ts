import type { Deadline } from "../../protocols/ledger/deadline-heap.ts";
import { compareIds } from "../../protocols/ledger/id-list.ts";
import { soonest } from "../../protocols/ledger/ledger.ts";
import { onSettleDeadline, settleMessage } from "../../protocols/messages/settling.ts";
import { MESSAGES } from "../../protocols/records/message.ts";
import { RANGE_CLOSES } from "../../protocols/records/range-close.ts";
import type { Records } from "../../protocols/records/records.ts";
import { fireNextDeadline } from "../../protocols/referee.ts";
import type { Instant } from "../../protocols/time/instant.ts";
import type { Batch } from "../store/batch.ts";
import type { Clock } from "../system/clock.ts";
import type { EngineCounters } from "./counters.ts";
import { deadLetterMessage } from "./dead-letter.ts";
import { weightOf } from "./input-queue.ts";
import type { Pacer } from "./pacer.ts";

/**
 * After this many, the batch ends, and the rest are a backlog. This is a count and not a time, because what one batch
 * decides for a member is one message, and that must not depend on the machine's speed. A long chat message counts as
 * several.
 */
const MOST_PER_BATCH = 100;
/** The same for a backlog, whose messages are divided anyway. This many take a few milliseconds. */
const MOST_PER_BACKLOG_BATCH = 20;
/** How many chat messages may overtake a backlog of other deadlines in one batch. */
const MOST_OVERTAKING = 50;
const RETRY_BROKEN_MS = 60_000;

const nameOf = (due: Deadline): string => `${due.table} ${due.id} ${due.at}`;

/** Fires the rules' deadlines, and defers one that throws, so that it does not block the others. */
export class DeadlineRunner {
  readonly #records: Records;
  readonly #counters: EngineCounters;
  readonly #broken = new Set<string>();
  readonly #clock: Clock;
  readonly #pacer: Pacer;
  #retryAt: Instant | undefined;
  #hasBacklog = false;

  constructor(
    { records, counters, clock }: { records: Records; counters: EngineCounters; clock: Clock },
    pacer: Pacer,
  ) {
    this.#counters = counters;
    this.#records = records;
    this.#clock = clock;
    this.#pacer = pacer;
  }

  /** The milliseconds until a batch should call `fire`, if one should. */
  remaining(now: Instant): number | undefined {
    if (this.#hasBacklog) return this.#pacer.writingRestLeft;
    const at = soonest(this.#next()?.at, this.#retryAt);
    return at === undefined ? undefined : at - now;
  }

  async fire(batch: Batch): Promise<void> {
    const hadBacklog = this.#hasBacklog;
    if (hadBacklog && this.#pacer.writingRestLeft !== 0) return;
    const began = this.#clock.elapsed();
    this.#hasBacklog = await this.#fireSome(batch);
    if (this.#hasBacklog) this.#pacer.countWritingSince(began);
    if (!hadBacklog) await this.applySettledAheadOfBacklog(batch);
  }

  /** A chat message may be an SOS. So it overtakes other deadlines, as a post through the API does, but no earlier message. */
  async applySettledAheadOfBacklog(batch: Batch): Promise<void> {
    if (!this.#hasBacklog || this.#next()?.table === MESSAGES.name) return;
    const { messages } = this.#records;
    const settled = [...messages.all()]
      .flatMap(({ id, settling }) => (settling && settling.at <= batch.ctx.now ? { id, at: settling.at } : []))
      .sort((a, b) => a.at - b.at || compareIds(a.id, b.id));
    let weight = 0;
    for (const { id } of settled) {
      const message = messages.getOpen(id);
      if (message) await batch.tryStep(`apply message ${id}`, (ctx) => onSettleDeadline(ctx, message));
      weight += weightOf(message?.text);
      if (messages.getOpen(id) || weight >= MOST_OVERTAKING) return;
    }
  }

  /** Says whether it left some that are due. */
  async #fireSome(batch: Batch): Promise<boolean> {
    const { now } = batch.ctx;
    if (this.#retryAt !== undefined && this.#retryAt <= now) {
      this.#retryAt = undefined;
      this.#broken.clear();
      this.#records.restoreDeferred();
    }
    for (let weight = 0; ; ) {
      const due = this.#next();
      if (!due || due.at > now) return false;
      const isBacklog = this.#hasBacklog || due.table === RANGE_CLOSES.name;
      if (weight >= (isBacklog ? MOST_PER_BACKLOG_BATCH : MOST_PER_BATCH)) return true;
      weight += due.table === MESSAGES.name ? weightOf(this.#records.messages.getOpen(due.id)?.text) : 1;
      const setAside = (): boolean => {
        this.#broken.add(nameOf(due));
        this.#retryAt ??= now + RETRY_BROKEN_MS;
        return true;
      };
      if (!(await batch.tryStep(`run the clock of ${due.table} ${due.id}`, fireNextDeadline, setAside))) return false;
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
