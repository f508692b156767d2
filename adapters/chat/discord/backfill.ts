import { ChannelType, Routes } from "discord-api-types/v10";
import { compareIds } from "../../../protocols/ledger/id-list.ts";
import { DAY, MINUTE } from "../../../protocols/time/duration.ts";
import { isTransient } from "../../results.ts";
import type { ApiRead, ApiResult, Query } from "./client.ts";
import type { CursorChanges } from "./commit-queue.ts";
import { type Channel, type Directory, isForum, parentOf } from "./directory.ts";
import type { DiscordFailure } from "./errors.ts";
import { isUnread, PAGE, readHistory, type Start } from "./history.ts";
import { type DiscordMessage, editedAt } from "./inbound.ts";
import { timeOfId } from "./ref.ts";

/** Allows for our clock differing from Discord's. */
const SKEW_MS = 10 * MINUTE;
/** A thread with nothing new for this long is searched for edits only later, by `OlderEdits`. */
const IDLE_MS = DAY;

/** The unit of catch-up: a room's channel id, with its threads, or `@` and an owner's id, for direct messages. */
export type HistorySource = string;

export const directSource = (account: string): HistorySource => `@${account}`;
/** Holds the time before which a source has nothing unread. It stands in for a channel or thread with no `afterKey`. */
export const sinceKey = (source: HistorySource): string => `since:${source}`;
/** Holds the id of the last message read in one channel or thread. */
export const afterKey = (source: HistorySource, channel: string): string => `after:${source}:${channel}`;
/** The `afterKey` of a channel that was seen empty: whatever it holds later is new, whatever our clock says. */
const EMPTY = "0";

export interface MissedMessages {
  readonly ok: true;
  /** One that is not `unread` was edited. */
  readonly messages: readonly (DiscordMessage & { readonly unread: boolean })[];
  /** To commit after the messages. */
  readonly cursors: CursorChanges;
  /** The channels and threads that were not read to their start, each with the id before which it was not. */
  readonly older: ReadonlyMap<string, string | undefined>;
}

interface ThreadList {
  readonly threads?: readonly Channel[];
  readonly has_more?: boolean;
}

const archivedSince = ({ threads = [] }: ThreadList, since: number): Channel[] =>
  threads.filter((thread) => !(Date.parse(thread.thread_metadata?.archive_timestamp ?? "") < since));

/** Reads, once, the messages that were missed during an outage. It commits nothing. */
export class Backfill {
  readonly #read: ApiRead;
  readonly #directory: Directory;
  readonly #cursors: ReadonlyMap<string, string>;
  readonly #signal: AbortSignal;
  readonly #active = new Map<string, Promise<ApiResult<ThreadList>>>();
  readonly #lastInThread = new Map<string, Channel["last_message_id"]>();
  readonly #startedAt = Date.now();

  constructor(read: ApiRead, directory: Directory, cursors: ReadonlyMap<string, string>, signal: AbortSignal) {
    this.#read = read;
    this.#directory = directory;
    this.#cursors = cursors;
    this.#signal = signal;
  }

