import { DAY } from "../../../protocols/time/duration.ts";
import { isTransient } from "../../results.ts";
import { createBackoff } from "../backoff.ts";
import { type HistorySource, type MissedMessages, sinceKey } from "./backfill.ts";
import type { ApiRead } from "./client.ts";
import type { CommitQueue } from "./commit-queue.ts";
import { PAGE, readPage } from "./history.ts";
import { editedAt, type Inbound, sentAt } from "./inbound.ts";

/** Discord cannot list what was edited, so the messages of this long before an outage are read again. */
const LOOK_BACK_MS = 30 * DAY;

/** Holds the time from which edits are looked for, until a source's search ends. A restart then repeats the search. */
const searchKey = (source: HistorySource): string => `edits:${source}`;

/** Searches older history for edits that were made in an outage. It is slow, so live messages do not wait for it. */
export class OlderEditSearch {
  readonly #read: ApiRead;
  readonly #inbound: Inbound;
  readonly #commits: CommitQueue;
  readonly #stopped: AbortSignal;
  readonly #searches = new Map<HistorySource, AbortController>();

  constructor(read: ApiRead, inbound: Inbound, commits: CommitQueue, stopped: AbortSignal) {
    this.#read = read;
    this.#inbound = inbound;
    this.#commits = commits;
    this.#stopped = stopped;
  }

  /** Replaces the source's search. Call it before the cursors of that catch-up are queued. */
  start(source: HistorySource, older: MissedMessages["older"]): void {
    const { cursors } = this.#commits;
    const key = searchKey(source);
    this.#searches.get(source)?.abort();
    if (older.size === 0 && !cursors.has(key)) return;
    const since = cursors.get(key) ?? cursors.get(sinceKey(source)) ?? String(Date.now());
    void this.#commits.add(undefined, { [key]: since });
    const search = new AbortController();
    this.#searches.set(source, search);
    void this.#searchAll(key, older, Number(since), AbortSignal.any([search.signal, this.#stopped]));
  }

  async #searchAll(key: string, older: MissedMessages["older"], since: number, signal: AbortSignal): Promise<void> {
    // A payload that cannot be read ends only its own channel's search.
    for (const [channel, before] of older) await this.#search(channel, before, since, signal).catch(() => {});
    if (!signal.aborted) void this.#commits.add(undefined, { [key]: null });
  }

  async #search(channel: string, from: string | undefined, since: number, signal: AbortSignal): Promise<void> {
    const pause = createBackoff({ firstMs: 1_000, maxMs: 60_000 });
    for (let before = from; !signal.aborted; ) {
      const page = await readPage(this.#read, channel, before ? { before } : {});
      if (!page.ok && !isTransient(page)) return;
      if (!page.ok) {
        await pause.wait(signal, page.retryAfterMs);
        continue;
      }
      for (const message of page.body) {
        const event = (editedAt(message) ?? 0) >= since ? this.#inbound.read(message) : undefined;
        if (event) await this.#commits.add({ ...event, textChanged: true });
      }
      const [oldest] = page.body;
      if (!oldest || page.body.length < PAGE || oldest.id === before || sentAt(oldest) < since - LOOK_BACK_MS) return;
      before = oldest.id;
    }
  }
}
