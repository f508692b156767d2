import { isDeepStrictEqual } from "node:util";
import type { ChatAdapter, ChatListener, ChatSetup, ConnectionState } from "../../adapters/chat/port.ts";
import type { ChatEvent, ChatMessage } from "../../protocols/core/chat-event.ts";
import { keysForEvent, receiveEvent } from "../../protocols/messages/chat-events.ts";
import { setPlatformStatus } from "../../protocols/presence/platform-status.ts";
import { Unavailable } from "../store/unavailable.ts";
import { type Clock, waitAtMost } from "../system/clock.ts";
import type { Logger } from "../system/log.ts";
import type { Batcher, Input } from "./batcher.ts";
import { cursorsOf, moveCursors } from "./cursors.ts";
import { deadLetterEvent } from "./dead-letter.ts";
import { weightOf } from "./input-queue.ts";
import type { LoadedAdapters } from "./load-adapters.ts";

const STOP_WITHIN_MS = 2000;

export interface PlatformHealth {
  readonly state: "catching-up" | "up" | "down";
  readonly reason?: string;
}

/** Takes a message that could not be stored. */
type OnUnstored = (platform: string, message: ChatMessage) => void;

interface PlatformEntry {
  readonly name: string;
  readonly setup: ChatSetup;
  readonly adapter: ChatAdapter;
  state: "made" | "listening" | "retired";
  connection?: ConnectionState;
}

/** The chat platforms of a leader. Their events become inputs. */
export class ChatPlatforms {
  readonly #clock: Clock;
  readonly #log: Logger;
  readonly #unstored: OnUnstored;
  #entries = new Map<string, PlatformEntry>();
  /** The platforms that may still hold a connection. */
  readonly #started = new Set<PlatformEntry>();

  constructor(clock: Clock, log: Logger, unstored: OnUnstored) {
    this.#unstored = unstored;
    this.#clock = clock;
    this.#log = log;
  }

  /** Gives an adapter for each platform: the same one as before, unless its set-up changed. Connects nothing. */
  configure({ config, modules }: LoadedAdapters): ReadonlyMap<string, ChatAdapter> {
    const entries = new Map<string, PlatformEntry>();
    for (const [name, { setup }] of config.platforms) {
      const known = this.#entries.get(name);
      const module = modules.get(name);
      if (known && isDeepStrictEqual(known.setup, setup)) entries.set(name, known);
      else if (module) entries.set(name, { name, setup, adapter: module.connect(setup), state: "made" });
    }
    for (const entry of this.#entries.values()) if (entries.get(entry.name) !== entry) entry.state = "retired";
    this.#entries = entries;
    return new Map([...entries].map(([name, entry]) => [name, entry.adapter]));
  }

  /** The platforms whose adapters have yet to listen. */
  unstartedNames(): string[] {
    return [...this.#entries.values()].filter(({ state }) => state === "made").map(({ name }) => name);
  }

  /** Stops the adapters that were replaced, and only then starts the new: a platform may allow one listener. */
  async listen(batcher: Batcher): Promise<void> {
    await this.disconnect();
    await batcher.read(({ records }) => {
      for (const entry of this.#entries.values()) {
        if (entry.state !== "made") continue;
        entry.state = "listening";
        this.#started.add(entry);
        entry.adapter.start(this.#listener(entry, batcher), cursorsOf(records, entry.name));
      }
    });
  }

  /** Takes no more events. The adapters can still send, until `disconnect`. */
  retire(): void {
    for (const entry of this.#entries.values()) entry.state = "retired";
  }

  /** Stops each retired adapter. Never rejects. */
  async disconnect(): Promise<void> {
    const retired = [...this.#started].filter((entry) => entry.state === "retired");
    for (const entry of retired) this.#started.delete(entry);
    await Promise.all(retired.map((entry) => waitAtMost(this.#clock, STOP_WITHIN_MS, entry.adapter.stop())));
  }

  health(): Record<string, PlatformHealth> {
    const of = ({ connection }: PlatformEntry): PlatformHealth => {
      if (!connection) return { state: "catching-up" };
      return connection.up ? { state: "up" } : { state: "down", reason: connection.reason };
    };
    return Object.fromEntries([...this.#entries].map(([name, entry]) => [name, of(entry)]));
  }

  #listener(entry: PlatformEntry, batcher: Batcher): ChatListener {
    const platform = entry.name;
    const logBug = (event: ChatEvent, error: unknown, words: string): undefined => {
      const ref = event.type === "button" ? event.id : event.ref;
      this.#log.error({ err: error, platform, ref }, `${words}. This is a bug in Watchbill`);
    };
    const inputOf = (event: ChatEvent): Input<string | undefined> => ({
      work: (ctx) => receiveEvent(ctx, platform, event),
      keysToFetch: (records) => keysForEvent(records, platform, event),
      // If it were refused, the platform would deliver it again for ever, and every later message would wait.
      fallback: (error) => {
        logBug(event, error, "Could not apply a chat event");
        return (ctx) => deadLetterEvent(ctx, platform, event);
      },
    });
    const onFailure = (event: ChatEvent, error: unknown): undefined => {
      if (!(error instanceof Unavailable)) return logBug(event, error, "Could not even keep a chat event");
      if (event.type === "message") this.#unstored(platform, event);
      throw error;
    };
    return {
      commit: async (events, cursors = {}) => {
        if (entry.state === "retired") throw new Unavailable("Watchbill has stopped listening to this platform.");
        const weight = events.reduce((sum, event) => sum + (event.type === "message" ? weightOf(event.text) : 1), 0);
        const move: Input<undefined> = { work: ({ records }) => void moveCursors(records, platform, cursors) };
        const results = batcher.decideFromChat([...events.map(inputOf), move], weight);
        const answers = events.map((event, i) => results[i]?.catch((error: unknown) => onFailure(event, error)));
        return (await Promise.all([Promise.all(answers), results.at(-1)]))[0];
      },
      connection: (state) => {
        if (entry.state === "retired" || isDeepStrictEqual(state, entry.connection)) return;
        entry.connection = state;
        if (state.up) this.#log.info({ platform }, "Listening");
        else this.#log.warn({ platform, cause: state.reason }, "Cannot hear a platform");
        // It follows the events before it, since a platform that is up has caught up.
        const [stored] = batcher.decideFromChat([{ work: (ctx) => setPlatformStatus(ctx, platform, state) }], 0);
        stored?.catch((error: unknown) => {
          if (!(error instanceof Unavailable)) this.#log.error({ err: error, platform }, "Could not record that");
        });
      },
    };
  }
}
