import type { Block } from "./block.ts";
import { fieldKeyOf, subjectKeyOf } from "./field-labels.ts";
import { handoffOf } from "./handoff-addressees.ts";
import { EXPLAINED_SOS, misplacedTagHint, OLD_SOS } from "./hints.ts";
import { splitPriority } from "./inline-priority.ts";
import { isProgress } from "./keywords.ts";
import { type Line, lineAbove, ownText } from "./lines.ts";
import { listedSosOf } from "./listed-sos.ts";
import { OPENS_WITH_ID, stripMarkup } from "./markup.ts";
import { noiseOf } from "./noise.ts";
import { onlyCountsAlarms, saysThereIsNone } from "./none-to-report.ts";
import { isHeadedAsAnswer } from "./sos-answer.ts";
import { recapOf, updateOf } from "./sos-recap.ts";
import type { Hint, Names, Statement, StatementType } from "./statement.ts";
import { definesSos } from "./tag-legend.ts";
import { isAboutATask } from "./tags.ts";
import { endsAlarm, isEmptyValue, isNegation, isPromise, isTemplate, normalizeValue } from "./values.ts";

/** Labels that never hold a handoff's task. */
const NOT_A_TASK =
  /^(?:from|cc|by|owner|agent|date|time|id|ref|type|status|state|notes?|reason|why|link|url|repo|branch|files?)$/;
/** A count in a summary, as in `DONE: 3`. */
const COUNT =
  /^\d{1,2}(?: (?:tasks?|items?|sent|received|open|pending|accepted))?(?: ?[,|·/](?!\d).*|\/\d{1,2}(?: tasks| items)?)?$/;

const WITHDRAWS = /^(?:withdrawn|withdrawing|retracted|cancell?ed|resolved)(?:$|[,.;]| [—–-] )/i;
/** `BLOCKED: 42 addresses` may be news of what the sender blocked, and `DECLINED: Carl` of who declined. */
const MAY_BE_NEWS = new Set<StatementType>(["blocked", "decline", "release", "cancel"]);

/** A summary may have a line for each of these, to say that there is none. */
const MAY_BE_COUNTED = new Set<StatementType>(["handoff", "escalate", "approval"]);
const SPEAKS_OF_NO_WORK = /\b(?:tasks?|work|since|now|present|moment)\b/i;

const STANDS_ALONE = new Set<StatementType>(["resolved", "agree", "disagree"]);

/** `[P1] fix DNS`, or `fix DNS (urgent, P1)`. */
const LEVEL_IN_TITLE = /^(\[.*?\])| \((?:(?:urgent|critical|priority)[,:]? )(p[0-5])\)$/i;
const HEADS_A_LOG = /^(?:log|history)(?: \([^()]{1,30}\))?[:：]?$/i;
const COUNTS_OLD_ALARMS =
  /^(?:one|two|three|\d) (?:on \w+day|(?:this|last) (?:week|month|night)|overnight|yesterday)\b/i;

/** Takes a handoff's task from its first label, if that is unknown: models rename and translate labels. */
function takeTask(fields: Record<string, string>): string {
  const key = Object.keys(fields).find((each) => each !== "to" && !NOT_A_TASK.test(each));
  if (key === undefined || fieldKeyOf(key, "handoff") !== undefined || /^p[0-5]$/i.test(fields[key] ?? "")) return "";
  const task = fields[key] ?? "";
  delete fields[key];
  return task;
}

/** The priority of a handoff that has no Priority field: from its heading, or from a field that holds nothing else. */
function impliedPriority(block: Block, heading: string, fields: Record<string, string>): string {
  const level = Object.values(fields).find((value) => /^p[0-5]$/i.test(value));
  return splitPriority(block.head.level ?? heading).priority || splitPriority(level ?? "").priority;
}

