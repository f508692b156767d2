import type { WebClient } from "@slack/web-api";
import type { ChatMessage } from "../../../protocols/core/chat-event.ts";
import type { ChatListener, Cursors } from "../port.ts";
import type { Directory } from "./directory.ts";
import { deniesAccess, isTransientError } from "./errors.ts";
import { HistoryBudget, type OlderHistory, readMissed, readOlder } from "./history.ts";
import { readFromHistory } from "./inbound.ts";
import type { SlackMessage } from "./message.ts";
import { toMicros, toTs } from "./ref.ts";

/** Slack delivers events in no fixed order, so a live event moves the cursor only to this long before itself. */
const DISORDER_MICROS = 30e6;
/** The engine cannot cut one commit into parts, so a larger one would hold up a page. */
const BATCH = 100;

interface Channel {
  readonly key: string;
  /** Everything up to here is committed, in microseconds. */
  since: number;
  /** Set while messages after `since` may be missing. A new token each time, so that a pass can tell if it is stale. */
  gap: symbol | undefined;
  /** The gap is from an outage, so anything in the channel may have changed. */
  outage: boolean;
  /** History has been read up to here. Later messages came only through the socket. */
  checkedTo: number;
  committing: number;
  /** What Slack answered, while it says that the app may not read the channel. */
  refusal?: unknown;
}

/** What kept a pass from closing every gap. */
export interface BackfillResult {
  readonly errors: readonly unknown[];
  readonly anyRead: boolean;
  readonly stored: boolean;
}

/** Keeps a cursor for each room and each other channel where members speak, and reads what the socket did not deliver. */
export class Backfill {
  readonly #web: WebClient;
  readonly #directory: Directory;
  readonly #listener: ChatListener;
  readonly #channels = new Map<string, Channel>();
  /** Where a channel with no cursor begins: the end of this millisecond. */
  readonly #startedAt = Date.now() * 1000 + 999;
  readonly #budget = new HistoryBudget();
  /** The channels whose older part the last pass left to `finish`. */
  #unfinished: ChannelRead[] = [];
  #lost = new AbortController();

  constructor(web: WebClient, directory: Directory, listener: ChatListener) {
    this.#web = web;
    this.#directory = directory;
    this.#listener = listener;
  }

  /** Loads the stored cursors. A new room starts from now, even if Slack cannot be reached before the next restart. */
  async begin(rooms: readonly string[], cursors: Cursors): Promise<void> {
    const changes: Record<string, string | null> = {};
    for (const [key, ts] of Object.entries(cursors)) {
      const [kind, id = ""] = key.split(":");
      if (kind === "direct" || kind === (rooms.includes(id) ? "room" : "other"))
        this.#track(kind, id, toMicros(ts)).outage = true;
      // Otherwise a room that is put back months later would replay those months.
      else changes[key] = null;
    }
    for (const id of rooms) if (!this.#channels.has(id)) changes[this.#track("room", id).key] = toTs(this.#startedAt);
    // The first pass commits these cursors again.
    if (Object.keys(changes).length > 0) await this.#listener.commit([], changes).catch(() => undefined);
  }

  #track(kind: "room" | "direct" | "other", id: string, since = this.#startedAt): Channel {
    const key = `${kind}:${id}`;
    const fresh = { key, since, checkedTo: since, gap: Symbol(), outage: false, committing: 0 };
    const channel = this.#channels.get(id) ?? fresh;
    this.#channels.set(id, channel);
    return channel;
  }