  /** All of a source's new messages and recent edits, or none. */
  async readMissed(source: HistorySource): Promise<MissedMessages | DiscordFailure> {
    const since = Number(this.#cursors.get(sinceKey(source)));
    const direct = source.startsWith("@")
      ? await this.#directory.directChannel(source.slice(1), this.#signal)
      : undefined;
    if (direct && !direct.ok) return direct;
    const main = direct?.body ?? source;
    const threads = direct ? undefined : await this.#threads(main, since);
    if (threads && !threads.ok) return threads;

    const prefix = afterKey(source, "");
    const tracked = [...this.#cursors.keys()].filter((key) => key.startsWith(prefix));
    const listed = new Set([main, ...(threads?.body.ids ?? [])]);
    const complete = threads?.body.complete ?? true;
    const messages: MissedMessages["messages"][number][] = [];
    const cursors: CursorChanges = {};
    const older = new Map<string, string | undefined>();
    for (const id of new Set([...listed, ...tracked.map((key) => key.slice(prefix.length))])) {
      const key = afterKey(source, id);
      const start = { after: this.#cursors.get(key), since };
      const history = await this.#history(id, main, start);
      if (!history.ok && (id === main || isTransient(history))) return history;
      const found = history.ok ? history.body : [];
      for (const message of found) {
        const unread = isUnread(message, start);
        if (unread || (editedAt(message) ?? 0) >= since) messages.push({ ...message, unread });
      }
      if (found.length >= PAGE || this.#isIdle(id, start.after)) older.set(id, found[0]?.id);
      const newest = found.at(-1)?.id;
      // A thread that is no longer listed was archived before `since`, which covers it from here on.
      if (complete && !listed.has(id)) cursors[key] = null;
      else if (newest && compareIds(newest, start.after ?? "") > 0) cursors[key] = newest;
      else if (!newest && !start.after && id === main) cursors[key] = EMPTY;
    }
    if (complete && this.#startedAt - SKEW_MS > since) cursors[sinceKey(source)] = String(this.#startedAt - SKEW_MS);
    return { ok: true, messages, cursors, older };
  }

  #isIdle(thread: string, after: string | undefined): boolean {
    if (after === undefined || after !== this.#lastInThread.get(thread)) return false;
    return this.#startedAt - timeOfId(after) > IDLE_MS;
  }

  async #history(id: string, main: string, { after, since }: Start): Promise<ApiResult<DiscordMessage[]>> {
    const channel = this.#directory.channels.get(id);
    if (this.#isIdle(id, after) || isForum(channel)) return { ok: true, body: [] };
    if (!channel && id !== main) this.#directory.remember({ id, type: ChannelType.PublicThread, parent_id: main });
    const history = await readHistory(this.#read, id, { after, since });
    // Without Read Message History, Discord answers with no messages rather than with an error.
    if (history.ok && history.body.length === 0 && ((after ?? EMPTY) !== EMPTY || channel?.last_message_id))
      return { ok: false, kind: "permanent", reason: "The bot may not read the Discord channel's history" };
    return history;
  }

  /** The threads that may hold something unread. Not `complete` if Discord refuses a list. */
  async #threads(id: string, since: number): Promise<ApiResult<{ ids: string[]; complete: boolean }>> {
    const channel = await this.#directory.channel(id, this.#read);
    if (!channel.ok && isTransient(channel)) return channel;
    if (channel.ok && parentOf(channel.body)) return { ok: true, body: { ids: [], complete: true } };
    const guild = channel.ok ? channel.body.guild_id : undefined;
    const lists = [
      ...(guild ? [await this.#activeIn(guild)] : []),
      await this.#archived(id, since),
      await this.#archivedPrivate(id, since),
    ];
    const ids: string[] = [];
    for (const list of lists) {
      if (!list.ok && isTransient(list)) return list;
      for (const thread of (list.ok && list.body.threads) || []) {
        if (thread.parent_id !== id) continue;
        this.#directory.remember({ guild_id: guild, ...thread });
        this.#lastInThread.set(thread.id, thread.last_message_id);
        ids.push(thread.id);
      }
    }
    // The gateway names the active threads too, as a session starts.
    for (const known of this.#directory.channels.values())
      if (parentOf(known) === id && !known.thread_metadata?.archived) ids.push(known.id);
    return { ok: true, body: { ids, complete: guild !== undefined && lists.every((list) => list.ok) } };
  }

  #activeIn(guild: string): Promise<ApiResult<ThreadList>> {
    const list = this.#active.get(guild) ?? this.#read<ThreadList>(Routes.guildActiveThreads(guild));
    this.#active.set(guild, list);
    return list;
  }

  /** Private threads that the bot is in, archived at or after `since`. Discord lists them by id, so all are read. */
  async #archivedPrivate(channel: string, since: number): Promise<ApiResult<ThreadList>> {
    const threads: Channel[] = [];
    for (let query: Query = { limit: "100" }; ; ) {
      const page = await this.#read<ThreadList>(Routes.channelJoinedArchivedThreads(channel), query);
      // Discord refuses this for the kinds of channel that cannot have private threads.
      if (!page.ok) return isTransient(page) ? page : { ok: true, body: { threads } };
      threads.push(...archivedSince(page.body, since));
      const before = page.body.threads?.at(-1)?.id;
      if (!page.body.has_more || !before || before === query.before) return { ok: true, body: { threads } };
      query = { ...query, before };
    }
  }

  /** Public threads archived at or after `since`. Discord lists the latest first. */
  async #archived(channel: string, since: number): Promise<ApiResult<ThreadList>> {
    const threads: Channel[] = [];
    for (let query: Query = { limit: "100" }; ; ) {
      const page = await this.#read<ThreadList>(Routes.channelThreads(channel, "public"), query);
      if (!page.ok) return page;
      const all = page.body.threads ?? [];
      const recent = archivedSince(page.body, since);
      threads.push(...recent);
      const before = all.at(-1)?.thread_metadata?.archive_timestamp;
      if (!page.body.has_more || recent.length < all.length || !before || before === query.before) break;
      query = { ...query, before };
    }
    return { ok: true, body: { threads } };
  }
}
