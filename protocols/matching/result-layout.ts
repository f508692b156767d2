import { sentencesOf } from "./status-phrases.ts";

// The words after a DONE or a RESOLVED are often a report, with headings, lists, tables and a command's output.

const TABLE_ROW = /^\|/;
/** A line that says what the trouble was, or what happened at some time, and not how things stand. */
const HISTORY =
  /^\W{0,4}(?:(?:issue|problem|impact|(?:root )?cause|action needed|before|was):(?!.*\bstill\b)|\d\d:\d\d\b)/i;
const NOTHING = /^\W{0,4}(?:none|nothing|no|n\/a|0)\b|^\W*$/i;
/** Between an item's name and its status. */
const BEFORE_A_STATUS = /\||: | [—–→-] /;
const MOST_LINES = 60;

const heading = (words: string): RegExp => new RegExp(`^\\W{0,6}(?:${words})(?:\\W{0,3}$|: (.*))`, "iu");
const status = (marks: string, words: string): RegExp =>
  new RegExp(`^\\W{0,2}(?:(?:${marks})(?! ?0\\b)|(?:${words})\\W{0,3}(?:$|\\())`, "iu");

const FAULT_HEADINGS =
  "still (?:affected|down|failing|broken)|not (?:yet )?(?:fixed|resolved|recovered)|unresolved|ongoing";
const FAULT_WORDS = "(?:still )?(?:down|offline|unreachable|failing|degraded)";
const FAULT_HEADING = heading(FAULT_HEADINGS);
const FAULT_STATUS = status("❌|🔴", FAULT_WORDS);
const LEFT_HEADING = heading(
  `${FAULT_HEADINGS}|not (?:yet )?\\w+(?: yet)?|(?:known|open|remaining) (?:issues|problems|items|work)|what['’]s left|remaining|outstanding|pending|incomplete|failed|failures|left|blocked|blockers?|to[ -]?do`,
);
const LEFT_STATUS = status(
  "[❌✗✘⬜☐⏳🔴🚧]|:x:",
  `${FAULT_WORDS}|pending|fail(?:ed)?|to[ -]?do|blocked|in progress|not (?:yet|done|started|run)`,
);
const GOOD_STATUS = status("[✅✔✓🟢]", "ok|up|done|pass(?:ed)?|healthy|fixed");
/** A field such as `Installed: no`. One such as `Downtime: no` is good news. */
const STEP_NOT_TAKEN = /^\W{0,4}(?!need|requir|fail|affect|chang|block|skipp)\p{L}+ed: no\b/iu;
const ERROR_OUTPUT =
  /(?<!\b(?:0|no) )(?:error|exception|fatal):|\bexit(?:ed with)? (?:code|status):? [1-9]|^HTTP\/[\d.]+ 5\d\d|\b[1-9]\d* failed\b|permission denied|connection refused/i;

const GOOD_OUTPUT = /\b(?:ok|passed|success\w*|done)\b/i;

const linesIn = (text: string | undefined): string[] => text?.split("\n", MOST_LINES) ?? [];

/** The sentences that say how things stand now, leaving out tables and history. */
export function currentSentences(text: string | undefined): string[] {
  const current = linesIn(text).filter((line) => !TABLE_ROW.test(line) && !HISTORY.test(line));
  return sentencesOf(current.join("\n"));
}

/** Whether an item's last status is a bad one. A table may give the state before the work, and then the state after it. */
function hasStatus(line: string, bad: RegExp): boolean {
  const [name = "", ...cells] = line.replace(/^(?:\||\d+[.)]|[-*•]) ?/, "").split(BEFORE_A_STATUS);
  const marks = [...(/^\p{L}/u.test(name.trim()) ? [] : [name.trim()]), ...cells.map((cell) => cell.trim())];
  return bad.test(marks.findLast((mark) => bad.test(mark) || GOOD_STATUS.test(mark)) ?? "");
}

function listsAny(lines: readonly string[], title: RegExp, bad: RegExp): boolean {
  return lines.some((line, i) => {
    const isTopRow = TABLE_ROW.test(line) && !TABLE_ROW.test(lines[i - 1] ?? "");
    if (isTopRow || HISTORY.test(line)) return false;
    const [headed, listed = lines[i + 1] ?? ""] = title.exec(line) ?? [];
    return (headed !== undefined && !NOTHING.test(listed)) || hasStatus(line, bad);
  });
}

/** Whether a table has a count above zero under a heading such as Failed. */
function countsFailures(lines: readonly string[]): boolean {
  const [top = [], ...rows] = lines.filter((line) => TABLE_ROW.test(line)).map((line) => line.split(/ ?\| ?/));
  const column = top.findIndex((cell) => /^fail(?:ed|ures)$/i.test(cell));
  return rows.some((row) => /^[1-9]/.test(row[column] ?? ""));
}

/** Whether a heading, an item or a table's row shows some work as failed or still to do. */
export function listsWorkLeft(text: string | undefined): boolean {
  const lines = linesIn(text);
  return (
    listsAny(lines, LEFT_HEADING, LEFT_STATUS) ||
    countsFailures(lines) ||
    lines.some((line) => STEP_NOT_TAKEN.test(line))
  );
}

/** Whether a heading, an item or a table's row shows something as still out of order. */
export const listsFaultLeft = (text: string | undefined): boolean =>
  listsAny(linesIn(text), FAULT_HEADING, FAULT_STATUS);

/** Whether a command's output ends in an error. */
export function endsInError(output: string | undefined): boolean {
  const last = output?.split("\n").slice(-2) ?? [];
  return ERROR_OUTPUT.test(last.findLast((line) => ERROR_OUTPUT.test(line) || GOOD_OUTPUT.test(line)) ?? "");
}
