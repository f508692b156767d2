import type { ChatMessage } from "../../../protocols/core/chat-event.ts";
import { directSource, type HistorySource, sinceKey } from "./backfill.ts";
import type { CommitQueue } from "./commit-queue.ts";
import type { DiscordSetup } from "./platform.ts";

/** Marks a source that the config does not list. */
const otherKey = (source: HistorySource): string => `other:${source}`;
const sourceOf = (key: string): HistorySource => key.split(":")[1] ?? "";

/**
 * What is read after an outage: the rooms, the owners' direct messages, and every other place where a member has spoken,
 * since an SOS or a command counts anywhere.
 */
export class HistorySources {
  readonly #listed: readonly HistorySource[];
  readonly #others: Set<HistorySource>;
  readonly #accounts: ReadonlySet<string>;
  readonly #commits: CommitQueue;

  constructor({ rooms, members }: DiscordSetup, commits: CommitQueue) {
    this.#commits = commits;
    this.#accounts = new Set(members.map(({ account }) => account));
    this.#listed = [
      ...[...rooms.values()].map(({ channel }) => channel),
      ...members.flatMap(({ role, account }) => (role === "owner" ? directSource(account) : [])),
    ];
    const stored = new Set([...commits.cursors.keys()].map(sourceOf));
    const unlisted = [...stored].filter((source) => !this.#listed.includes(source));
    this.#others = new Set(unlisted.filter((source) => commits.cursors.has(otherKey(source))));
    // A source that has joined or left the config starts afresh.
    for (const source of stored)
      if (unlisted.includes(source) !== commits.cursors.has(otherKey(source))) this.#forget(source);
    for (const source of this.#listed)
      if (!commits.cursors.has(sinceKey(source)))
        void commits.add(undefined, { [sinceKey(source)]: String(Date.now()) });
  }

  get all(): HistorySource[] {
    return [...this.#listed, ...this.#others];
  }

  /** Makes the place of a member's new message a source, from that message on. False if it is one, or need not be. */
  addIfNew(source: HistorySource, { sender, at }: ChatMessage): boolean {
    if (!this.#accounts.has(sender.account) || this.#listed.includes(source) || this.#others.has(source)) return false;
    this.#others.add(source);
    void this.#commits.add(undefined, { [otherKey(source)]: "1", [sinceKey(source)]: String(at) });
    return true;
  }

  /** Stops reading a place that the bot can no longer see, unless the config lists it. */
  dropIfOther(source: HistorySource): void {
    if (this.#others.delete(source)) this.#forget(source);
  }

  #forget(source: HistorySource): void {
    const keys = [...this.#commits.cursors.keys()].filter((key) => sourceOf(key) === source);
    void this.#commits.add(undefined, Object.fromEntries(keys.map((key) => [key, null])));
  }
}
