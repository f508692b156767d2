import type { Handle, Team } from "../../protocols/core/team.ts";
import type { Engine } from "../engine/engine.ts";

/** Resumes long polls when a commit puts a message in their inboxes. */
export class InboxWaiters {
  readonly #waiting = new Map<Handle, Set<() => void>>();
  readonly #unsubscribe: () => void;
  #closed = false;

  constructor(engine: Pick<Engine, "onCommit">) {
    let team: Team | undefined;
    this.#unsubscribe = engine.onCommit((ctx) => {
      // A new config may have removed somebody who is waiting.
      const concerned = ctx.team === team ? ctx.changedInboxes : this.#waiting.keys();
      team = ctx.team;
      for (const handle of concerned) for (const notify of this.#waiting.get(handle) ?? []) notify();
    });
  }

  /**
   * Calls `look` at once, and again whenever `handle` may have a new message, until it gives something. When the time
   * is up, the caller has left or `close` is called, it looks once more with `last` set, and must then give an answer.
   */
  async waitFor<T>(
    handle: Handle,
    waitMs: number,
    cancelled: AbortSignal | undefined,
    look: (last: boolean) => Promise<T | undefined>,
  ): Promise<T> {
    let over = waitMs === 0;
    let resume = (): void => {};
    const notify = (): void => resume();
    const end = (): void => {
      over = true;
      resume();
    };
    const timer = over ? undefined : setTimeout(end, waitMs);
    const waiters = this.#waiting.get(handle) ?? new Set();
    this.#waiting.set(handle, waiters.add(notify));
    cancelled?.addEventListener("abort", end);
    try {
      for (;;) {
        // Set before looking, so that a message that is committed meanwhile still ends the wait.
        const woken = new Promise<void>((resolve) => {
          resume = resolve;
        });
        const found = await look(over || this.#closed || cancelled?.aborted === true);
        if (found !== undefined) return found;
        await woken;
      }
    } finally {
      clearTimeout(timer);
      waiters.delete(notify);
      cancelled?.removeEventListener("abort", end);
    }
  }

  /** Ends every wait, now and from now on. */
  close(): void {
    this.#closed = true;
    this.#unsubscribe();
    for (const waiters of this.#waiting.values()) for (const notify of waiters) notify();
  }
}
