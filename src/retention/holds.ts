import { kindOfId } from "../../protocols/core/ids.ts";
import { MissingRecords, type StoredRecord, type Table, type TableSpec } from "../../protocols/ledger/table.ts";
import { InvalidRecord } from "../../protocols/ledger/validation.ts";
import { INBOX, type InboxEntry, inboxEntryId } from "../../protocols/records/inbox.ts";
import { INCIDENTS } from "../../protocols/records/incident.ts";
import { JOURNAL, subjectOf, WORK_JOURNAL } from "../../protocols/records/journal.ts";
import { IDEMPOTENCY, MESSAGES, type Message, PLATFORM_POSTS } from "../../protocols/records/message.ts";
import { PAGES } from "../../protocols/records/paging.ts";
import type { Records } from "../../protocols/records/records.ts";
import { tableOfId } from "../../protocols/records/table-of-id.ts";
import { TASKS } from "../../protocols/records/task.ts";
import { THREAD_ENTRIES, THREADS, type ThreadEntry, threadSubject } from "../../protocols/records/thread.ts";
import { TOPICS } from "../../protocols/records/topic.ts";
import { DAY } from "../../protocols/time/duration.ts";
import { PAGE_COPIES, PAGED_INCIDENTS } from "../outbox/sent-records.ts";

/** A record that keeps another for as long as it is itself in the store, open or closed. */
type Holder = readonly [table: Pick<Table<StoredRecord>, "get" | "missingKeys">, id: string];

interface Hold<R> {
  /** Gives a test of whether something open needs the record. */
  needed?(records: Records): (record: R) => boolean;
  holders?(records: Records, record: R): readonly Holder[];
}

const hold = <R extends StoredRecord>(spec: TableSpec<R>, rule: Hold<R>): [string, Hold<StoredRecord>] => [
  spec.name,
  rule as Hold<StoredRecord>,
];

function holderNamed(records: Records, id: string): Holder[] {
  if (id.startsWith(threadSubject(""))) return [[records.threads, id.slice(threadSubject("").length)]];
  const table = kindOfId(id) === "ruling" ? undefined : tableOfId(records, id);
  return table ? [[table, id]] : [];
}

const holdersNamed = (records: Records, ids: readonly (string | undefined)[]): Holder[] =>
  ids.flatMap((id) => (id === undefined ? [] : holderNamed(records, id)));

const threadOf = ({ id }: ThreadEntry): string => id.slice(0, id.lastIndexOf("/"));

/** What keeps a closed record past its time. */
const HOLDS = new Map([
  hold(TASKS, {
    needed(records) {
      const named = new Set([...records.incidents.all()].flatMap((incident) => incident.tasks));
      return (task) => named.has(task.id);
    },
  }),
  hold(MESSAGES, {
    needed:
      ({ inbox, heldRelays }) =>
      (message: Message) =>
        heldRelays.getOpen(message.id) !== undefined ||
        message.to.some((to) => inbox.getOpen(inboxEntryId(to, message.id))),
    holders: (records, { about, thread }) => holdersNamed(records, [...about, thread && threadSubject(thread)]),
  }),
  hold(INBOX, { holders: (records, inbox: InboxEntry) => holderNamed(records, inbox.message) }),
  hold(PLATFORM_POSTS, { holders: (records, post) => holdersNamed(records, [post.message, ...(post.about ?? [])]) }),
  hold(THREAD_ENTRIES, { holders: (records, entry) => [[records.threads, threadOf(entry)]] }),
  hold(JOURNAL, { holders: (records, entry) => holderNamed(records, subjectOf(entry)) }),
  hold(WORK_JOURNAL, { holders: (records, entry) => holderNamed(records, entry.about) }),
  hold(PAGES, { holders: (records, page) => holdersNamed(records, Object.keys(page.revisions)) }),
  hold(PAGED_INCIDENTS, { holders: (records, paged) => holderNamed(records, paged.id) }),
  hold(PAGE_COPIES, { holders: (records, copy) => holdersNamed(records, copy.incidents) }),
]);

/** Holders come before what they hold, so that one pass removes both. */
const FIRST = [INCIDENTS, TASKS, TOPICS, THREADS, MESSAGES].map(({ name }) => name);

/** The tables whose closed records expire, in the order in which they are swept. */
export function expiringTables(records: Records): Table<StoredRecord>[] {
  const rank = ({ spec }: Table<StoredRecord>): number =>
    FIRST.includes(spec.name) ? FIRST.indexOf(spec.name) : FIRST.length;
  return [...records.tables()].filter(({ spec }) => spec.closedAt).sort((a, b) => rank(a) - rank(b));
}

/** How long a table's closed records are kept. What stops a repeat must outlast the repeats, whatever `retention` is. */
export function retentionOf({ spec }: Table<StoredRecord>, retention: number): number {
  if (spec.keepFor !== undefined) return spec.keepFor;
  return spec.name === PLATFORM_POSTS.name || spec.name === IDEMPOTENCY.name ? Math.max(retention, DAY) : retention;
}

/** An invalid record is still in the store, so it still holds. */
function isStored([table, id]: Holder): boolean {
  try {
    return table.get(id) !== undefined;
  } catch (error) {
    if (error instanceof InvalidRecord) return true;
    throw error;
  }
}

/** Those of a table's closed records that nothing holds. For use in a step of the ledger. */
export function removableOf(
  records: Records,
  table: Table<StoredRecord>,
  closed: readonly StoredRecord[],
): StoredRecord[] {
  const rule = HOLDS.get(table.spec.name);
  const needed = rule?.needed?.(records);
  const held = closed
    .filter((record) => !needed?.(record))
    .map((record) => ({ record, holders: rule?.holders?.(records, record) ?? [] }));
  const lacking = new Set(held.flatMap(({ holders }) => holders.flatMap(([each, id]) => each.missingKeys([id]))));
  if (lacking.size > 0) throw new MissingRecords([...lacking]);
  return held.filter(({ holders }) => !holders.some(isStored)).map(({ record }) => record);
}
