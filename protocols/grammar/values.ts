import { EMOJI, TASK_ID, WEEKDAY } from "./markup.ts";
import type { StatementType } from "./statement.ts";
import { TRANSLATED_KEYWORDS, TRANSLATED_LEVELS, TRANSLATED_NONE } from "./translations.ts";

const FOR_NOW = "(?:,? (?:yet|now|so far|right now|for now|currently|today|at (?:the moment|present|this time)|atm))?";
const END = `[.!。 ${EMOJI}]{0,20}$`;
const EMPTY = new RegExp(
  `^\\(?(?:none|n/a|n\\.a|na|nil|null|nothing|no blockers?|not blocked|not applicable|${TRANSLATED_NONE}|[-–—]{1,3})${FOR_NOW}\\)?${END}`,
  "i",
);

/** Whether a value is blank, or a word that says so. */
export function isEmptyValue(value: string): boolean {
  return value === "" || EMPTY.test(value);
}

const SLOT = "&lt;[^&]{1,80}&gt;|<(?![@#!]|https?:|mailto:)[^<>]{1,80}>|\\{\\{?[^{}:]{1,80}\\}\\}?|\\.{3}|…";
const SLOT_NAME =
  "(?:(?:your|the|brief|short) )?(?:task|reason|issue|what|description)(?:[ _-](?:name|title|description|id|here))?";
const TEMPLATE = new RegExp(
  `^(?:(?:(?:${SLOT})[ ,:-]{0,3}){1,4}|\\[(?:${SLOT_NAME}|(?:what|your|brief|describe|insert) [^\\]]{1,60})\\]|${SLOT_NAME})$`,
  "i",
);

/** Whether a value is a form's placeholder, such as `<task>`, and nothing else. */
export function isTemplate(value: string): boolean {
  return TEMPLATE.test(value);
}

const NO = new RegExp(`^(?:no|nope|false|not|not yet|no longer|not any ?more|not really|not now)${FOR_NOW}${END}`, "i");
const THEN = "(?: ?[,;.!(—–]| -|$)";
const NOT_DONE = new RegExp(
  "^(?:\\((?:partial(?:ly)?|partly|almost|mostly)\\)|(?:still )?not (?:yet|done|quite|really|finished|completed?|started|ready)\\b|" +
    `(?:no|nope|none|nothing|nothing yet|almost|nearly|part(?:ial|ially|ly)(?: done)?|pending|in progress|wip|tbd)${THEN}(?!\\w))`,
  "i",
);
const UNFINISHED = "(?:done|finished|completed?)";
const ENDS_NOT_DONE = new RegExp(
  `(?:(?:[,;:(—–]| -) ?(?:(?:still )?(?:not ${UNFINISHED}|in progress))|\\bnot (?:yet(?: ${UNFINISHED})?|${UNFINISHED} yet)|\\b(?:partially|partly)(?: ${UNFINISHED})?)\\)?${END}`,
  "i",
);
const isUnfinished = (text: string): boolean =>
  NO.test(text) || NOT_DONE.test(text) || ENDS_NOT_DONE.test(text.slice(-40));