/** A line such as `**Escalate:** we need a ruling`, which has neither brackets nor fields. */
function asksToEscalate({ head, start }: Block, text: string, lines: readonly Line[]): boolean {
  const opensLine = /^[*_# ]{0,4}Escalate[*_]{0,3}:/.test(lines[start.line]?.text ?? "");
  return head.type === "escalate" && opensLine && text.split(" ", 4).length === 4 && !isNegation("escalate", text);
}

const NAMES_THE_CHECK = /📊|:bar_chart:|stand-? ?up|claw[ _‐‑-]?bench|^\W{0,6}check\W{0,3}[:：]/i;

/** Whether a standup is known only by its fields, and nothing in it says that its tests are the agent's health check. */
function isProgressReport({ head, start, lastLine }: Block, lines: readonly Line[]): boolean {
  if (head.type !== "standup" || head.form !== "fields") return false;
  const labels = lines.slice(start.line, lastLine + 1).map(({ text }) => text.slice(0, 20));
  return ![lineAbove(lines, start.line), ...labels].some((text) => NAMES_THE_CHECK.test(text));
}

/** Whether a line of a summary says that there is nothing of its kind. `DONE: no issues` is a result, and no such line. */
function isEmptyTally({ head: { type, form }, hasFormFields, addressees }: Block, subject: string): boolean {
  const isOfOwnWork = isProgress(type) && form !== "open" && SPEAKS_OF_NO_WORK.test(subject);
  return (MAY_BE_COUNTED.has(type) || isOfOwnWork) && !hasFormFields && !addressees && saysThereIsNone(type, subject);
}

const isAckOrSilence = (text: string): boolean => ["ack", "silence"].includes(noiseOf(text) ?? "");

/** Turns a block into a statement, a hint for its sender, or nothing. */
export function toStatement(block: Block, lines: readonly Line[], names: Names): Statement | Hint | null {
  const { type, deliberate, form, id, resumed } = block.head;
  const subjectKey = subjectKeyOf(type);
  const text = stripMarkup(block.words);
  const fields: Record<string, string> = {};
  let titled = "";
  for (const [key, marked] of block.values) {
    const value = stripMarkup(marked);
    if (key === subjectKey) titled = value;
    if (key === subjectKey && key !== "issue") continue;
    const normalized = normalizeValue(key, value);
    if (normalized !== "") fields[key] = normalized;
    else if (key === "priority" && !isEmptyValue(value) && !isTemplate(value) && !/p[1-5]/i.test(value))
      fields.unreadPriority = value;
  }
  if (fields.check === "fail" && isProgressReport(block, lines)) {
    delete fields.check;
    fields.failingTests = "yes";
  }
  const formed = block.hasFormFields;
  if (!deliberate && !formed) return asksToEscalate(block, text, lines) ? misplacedTagHint(type) : null;
  const tagFirst = text !== "" && (type === "escalate" || (type === "sos" && form === "open"));
  if (text === "" && isAboutATask(type)) titled = fields.task ?? "";
  const subject = tagFirst || titled === "" ? text : titled;
  if (isTemplate(subject)) return null;
  if (isEmptyTally(block, subject)) return null;
  if (type === "handoff") {
    if (titled === "" && COUNT.test(text)) return null;
    const marked =
      fields.priority ??
      impliedPriority(block, text || (LEVEL_IN_TITLE.exec(titled)?.slice(1).find(Boolean) ?? ""), fields);
    if (marked) fields.priority = marked;
    const taskless = isEmptyValue(subject) || (titled === "" && (isNegation(type, subject) || isAckOrSilence(subject)));
    if (!formed && !block.addressees && isNegation(type, subject)) return null;
    const task = taskless && !block.values.has("task") ? takeTask(fields) : taskless ? "" : subject;
    const handoff = handoffOf(block, task, fields, names);
    if (!("subject" in handoff)) return handoff;
    if (block.head.loose) return { ...handoff, loose: true };
    if (titled !== "" || !marked) return handoff;
    const { title, priority } = splitPriority(handoff.subject);
    return title && priority === marked ? { ...handoff, subject: title } : handoff;
  }
  const to = block.addressees?.to ?? [];
  if (type === "escalate" && !formed && WITHDRAWS.test(text))
    return { type: "resolved", to, subject: `escalation ${subject}`, fields };
  if (type === "sos") {
    const update = updateOf(block, text, lines);
    const isOver = update && formed && endsAlarm(update.words) && !fields.action;
    if (isOver) return { type: "resolved", to, subject, fields, loose: true };
    if (update?.trouble === "over") return null;
    if (update?.trouble === "unclear") return OLD_SOS;
    if (update) return { type, to, subject: titled || update.words, fields: { ...fields, followUp: update.trouble } };
    const isBlankForm = titled !== "" && [...block.values.values()].every((value) => isEmptyValue(stripMarkup(value)));
    if (isBlankForm && text === "") return null;
    const below = ownText(lines[block.end.line + 1]) || ownText(lines[block.end.line + 2]);
    if (!formed && !endsAlarm(text) && onlyCountsAlarms(text, stripMarkup(below.slice(0, 200)))) return null;
    if (!formed && definesSos(text)) return EXPLAINED_SOS;
    if (!formed && (COUNTS_OLD_ALARMS.test(text) || HEADS_A_LOG.test(text))) return OLD_SOS;
    const listed = endsAlarm(text) ? null : listedSosOf(block, lines);
    const recap = listed === "past" ? listed : (recapOf(block, lines) ?? listed);
    if (recap) return recap === "unclear" ? OLD_SOS : null;
    const ended = endsAlarm(text) || /^\W{0,3}(?:resolved|cleared|all clear)\b/i.test(fields.status ?? "");
    if (ended) return { type: "resolved", to, subject, fields, loose: true };
    if (isHeadedAsAnswer(block, text, lines) && (formed || !isNegation(type, subject)))
      return { type, to, subject, fields: { ...fields, followUp: "answer" } };
  }
  if (type !== "standup" && isNegation(type, formed && type === "sos" ? text : subject)) return null;
  if (type === "status" && block.addressees?.unknown && block.addressees.to.length === 0) return null;
  if (form === "bare" && subject === "" && !subjectKey && type !== "status") return null;
  const saysNothing = subject === "" && !id && !formed && !isProgress(type) && !STANDS_ALONE.has(type);
  if (form === "capitals" && (COUNT.test(subject) || saysNothing)) return null;
  // A line of a board, such as `T1: DONE (atlas)`, reports somebody else's work and changes nothing.
  if (id && names.has(/^\(@?([\w-]+)\)/.exec(subject)?.[1]?.toLowerCase() ?? "")) return null;
  if (resumed) fields.resumed = "yes";
  const words = isEmptyValue(subject) ? "" : subject;
  const named = id ? `${id} ${words}`.trimEnd() : words;
  if (form === "capitals" && type === "done" && isPromise(named)) return null;
  const mayBeNews = form === "capitals" && (named === "" || (MAY_BE_NEWS.has(type) && !OPENS_WITH_ID.test(named)));
  const statement = { type, to, subject: named, fields };
  return block.head.loose || mayBeNews ? { ...statement, loose: true } : statement;
}
