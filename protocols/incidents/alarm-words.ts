import { fieldLines, fileNames } from "../context/formatting.ts";
import type { MessageContext } from "../context/message-context.ts";
import { escapeTags } from "../grammar/escape-tags.ts";
import type { Statement } from "../grammar/statement.ts";
import { proseAbove } from "../grammar/surrounding-prose.ts";
import { wordsKey } from "../matching/same-words.ts";

/** With so many lines, a page still fits a push notification. */
export const MOST_ALARM_LINES = 6;
const MOST_KEYS = 200;
const PROSE_LABEL = "Also said";
const LABELS = new Map([
  ["action", "Action needed"],
  ["attempted", "Tried"],
  ["request", "Asks"],
]);
const SENTENCE_END = /\n|(?<=[.!?])\s+|(?<=[。！？])/;

/** One field of an SOS or an ESCALATE, or one sentence around it. */
export interface AlarmPart {
  readonly label: string;
  readonly text: string;
  /** Undefined where it is only a counter, a time or a word such as "again". */
  readonly key: string | undefined;
}

const labelOf = (field: string): string =>
  LABELS.get(field) ?? escapeTags(field.charAt(0).toUpperCase() + field.slice(1));

/** A ruling approves a request as it is written, so each number in one matters. */
const keyOfField = (field: string, text: string): string | undefined =>
  wordsKey(`${field}: ${field === "request" ? text.replace(/\d+/g, "n$&") : text}`);

/** All that an alarm says besides its subject, leaving out the fields that are named in `except`. */
export function partsOfAlarm(
  { message, parsed }: Pick<MessageContext, "message" | "parsed">,
  statement: Statement,
  except: readonly string[] = [],
): AlarmPart[] {
  const { subject, fields, after = "", shown = "" } = statement;
  const labelled = Object.entries(fields)
    .filter(([field, text]) => text !== subject && field !== "followUp" && !except.includes(field))
    .map(([field, text]) => ({ label: labelOf(field), text, key: keyOfField(field, text) }));
  const above = proseAbove(parsed.statements, statement) ?? "";
  const partsOf = (label: string, texts: readonly string[]): AlarmPart[] =>
    texts.filter((text) => text && text !== subject).map((text) => ({ label, text, key: wordsKey(text) }));
  const prose = partsOf(PROSE_LABEL, `${above}\n${after}`.split(SENTENCE_END));
  return [...partsOf("Files", [fileNames(message)]), ...labelled, ...prose, ...partsOf("Output", [shown])];
}

/** The parts that an incident, which remembers the keys in `said`, has not been told before. */
export function newParts(parts: readonly AlarmPart[], said: readonly string[] = []): AlarmPart[] {
  return parts.filter(({ key }) => key !== undefined && !said.includes(key));
}

/** The keys that an incident remembers once it has been told these parts too. */
export function withPartsSaid(parts: readonly AlarmPart[], said: readonly string[] = []): string[] {
  return [...new Set([...parts.flatMap(({ key }) => key ?? []), ...said])].slice(0, MOST_KEYS);
}

/** The lines of a page for these parts. Fields that do not fit share the last line with the prose. */
export function linesOfParts(parts: readonly AlarmPart[]): string[] {
  const texts = new Map<string, string>();
  for (const { label, text } of parts) {
    const fits = texts.has(label) || texts.size < MOST_ALARM_LINES - 1 || label === PROSE_LABEL;
    const [line, words] = fits ? [label, text] : [PROSE_LABEL, `${label}: ${text}`];
    texts.set(line, texts.has(line) ? `${texts.get(line)} ${words}` : words);
  }
  return fieldLines(Object.fromEntries(texts));
}
