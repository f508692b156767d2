import { type Addressees, parseOpeningNames } from "./addressees.ts";
import { isUnderAlarmHeading } from "./alarm-calls.ts";
import { fieldOf } from "./fields.ts";
import { type Head, headAt } from "./head.ts";
import { hasBareKeyword, isCapitals, isProgress, KEYWORDS, type Keyword, keywordOf } from "./keywords.ts";
import { type Line, lineAbove } from "./lines.ts";
import { EMOJI, matchAt, OPENS_WITH_ID, SHORTCODE, SIREN, skip, skipDecoration, stripMarkup } from "./markup.ts";
import type { Names, StatementType } from "./statement.ts";
import { isNegation } from "./values.ts";

/** Fields that make a statement with no keyword above them. */
export interface Form {
  readonly head: Head;
  readonly words: string;
}

const VALUE = new RegExp(
  `(?:[ [${EMOJI}]|${SHORTCODE}){0,8}(?:task[ _])?(${KEYWORDS})\\]?(?:[ ${EMOJI}]|${SHORTCODE}){0,8}(?:$|[.!,:;—–(]|- |(?<= )(?=on |by |waiting |T\\d))`,
  "iy",
);
const SUBJECTS = ["task", "task id", "task_id", "current", "subject", "objective", "re", "issue", "summary"];
const REASONS = ["reason", "blocked"];
/** The labels that may stand above `Status:` in a report of the sender's own work. Any other makes it a record of something else. */
const REPORT_LABELS =
  /^(?:from|to|cc|agent|owner|type|date|time|timestamp|id|ref|priority|context|update|result|outcome|progress|notes?|check)$/;
