import type { Update, User } from "grammy/types";
import { createBackoff } from "../backoff.ts";
import { NOT_APPLIED, NOT_STORED_YET } from "../button-answers.ts";
import type { ChatListener, Cursors } from "../port.ts";
import { type ApiCall, createApiCall } from "./client.ts";
import type { Directory } from "./directory.ts";
import type { TelegramFailure } from "./errors.ts";
import { readUpdates } from "./inbound.ts";
import { OutageTracker } from "./outage.ts";
import type { TelegramSettings } from "./platform.ts";

const POLL_SECONDS = 25;
export const POLL_SIZE = 100;
export const UPDATE_TYPES = ["message", "edited_message", "callback_query"] as const;
const MAX_ANSWER = 200;
const NOT_STORED = "Telegram's updates could not be stored. It keeps them for 24 hours: check the store.";
/** Conflicts further apart than this are counted separately. Fewer than three may be an overlap during a deployment. */
const CONFLICT_WINDOW_MS = 300_000;
const LASTING_CONFLICTS = 3;

/**
 * The polling loop. Telegram keeps the offset, and forgets an update when a poll names a later one, so the offset moves
 * only after a commit. Whatever a crash leaves unconfirmed comes again.
 */
export class Poller {
  readonly #call: ApiCall;
  readonly #directory: Directory;
  readonly #listener: ChatListener;
  readonly #outage: OutageTracker;
  readonly #stopping = new AbortController();
  readonly #signal = this.#stopping.signal;
  readonly #retry = createBackoff();
  readonly #idle = createBackoff({ firstMs: 20, maxMs: 250 });
  readonly #running: Promise<void>;
  #me: User | undefined;
  #offset: number | undefined;
  #state: "catching-up" | "caught-up" | "up" = "catching-up";
  #catchingUpSince = Date.now();
  #conflicts = { count: 0, lastAt: 0, calmAt: 0 };

  constructor(settings: TelegramSettings, directory: Directory, listener: ChatListener, cursors: Cursors) {
    this.#outage = new OutageTracker(cursors);
    this.#call = createApiCall(settings, POLL_SECONDS + 10);
    this.#directory = directory;
    this.#listener = listener;
    this.#running = this.#run();
  }

  /** Abandons a poll, but waits for a commit. */
  stop(): Promise<void> {
    this.#stopping.abort();
    return this.#running;
  }

  async #run(): Promise<void> {
    while (!this.#signal.aborted) {
      try {
        const failure = await this.#poll();
        if (failure) await this.#reportDown(failure.reason, this.#isLasting(failure), failure.retryAfterMs);
      } catch {
        await this.#reportDown(NOT_STORED, false);
      }
    }
  }

  async #poll(): Promise<TelegramFailure | undefined> {
    if (!this.#me) {
      const me = await this.#call("getMe", {}, this.#signal);
      if (!me.ok) return me;
      this.#me = me.result;
    }
    const timeout = { "catching-up": 0, "caught-up": 1, up: POLL_SECONDS }[this.#state];
    const offset = this.#offset === undefined ? {} : { offset: this.#offset };
    const askedAt = Date.now();
    const query = { ...offset, timeout, limit: POLL_SIZE, allowed_updates: UPDATE_TYPES };
    const answer = await this.#call("getUpdates", query, this.#signal);
    if (!answer.ok) return answer;
    const last = answer.result.at(-1);
    if (last) await this.#commit(answer.result, this.#me);
    // An offset is used only once: after an idle week, Telegram restarts its ids from a random number.
    this.#offset = last && last.update_id + 1;
    const wasUp = this.#state === "up";
    if (wasUp) this.#retry.reset();
    else this.#advance(answer.result);
    if (this.#state === "up") this.#recordCaughtUp(wasUp);
    if (last) this.#idle.reset();
    // A proxy may answer a long poll at once.
    else if (Date.now() - askedAt < timeout * 500) await this.#idle.wait(this.#signal);
    return undefined;
  }

  async #commit(updates: readonly Update[], me: User): Promise<void> {
    const events = readUpdates(updates, me, this.#directory);
    const answerPresses = (answerFor: (index: number) => string, show_alert: boolean): void =>
      events.forEach((event, i) => {
        if (event.type !== "button") return;
        const text = answerFor(i)
          .slice(0, MAX_ANSWER)
          .replace(/\p{Surrogate}$/u, "");
        // Nothing waits for the answer, and a late or second one is refused harmlessly.
        void this.#call("answerCallbackQuery", { callback_query_id: event.id, text, show_alert }, this.#signal);
      });
    try {
      const answers = await this.#listener.commit(events, this.#directory.cursors);
      answerPresses((i) => answers[i] ?? NOT_APPLIED, false);
    } catch (error) {
      // Left unanswered, a button only stops spinning, as it does after a success.
      answerPresses(() => NOT_STORED_YET, true);
      throw error;
    }
  }

  #advance(updates: readonly Update[]): void {
    // A busy chat may never give an empty batch. A batch of one proves nothing: a poll that is soon repeated gets no more.
    const short = updates.length > 1 && updates.length < POLL_SIZE;
    const live = short && (updates.at(-1)?.message?.date ?? 0) * 1000 > this.#catchingUpSince;
    if (updates.length === 0 || live) this.#state = "caught-up";
    if (this.#state !== "caught-up" || Date.now() < this.#conflicts.calmAt) return;
    this.#state = "up";
  }

  #recordCaughtUp(wasUp: boolean): void {
    const { lost } = this.#outage;
    // A process that was frozen or asleep has an outage with no failed poll.
    if (!wasUp || lost) this.#listener.connection({ up: true, ...(lost && { lost }) });
    const cursors = this.#outage.recordCaughtUp();
    // If this fails, an outage only seems longer than it was.
    if (cursors) this.#listener.commit([], cursors).catch(() => {});
  }

  #isLasting({ cause, kind }: TelegramFailure): boolean {
    if (cause !== "conflict") return kind === "permanent";
    // Two pollers succeed alternately. Each conflict lengthens the time without one that is needed to count as up.
    const now = Date.now();
    const count = now - this.#conflicts.lastAt < CONFLICT_WINDOW_MS ? this.#conflicts.count + 1 : 1;
    this.#conflicts = { count, lastAt: now, calmAt: now + Math.min(250 * 2 ** count, 60_000) };
    return count >= LASTING_CONFLICTS;
  }

  async #reportDown(reason: string, lasting: boolean, retryAfterMs?: number): Promise<void> {
    if (this.#signal.aborted) return;
    this.#state = "catching-up";
    this.#listener.connection({ up: false, reason, lasting });
    await this.#retry.wait(this.#signal, retryAfterMs);
    this.#catchingUpSince = Date.now();
  }
}
