import { namesAFault, saysTroubleEnded } from "./emergency-prose.ts";
import { type Line, ownText } from "./lines.ts";
import { EMOJI, SIREN, skipDecoration, withoutCode } from "./markup.ts";
import { isEmptyValue } from "./values.ts";

// Calls for a person that do not use the word SOS.

const ALARM_WORDS =
  "critical|urgent|emergency|alert|alarm|outage|incident|mayday|sev[ -]?[01]|p0|" +
  "urgente|urgence|emerg[eê]ncia|emergenza|alerta|alerte|cr[ií]tic[oa]|critique|dringend|notfall|kritisch\\p{L}*|срочно|авария|тревога";
const ALARM_WORD = new RegExp(`(?<!\\p{L})(?:${ALARM_WORDS})(?!\\p{L})|紧急|緊急|告警|警报|긴급`, "iu");
const WARNING_MARK = /🔴|⚠|‼|❗|🔥|⛔|:(?:red_circle|warning|fire):/;
/** With no siren, the line must open with such a word, in capitals. */
const SHOUTED = /^\[?(?:CRITICAL|URGENT|EMERGENCY|ALERT|OUTAGE|MAYDAY|NOTFALL|URGENCE|EMERGENCIA)\b|^S\.O\.S\b/;
/** Such an opening is a call by itself, whatever fault follows. */
const CALLS_ALONE = /^\[?(?:(?:CRITICAL|EMERGENCY|MAYDAY|NOTFALL|URGENCE|EMERGENCIA)[\]:!]|S\.O\.S\b)/;
/** A heading over findings, an example or something that has ended. */
const NOT_NOW =
  /\b(?:resolved|fixed|recovered|cleared|post-?mortem|recap|summary|yesterday|last (?:night|week)|example|template|drill|false alarm|findings?|review|issues|bugs?|risks?)\b/i;
const DECORATED = new RegExp(`[*_#${EMOJI}]`, "g");
const LONGEST_HEADING = 100;
const LONGEST_READ = 300;
/** An alarm opens its message. Further down, such a heading is one section of a report. */
const OPENING_LINES = 3;

interface Call {
  readonly hasSiren: boolean;
  readonly hasWord: boolean;
  readonly words: string;
}

/** How a line raises an alarm, if it opens with a siren, or with a word for one that is marked or in capitals. */
function callIn(line: string): Call | null {
  const at = skipDecoration(line, 0);
  const marks = line.slice(0, at);
  const hasSiren = at > 0 && SIREN.test(marks);
  const words = line.slice(at, at + LONGEST_READ);
  const isShouted = SHOUTED.test(words);
  if (!hasSiren && !isShouted && !(at > 0 && WARNING_MARK.test(marks))) return null;
  const hasWord = ALARM_WORD.test(words.slice(0, 40));
  return hasSiren || hasWord || isShouted
    ? { hasSiren, hasWord, words: withoutCode(words).replace(DECORATED, "").trim() }
    : null;
}

/** Whether the fields that start at line `first` follow a heading such as `🚨 CRITICAL ALERT` that opens the message. */
export function isUnderAlarmHeading(lines: readonly Line[], first: number): boolean {
  if (first > 2 * OPENING_LINES) return false;
  const above = lines.slice(0, first).map(ownText).filter(Boolean);
  if (above.length > OPENING_LINES || above.some((text) => NOT_NOW.test(text.slice(0, LONGEST_HEADING)))) return false;
  return above.some((text) => {
    const call = text.length <= LONGEST_HEADING ? callIn(text) : null;
    return call !== null && (call.hasWord || call.words === "");
  });
}

/** Whether a line of the sender's raises an alarm, as `🚨 URGENT: production database is down` does. */
export function soundsLikeAlarm(lines: readonly Line[]): boolean {
  return lines.some((line, index) => {
    const call = line.kind === "own" ? callIn(line.text) : null;
    // Other rules judge a line that names an SOS.
    if (!call || /\bSOS\b/i.test(call.words)) return false;
    const below = lines.slice(index + 1, index + 4).map((each) => ownText(each).slice(0, LONGEST_READ));
    const text = [call.words, ...below].join("\n").trim();
    const news = text.replace(/^[^:]{0,30}:\s*/, "");
    if (saysTroubleEnded(call.words) || isEmptyValue(news) || !/\p{L}/u.test(news)) return false;
    return (
      namesAFault(text) ||
      (index === 0 && CALLS_ALONE.test(call.words) && !NOT_NOW.test(text)) ||
      (call.hasSiren && call.hasWord && index < 2 * OPENING_LINES)
    );
  });
}
