import type { StoreReader } from "../../adapters/store/port.ts";
import { compareIds } from "../../protocols/ledger/id-list.ts";
import { OPEN, type StoredRecord, type Table } from "../../protocols/ledger/table.ts";
import { parseRows } from "../../protocols/ledger/validation.ts";
import { Records } from "../../protocols/records/records.ts";
import { toIsoOrNull } from "../../protocols/time/instant.ts";
import { listNotesWithText, type NoteWithText } from "../notes/read-notes.ts";
import { readPages } from "../store/rows.ts";

const ROWS_A_READ = 500;

type Value = string | number | boolean | readonly string[] | null;
export type ExportRow = Readonly<Record<string, Value>>;

/** A column's SQL type, and its value for a record. A time is given as an instant. */
type Column<R> =
  | readonly ["text" | "integer" | "boolean" | "text[]", (record: R) => Value | undefined]
  | readonly ["timestamptz", (record: R) => number | null | undefined];

export interface ExportTable {
  readonly name: string;
  /** The first is the primary key. */
  readonly columns: readonly { readonly name: string; readonly type: string }[];
  pages(store: StoreReader): AsyncGenerator<ExportRow[]>;
}

/** Only for the tables' keys: nothing is loaded into it. */
const records = new Records();

/** A numbered table's open and closed records, in id order. Only the open ones are all in memory at once. */
function allOf<R extends StoredRecord>(table: Table<R>): (store: StoreReader) => AsyncGenerator<R[]> {
  return async function* (store) {
    const open: R[] = [];
    for await (const rows of readPages(store, `${OPEN}${table.spec.name}/`))
      open.push(...parseRows(table.spec.schema, rows));
    open.reverse();
    for await (const rows of readPages(store, table.closedPrefix)) {
      const page: R[] = [];
      for (const record of parseRows(table.spec.schema, rows)) {
        while (open.length > 0 && compareIds((open.at(-1) as R).id, record.id) < 0) page.push(open.pop() as R);
        page.push(record);
      }
      yield page;
    }
    while (open.length > 0) yield open.splice(-ROWS_A_READ).reverse();
  };
}

async function* allNotes(store: StoreReader): AsyncGenerator<NoteWithText[]> {
  let after: string | undefined;
  do {
    const { page, next } = await listNotesWithText(records, store, { after, limit: ROWS_A_READ });
    yield page;
    after = next ?? undefined;
  } while (after !== undefined);
}

/** PostgreSQL's text and JSON types can hold neither a NUL nor half of a surrogate pair. */
function sanitizeValue(value: Value | undefined): Value {
  if (typeof value === "string") return value.replace(/[\0\p{Cs}]/gu, "\ufffd");
  return typeof value === "object" && value ? value.map((item) => sanitizeValue(item) as string) : (value ?? null);
}

function defineTable<R>(
  name: string,
  read: (store: StoreReader) => AsyncGenerator<R[]>,
  columns: Record<string, Column<R>>,
): ExportTable {
  const entries = Object.entries(columns);
  const rowOf = (record: R): ExportRow => {
    const row: Record<string, Value> = {};
    for (const [column, [type, get]] of entries)
      row[column] = type === "timestamptz" ? toIsoOrNull(get(record)) : sanitizeValue(get(record));
    return row;
  };
  return {
    name,
    columns: entries.map(([column, [type]]) => ({ name: column, type })),
    async *pages(store) {
      for await (const page of read(store)) yield page.map(rowOf);
    },
  };
}

export const EXPORT_TABLES: readonly ExportTable[] = [
  defineTable("agent_tasks", allOf(records.tasks), {
    id: ["text", (task) => task.id],
    title: ["text", (task) => task.title],
    requester: ["text", (task) => task.from],
    assignee: ["text", (task) => task.assignee],
    offered_to: ["text[]", (task) => task.offeredTo],
    reviewer: ["text", (task) => task.reviewer],
    priority: ["text", (task) => task.priority],
    status: ["text", (task) => task.status],
    room: ["text", (task) => task.room],
    context: ["text", (task) => task.context],
    blocked_by: ["text", (task) => task.blocked?.reason],
    outcome: ["text", (task) => task.outcome],
    breached: ["boolean", (task) => task.breached],
    overdue: ["boolean", (task) => task.overdue ?? false],
    message_id: ["text", (task) => task.message],
    created_at: ["timestamptz", (task) => task.createdAt],
    respond_by: ["timestamptz", (task) => task.respondBy],
    responded_at: ["timestamptz", (task) => task.respondedAt],
    deadline: ["timestamptz", (task) => task.deadline],
    closed_at: ["timestamptz", (task) => task.closedAt],
  }),
  defineTable("agent_standups", allOf(records.standups), {
    id: ["text", (standup) => standup.id],
    agent: ["text", (standup) => standup.agent],
    current_work: ["text", (standup) => standup.current],
    check_result: ["text", (standup) => standup.check],
    blocked_by: ["text", (standup) => standup.blocked],
    next_work: ["text", (standup) => standup.next],
    missed: ["boolean", (standup) => standup.missed ?? false],
    created_at: ["timestamptz", (standup) => standup.at],
  }),
  defineTable("agent_knowledge", allNotes, {
    path: ["text", (note) => note.id],
    text: ["text", (note) => note.text],
    version: ["integer", (note) => note.version],
    author: ["text", (note) => note.by],
    owner: ["text", (note) => note.owner],
    state: ["text", (note) => note.item?.state],
    holder: ["text", (note) => note.item?.holder],
    claimed_until: ["timestamptz", (note) => note.item?.until],
    created_by: ["text", (note) => note.createdBy],
    created_at: ["timestamptz", (note) => note.createdAt],
    updated_at: ["timestamptz", (note) => note.at],
  }),
  defineTable("agent_messages", allOf(records.messages), {
    id: ["text", (message) => message.id],
    sender: ["text", (message) => message.from],
    role: ["text", (message) => message.role],
    recipients: ["text[]", (message) => message.to],
    room: ["text", (message) => message.room],
    thread: ["text", (message) => message.thread],
    reply_to: ["text", (message) => message.replyTo],
    about: ["text[]", (message) => message.about],
    platform: ["text", (message) => message.chat?.platform],
    text: ["text", (message) => message.text],
    created_at: ["timestamptz", (message) => message.at],
  }),
];
