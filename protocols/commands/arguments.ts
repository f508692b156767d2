import { quote } from "../context/formatting.ts";
import { idsIn } from "../context/member-names.ts";
import { kindOfId } from "../core/ids.ts";
import { type Refusal, refuse } from "../core/refusal.ts";
import { PRIORITIES } from "../records/task-status.ts";
import { DAY, parseDuration } from "../time/duration.ts";
import type { CommandOf, FromPage, Target } from "./command.ts";

// Each parser here takes the text that follows a command's name.

const LONGEST_SNOOZE = 30 * DAY;
/** What may separate an id from free text. Other colons belong to the text, as in `::1 only` and `:8080`. */
const SEPARATOR = /^(?:\.$|\s*,|:(?!:)|\s+:(?!\S))?\s*/;

/** Splits text into the id at its start, if there is one of this series, and the words after it. */
export function splitId(text: string, series: "T" | "I"): Target & { words: string } {
  const [match, letter, number] = /^#?([TI])(\d{1,9})\b/i.exec(text) ?? [];
  if (!match || letter?.toUpperCase() !== series) return { words: text };
  return { id: series + Number(number), words: text.slice(match.length).replace(SEPARATOR, "") };
}

/** A button's payload may end in its page's id, as in `/ack I1 PG3` and `/ack PG3`. */
function splitPage(text: string): FromPage & { rest: string } {
  const words = text.split(" ");
  const page = words.pop() ?? "";
  return kindOfId(page) === "page" && words.length <= 1 ? { page, rest: words.join(" ") } : { rest: text };
}

export function parseAck(text: string): CommandOf<"ack"> {
  const { page, rest } = splitPage(text);
  if (/^I\d+-I?\d+$/i.test(rest)) {
    const why = "Nothing has changed: a range may hold incidents that you were not shown. Send /ack all.";
    return { type: "ack", page, incidents: refuse("invalid", why) };
  }
  if (rest.toLowerCase() === "all") return { type: "ack", page, incidents: "all" };
  const listed = idsIn(rest, "I");
  const { id } = splitId(rest, "I");
  return { type: "ack", page, incidents: rest ? (listed.length === 0 && id ? [id] : listed) : undefined };
}

export function parseResolve(text: string): CommandOf<"resolve"> {
  const { page, rest } = splitPage(text);
  const { id, words } = splitId(rest, "I");
  return { type: "resolve", id, page, ruling: words };
}

export function parseSnoozeDuration(words: string | undefined): number | Refusal | undefined {
  if (!words) return undefined;
  const duration = parseDuration(words.replace(/^[\s:,]*(?:for\s+)?/i, ""));
  if (duration && duration <= LONGEST_SNOOZE) return duration;
  return refuse("invalid", `${quote(words, 40)} is not a duration of up to 30 days. Write one such as 30m or 2h.`);
}

export function parseSnooze(text: string): CommandOf<"snooze"> {
  const { page, rest } = splitPage(text);
  const { id, words } = splitId(rest, "I");
  return { type: "snooze", id, page, duration: parseSnoozeDuration(words) };
}

export function parseAssign(text: string): CommandOf<"assign"> {
  const { id, words } = splitId(text, "T");
  return { type: "assign", id, assignee: words.replace(/^[\s:,]*(?:to\s+)?/i, "") };
}

export function parsePriority(text: string): CommandOf<"priority"> {
  const { id, words } = splitId(text, "T");
  const priority =
    PRIORITIES.find((each) => each === `P${words.replace(/^[\s:,]*p?/i, "")}`) ??
    refuse("invalid", `${quote(words, 40)} is not a priority. Write one of P1 to P5.`);
  return { type: "priority", id, priority };
}

export function parseClose<Type extends "done" | "cancel">(text: string, type: Type): CommandOf<Type> {
  const [match, first, last] = /^#?T(\d{1,9}) ?[-–] ?T(\d{1,9})\b/i.exec(text) ?? [];
  const { id, words } = splitId(text, "T");
  if (!match) return { type, id, outcome: words };
  const range = { first: Number(first), last: Number(last) };
  return { type, range, outcome: text.slice(match.length).replace(SEPARATOR, "") };
}

export function parsePause<Type extends "pause" | "resume">(text: string, type: Type): CommandOf<Type> {
  return {
    type,
    agent: /^@?(?:all|team|everyone)?$/i.test(text) ? undefined : text,
    teamOnly: /^@?team$/i.test(text) || undefined,
  };
}
