import { type Addressees, parseNameList } from "./addressees.ts";
import { EMOJI, matchAt, SHORTCODE } from "./markup.ts";
import type { Names } from "./statement.ts";

/* What may follow a keyword, with or without brackets. */

export const TRAILER = new RegExp(`(?:[ *_\`${EMOJI}]|(?<= )${SHORTCODE}){0,12}`, "y");

const TO_NAMES =
  / {0,3}[*_]{0,3} ?(?:[:：(—–·|-][*_]{0,3} ?)?(?:from @?[\w-]{1,40} |@?[\w-]{1,40} (?=→|->))?(?:(to|for|(?:para|pour|per|voor|an|für|[aà]|для)(?= @)|->|=>|→|➡️?) {0,3}|(?=[@<]))[*_]{0,3}/iy;

const UNLISTED = /[A-Z][\w-]{1,30}(?=[*_]{0,3}(?:[:\]]|$))/y;
export const SEPARATOR = /(?:[:：]|\.$|!{1,5}|[—–|·]|-{1,2}(?= |$))(?:[*_]{1,3}(?= |$))? */y;
export const LEVEL = /(?:^|[([ ])(p[0-5]|urgent)(?:\)| (?:task )?[*_]{0,3}hand)/i;
export const QUESTION = /[*_]{0,3} ?[?？]{1,3}[*_]{0,3}/y;

export function unknownName(unknown: string, end: number): Addressees {
  return { to: [], everyone: false, unknown, explicit: false, end };
}

/** The names after a keyword, as in `HANDOFF to @atlas`. */
export function namesAfter(text: string, at: number, names: Names): Addressees | null {
  const link = matchAt(TO_NAMES, text, at);
  if (!link) return null;
  const start = at + link[0].length;
  const listed = parseNameList(text, start, names);
  if (listed || link[1]?.toLowerCase() !== "to") return listed;
  const unknown = matchAt(UNLISTED, text, start)?.[0];
  return unknown ? unknownName(unknown, start + unknown.length) : null;
}
