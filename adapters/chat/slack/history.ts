import type { WebClient } from "@slack/web-api";
import { DAY, HOUR, MINUTE } from "../../../protocols/time/duration.ts";
import { sleep } from "../backoff.ts";
import { diagnose, isTransientError, refusesToken } from "./errors.ts";
import type { SlackMessage } from "./message.ts";
import { toMicros, toTs } from "./ref.ts";

const PAGE_SIZE = 200;
/** Slack cannot list what changed. This many messages before the cursor are searched at once for replies and edits. */
const LOOK_BACK = 1000;
const LARGEST_PAGE = 999;
const LONGEST_STREAM_MICROS = HOUR * 1000;
/** Finding an edited reply takes a request for each thread, so only threads with a reply this recent are searched. */
const EDITED_THREAD_MICROS = 7 * DAY * 1000;
/** How far our clock may run ahead of Slack's. */
const SKEW_MS = 5 * MINUTE;

interface Query {
  readonly channel: string;
  /** A thread's root, to read the thread (oldest first) rather than the channel (newest first). */
  readonly root?: string | undefined;
  readonly oldest?: string;
  readonly latest?: string;
  readonly limit?: number;
}

interface Page {
  readonly messages: readonly SlackMessage[];
  /** Messages may exist that it does not show, as on a plan that hides old ones. */
  readonly limited: boolean;
  readonly more: boolean;
}

/** With `retrySignal`, waits out each rate limit until it aborts, so that a long read never starts over. */
async function* pages(web: WebClient, query: Query, retrySignal?: AbortSignal): AsyncGenerator<Page> {
  const { root, ...range } = query;
  let cursor: string | undefined;
  for (;;) {
    retrySignal?.throwIfAborted();
    const args = { limit: PAGE_SIZE, ...range, include_all_metadata: true, ...(cursor && { cursor }) };
    try {
      const page = await (root ? web.conversations.replies({ ...args, ts: root }) : web.conversations.history(args));
      const limited = !page.messages || ("is_limited" in page && page.is_limited === true);
      cursor = page.response_metadata?.next_cursor;
      yield { messages: (page.messages ?? []) as SlackMessage[], limited, more: Boolean(cursor) };
      if (!cursor) return;
    } catch (error) {
      // A thread that is gone, or closed to us, must not keep the rest of its channel from being read.
      if (root && !isTransientError(error) && !refusesToken(error)) return;
      const { retryAfterMs } = diagnose(error);
      if (!retrySignal || retryAfterMs === undefined) throw error;
      await sleep(Math.max(retryAfterMs, 100), retrySignal);
    }
  }
}

/** Our post with this outbox key, if it got through. One meant for a thread that is gone lands in the channel. */
export async function findPost(
  web: WebClient,
  { channel, root }: Query,
  key: string,
  sinceMs: number,
): Promise<SlackMessage | undefined> {
  const oldest = toTs(Math.max(0, sinceMs - SKEW_MS) * 1000);
  for (const thread of new Set([root, undefined])) {
    for await (const page of pages(web, { channel, root: thread, oldest })) {
      const post = page.messages.find((message) => message.metadata?.event_payload?.key === key);
      if (post) return post;
    }
  }
  return undefined;
}

export interface MissedMessages {
  /** Posted or edited since the cursor, in no order. */
  readonly messages: readonly SlackMessage[];
  /** The next cursor, by Slack's clock: everything up to it has been read. In an empty channel, whatever comes is new. */
  readonly readTo: number;
  /** After an outage, what is left for `readOlder`. */
  readonly older: OlderHistory | undefined;
}

/** The part of a channel that seldom changes, and is slow to read. */
export interface OlderHistory {
  /** The `ts` before which the channel has not been read. */
  readonly before: string | undefined;
  /** Threads with no new reply, in which one may have been edited. */
  readonly roots: readonly string[];
}

/** `check` reads one page. `reconnect` reads further back. `outage` also reads what may have changed without a trace. */
export type ReadDepth = "check" | "reconnect" | "outage";

const changedAt = (message: SlackMessage): number => Math.max(toMicros(message.ts), toMicros(message.edited?.ts));

export const isFinishedStream = ({ streaming_state: state }: SlackMessage): boolean =>
  state !== undefined && state !== "in_progress";