const NOT_BLOCKED = new RegExp(
  `^(?:none|nothing|no blockers?|not blocked|no longer blocked|unblocked|(?:all )?clear|not currently)${THEN}`,
  "i",
);
const NO_WAIT = /^(?:none|nothing|n\/a)(?: ?[(,;.:—–]| -)/i;
const ALARM_ENDED = new RegExp(
  `^\\(?(?:I\\d+ )?(?:is )?(?:now )?(?:(?:resolved|false alarm|all clear|${TRANSLATED_KEYWORDS.resolved.replaceAll(",", "|")})(?: ?[:：)]| ?[${EMOJI}]|${THEN})|(?:cleared|(?<=I\\d+ )closed|cancell?ed|over)(?:\\)|(?<=I\\d+ \\w+) (?:by|at) [^,;]{1,40}$|${THEN}))`,
  "i",
);
const NO_EMERGENCY = new RegExp(
  `^(?:is )?(?:not needed|no emergenc(?:y|ies)|none|nothing to report|0(?![.,]\\d)|ack|acknowledged|received)${FOR_NOW}${THEN}`,
  "i",
);
/** A line of a summary, as in `SOS: nothing overnight`. */
const NONE_LATELY = new RegExp(
  `^(?:none|nothing|zero|${TRANSLATED_NONE}) (?:overnight|(?:this|last) (?:week|month|shift|night)|yesterday|hoy|hoje|oggi|heute|aujourd['’]hui|сегодня)${THEN}`,
  "i",
);
const NOT_NEEDED = new RegExp(
  `^(?:(?:not|none) (?:needed|required|necessary)|no need|unnecessary|nicht (?:nötig|erforderlich)|no (?:es )?necesari[oa]|pas nécessaire|não (?:é )?necessári[oa]|не (?:нужно|требуется))(?:${END}|${THEN}| (?:at|for|yet|now|today|here|so|as)\\b)`,
  "i",
);
const SOFTWARE_RELEASE = /\bv?\d+\.\d+\.\d|\bv\d+\.\d|^(?:version|notes)\b|\bto (?:prod|production|staging)\b/i;

/** Whether the text of an SOS says that the emergency is over, as in `SOS: false alarm`. */
export function endsAlarm(text: string): boolean {
  return ALARM_ENDED.test(text);
}

const LATER =
  `tomorrow|tonight|soon|shortly|later|eventually|next (?:week|${WEEKDAY})|ETA\\b.*|in (?:a (?:bit|few\\b.*)|~.*)|` +
  `by (?:\\d[\\d:]*(?: ?[ap]m)?|${WEEKDAY}|tomorrow|tonight|noon|midnight|morning|lunch|eo[dw]|cob|(?:the )?end of .*)`;
const HEDGE = "hopefully|probably|maybe|likely|I (?:hope|think|expect)";
const PROMISE = new RegExp(
  `^(?:(?:${TASK_ID}\\W{1,4})?(?:(?:${HEDGE}),? )?(?:${LATER})(?:$|[,.;!]| (?:[(—–-]|(?:${HEDGE}|if|once|when|unless|at|or|today|morning|afternoon|evening|${LATER})\\b))|` +
    `${TASK_ID},? (?:when|once(?! again| more)|if(?! you)|as soon as) )`,
  "i",
);

/** Whether the text of a DONE says when the work will be done, as in `T1 DONE tomorrow`. */
export const isPromise = (text: string): boolean => PROMISE.test(text);

const UNDECIDED = new RegExp(
  `^(?:pending|tbd|not yet|undecided|(?:none|nothing) (?:pending|open|new|needed|to report))${END}`,
  "i",
);

/** Besides a word for "none", what shows that each tag is not meant. For any other tag it is a plain "no". */
const NEGATIONS: Partial<Record<StatementType, (text: string) => boolean>> = {
  decline: () => false,
  disagree: () => false,
  decision: (text) => UNDECIDED.test(text),
  proposal: (text) => UNDECIDED.test(text),
  done: isUnfinished,
  resolved: isUnfinished,
  handoff: (text) => NO.test(text) || /^(?:COMPLETED?|DONE|RECEIVED|ACK)(?::|$)|^up to date$/.test(text),
  release: (text) => NO.test(text) || (SOFTWARE_RELEASE.test(text) && !/\bT\d/.test(text)),
  blocked: (text) => NO.test(text) || NOT_BLOCKED.test(text),
  // A lone digit is a line of a tally.
  sos: (text) => NO.test(text) || [/^\d$/, NO_EMERGENCY, NONE_LATELY, NOT_NEEDED].some((words) => words.test(text)),
  escalate: (text) => NO.test(text) || NOT_NEEDED.test(text),
  approval: (text) => NO.test(text) || NOT_NEEDED.test(text),
};

/** Whether a tag's text says the opposite of the tag, as in `[DONE: not yet]` or `[BLOCKED: none]`. */
export function isNegation(type: StatementType, text: string): boolean {
  return text !== "" && (EMPTY.test(text) || (NEGATIONS[type]?.(text) ?? NO.test(text)));
}

const LEVEL = /\bp[- ]?([0-5])\b/i;
const LEVEL_LIST = /^\W{0,3}p[1-5] ?(?:[|/,–-]|to|or|\.{2,3}|…) ?p[1-5]\b(?! [a-np-z])/i;
const FORMER_LEVEL = /\b(?:not|was|from|than|after|behind|after the|behind the) p[0-5]\b/gi;
const NUMBER = /^\W{0,3}([0-5])(?!\w|[.:/|-]\d| ?(?:hours?|days?|min))/;
const LEVEL_WORDS: readonly (readonly [RegExp, string])[] = [
  [/\b(?:backlog|lowest|someday)\b/i, "P5"],
  [/\bno[nt].(?:urgent|critical|high)\b.{0,3} but\b/i, "P3"],
  [/\b(?:low|minor|nice.to.have|no rush|no[nt].(?:urgent|critical|high))\b/i, "P4"],
  [/\b(?:critical|urgent|highest|emergency)\b/i, "P1"],
  [/\b(?:high|important|blocking|asap)\b/i, "P2"],
  [/\b(?:normal|medium|default|standard)\b/i, "P3"],
  ...Object.entries(TRANSLATED_LEVELS).map(
    ([level, words]) => [new RegExp(`^\\P{L}{0,4}(?:${words})(?!\\p{L})`, "iu"), level] as const,
  ),
];

function priorityOf(value: string): string {
  if (value.length === 2 && value >= "P1" && value <= "P5") return value;
  if (LEVEL_LIST.test(value)) return "";
  const digit = (LEVEL.exec(value.replace(FORMER_LEVEL, "")) ?? NUMBER.exec(value))?.[1];
  if (digit) return digit === "0" ? "P1" : `P${digit}`;
  return LEVEL_WORDS.find(([words]) => words.test(value))?.[1] ?? "";
}

const VERDICT_LIST = /\bpass ?(?:[|/,]|or) ?fail\b/i;
const NO_FAILURES =
  /\b(?:0|no|zero|without|not) (?:\w{1,20} )?(?:fail\w{0,4}|errors?)\b|\b(?:fail\w{0,4}|errors?) ?[:=] ?0\b/gi;
const PAST = /\b(?:was|were|previously|after|had|earlier)\b[^,;.)]{0,40}/gi;
const FAIL = /\b(?:fail(?:s|ed|ing|ures?)?|red|broken|errors?|not (?:pass\w{0,3}|ok|green))\b|❌|🔴|✗|✘|:x:/i;
const PENDING =
  /\b(?:pending|running|queued|in progress|not (?:yet|run)|skipped|waiting|unknown|tbd)\b|⏳|🟡|:hourglass/i;
