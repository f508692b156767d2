import { MAIL, type Mail, mailId } from "../../protocols/conversations/mail.ts";
import { THREAD_ENTRIES, THREADS, type ThreadEntry, TOPICS } from "../../protocols/conversations/talk.ts";
import { threadSubject } from "../../protocols/conversations/threads.ts";
import { INCIDENTS } from "../../protocols/incidents/incident.ts";
import { PAGES } from "../../protocols/incidents/shown.ts";
import { JOURNAL, subjectOf } from "../../protocols/journal.ts";
import type { Stored, Table, TableSpec } from "../../protocols/ledger/table.ts";
import { Unfetched } from "../../protocols/ledger/table.ts";
import { InvalidRecord } from "../../protocols/ledger/validation.ts";
import { MESSAGES, type Message, ONCE, POSTS } from "../../protocols/messages/message.ts";
import type { Records } from "../../protocols/records.ts";
import { TASKS } from "../../protocols/tasks/task.ts";
import { DAY, HOUR } from "../../protocols/time/duration.ts";
import { ANSWERS } from "../forwarding/once.ts";
import { PAGE_COPIES, PAGED } from "../outbox/copies.ts";

/** A record that keeps another for as long as it is itself in the store, open or closed. */
type Holder = readonly [table: Pick<Table<Stored>, "get" | "unfetched">, id: string];

interface Hold<R> {
  /** Gives a test of whether something open needs the record. */
  needed?(records: Records): (record: R) => boolean;
  holders?(records: Records, record: R): readonly Holder[];
}

const hold = <R extends Stored>(spec: TableSpec<R>, rule: Hold<R>): [string, Hold<Stored>] => [
  spec.name,
  rule as Hold<Stored>,
];

function holderNamed(records: Records, id: string): Holder[] {
  if (id.startsWith(threadSubject(""))) return [[records.threads, id.slice(threadSubject("").length)]];
  const { tasks: T, incidents: I, topics: D, messages: M } = records;
  const table = /^[TIDM]\d+$/.test(id) ? { T, I, D, M }[id[0] as "T" | "I" | "D" | "M"] : undefined;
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
      ({ mail, heldRelays }) =>
      (message: Message) =>
        heldRelays.open(message.id) !== undefined || message.to.some((to) => mail.open(mailId(to, message.id))),
    holders: (records, { about, thread }) => holdersNamed(records, [...about, thread && threadSubject(thread)]),
  }),
  hold(MAIL, { holders: (records, mail: Mail) => holderNamed(records, mail.message) }),
  hold(POSTS, { holders: (records, post) => holdersNamed(records, [post.message, ...(post.about ?? [])]) }),
  hold(THREAD_ENTRIES, { holders: (records, entry) => [[records.threads, threadOf(entry)]] }),
  hold(JOURNAL, { holders: (records, entry) => holderNamed(records, subjectOf(entry)) }),
  hold(PAGES, { holders: (records, page) => holdersNamed(records, Object.keys(page.revisions)) }),
  hold(PAGED, { holders: (records, paged) => holderNamed(records, paged.id) }),
  hold(PAGE_COPIES, { holders: (records, copy) => holdersNamed(records, copy.incidents) }),
]);

/** Holders come before what they hold, so that one pass removes both. */
const FIRST = [INCIDENTS, TASKS, TOPICS, THREADS, MESSAGES].map(({ name }) => name);

/** The tables whose closed records expire, in the order in which they are swept. */
export function expiringTables(records: Records): Table<Stored>[] {
  const rank = ({ spec }: Table<Stored>): number =>
    FIRST.includes(spec.name) ? FIRST.indexOf(spec.name) : FIRST.length;
  return [...records.tables()].filter(({ spec }) => spec.closedAt).sort((a, b) => rank(a) - rank(b));
}

/** How long a table's closed records are kept. What stops a repeat must outlast the repeats, whatever `retention` is. */
export function lifeIn({ spec }: Table<Stored>, retention: number): number {
  if (spec.name === ANSWERS.name) return HOUR;
  return spec.name === POSTS.name || spec.name === ONCE.name ? Math.max(retention, DAY) : retention;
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
export function unheld(records: Records, table: Table<Stored>, closed: readonly Stored[]): Stored[] {
  const rule = HOLDS.get(table.spec.name);
  const needed = rule?.needed?.(records);
  const held = closed
    .filter((record) => !needed?.(record))
    .map((record) => ({ record, holders: rule?.holders?.(records, record) ?? [] }));
  const lacking = new Set(held.flatMap(({ holders }) => holders.flatMap(([each, id]) => each.unfetched([id]))));
  if (lacking.size > 0) throw new Unfetched([...lacking]);
  return held.filter(({ holders }) => !holders.some(isStored)).map(({ record }) => record);
}