function mayHaveNewReplies(message: SlackMessage, since: number): boolean {
  if (message.latest_reply) return toMicros(message.latest_reply) > since;
  if (!message.thread_ts) return Boolean(message.reply_count);
  // A new reply that was also sent to the channel points at its thread, however old that is.
  return message.thread_ts === message.ts || toMicros(message.ts) > since;
}

const hasRepliesAfter = (message: SlackMessage, time: number): boolean =>
  message.latest_reply !== undefined && toMicros(message.latest_reply) > time;

/** Reads what happened in the recent part of a channel and its threads after `since`, in microseconds. */
export async function readMissed(
  web: WebClient,
  channel: string,
  since: number,
  depth: ReadDepth,
  signal: AbortSignal,
): Promise<MissedMessages> {
  const found = new Map<string, SlackMessage>();
  const roots = new Set<string>();
  const quietRoots: string[] = [];
  // A stream that ends changes neither its message's time nor its thread's.
  const streamsSince = depth === "outage" ? since - LONGEST_STREAM_MICROS : since;
  let readTo = 0;
  let older = 0;
  let before: string | undefined;
  let firstPage = true;
  const record = (message: SlackMessage): void => {
    if (changedAt(message) > (isFinishedStream(message) ? streamsSince : since)) found.set(message.ts, message);
    // Later requests may show things newer than a message that was posted after the first, and so is not here.
    for (const stamp of [changedAt(message), toMicros(message.latest_reply)])
      if (firstPage || stamp <= since) readTo = Math.max(readTo, stamp);
  };
  for await (const page of pages(web, { channel }, signal)) {
    for (const message of page.messages) {
      record(message);
      if (toMicros(message.ts) <= since) older++;
      if (mayHaveNewReplies(message, since) || hasRepliesAfter(message, streamsSince))
        roots.add(message.thread_ts ?? message.ts);
      else if (hasRepliesAfter(message, since - EDITED_THREAD_MICROS)) quietRoots.push(message.ts);
    }
    if (page.limited) readTo ||= since;
    firstPage = false;
    if (older < (depth === "check" ? 1 : LOOK_BACK)) continue;
    before = page.more ? page.messages.at(-1)?.ts : undefined;
    break;
  }
  for (const root of roots)
    for await (const page of pages(web, { channel, root }, signal)) page.messages.forEach(record);
  const unfinished = depth === "outage" && (before !== undefined || quietRoots.length > 0);
  return { messages: [...found.values()], readTo, older: unfinished ? { before, roots: quietRoots } : undefined };
}

/** Gives what changed after `since` in the rest of a channel, one request at a time, so that the caller can pace them. */
export async function* readOlder(
  web: WebClient,
  channel: string,
  since: number,
  { before, roots }: OlderHistory,
  signal: AbortSignal,
): AsyncGenerator<SlackMessage[]> {
  const changed = ({ messages }: Page): SlackMessage[] => messages.filter((message) => changedAt(message) > since);
  async function* thread(root: string): AsyncGenerator<SlackMessage[]> {
    for await (const page of pages(web, { channel, root }, signal)) yield changed(page);
  }
  const quietRoots = [...roots];
  for await (const page of before ? pages(web, { channel, latest: before, limit: LARGEST_PAGE }, signal) : []) {
    yield changed(page);
    for (const message of page.messages) {
      if (mayHaveNewReplies(message, since)) yield* thread(message.thread_ts ?? message.ts);
      else if (hasRepliesAfter(message, since - EDITED_THREAD_MICROS)) quietRoots.push(message.ts);
    }
  }
  for (const root of quietRoots) yield* thread(root);
}

/** Half of the 50 a minute that Slack allows. The rest is for catching up, and for finding unconfirmed posts. */
const REQUESTS_PER_MINUTE = 25;

/** Paces the search of old history. */
export class HistoryBudget {
  readonly #times: number[] = [];

  /** Counts one request, and waits until the next may go. */
  async spend(signal: AbortSignal): Promise<void> {
    this.#times.push(Date.now());
    if (this.#times.length < REQUESTS_PER_MINUTE) return;
    await sleep(Math.max(0, (this.#times.shift() ?? 0) + MINUTE - Date.now()), signal);
  }
}
