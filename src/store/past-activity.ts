import type { Row, StoreReader } from "../../adapters/store/port.ts";
import { CLOSED, OPEN, type StoredRecord, type TableSpec } from "../../protocols/ledger/table.ts";
import { checkRecord, InvalidRecord, parseRows } from "../../protocols/ledger/validation.ts";
import {
  ACTIVITY_BLOCKS,
  ACTIVITY_TOTALS,
  type Activity,
  type ActivityEntry,
} from "../../protocols/records/activity.ts";
import { INCIDENTS, type Incident } from "../../protocols/records/incident.ts";
import { STANDUPS, type Standup } from "../../protocols/records/presence.ts";
import type { Records } from "../../protocols/records/records.ts";
import { TASKS, type Task } from "../../protocols/records/task.ts";
import { blockOf, ENTRIES_PER_BLOCK } from "../../protocols/statistics/activity.ts";
import { pageEntriesOf } from "../../protocols/statistics/pages.ts";
import { doneEntryOf, responseEntryOf } from "../../protocols/statistics/tasks.ts";
import { MINUTE } from "../../protocols/time/duration.ts";
import { readFormat } from "./format.ts";
import { readPages } from "./rows.ts";

/** Format 1 did not record the slot that a standup kept, so at most one counts in each slot of the default length. */
const SLOT = 30 * MINUTE;

/** A task of format 1 holds only its last response. */
function taskEntries(task: Task): ActivityEntry[] {
  const { id: about, assignee: agent, priority, offeredAt, respondBy, respondedAt } = task;
  const wasUnasked = respondBy === null && respondedAt === offeredAt && task.from === agent;
  const response = respondedAt === undefined || wasUnasked ? [] : [responseEntryOf(task, agent, respondedAt)];
  // `breached` may be from an earlier offer, to another agent.
  const isUnanswered = respondedAt === undefined && task.breached && !task.awaiting;
  const hasMissed = respondBy !== null && (isUnanswered || response[0]?.measure === "late");
  return [
    ...(hasMissed ? [{ at: respondBy, agent, measure: "breaches", about, priority } as const] : []),
    ...response,
    ...(task.status === "done" ? [doneEntryOf(task)] : []),
  ];
}

const incidentEntries = (incident: Incident): ActivityEntry[] =>
  incident.delivered ? pageEntriesOf(incident, incident.openedAt) : [];

async function* rowsFor<R extends StoredRecord>(
  store: StoreReader,
  spec: TableSpec<R>,
  entriesOf: (record: R) => ActivityEntry[],
): AsyncGenerator<Row[]> {
  for (const state of [CLOSED, OPEN]) {
    for await (const page of readPages(store, `${state}${spec.name}/`)) {
      const records = page.map(([key, json]) => checkRecord(spec.schema, key, json));
      const entries = records.flatMap((record) => (record instanceof InvalidRecord ? [] : entriesOf(record)));
      entries.sort((a, b) => a.at - b.at);
      const rows: Row[] = [];
      for (let i = 0; i < entries.length; i += ENTRIES_PER_BLOCK) {
        const name = `${page[0]?.[0].split("/").at(-1)}.${i}`;
        const { block, totals } = blockOf(entries.slice(i, i + ENTRIES_PER_BLOCK), name);
        rows.push([`${CLOSED}${ACTIVITY_BLOCKS.name}/${block.id}`, JSON.stringify(block)]);
        rows.push([`${CLOSED}${ACTIVITY_TOTALS.name}/${block.id}`, JSON.stringify(totals)]);
      }
      if (rows[0] && (await store.get([rows[0][0]]))[0] === undefined) yield rows;
    }
  }
}

/**
 * The rows that put the past of a format 1 store into the report. Commit each page whole. The pages that are stored
 * already are left out, so a migration that was killed goes on where it stopped.
 */
export async function* pastActivityRows(store: StoreReader): AsyncGenerator<Row[]> {
  const lastSlots = new Map<string, number>();
  const standupEntries = ({ id: about, agent, at, missed }: Standup): ActivityEntry[] => {
    const slot = Math.round(at / SLOT);
    const isRepeat = lastSlots.get(agent) === slot;
    lastSlots.set(agent, slot);
    if (missed) return [{ at, agent, measure: "standupsMissed", about }];
    return isRepeat ? [] : [{ at, agent, measure: "standupsKept", about }];
  };
  yield* rowsFor(store, TASKS, taskEntries);
  yield* rowsFor(store, INCIDENTS, incidentEntries);
  yield* rowsFor(store, STANDUPS, standupEntries);
}

/** For reading a format 1 store without changing it: keeps in memory the entries that its migration would store. */
export async function loadPastActivity(store: StoreReader, records: Records): Promise<void> {
  if ((await readFormat(store)).version > 1) return;
  const blocks: Activity[] = [];
  for await (const rows of pastActivityRows(store)) {
    const own = rows.filter(([key]) => key.startsWith(records.activityBlocks.closedPrefix));
    blocks.push(...parseRows(ACTIVITY_BLOCKS.schema, own));
  }
  records.latestActivity.load({ id: "team", entries: blocks.flatMap(({ entries }) => entries) });
}