  /** Call before each new socket: until a pass has read a channel, live events leave its cursor alone. */
  openGaps(afterOutage: boolean): void {
    for (const id of this.#directory.directChannels) this.#track("direct", id);
    for (const channel of this.#channels.values()) {
      channel.gap = Symbol();
      channel.outage ||= afterOutage;
    }
  }

  /** Aborts when a gap has opened since the last pass began. */
  get lost(): AbortSignal {
    return this.#lost.signal;
  }

  refusalOf(id: string): unknown {
    return this.#channels.get(id)?.refusal;
  }

  /** Has a channel read again, where there is a sign that the app has lost or regained it. */
  recheckChannel(id: string): void {
    const channel = this.#channels.get(id);
    if (!channel) return;
    channel.gap = Symbol();
    channel.outage = true;
    this.#lost.abort();
  }

  /**
   * Reads the latest history of each channel that has no gap. Slack reports neither that the app was removed from a
   * channel, nor that another program takes its events: the events just stop. Never rejects.
   */
  async probe(signal: AbortSignal): Promise<void> {
    for (const [id, channel] of this.#channels) {
      if (channel.gap) continue;
      try {
        const { messages, readTo } = await readMissed(this.#web, id, channel.checkedTo, "check", signal);
        await this.#commitFound(this.#found(id, messages, channel.checkedTo), signal);
        channel.checkedTo = Math.max(channel.checkedTo, readTo);
      } catch (error) {
        if (deniesAccess(error)) this.recheckChannel(id);
      }
    }
  }

  /** Commits a live message, with its channel's cursor where that is safe. Rejects if the commit does. */
  async commitLive(id: string, message: ChatMessage): Promise<void> {
    const stamp = (message.editedAt ?? message.at) * 1000;
    if (!this.#channels.has(id) && this.#directory.isMember(message.sender)) {
      // An SOS or a command counts in any channel, so it must be found there after an outage too.
      if (message.place.direct) this.#track("direct", id, Math.min(this.#startedAt, stamp - 1));
      else this.#track("other", id, stamp - 1);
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
      const cursors = advances ? { [channel.key]: toTs(next) } : undefined;
      await this.#listener.commit([missed ? { ...message, missed } : message], cursors);
      if (advances) channel.since = next;
    } catch (error) {
      channel.since = Math.min(channel.since, stamp - 1);
      this.recheckChannel(id);
      throw error;
    } finally {
      channel.committing--;
    }
  }

  /** Reads every channel that has a gap, and commits what was missed, oldest first. Never rejects. */
  async readGaps(signal: AbortSignal): Promise<BackfillResult> {
    this.#lost = new AbortController();
    const errors: unknown[] = [];
    const due = [...this.#channels].filter(([, { gap }]) => gap);
    const results = await Promise.all(
      due.map(([id, channel]) => this.#read(id, channel, signal).catch((error: unknown) => void errors.push(error))),
    );
    const read = results.filter((result) => result !== undefined);
    const result = { errors, anyRead: errors.length < this.#channels.size };
    this.#unfinished = [];
    try {
      const found = read.flatMap((each) => each.found);
      await this.#commitFound(found, signal);
      await this.#closeGaps(read.filter(({ older }) => !older));
      await this.#forgetLeft();
    } catch {
      return { ...result, stored: false };
    }
    this.#unfinished = read.filter(({ older }) => older);
    return { ...result, stored: true };
  }

  /**
   * Searches the older history that the last pass left, slowly. A channel's cursor stays until its search ends, so one
   * that is cut short starts again. Gives false in that case, and never rejects.
   */
  async finish(signal: AbortSignal): Promise<boolean> {
    try {
      for (const read of this.#unfinished.splice(0)) {
        const { id, since, older } = read;
        for await (const messages of readOlder(this.#web, id, since, older as OlderHistory, signal)) {
          await this.#commitFound(this.#found(id, messages, since), signal);
          await this.#budget.spend(signal);
        }
        await this.#closeGaps([read]);
      }
      return true;
    } catch {
      return false;
    }
  }

  async #commitFound(found: readonly FoundMessage[], signal: AbortSignal): Promise<void> {
    const messages = found.toSorted((a, b) => a.order - b.order).map(({ message }) => message);
    for (let i = 0; i < messages.length; i += BATCH) {
      signal.throwIfAborted();
      await this.#listener.commit(messages.slice(i, i + BATCH));
    }
    signal.throwIfAborted();
  }

  async #closeGaps(reads: readonly ChannelRead[]): Promise<void> {
    const current = (): ChannelRead[] => reads.filter(({ channel, gap }) => channel.gap === gap);
    const cursors = current().map(({ channel, readTo }) => [channel.key, toTs(readTo)]);
    if (cursors.length > 0) await this.#listener.commit([], Object.fromEntries(cursors));
    for (const { channel, readTo } of current())
      Object.assign(channel, { since: readTo, checkedTo: readTo, gap: undefined, outage: false });
  }

  /** Drops the channels that are not rooms, and that the app is no longer in. */
  async #forgetLeft(): Promise<void> {
    for (const [id, { key, refusal }] of this.#channels) {
      if (!refusal || !key.startsWith("other")) continue;
      await this.#listener.commit([], { [key]: null });
      this.#channels.delete(id);
    }
  }

  #found(id: string, messages: readonly SlackMessage[], since: number): FoundMessage[] {
    return messages.flatMap((raw) => {
      const message = readFromHistory(this.#directory, id, raw, since);
      return message ? [{ message, order: toMicros(raw.ts) }] : [];
    });
  }

  async #read(id: string, channel: Channel, signal: AbortSignal): Promise<ChannelRead> {
    const { gap, since } = channel;
    const depth = channel.outage ? "outage" : "reconnect";
    const missed = await readMissed(this.#web, id, since, depth, signal).catch((error: unknown) => {
      if (!isTransientError(error)) channel.refusal = deniesAccess(error) ? error : undefined;
      throw error;
    });
    channel.refusal = undefined;
    const found = this.#found(id, missed.messages, since);
    return { id, channel, gap, since, found, readTo: missed.readTo, older: missed.older };
  }
}

interface FoundMessage {
  readonly message: ChatMessage;
  readonly order: number;
}

interface ChannelRead {
  readonly id: string;
  readonly channel: Channel;
  readonly gap: Channel["gap"];
  readonly since: number;
  readonly found: readonly FoundMessage[];
  readonly readTo: number;
  readonly older: OlderHistory | undefined;
}
