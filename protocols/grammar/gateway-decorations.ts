import { KEYWORDS } from "./keywords.ts";
import { EMOJI } from "./markup.ts";
import { isRefereeLine } from "./prefix.ts";
import type { Names } from "./statement.ts";
import { typesMeantBy } from "./uncertain-tags.ts";

const LABEL = new RegExp(
  `^(?:[*_\`${EMOJI}] ?){0,4}(?:\\[([^[\\]]{1,80})\\]|\\(([^()]{1,80})\\))[*_\`]{0,3}(?:: *| +|$|(?=\\[))`,
);
/** A model's name or a time: one word with a digit or a slash, perhaps followed by settings. */
const MACHINE_MADE =
  /^(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? )?[\w.:@-]{0,40}[\d/][\w./:@+-]{0,60}(?: ?[|·,] .*| [\d:]{4,8}(?: [A-Z]{1,4})?)?$/;
/** Labels that change what the words after them mean: a tag, an id, a priority, a log level or a word such as "example". */
const MEANINGFUL = new RegExp(
  `^[ *_${EMOJI}]*(?:${KEYWORDS}|[ti]\\d+|p[0-5]|urgent|x|example|sample|template|draft|quote|to ?do|pending|planned|next|later|not|if|` +
    "info|debug|warn|warning|error|trace|ok)(?![a-z0-9/-])",
  "i",
);
const OPENS_WITH_TAG = new RegExp(`^\\W{0,4}(?:${KEYWORDS})(?![a-z])`, "i");
/** Most lines open with a word, a mention, a prefix such as `[JUNO]:` or a tag such as `[DONE:`. */
const MAY_HAVE_LABEL = /^(?![\w@]|\[[A-Z]+\]?:|$)/;
const MOST_LABELS = 3;

/** A message's first line without the labels that a gateway puts before a reply, such as `[vendor/model]` or a time. */
export function withoutLabels(line: string, names: Names): string {
  if (!MAY_HAVE_LABEL.test(line)) return line;
  let text = line;
  for (let count = 0; count < MOST_LABELS; count++) {
    const match = LABEL.exec(text);
    if (!match) break;
    const label = match[1] ?? match[2] ?? "";
    const rest = text.slice(match[0].length);
    // Any other label, such as the gateway's own name, counts as a label only if a tag or a name follows it.
    const isLabel =
      MACHINE_MADE.test(label) || (match[1] !== undefined && /^\W{0,4}(?:[[【@]|[A-Z]{3}|T\d)/.test(rest));
    const named = names.has(/[^\s(|·,]*/.exec(label)?.[0].toLowerCase() ?? "");
    const isMeaningful = MEANINGFUL.test(label) || (typesMeantBy(label) && !OPENS_WITH_TAG.test(rest));
    if (!isLabel || named || isRefereeLine(text) || label.trim() === "" || isMeaningful) break;
    text = rest;
  }
  return text;
}

const USAGE = /^\W{0,4}usage:\W{0,3}[\d.,?]+[km]? in \/ [\d.,?]+[km]? out\b/i;
const MAY_BE_FOOTER = / [·•|] |sage:/;
const SEPARATOR = / [·•|] /;
const MEASURE = /\d ?%|\d[km]? ?(?:tokens?|tok)\b|\btokens?:? \d|\$\d|^~(?:\/|$)|^\W{0,3}model: /i;
const MODEL = /^\W{0,4}[a-z][\w./:]*-[\w./:-]*\d[\w.:-]*\W{0,2}$/i;
const LONGEST_FOOTER = 200;

/** Whether a message's last line is a runtime's footer: its model, tokens, cost or folder. */
export function isFooter(written: string, alone: boolean): boolean {
  if (written.length > LONGEST_FOOTER || !MAY_BE_FOOTER.test(written)) return false;
  const line = written.replace(/^_(.*)_$/, "$1");
  if (USAGE.test(line)) return true;
  // By itself, `web-1 · 93%` may be an answer.
  if (/^ |^[-*•|] |[[【]/.test(line) || (alone && !/~|token|\$/i.test(line))) return false;
  const parts = line.split(SEPARATOR);
  const readings = parts.filter((part) => MEASURE.test(part) || MODEL.test(part));
  const isTerse = (part: string): boolean => part.split(" ").length <= 4 && !/[A-Z]{4}|[A-Z]\w+: [a-z]+ /.test(part);
  return readings.length >= 2 && parts.every(isTerse);
}

const CURSORS = "▉▊▋▌▍▎▏█▮";

/** The text without the cursor that a gateway shows at the end of a reply while it is being written. */
export function withoutCursor(text: string): string {
  const last = text.at(-1);
  // Several blocks in a row are a progress bar.
  return last && CURSORS.includes(last) && !CURSORS.includes(text.at(-2) ?? " ") ? text.slice(0, -1).trimEnd() : text;
}
