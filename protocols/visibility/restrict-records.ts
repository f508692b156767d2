import type { MessageContext } from "../context/message-context.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { idsOfKind, kindOfId, numberOfId } from "../core/ids.ts";
import type { Handle } from "../core/team.ts";
import type { Table } from "../ledger/table.ts";
import { subjectOf } from "../records/journal.ts";
import type { Message } from "../records/message.ts";
import { tableOfId } from "../records/table-of-id.ts";
import { type Audience, union } from "./private-messages.ts";
import { readersOf } from "./readers.ts";

type Restricted = { readonly id: string; readonly readers?: readonly Handle[] | undefined };

function tableOf({ records }: RuleContext, id: string): Pick<Table<Restricted>, "get" | "put"> | undefined {
  return kindOfId(id) === "message" ? undefined : tableOfId(records, id);
}

const SERIES = ["T", "I", "R", "D"];

/** How far the records had got before a message was applied. */
export interface Checkpoint {
  readonly journal: number;
  /** The last number of each of `SERIES`. */
  readonly lastNumbers: readonly number[];
}

export function takeCheckpoint({ records, journalEntries }: RuleContext): Checkpoint {
  return { journal: journalEntries.length, lastNumbers: SERIES.map((series) => records.lastNumber(series)) };
}

/** A DISAGREE copies the case that it answers into its topic. Gives that case's readers, where it is private. */
function readersOfOpposedCase({ ctx, by, parsed, replied, repliedAbout }: MessageContext): Handle[] | undefined {
  if (!parsed.statements.some(({ type }) => type === "disagree")) return undefined;
  const source = idsOfKind(repliedAbout, "topic")[0] ?? (replied?.role === "agent" ? replied.id : undefined);
  const readers = source === undefined ? undefined : readersOf(ctx, source);
  return readers && union(readers, [by.handle]);
}

/**
 * Limits to a private message's `audience` the records that it made, and those that it put its words into.
 * Every change is in the journal, so no rule has to remember to do this.
 */
export function restrictRecords(incoming: MessageContext, before: Checkpoint, audience: Audience): void {
  const { ctx } = incoming;
  const readers = audience ?? readersOfOpposedCase(incoming);
  if (!readers) return;
  for (const id of new Set(ctx.journalEntries.slice(before.journal).map(subjectOf))) {
    const table = tableOf(ctx, id);
    const record = table?.get(id);
    if (!table || !record) continue;
    const isNew = before.lastNumbers.some((last, i) => id[0] === SERIES[i] && numberOfId(id) > last);
    const isTask = kindOfId(id) === "task";
    // An incident that only ended as a side effect has taken none of the message's words.
    if (!isNew && !isTask && !incoming.about.has(id)) continue;
    const earlier = record.readers;
    if (isNew) table.put({ ...record, readers: union(earlier ?? [], readers) });
    else if (earlier) table.put({ ...record, readers: earlier.filter((handle) => readers.includes(handle)) });
    else table.put({ ...record, readers, ...(isTask && { publicTitle: true }) });
  }
}

/** Lets a thread's new members read the private records of its earlier entries, unless those have other readers too. */
export function shareRecords(ctx: RuleContext, entries: readonly Message[], members: readonly Handle[]): void {
  for (const { from, about } of entries) {
    for (const id of about) {
      const table = tableOf(ctx, id);
      const record = table?.get(id);
      // An entry can name a record that its own sender may not read.
      if (record?.readers?.includes(from) && record.readers.every((reader) => members.includes(reader)))
        table?.put({ ...record, readers: members });
    }
  }
}
