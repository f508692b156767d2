import { OUTPUT_LABEL } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { kindOfId } from "../core/ids.ts";
import type { Handle } from "../core/team.ts";
import { MissingRecords } from "../ledger/table.ts";
import type { Incident } from "../records/incident.ts";
import type { Message } from "../records/message.ts";
import type { Note, NoteVersion } from "../records/note.ts";
import { tableOfId } from "../records/table-of-id.ts";
import type { Task } from "../records/task.ts";
import type { Thread } from "../records/thread.ts";

/**
 * Who may read the words of each kind of record. Nothing else decides that. Owners may read everything. These functions
 * can fetch closed records, so call them in a step of the ledger.
 */

/** A member, or `PUBLIC`. */
export type Viewer = Handle | typeof PUBLIC;

/** Whoever reads a chat room or a shared note. */
export const PUBLIC = null;

const RECORD_ID = /\b[TIRDM][1-9]\d{0,8}\b/g;

/** Users' words in a line of the referee's, as `quote` marks them. A line that was cut short lacks the closing mark. */
export const QUOTATION = /“[^”\n]*”?/g;

const isOwner = ({ team }: RuleContext, viewer: Viewer): boolean => viewer !== PUBLIC && team.owners.has(viewer);

const isAmong = (viewer: Viewer, handles: readonly (Handle | null | undefined)[] = []): boolean =>
  viewer !== PUBLIC && handles.includes(viewer);

/** A record with no list of readers is the whole team's. */
const isReader = (ctx: RuleContext, viewer: Viewer, readers: readonly Handle[] | undefined): boolean =>
  readers === undefined || isOwner(ctx, viewer) || isAmong(viewer, readers);

/** The tasks, incidents, rulings, topics and messages that the referee's own words name. */
const recordsNamedIn = (text: string): string[] => text.replace(QUOTATION, "").match(RECORD_ID) ?? [];

/** A thread's entry, a direct message, or the referee's message to an inbox. */
export const isPrivate = ({ room, thread }: Pick<Message, "room" | "thread">): boolean =>
  room === null || thread !== undefined;

export const mayReadThread = (ctx: RuleContext, viewer: Viewer, thread: Thread): boolean =>
  isReader(ctx, viewer, thread.members);

/** Whether the viewer is the message's sender, one of its recipients, a member of its thread, or an owner. */
export function isPartyTo(ctx: RuleContext, viewer: Viewer, message: Message): boolean {
  if (isReader(ctx, viewer, message.to) || (message.from === viewer && message.role !== "stranger")) return true;
  const thread = message.thread === undefined ? undefined : ctx.records.threads.get(message.thread);
  // Once retention has removed a thread, others may open a new one under its name.
  return thread !== undefined && thread.openedAt <= message.at && mayReadThread(ctx, viewer, thread);
}

export const mayReadMessage = (ctx: RuleContext, viewer: Viewer, message: Message): boolean =>
  !isPrivate(message) || isPartyTo(ctx, viewer, message);

/** Whoever a task is from or for may read it, wherever its words were written. */
export function mayReadTask(ctx: RuleContext, viewer: Viewer, task: Task): boolean {
  const involved = [task.from, task.assignee, task.reviewer, task.passedBy];
  return isReader(ctx, viewer, task.readers) || isAmong(viewer, involved) || isAmong(viewer, task.offeredTo);
}

export const mayReadTitle = (ctx: RuleContext, viewer: Viewer, task: Task): boolean =>
  task.publicTitle === true || mayReadTask(ctx, viewer, task);

/** The records that an incident is about, or names. */
export function sourcesOf({ tasks, cause, summary, details, resolved }: Incident): string[] {
  return [...tasks, ...recordsNamedIn([cause, summary, ...details, resolved?.how].join("\n"))];
}

/** Has the ledger fetch these records in one go, before they are judged one by one. */
export function prefetchRecords({ records }: RuleContext, ids: readonly string[]): void {
  const keys = ids.flatMap((id) => tableOfId(records, id)?.missingKeys([id]) ?? []);
  if (keys.length > 0) throw new MissingRecords([...new Set(keys)]);
}

/** An incident repeats the words of the tasks and the topic that it is about, so it is as private as they are. */
export function mayReadIncident(ctx: RuleContext, viewer: Viewer, incident: Incident): boolean {
  if (isOwner(ctx, viewer)) return true;
  const { readers, thread, parties } = incident;
  if (readers !== undefined || thread !== undefined) return isAmong(viewer, readers ?? parties);
  return sourcesOf(incident).every(
    (id) => (kindOfId(id) !== "task" && kindOfId(id) !== "topic") || mayRead(ctx, viewer, id),
  );
}

/**
 * Whether the viewer may read the task, incident, ruling, topic or message with this id. Any other id names nothing
 * private. Only owners may read what is left of a record that retention has removed, since it may have been private.
 */
export function mayRead(ctx: RuleContext, viewer: Viewer, id: string): boolean {
  if (isOwner(ctx, viewer) || !tableOfId(ctx.records, id)) return true;
  const { tasks, incidents, rulings, topics, messages } = ctx.records;
  switch (kindOfId(id)) {
    case "task": {
      const task = tasks.get(id);
      return task !== undefined && mayReadTask(ctx, viewer, task);
    }
    case "incident": {
      const incident = incidents.get(id);
      return incident !== undefined && mayReadIncident(ctx, viewer, incident);
    }
    case "message": {
      const message = messages.get(id);
      return message !== undefined && mayReadMessage(ctx, viewer, message);
    }
    default: {
      const record = kindOfId(id) === "ruling" ? rulings.get(id) : topics.get(id);
      return record !== undefined && isReader(ctx, viewer, record.readers);
    }
  }
}

/** Whether the viewer may read what one line of the referee's quotes. */
export function mayReadLine(ctx: RuleContext, viewer: Viewer, line: string): boolean {
  if (line.includes(`${OUTPUT_LABEL} “`)) return isOwner(ctx, viewer);
  return recordsNamedIn(line).every((id) => mayRead(ctx, viewer, id));
}

/** The agents that may read a record, or undefined where everybody may. */
export function readersOf(ctx: RuleContext, id: string): Handle[] | undefined {
  if (mayRead(ctx, PUBLIC, id)) return undefined;
  return [...ctx.team.agents.keys()].filter((handle) => mayRead(ctx, handle, id));
}

/** The history of a deleted note is for owners alone. */
export const mayReadNoteHistory = (ctx: RuleContext, viewer: Viewer, current: Note | undefined): boolean =>
  current !== undefined || isOwner(ctx, viewer);

/** A deleted note's versions are for owners alone too, even after another note is made at its path. */
export function mayReadVersion(
  ctx: RuleContext,
  viewer: Viewer,
  current: Note | undefined,
  version: NoteVersion,
): boolean {
  if (isOwner(ctx, viewer)) return true;
  return current !== undefined && version.at >= current.createdAt && version.version >= (current.firstVersion ?? 1);
}
