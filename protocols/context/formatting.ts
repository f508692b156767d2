import { REFEREE_MARK, type Span, type Text } from "../core/text.ts";
import { escapeTags } from "../grammar/escape-tags.ts";
import { filesOf } from "../records/attachment.ts";
import { type HeldStatement, heldGroup } from "../records/held-statement.ts";
import type { Message } from "../records/message.ts";
import { formatTime } from "../time/calendar.ts";
import type { Instant } from "../time/instant.ts";
import type { RuleContext } from "./rule-context.ts";

export function truncate(text: string, most: number): string {
  if (text.length <= most) return text;
  return `${text
    .slice(0, most - 1)
    .replace(/[\ud800-\udbff]$/, "")
    .trimEnd()}…`;
}

/** Quotes users' text for a line of the referee's. The text cannot close the quote. Never start a line with the result. */
export function quote(text: string, most = 120): string {
  return `“${escapeTags(truncate(text, most)).replaceAll("“", "‘").replaceAll("”", "’")}”`;
}

/** Quotes an owner's text with nothing cut, and with its line breaks. The quotation must begin on a notice's first line. */
export function quoteWhole(text: string): string {
  const keepLine = (line: string): string =>
    (/^[ \t]*/.exec(line)?.[0] ?? "") + quote(line.trimStart(), line.length).slice(1, -1);
  return `“${text
    .split(/\r\n?|\n/)
    .map(keepLine)
    .join("\n")}”`;
}

/** A task as a reader knows it: its id and its title. */
export function taskLabel(task: { readonly id: string; readonly title: string }, most?: number): string {
  return `${task.id} ${quote(task.title, most)}`;
}

/** A `Label: “value”` line for each value that is there. */
export function fieldLines(values: Readonly<Record<string, string | undefined>>): string[] {
  return Object.entries(values).flatMap(([label, value]) => (value ? [`${label}: ${quote(value, 400)}`] : []));
}

const MOST_FILES_NAMED = 5;

/** The names of a message's files, for a page. It is empty if there are none. */
export function fileNames(message: Pick<Message, "attachments">): string {
  const names = filesOf(message).map(({ name }) => truncate(name, 70));
  const more = names.length > MOST_FILES_NAMED ? ` and ${names.length - MOST_FILES_NAMED} more` : "";
  return names.slice(0, MOST_FILES_NAMED).join(", ") + more;
}

/** The first web address in a text, where it is short enough to repeat whole. */
export function findUrl(text: string): string | undefined {
  const address = /https?:\/\/[^\s\p{C}<>"'`)\]*|”]+/u.exec(text)?.[0];
  return address && address.length <= 300 ? address.replace(/[.,;:!?]+$/, "") : undefined;
}

export function joinList(items: readonly string[], last = "and"): string {
  return items.length < 2 ? items.join("") : `${items.slice(0, -1).join(", ")} ${last} ${items.at(-1)}`;
}

export function pluralize(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** A last line for a list that shows only some of its items. */
export function moreLine(total: number, shown: number): Text[] {
  return total > shown ? [[`… and ${total - shown} more`]] : [];
}

export function timeOf(ctx: RuleContext, at: Instant): string {
  return formatTime(ctx.team.timezone, at, ctx.now);
}

/** A time with its date, for words that are stored and may be read on another day. */
export function datedTimeOf(ctx: RuleContext, at: Instant): string {
  return formatTime(ctx.team.timezone, at);
}

export function timeSpan(ctx: RuleContext, at: Instant): Span {
  return { type: "time", at, text: timeOf(ctx, at) };
}

export function sourceLink(url: string | undefined): Text {
  return url ? [" · ", { type: "link", text: "source", url }] : [];
}

export function signText(text: Text): Text {
  return [`${REFEREE_MARK} `, ...text];
}

/** A held statement as a person or its sender reads it. A private one names its message, so that only that message's readers get the quotation. */
export function heldLabel(
  { type, subject, message, isPrivate }: Pick<HeldStatement, "type" | "subject"> & Partial<HeldStatement>,
  most = 60,
): string {
  const source = isPrivate ? ` in ${message}` : "";
  return `${type.toUpperCase()}${subject ? ` ${quote(subject, most)}${source}` : ""}`;
}

const ENDS: Partial<Record<HeldStatement["type"], string>> = {
  cancel: "cancelled",
  decline: "declined",
  release: "released",
};

/** What a held statement would make of its task, where the question is whether it covers all of that task. */
export const heldEnd = ({ type }: HeldStatement): string => ENDS[type] ?? "finished";

/** A line about the latest statement that is held on a task, if there is one. */
export function heldLine({ records }: RuleContext, task: string, most?: number): string | undefined {
  const held = records.held.size > 0 ? records.held.getNewest(heldGroup.task(task)) : undefined;
  if (!held) return undefined;
  const doubt = held.question === "finished" ? `all of ${task} is ${heldEnd(held)}` : `it means ${task}`;
  return `${held.by} wrote ${heldLabel(held, most)}, and has yet to answer, with yes or no, whether ${doubt}`;
}

/** Put before a quotation of a program's output. The output may repeat private messages, so only owners may read it. */
export const OUTPUT_LABEL = "Its error output ended:";
