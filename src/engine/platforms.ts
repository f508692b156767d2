import { isDeepStrictEqual } from "node:util";
import type { ChatAdapter, ChatListener, ChatSetup, Connection } from "../../adapters/chat/port.ts";
import type { ChatEvent, ChatMessage } from "../../protocols/core/chat-event.ts";
import { keysForEvent, receiveEvent } from "../../protocols/messages/chat-events.ts";
import { setPlatformStatus } from "../../protocols/presence/platform-status.ts";
import type { Logger } from "../log.ts";
import type { Batcher } from "./batcher.ts";
import { type Clock, within } from "./clock.ts";
import { cursorsOf, moveCursors } from "./cursors.ts";
import type { Kit } from "./kit.ts";
import { keepUnheard } from "./unapplied.ts";
import { Unavailable } from "./unavailable.ts";

const STOP_WITHIN_MS = 2000;

export interface PlatformHealth {
  readonly state: "catching-up" | "up" | "down";
  readonly reason?: string;
}

/** Takes a message that could not be stored. */
type Unstored = (platform: string, message: ChatMessage) => void;

interface Link {
  readonly name: string;
  readonly setup: ChatSetup;
  readonly adapter: ChatAdapter;
  stage: "made" | "listening" | "retired";
  connection?: Connection;
}

/** The chat platforms of a leader: what they hear becomes inputs. */
export class Platforms {
  readonly #clock: Clock;
  readonly #log: Logger;
  readonly #unstored: Unstored;
  #links = new Map<string, Link>();
  /** The links that may still hold a connection. */
  readonly #started = new Set<Link>();

  constructor(clock: Clock, log: Logger, unstored: Unstored) {
    this.#unstored = unstored;
    this.#clock = clock;
    this.#log = log;
  }

  /** Gives an adapter for each platform: the same one as before, unless its set-up changed. Connects nothing. */
  arrange({ config, modules }: Kit): ReadonlyMap<string, ChatAdapter> {
    const links = new Map<string, Link>();
    for (const [name, { setup }] of config.platforms) {
      const known = this.#links.get(name);
      const module = modules.get(name);
      if (known && isDeepStrictEqual(known.setup, setup)) links.set(name, known);
      else if (module) links.set(name, { name, setup, adapter: module.connect(setup), stage: "made" });
    }
    for (const link of this.#links.values()) if (links.get(link.name) !== link) link.stage = "retired";
    this.#links = links;
    return new Map([...links].map(([name, link]) => [name, link.adapter]));
  }

  /** The platforms whose adapters have yet to listen. */
  unstarted(): string[] {
    return [...this.#links.values()].filter(({ stage }) => stage === "made").map(({ name }) => name);
  }

  /** Stops the adapters that were replaced, and only then starts the new: a platform may allow one listener. */
  async listen(batcher: Batcher): Promise<void> {
    await this.disconnect();
    await batcher.read(({ records }) => {
      for (const link of this.#links.values()) {
        if (link.stage !== "made") continue;
        link.stage = "listening";
        this.#started.add(link);
        link.adapter.start(this.#listener(link, batcher), cursorsOf(records, link.name));
      }
    });
  }

  /** Takes no more events. The adapters can still send, until `disconnect`. */
  retire(): void {
    for (const link of this.#links.values()) link.stage = "retired";
  }

  /** Stops each retired adapter. Never rejects. */
  async disconnect(): Promise<void> {
    const retired = [...this.#started].filter((link) => link.stage === "retired");
    for (const link of retired) this.#started.delete(link);
    await Promise.all(retired.map((link) => within(this.#clock, STOP_WITHIN_MS, link.adapter.stop())));
  }

  health(): Record<string, PlatformHealth> {
    const of = ({ connection }: Link): PlatformHealth => {
      if (!connection) return { state: "catching-up" };
      return connection.up ? { state: "up" } : { state: "down", reason: connection.reason };
    };
    return Object.fromEntries([...this.#links].map(([name, link]) => [name, of(link)]));
  }

  #listener(link: Link, batcher: Batcher): ChatListener {
    const platform = link.name;
    const take = (event: ChatEvent): Promise<string | undefined> => {
      const blame = (error: unknown, words: string): undefined => {
        const ref = event.type === "button" ? event.id : event.ref;
        this.#log.error({ err: error, platform, ref }, `${words}. This is a bug in Watchbill`);
      };
      return batcher
        .decide(
          (ctx) => receiveEvent(ctx, platform, event),
          (records) => keysForEvent(records, platform, event),
          // Refusing it would bring it back for ever, with every later message behind it.
          (error) => {
            blame(error, "Could not apply a chat event");
            return (ctx) => keepUnheard(ctx, platform, event);
          },
        )
        .catch((error: unknown) => {
          if (!(error instanceof Unavailable)) return blame(error, "Could not even keep a chat event");
          if (event.type === "message") this.#unstored(platform, event);
          throw error;
        });
    };
    return {
      commit: async (events, cursors = {}) => {
        if (link.stage === "retired") throw new Unavailable("Watchbill has stopped listening to this platform.");
        // A batch takes all that is waiting, so these share one commit.
        const [answers] = await Promise.all([
          Promise.all(events.map(take)),
          batcher.decide(({ records }) => moveCursors(records, platform, cursors)),
        ]);
        return answers;
      },
      connection: (state) => {
        if (link.stage === "retired" || isDeepStrictEqual(state, link.connection)) return;
        link.connection = state;
        if (state.up) this.#log.info({ platform }, "Listening");
        else this.#log.warn({ platform, cause: state.reason }, "Cannot hear a platform");
        batcher
          .decide((ctx) => setPlatformStatus(ctx, platform, state))
          .catch((error: unknown) => {
            if (!(error instanceof Unavailable)) this.#log.error({ err: error, platform }, "Could not record that");
          });
      },
    };
  }
}
