import { randomInt } from "node:crypto";
import { fileFacts } from "../../protocols/core/files.ts";
import type { Output } from "../operations/catalogue.ts";
import type { Entry, Recipients } from "../operations/message-view.ts";

/**
 * Results in few tokens. Whatever somebody else wrote is a JSON string or a fenced block, which it cannot end, so no
 * text can pass for another author's.
 */

/** JSON leaves these line breaks as they are. */
const BREAKS = /[\u0085\u2028\u2029]/g;

export const jsonQuote = (text: string): string => JSON.stringify(text.replace(BREAKS, "\n"));

const LINE_ENDS = /\r\n|[\r\v\f\u0085\u2028\u2029]/g;
const CONTROLS = /[^\P{Cc}\t\n]/gu;
/** The start of a line that reads like the heading of an entry or a ruling, in whatever script its id is. */
const LIKE_A_HEADING = /^(?=[^\p{L}\n]{0,8}\p{L}\p{N}{1,12}[^\p{L}\p{N}\n]{1,8}(?:peer|owner|referee)\b)/gimu;

/**
 * Text of any length, at a cost that does not grow with it, as escapes would. It stands between two marks that it does
 * not hold. A line that looks like a heading also starts with a bar, in case a model overlooks the marks.
 */
export function fenceText(text: string): string {
  const inline = jsonQuote(text);
  if (inline === `"${text}"`) return inline;
  const body = text
    .replace(LINE_ENDS, "\n")
    .replace(CONTROLS, (control) => JSON.stringify(control).slice(1, -1))
    .replace(LIKE_A_HEADING, "| ");
  let mark = '"""';
  while (body.includes(mark)) mark += randomInt(10);
  return `${mark}\n${body}\n${mark}`;
}

export const quoteIfNeeded = (text: string): string => (/^[\w.-]+$/.test(text) ? text : jsonQuote(text));
const flatten = (text: string): string => text.replace(/[\s\u0085]+/g, " ");
export const joinWords = (...parts: (string | false | null | undefined)[]): string => parts.filter(Boolean).join(" ");
export const formatMinute = (time: string): string => `${time.slice(0, 16)}Z`;

/** The one reference that best places an entry. Looking up its id gives the rest. */
function contextOf({ thread, about = [], replyTo, text, superseded }: Entry): string | undefined {
  if (superseded) return `(superseded: leave ${superseded.join(" ")})`;
  if (thread) return `thread ${quoteIfNeeded(thread)}`;
  const unsaid = about.filter((id) => !new RegExp(`\\b${id}\\b`).test(text));
  return unsaid.length > 0 ? unsaid.slice(0, 2).join(" ") : replyTo && `re ${replyTo}`;
}

export function entryLine(entry: Entry): string {
  const sender = entry.role !== "referee" && quoteIfNeeded(entry.from);
  const files =
    entry.attachments?.map((file) => `- file ${jsonQuote(file.name)} (${fileFacts(file)}) ${file.url}`) ?? [];
  return [joinWords(entry.id, entry.role, sender, contextOf(entry), fenceText(entry.text)), ...files].join("\n");
}

export function checkInLines({ messages, remaining, owing }: Output<"checkIn">): string[] {
  const more = remaining > 0 ? [`${remaining} more unread.`] : [];
  const inbox = messages.length + remaining > 0 ? [...messages.map(entryLine), ...more] : ["No mail."];
  return [...inbox, ...owing.map(flatten)];
}

function taskState(task: Output<"task">): string {
  return joinWords(
    task.id,
    task.priority,
    task.status,
    task.assignee && `(${task.assignee})`,
    task.breached && "breached",
    task.status === "offered" && task.respondBy && `respond by ${formatMinute(task.respondBy)}`,
    task.deadline && `deadline ${formatMinute(task.deadline)}`,
  );
}

export function receiptLines({ id, to, about, tasks, notes, repeat }: Output<"post">): string[] {
  const others = about.filter((each) => !tasks.some((task) => task.id === each));
  const recipients = to.length > 0 && `for ${to.join(", ")}`;
  const ids = others.length > 0 && `(${others.join(" ")})`;
  const heading = joinWords(id, repeat ? "already stored" : "stored", recipients, ids);
  return [heading, ...tasks.map(taskState), ...notes.map((note) => `- ${flatten(note)}`)];
}

function receiptStates(recipients: Recipients): string[] {
  const states = recipients.map(({ handle, state, seenAt }) =>
    joinWords(handle, state, state !== "read" && seenAt && `(seen ${formatMinute(seenAt)})`),
  );
  return states.length > 0 ? [`- ${states.join(", ")}`] : [];
}

export function messageLines(message: Output<"message">): string[] {
  const { at, room, replyTo, about = [] } = message;
  return [
    entryLine(message),
    joinWords("-", formatMinute(at), room && `room ${quoteIfNeeded(room)}`, replyTo && `re ${replyTo}`, ...about),
    ...receiptStates(message.recipients),
    ...message.tasks.map(taskState),
  ];
}

export function taskLines(task: Output<"task">): string[] {
  return [joinWords(taskState(task), `from ${task.from}`, jsonQuote(task.title))];
}

export function incidentLines(incident: Output<"incident">): string[] {
  return [joinWords(incident.id, incident.kind, incident.verdict ?? incident.status, jsonQuote(incident.summary))];
}

export function rulingLines({ id, by, at, incident, tasks, text, withdrawnBy }: Output<"ruling">): string[] {
  return [
    joinWords(id, withdrawnBy && "WITHDRAWN", "owner", by, formatMinute(at), incident, ...tasks, fenceText(text)),
  ];
}

export function whyLines({ title, entries }: Output<"why">): string[] {
  const lines = entries.map(({ at, by, detail }) => joinWords("-", formatMinute(at), by, jsonQuote(detail)));
  return [jsonQuote(title), ...lines];
}

export function threadLine({ id, state, members, turn }: Output<"closeThread">): string {
  return joinWords("thread", quoteIfNeeded(id), state, `(${members.join(", ")})`, turn && `turn: ${turn}`);
}

export function threadLines(thread: Output<"thread">): string[] {
  const entries = thread.messages.flatMap((each) => [
    entryLine({ ...each, thread: undefined }),
    ...receiptStates(each.recipients),
  ]);
  return [threadLine(thread), ...entries, ...(thread.next === null ? [] : [`More with after: ${thread.next}`])];
}

export function rosterLines({ agents, owners, rooms, covers, routines }: Output<"roster">): string[] {
  const lines = agents.map((agent) =>
    joinWords(
      agent.handle,
      agent.state,
      `owner ${agent.owner}`,
      agent.reportOnly && "report-only",
      agent.lastSeen ? `seen ${formatMinute(agent.lastSeen)}` : "never seen",
      agent.domains.length > 0 && `for ${agent.domains.join(", ")}`,
    ),
  );
  return [
    ...lines,
    `Owners: ${owners.join(", ")}`,
    `Rooms: ${rooms.join(", ")}`,
    ...covers.map(({ owner, colleague, until }) => `${colleague} covers for ${owner} until ${formatMinute(until)}`),
    ...routines.map(
      ({ name, to, nextAt }) => `Routine ${name} for ${to}${nextAt ? `, next ${formatMinute(nextAt)}` : ""}`,
    ),
  ];
}