const OF_ANOTHER =
  /\b(?:example|template|format|sample)\b|\w['’]s (?:last |latest )?(?:stand-?up|update|report|status)/i;
const NEW_WORK = /^(?:new |next )?(?:task|(?:hand-?off )?request|assignment|job)$/i;
const HANDS_OVER =
  /^\W{0,3}(?:(?:please|can you|could you) (?:take|handle|do|pick up) this|(?:i['’]m )?(?:handing|passing) (?:this|it|off)|over to you|(?:here['’]s |here is |i have )?(?:an?|a new|new|another|one more) (?:task|job|one) for you)\b/i;
const HANDING_OFF_TO = /(?:i['’]m )?(?:handing|passing) (?:this |it )?(?:off |over |on )?to (?=@)/iy;
const SAYS_HANDOFF = /hand(?:ing)?[ _-]?(?:off|over)/i;
/** The fields below such a line are those of a record in another system. */
const SHOWS_A_RECORD =
  /^(?=.*\b(?:here(?: is|['’]s)|shows?|says|reads|stands|current|from)\b).*\b(?:ticket|record|entry|row|card|lead|deal|order|invoice|shipment|dashboard)s?\b[^.!:]{0,40}[:：][*_]{0,3}$/i;
const STATUS = /^(?:task status|estado|statut|stato|статус|状态|ステータス|상태)$/;
const MOST_LINES = 30;

/** The keyword that a `Status:` or `Type:` field holds, and the words after it. */
export function keywordIn(value: string): (Keyword & { readonly rest: string }) | null {
  const text = stripMarkup(value);
  const match = matchAt(VALUE, text, 0);
  if (!match) return null;
  const rest = text.slice(match[0].length).trim();
  return { ...keywordOf(match[1] ?? ""), rest: match[0].endsWith("(") ? rest.replace(")", "") : rest };
}

type FieldRun = { values: Map<string, string>; last: number };

/** The fields that follow one another from line `first`, with their keys, and the index of the last. */
export function readFields(lines: readonly Line[], first: number, names: Names): FieldRun {
  const values = new Map<string, string>();
  let last = first;
  for (let index = first; index < lines.length && index < first + MOST_LINES; index++) {
    const line = lines[index] as Line;
    if (line.kind === "blank" || (index > first && line.indent > (lines[first]?.indent ?? 0) + 1)) continue;
    const field = line.kind === "own" && !/^\W{0,4}[[【]/.test(line.text) ? fieldOf(line.text, "handoff") : null;
    const key = field && (field.key === "blockers" ? "blocked" : STATUS.test(field.key) ? "status" : field.key);
    if (!field || !key || values.has(key)) break;
    // A heading is not a field, and nor is the head of a block.
    if (index === first && !field.known && field.value === "") break;
    if (hasBareKeyword(line.text) && headAt(line.text, 0, names)?.form === "bare") break;
    values.set(key, field.value);
    last = index;
  }
  return { values, last };
}

type Values = ReadonlyMap<string, string>;

function firstOf(values: Values, keys: readonly string[]): string {
  return keys.map((key) => values.get(key)).find(Boolean) ?? "";
}

/** The names above the fields, if nothing stands beside them but a heading, as in `@atlas NEW TASK:` or `@atlas 交接：`. */
function addressedBy(above: string, names: Names): Addressees | null {
  const start = skipDecoration(above, 0);
  const found = parseOpeningNames(above, skip(HANDING_OFF_TO, above, start), names);
  if (!found?.explicit) return null;
  const rest = stripMarkup(above.slice(found.end)).replace(/[*_:： ]{1,8}$/, "");
  const isHeading =
    (isCapitals(rest) && rest.length <= 30 && !/^(?:ACK|OK|RE\b|FYI|STATUS|UPDATE)/.test(rest)) || NEW_WORK.test(rest);
  return isHeading || HANDS_OVER.test(rest) ? found : null;
}

/** The statement that fields make: by `Type: HANDOFF`, by `Status: DONE`, or by being the usual fields of one block. */
export function formOf(values: Values, lines: readonly Line[], first: number, names: Names): Form | null {
  if (values.size < 2 && !values.has("type") && !values.has("status")) return null;
  const above = lineAbove(lines, first);
  if (OF_ANOTHER.test(above.slice(-100))) return null;
  const form = (type: StatementType, words = "", addressees: Addressees | null = null, resumed = false): Form => {
    // Fields with no word for a handoff beside them may be only a note on a task.
    const loose = type !== "handoff" || !SAYS_HANDOFF.test(`${above}\n${values.get("type") ?? ""}`);
    const head: Head = { type, addressees, form: "fields", deliberate: true, loose, resumed, end: 0 };
    return { head, words };
  };
  const count = (...keys: string[]): number => keys.filter((key) => values.has(key)).length;
  const typed = keywordIn(values.get("type") ?? "");
  const status = keywordIn(values.get("status") ?? "");
  const subject = firstOf(values, SUBJECTS);
  if (typed && typed.rest === "" && typed.type !== "status" && !(isProgress(typed.type) && status)) {
    const words = typed.type === "blocked" ? [subject, firstOf(values, REASONS)].filter(Boolean).join(": ") : subject;
    const addressees = typed.type === "handoff" && !values.has("to") ? parseOpeningNames(above, 0, names) : null;
    // Other records have a type too, such as a calendar's `Type: standup`.
    const meant = isCapitals(values.get("type") ?? "") || count("to", "from", "task") > 0;
    return meant ? form(typed.type, words, addressees, typed.resumed) : null;
  }
  const reports = count("check", "blocked", "next");
  const standup = values.has("current") ? reports >= (above.includes("📊") ? 1 : 2) : reports === 3;
  if (standup && status?.type !== "done") return form("standup");
  if (values.has("issue") && ["severity", "level", "priority"].some((key) => /^\W*SOS\W*$/.test(values.get(key) ?? "")))
    return form("sos");
  const asksForAction = !isNegation("blocked", values.get("action") ?? "");
  if (count("issue", "impact", "action") === 3 && asksForAction && (SIREN.test(above) || /\bEMERGENCY\b/.test(above)))
    return form("sos");
  if (values.has("issue") && count("impact", "action") > 0 && isUnderAlarmHeading(lines, first)) return form("sos");
  if (values.has("status")) {
    const keys = [...values.keys()];
    const earlier = keys.slice(0, keys.indexOf("status"));
    const own = earlier.every((key) => REPORT_LABELS.test(key) || SUBJECTS.includes(key) || !values.get(key));
    if (SHOWS_A_RECORD.test(above.slice(-100)) && !OPENS_WITH_ID.test(subject)) return null;
    if (!status || !own || !(isProgress(status.type) || status.type === "decline")) return null;
    if (status.rest !== "" && isNegation(status.type, status.rest) && !/^no/i.test(status.rest)) return null;
    const task = firstOf(values, SUBJECTS.slice(0, -2));
    const reason = status.type === "blocked" ? status.rest.replace(/^(?:on|by) /, "") || firstOf(values, REASONS) : "";
    return form(status.type, [task, reason].filter(Boolean).join(": ") || status.rest, null, status.resumed);
  }
  if (!values.has("task") || count("priority", "deadline", "context") === 0) return null;
  const addressees = addressedBy(above, names);
  return addressees || (values.has("to") && values.has("priority")) ? form("handoff", "", addressees) : null;
}
