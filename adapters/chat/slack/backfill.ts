import type { WebClient } from "@slack/web-api";
import type { ChatMessage } from "../../../protocols/chat-event.ts";
import type { ChatListener, Cursors } from "../port.ts";
import type { Directory } from "./directory.ts";
import { isPassing, shutsOut } from "./errors.ts";
import { readMissed } from "./history.ts";
import { readMessage } from "./inbound.ts";
import { micros, toTs } from "./ref.ts";

/** Slack delivers events in no fixed order, so a live one vouches only for what is this much older. */
const DISORDER_MICROS = 30e6;
const BATCH = 500;

interface Channel {
  readonly key: string;
  /** Everything up to here is committed, in microseconds. */
  since: number;
  /** Set while messages after `since` may be missing. A new token each time, so that a pass can tell if it is stale. */
  gap: symbol | undefined;
  committing: number;
  /** What Slack answered, while it says that the app may not read the channel. */
  refusal?: unknown;
}

/** What kept a pass from closing every gap. */
export interface Pass {
  readonly errors: readonly unknown[];
  readonly anyRead: boolean;
  readonly stored: boolean;
}

/** Keeps a cursor for each room and each member's direct channel, and reads what the socket did not deliver. */
export class Backfill {
  readonly #web: WebClient;
  readonly #directory: Directory;
  readonly #listener: ChatListener;
  readonly #channels = new Map<string, Channel>();
  /** Where a channel with no cursor begins: the end of this millisecond. */
  readonly #startedAt = Date.now() * 1000 + 999;
  #lost = new AbortController();

  constructor(web: WebClient, directory: Directory, listener: ChatListener) {
    this.#web = web;
    this.#directory = directory;
    this.#listener = listener;
  }

  /** Takes up the stored cursors. A new room starts from now, even if Slack cannot be reached before the next restart. */
  async begin(rooms: readonly string[], cursors: Cursors): Promise<void> {
    const changes: Record<string, string | null> = {};
    for (const [key, ts] of Object.entries(cursors)) {
      const [kind, id = ""] = key.split(":");
      if (kind === "direct" || (kind === "room" && rooms.includes(id))) this.#track(kind, id, micros(ts));
      // Otherwise a room that is put back months later would replay those months.
      else if (kind === "room") changes[key] = null;
    }
    for (const id of rooms) if (!this.#channels.has(id)) changes[this.#track("room", id).key] = toTs(this.#startedAt);
    // The first pass commits these cursors again.
    if (Object.keys(changes).length > 0) await this.#listener.commit([], changes).catch(() => undefined);
  }

  #track(kind: "room" | "direct", id: string, since = this.#startedAt): Channel {
    const channel = this.#channels.get(id) ?? { key: `${kind}:${id}`, since, gap: Symbol(), committing: 0 };
    this.#channels.set(id, channel);
    return channel;
  }

  /** Call before each new socket: until a pass has read a channel, live events leave its cursor alone. */
  openGaps(): void {
    for (const id of this.#directory.directChannels) this.#track("direct", id);
    for (const channel of this.#channels.values()) channel.gap = Symbol();
  }

  /** Aborts when a gap has opened since the last pass began. */
  get lost(): AbortSignal {
    return this.#lost.signal;
  }

  refusalOf(id: string): unknown {
    return this.#channels.get(id)?.refusal;
  }

  /** Has a channel read again, where there is a sign that the app has lost or regained it. */
  doubt(id: string): void {
    const channel = this.#channels.get(id);
    if (!channel) return;
    channel.gap = Symbol();
    this.#lost.abort();
  }

  /** Asks after each room that seems well, since being removed from a channel only makes it silent. Never rejects. */
  async probe(): Promise<void> {
    for (const [channel, { key, gap }] of this.#channels) {
      if (gap || !key.startsWith("room")) continue;
      await this.#web.conversations.history({ channel, limit: 1 }).catch((error: unknown) => {
        if (shutsOut(error)) this.doubt(channel);
      });
    }
  }

  /** Commits a live message, with its channel's cursor where that is safe. Rejects if the commit does. */
  async commitLive(id: string, message: ChatMessage): Promise<void> {
    const stamp = (message.editedAt ?? message.at) * 1000;
    if (!this.#channels.has(id) && message.place.direct && this.#directory.isMember(message.sender)) {
      this.#track("direct", id, Math.min(this.#startedAt, stamp - 1));
      this.#lost.abort();
    }
    const channel = this.#channels.get(id);
    if (!channel) return void (await this.#listener.commit([message]));
    // An edit can come ahead of the pass that reads its message.
    const missed = message.editedAt !== undefined && message.at * 1000 > channel.since;
    const next = stamp - DISORDER_MICROS;
    // An earlier commit that is still under way may yet fail.
    const advances = !channel.gap && channel.committing === 0 && next > channel.since;
    channel.committing++;
    try {
      await this.#listener.commit(
        [missed ? { ...message, missed } : message],
        advances ? { [channel.key]: toTs(next) } : undefined,
      );
      if (advances) channel.since = next;
    } catch (error) {
      channel.since = Math.min(channel.since, stamp - 1);
      channel.gap = Symbol();
      this.#lost.abort();
      throw error;
    } finally {
      channel.committing--;
    }
  }

  /** Reads every channel that has a gap, and commits what was missed, oldest first. Never rejects. */
  async pass(signal: AbortSignal): Promise<Pass> {
    this.#lost = new AbortController();
    const errors: unknown[] = [];
    const due = [...this.#channels].filter(([, { gap }]) => gap);
    const results = await Promise.all(
      due.map(([id, channel]) => this.#read(id, channel, signal).catch((error: unknown) => void errors.push(error))),
    );
    const read = results.filter((result) => result !== undefined);
    const outcome = { errors, anyRead: errors.length < this.#channels.size };
    const messages = read.flatMap(({ found }) => found).sort((a, b) => a.order - b.order);
    try {
      for (let i = 0; i < messages.length; i += BATCH) {
        signal.throwIfAborted();
        await this.#listener.commit(messages.slice(i, i + BATCH).map(({ message }) => message));
      }
      signal.throwIfAborted();
      const cursors = read
        .filter(({ channel, gap }) => channel.gap === gap)
        .map((r) => [r.channel.key, toTs(r.readTo)]);
      if (cursors.length > 0) await this.#listener.commit([], Object.fromEntries(cursors));
    } catch {
      return { ...outcome, stored: false };
    }
    for (const { channel, gap, readTo } of read) {
      if (channel.gap !== gap) continue;
      channel.since = readTo;
      channel.gap = undefined;
    }
    return { ...outcome, stored: true };
  }

  async #read(id: string, channel: Channel, signal: AbortSignal): Promise<Reading> {
    const { gap, since } = channel;
    const missed = await readMissed(this.#web, id, since, signal).catch((error: unknown) => {
      if (!isPassing(error)) channel.refusal = shutsOut(error) ? error : undefined;
      throw error;
    });
    channel.refusal = undefined;
    const found = missed.messages.flatMap((raw) => {
      const message = readMessage(this.#directory, id, raw, channel.key.startsWith("direct") ? "im" : "channel");
      const order = micros(raw.ts);
      return message ? [{ message: { ...message, missed: order > since, textChanged: true }, order }] : [];
    });
    return { channel, gap, found, readTo: missed.readTo };
  }
}

interface Reading {
  readonly channel: Channel;
  readonly gap: Channel["gap"];
  readonly found: readonly { readonly message: ChatMessage; readonly order: number }[];
  readonly readTo: number;
}
