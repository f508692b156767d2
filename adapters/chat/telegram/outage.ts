import type { LostInput } from "../../../protocols/presence/lost-input.ts";
import { DAY, SECOND } from "../../../protocols/time/duration.ts";
import type { Cursors } from "../port.ts";

const HEARD_AT = "heard-at";
const PRESS_KEPT_MS = 150 * SECOND;
const MESSAGE_KEPT_MS = DAY;
const STORE_EVERY_MS = 20 * SECOND;

/** Knows when every update was last read, across restarts too. Telegram drops old updates without telling anybody. */
export class OutageTracker {
  #heardAt: number | undefined;
  #storedAt: number;

  constructor(cursors: Cursors) {
    this.#heardAt = cursors[HEARD_AT] === undefined ? undefined : Number(cursors[HEARD_AT]);
    this.#storedAt = this.#heardAt ?? 0;
  }

  /** What Telegram may have dropped since `recordCaughtUp` was last called. */
  get lost(): LostInput | undefined {
    const away = Date.now() - (this.#heardAt ?? Date.now());
    if (away > MESSAGE_KEPT_MS) return "messages";
    return away > PRESS_KEPT_MS ? "presses" : undefined;
  }

  /** Call when nothing is left unread. Gives a cursor to store, now and then. */
  recordCaughtUp(): Cursors | undefined {
    this.#heardAt = Date.now();
    if (this.#heardAt - this.#storedAt < STORE_EVERY_MS) return undefined;
    this.#storedAt = this.#heardAt;
    return { [HEARD_AT]: String(this.#heardAt) };
  }
}
