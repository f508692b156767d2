import type { Update, User } from "grammy/types";
import { HOUR } from "../../../protocols/time/duration.ts";
import { sleep } from "../backoff.ts";
import type { ChatListener } from "../port.ts";
import { type ApiCall, createApiCall } from "./client.ts";
import { POLL_SIZE, UPDATE_TYPES } from "./connection.ts";
import type { Directory } from "./directory.ts";
import { readUpdates } from "./inbound.ts";
import type { TelegramSettings } from "./platform.ts";

const POLL_SECONDS = 10;
/** While any update waits, a poll is answered at once. A repeat within half a second would get only the first update. */
const PAUSE_MS = 600;
const RETRY_MS = 2000;
/** Telegram drops an update after a day, so one this old may vanish by itself. */
const EXPIRING_MS = 23 * HOUR;
const FULL = `Telegram shows only the oldest ${POLL_SIZE} messages that wait for the bot, so nothing newer can be heard now.`;

const dateOf = ({ message, edited_message }: Update): number => ((message ?? edited_message)?.date ?? 0) * 1000;

/** Reads the waiting updates for set-up. It never names an offset, so Telegram keeps every one for the server. */
export class DiscoveryPoller {
  readonly #stopping = new AbortController();
  readonly #directory: Directory;
  readonly #listener: ChatListener;
  readonly #running: Promise<void>;

  constructor(settings: TelegramSettings, directory: Directory, listener: ChatListener) {
    this.#directory = directory;
    this.#listener = listener;
    this.#running = this.#run(createApiCall(settings, POLL_SECONDS + 10), this.#stopping.signal);
  }

  stop(): Promise<void> {
    this.#stopping.abort();
    return this.#running;
  }

  async #run(call: ApiCall, signal: AbortSignal): Promise<void> {
    const me = await call("getMe", {}, signal);
    if (!me.ok) return this.#listener.connection({ up: false, reason: me.reason, lasting: true });
    this.#listener.connection({ up: true });
    let seen: readonly Update[] = [];
    while (!signal.aborted) {
      const query = { timeout: POLL_SECONDS, limit: POLL_SIZE, allowed_updates: UPDATE_TYPES };
      const answer = await call("getUpdates", query, signal);
      if (signal.aborted) return;
      // Another reader either ends our poll with its own, or confirms what we have seen.
      if (answer.ok ? wasTaken(seen, answer.result) : answer.cause === "conflict") {
        const reason = "Another program is reading this bot's messages.";
        return this.#listener.connection({ up: false, reason, lasting: true, otherListener: true });
      }
      if (!answer.ok)
        this.#listener.connection({ up: false, reason: answer.reason, lasting: answer.kind === "permanent" });
      else if (answer.result.at(-1)?.update_id !== seen.at(-1)?.update_id) {
        seen = answer.result;
        await this.#report(seen, me.result);
      }
      await sleep(answer.ok ? PAUSE_MS : (answer.retryAfterMs ?? RETRY_MS), signal);
    }
  }

  async #report(updates: readonly Update[], me: User): Promise<void> {
    // Making the bot an admin, or turning topics on, can give a group a new id after its first messages.
    const upgrades = new Map<unknown, number>();
    for (const { message } of updates) {
      if (message?.migrate_to_chat_id) upgrades.set(message.chat.id, message.migrate_to_chat_id);
      if (message?.migrate_from_chat_id) upgrades.set(message.migrate_from_chat_id, message.chat.id);
    }
    const events = readUpdates(updates, me, this.#directory).map((event) => {
      const chat = event.type === "message" && upgrades.get(event.place.address.chat);
      return chat ? { ...event, place: { ...event.place, address: { chat } } } : event;
    });
    await this.#listener.commit(events, this.#directory.cursors).catch(() => {});
    this.#listener.connection(updates.length < POLL_SIZE ? { up: true } : { up: false, reason: FULL, lasting: true });
  }
}

function wasTaken(before: readonly Update[], now: readonly Update[]): boolean {
  const fresh = before.find((update) => Date.now() - dateOf(update) < EXPIRING_MS);
  return fresh !== undefined && !now.some(({ update_id }) => update_id === fresh.update_id);
}
