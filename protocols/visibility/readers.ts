import type { Thread } from "../conversations/talk.ts";
import type { Desk } from "../desk.ts";
import type { Incident } from "../incidents/incident.ts";
import type { Edition, Note } from "../knowledge/note.ts";
import { Unfetched } from "../ledger/table.ts";
import type { Message } from "../messages/message.ts";
import type { Task } from "../tasks/task.ts";
import type { Handle } from "../team.ts";

/**
 * Who may read the words of each kind of record. Nothing else decides that. Owners may read everything. These functions
 * can fetch closed records, so call them in a step of the ledger.
 */

/** A member, or `PUBLIC`. */
export type Viewer = Handle | typeof PUBLIC;

/** Whoever reads a chat room or a shared note. */
export const PUBLIC = null;

const RECORD_ID = /\b[TIRDM][1-9]\d{0,8}\b/g;

/** Users' words in a line of the referee's, as `quoted` marks them. A line that was cut short lacks the closing mark. */
export const QUOTATION = /“[^”\n]*”?/g;

const isOwner = ({ team }: Desk, viewer: Viewer): boolean => viewer !== PUBLIC && team.owners.has(viewer);

const isAmong = (viewer: Viewer, handles: readonly (Handle | null | undefined)[] = []): boolean =>
  viewer !== PUBLIC && handles.includes(viewer);

/** A record with no list of readers is the whole team's. */
const isReader = (desk: Desk, viewer: Viewer, readers: readonly Handle[] | undefined): boolean =>
  readers === undefined || isOwner(desk, viewer) || isAmong(viewer, readers);

/** The tasks, incidents, rulings, topics and messages that the referee's own words name. */
const recordsNamedIn = (text: string): string[] => text.replace(QUOTATION, "").match(RECORD_ID) ?? [];

/** A thread's entry, a direct message, or the referee's mail. */
export const isPrivate = ({ room, thread }: Pick<Message, "room" | "thread">): boolean =>
  room === null || thread !== undefined;

export const mayReadThread = (desk: Desk, viewer: Viewer, thread: Thread): boolean =>
  isReader(desk, viewer, thread.members);

/** Whether the viewer is the message's sender, one of its recipients, a member of its thread, or an owner. */
export function isPartyTo(desk: Desk, viewer: Viewer, message: Message): boolean {
  if (isReader(desk, viewer, message.to) || (message.from === viewer && message.role !== "stranger")) return true;
  const thread = message.thread === undefined ? undefined : desk.records.threads.get(message.thread);
  // Once retention has removed a thread, others may open a new one under its name.
  return thread !== undefined && thread.openedAt <= message.at && mayReadThread(desk, viewer, thread);
}

export const mayReadMessage = (desk: Desk, viewer: Viewer, message: Message): boolean =>
  !isPrivate(message) || isPartyTo(desk, viewer, message);

/** Whoever a task is from or for may read it, wherever its words were written. */
export function mayReadTask(desk: Desk, viewer: Viewer, task: Task): boolean {
  return (
    isReader(desk, viewer, task.readers) ||
    isAmong(viewer, [task.from, task.assignee, task.reviewer, task.passedBy]) ||
    isAmong(viewer, task.offeredTo)
  );
}

export const mayReadTitle = (desk: Desk, viewer: Viewer, task: Task): boolean =>
  task.publicTitle === true || mayReadTask(desk, viewer, task);

/** The records that an incident is about, or names. */
export function sourcesOf({ tasks, cause, summary, details, resolved }: Incident): string[] {
  return [...tasks, ...recordsNamedIn([cause, summary, ...details, resolved?.how].join("\n"))];
}

/** Has the ledger fetch these records in one go, before they are judged one by one. */
export function fetchAll({ records }: Desk, ids: readonly string[]): void {
  const { tasks: T, incidents: I, rulings: R, topics: D, messages: M } = records;
  const tables = Object.entries({ T, I, R, D, M });
  const keys = tables.flatMap(([series, table]) => table.unfetched(ids.filter((id) => id.startsWith(series))));
  if (keys.length > 0) throw new Unfetched([...new Set(keys)]);
}

/** An incident repeats the words of the tasks and the topic that it is about, so it is as private as they are. */
export function mayReadIncident(desk: Desk, viewer: Viewer, incident: Incident): boolean {
  if (isOwner(desk, viewer)) return true;
  const { readers, thread, parties } = incident;
  if (readers !== undefined || thread !== undefined) return isAmong(viewer, readers ?? parties);
  return sourcesOf(incident).every((id) => !/^[TD]/.test(id) || mayRead(desk, viewer, id));
}

/**
 * Whether the viewer may read the task, incident, ruling, topic or message with this id. Any other id names nothing
 * private. Only owners may read what is left of a record that retention has removed, since it may have been private.
 */
export function mayRead(desk: Desk, viewer: Viewer, id: string): boolean {
  if (isOwner(desk, viewer) || !/^[TIRDM]\d+$/.test(id)) return true;
  const { tasks, incidents, rulings, topics, messages } = desk.records;
  switch (id[0]) {
    case "T": {
      const task = tasks.get(id);
      return task !== undefined && mayReadTask(desk, viewer, task);
    }
    case "I": {
      const incident = incidents.get(id);
      return incident !== undefined && mayReadIncident(desk, viewer, incident);
    }
    case "M": {
      const message = messages.get(id);
      return message !== undefined && mayReadMessage(desk, viewer, message);
    }
    default: {
      const record = id[0] === "R" ? rulings.get(id) : topics.get(id);
      return record !== undefined && isReader(desk, viewer, record.readers);
    }
  }
}

/** Stands before a quotation of a program's output. That can repeat its agent's private mail, so it is for owners. */
export const OUTPUT_LABEL = "Its error output ended:";

/** Whether the viewer may read what one line of the referee's quotes. */
export function mayReadLine(desk: Desk, viewer: Viewer, line: string): boolean {
  if (line.includes(`${OUTPUT_LABEL} “`)) return isOwner(desk, viewer);
  return recordsNamedIn(line).every((id) => mayRead(desk, viewer, id));
}

/** The agents that may read a record, or undefined where everybody may. */
export function readersOf(desk: Desk, id: string): Handle[] | undefined {
  if (mayRead(desk, PUBLIC, id)) return undefined;
  return [...desk.team.agents.keys()].filter((handle) => mayRead(desk, handle, id));
}

/** The history of a deleted note is for owners alone. */
export const mayReadNoteHistory = (desk: Desk, viewer: Viewer, current: Note | undefined): boolean =>
  current !== undefined || isOwner(desk, viewer);

/** So are its versions, also after another note is made at its path. */
export function mayReadVersion(desk: Desk, viewer: Viewer, current: Note | undefined, edition: Edition): boolean {
  if (isOwner(desk, viewer)) return true;
  return current !== undefined && edition.at >= current.createdAt && edition.version >= (current.firstVersion ?? 1);
}