const PASS = /\b(?:pass(?:es|ed|ing)?|green|ok|okay|success(?:ful)?|good|clean)\b|✅|🟢|✔|✓|check_mark:/i;
const OPENING_VERDICT = /^\W{0,4}(pass|pending)(?:ed|ing)?\b(?! ?[:=]? ?\d)/i;
const COUNTED_FAILURE = /\b[1-9]\d{0,5} (?:\w{1,20} )?fail/i;
const FIXED = /\b(?:fixed|resolved|retried)\b/i;
const RESERVATION = /\b(?:still|remain\w{0,3}|(?:not|be|being)(?: yet)? (?:fixed|resolved|retried))\b/i;
const SCORE = /\b(\d{1,6}) ?\/ ?(\d{1,6})\b/;

function checkOf(value: string): string {
  if (value === "pass" || value === "fail") return value;
  if (VERDICT_LIST.test(value)) return "";
  const present = value.replace(NO_FAILURES, " ok ").replace(PAST, "");
  const opening = OPENING_VERDICT.exec(present)?.[1];
  const fixed = FIXED.test(present) && !RESERVATION.test(present);
  const qualified = /\bbut\b/i.test(present) || (COUNTED_FAILURE.test(present) && !fixed);
  if (opening && !qualified) return opening.toLowerCase();
  if (FAIL.test(present)) return "fail";
  if (PENDING.test(present)) return "pending";
  const score = SCORE.exec(present);
  if (score && score[1] === score[2]) return "pass";
  if (score && (score[0] === present || PASS.test(present))) return "fail";
  return PASS.test(present) ? "pass" : "";
}

/** A field's value in its standard form, or "" where it says nothing. */
export function normalizeValue(key: string, value: string): string {
  if (key === "priority") return priorityOf(value.normalize("NFKC"));
  if (key === "check") return checkOf(value);
  if (key === "after" && NO_WAIT.test(value)) return "";
  if (key === "blocked" || key === "blockers") return isNegation("blocked", value) || isTemplate(value) ? "" : value;
  return isEmptyValue(value) || isTemplate(value) ? "" : value;
}
