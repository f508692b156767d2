import type { ChatAdapter, ChatListener, ConnectionState } from "../../adapters/chat/port.ts";
import { joinList } from "../../protocols/context/formatting.ts";
import type { ChatMessage } from "../../protocols/core/chat-event.ts";
import { sendersOf } from "../../protocols/messages/identity.ts";
import { mayHoldSos } from "../../protocols/messages/oversize.ts";
import type { Records } from "../../protocols/records/records.ts";
import type { UnreadChat } from "../../protocols/recovery/store-outage.ts";
import { HOUR, MINUTE } from "../../protocols/time/duration.ts";
import type { Clock } from "../system/clock.ts";
import { cursorsOf } from "./cursors.ts";
import type { LoadedAdapters } from "./load-adapters.ts";

const MOST_REMEMBERED = 10_000;

/** A reaction to an old message can arrive as an edit of it. */
const isOldMessage = ({ at, editedAt = at, textChanged, missed }: ChatMessage): boolean =>
  editedAt - at > HOUR && !textChanged && !missed;

/**
 * Reads the chats for an SOS while the store cannot commit. Its adapters confirm nothing and its cursors are thrown away,
 * so the next leader gets every event again.
 */
export class OutageListener {
  readonly #clock: Clock;
  readonly #onMessage: (from: string, text: string) => void;
  readonly #states = new Map<string, ConnectionState>();
  /** The versions of messages that were passed on, since a platform repeats what is not confirmed. */
  readonly #seen = new Set<string>();
  #running: { readonly adapters: LoadedAdapters; readonly chats: ChatAdapter[] } | undefined;
  /** The records of this node's last commit, while no other node has led since. They hold the cursors. */
  records: Records | undefined;

  constructor(clock: Clock, onMessage: (from: string, text: string) => void) {
    this.#clock = clock;
    this.#onMessage = onMessage;
  }

  /** The config that it listens with, if it does. */
  get adapters(): LoadedAdapters | undefined {
    return this.#running?.adapters;
  }

  /** `failingForMs` is how long ago the store first failed. */
  start(adapters: LoadedAdapters, failingForMs: number): void {
    const running = { adapters, chats: [] as ChatAdapter[] };
    this.#running = running;
    // Reading from a cursor also gives the last few messages before it, which are stored.
    const notBefore = this.records ? this.#clock.now() - failingForMs - MINUTE : 0;
    for (const [platform, { setup }] of adapters.config.platforms) {
      const chat = adapters.modules.get(platform)?.connect({ ...setup, discovering: true });
      if (!chat) continue;
      const listener: ChatListener = {
        commit: async (events) => {
          for (const event of events)
            if (event.type === "message" && (event.editedAt ?? event.at) >= notBefore)
              this.#receive(adapters, platform, event);
          return [];
        },
        connection: (state) => {
          if (this.#running === running) this.#states.set(platform, state);
        },
      };
      running.chats.push(chat);
      chat.start(listener, this.records ? cursorsOf(this.records, platform) : {});
    }
  }

  stop(): void {
    for (const chat of this.#running?.chats ?? []) void chat.stop();
    this.#running = undefined;
    this.#states.clear();
  }

  /** Those of the config's platforms on which an SOS would not be seen now. */
  unread({ config }: LoadedAdapters): UnreadChat[] {
    return [...config.platforms.keys()].flatMap((platform) => {
      const state = this.#states.get(platform);
      return state?.up ? [] : { platform, reason: state?.reason };
    });
  }

  #receive({ config }: LoadedAdapters, platform: string, message: ChatMessage): void {
    const version = `${platform} ${message.ref} ${message.editedAt} ${message.text.length}`;
    if (!mayHoldSos(message.text) || isOldMessage(message) || this.#seen.has(version)) return;
    if (this.#seen.size >= MOST_REMEMBERED) this.#seen.clear();
    this.#seen.add(version);
    const senders = sendersOf(config.team, platform, message.sender).map(({ handle }) => handle);
    if (senders.length > 0) this.#onMessage(joinList(senders, "or"), message.text);
  }
}
