import type { Team } from "../../protocols/core/team.ts";
import type { Engine } from "../engine/engine.ts";

/** Resumes long polls when a commit puts a message in their inboxes, or ends the incident that they wait for. */
export class InboxWaiters {
  readonly #waiting = new Map<string, Set<() => void>>();
  readonly #unsubscribe: () => void;
  #closed = false;

  constructor(engine: Pick<Engine, "onCommit">) {
    let team: Team | undefined;
    this.#unsubscribe = engine.onCommit((ctx) => {
      const updated = ctx.sends.flatMap(({ route }) => (route.via === "page-update" ? route.incident : []));
      // A new config may have removed somebody who is waiting.
      const concerned = ctx.team === team ? [...ctx.changedInboxes, ...updated] : this.#waiting.keys();
      team = ctx.team;
      for (const key of concerned) for (const notify of this.#waiting.get(key) ?? []) notify();
    });
  }

  /**
   * Calls `look` at once, and again whenever there may be news for `key`, until it gives something. The key is a
   * member's handle or an incident's id. When the time is up, the caller has left or `close` is called, it looks once
   * more with `last` set, and must then give an answer.
   */
  async waitFor<T>(
    key: string,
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
    const waiters = this.#waiting.get(key) ?? new Set();
    this.#waiting.set(key, waiters.add(notify));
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
      if (waiters.size === 0) this.#waiting.delete(key);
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
