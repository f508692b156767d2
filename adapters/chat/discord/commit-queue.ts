import type { ChatEvent } from "../../../protocols/core/chat-event.ts";
import { createBackoff } from "../backoff.ts";
import type { ChatListener, Cursors } from "../port.ts";

/** The engine cannot cut one commit into parts, so a larger one would hold up a page. */
const MAX_BATCH = 100;
const MAX_WAITING = 1_000;

export type CursorChanges = Record<string, string | null>;

interface Entry {
  readonly event: ChatEvent | undefined;
  readonly cursors: CursorChanges;
  readonly done: (answer: string | undefined) => void;
}

/**
 * Commits events in order. Discord never delivers an event twice, so a rejected commit is retried until it succeeds.
 * Whatever arrives meanwhile shares the next commit, and waits for this one: were the two to overlap, the second could
 * store a cursor past events that the first then fails to store.
 */
export class CommitQueue {
  /** The cursors as they will be once everything queued is committed. */
  readonly cursors: Map<string, string>;
  readonly #queue: Entry[] = [];
  readonly #listener: ChatListener;
  readonly #signal: AbortSignal;
  #flushing = false;
  #failing = false;

  constructor(listener: ChatListener, cursors: Cursors, signal: AbortSignal) {
    this.cursors = new Map(Object.entries(cursors));
    this.#listener = listener;
    this.#signal = signal;
  }

  /** Whether the store is failing, and as much waits for it as is worth keeping in memory. */
  get isFull(): boolean {
    return this.#failing && this.#queue.length >= MAX_WAITING;
  }

  /** Resolves, to the answer if it is a button press, once this and everything before it is committed. */
  add(event: ChatEvent | undefined, cursors: CursorChanges = {}): Promise<string | undefined> {
    for (const [key, value] of Object.entries(cursors)) {
      if (value === null) this.cursors.delete(key);
      else this.cursors.set(key, value);
    }
    if (!this.#flushing) {
      this.#flushing = true;
      setImmediate(() => void this.#flush());
    }
    return new Promise((done) => this.#queue.push({ event, cursors, done }));
  }

  async #flush(): Promise<void> {
    const pause = createBackoff({ firstMs: 100, maxMs: 5_000 });
    while (this.#queue.length > 0 && !this.#signal.aborted) {
      const batch = this.#queue.slice(0, MAX_BATCH);
      const events = batch.flatMap(({ event }) => event ?? []);
      const cursors: CursorChanges = Object.assign({}, ...batch.map((entry) => entry.cursors));
      try {
        const empty = events.length === 0 && Object.keys(cursors).length === 0;
        const answers = empty ? [] : await this.#listener.commit(events, cursors);
        this.#queue.splice(0, batch.length);
        let index = 0;
        for (const { event, done } of batch) done(event && answers[index++]);
        this.#failing = false;
        pause.reset();
      } catch {
        this.#failing = true;
        await pause.wait(this.#signal);
      }
    }
    this.#flushing = false;
  }
}
