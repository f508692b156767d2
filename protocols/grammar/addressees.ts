import type { Handle } from "../core/team.ts";
import { EVERYONE } from "./field-labels.ts";
import { BARE_KEYWORDS } from "./keywords.ts";
import { matchAt, skip, skipDecoration, trimEndOf } from "./markup.ts";
import type { Names } from "./statement.ts";

export interface Addressees {
  readonly to: readonly Handle[];
  readonly everyone: boolean;
  /** The first name that is not on the roster. */
  readonly unknown: string | null;
  /** Whether any name has its `@`. */
  readonly explicit: boolean;
  /** The position after the last name. */
  readonly end: number;
}

const NAME = /<@!?([\w.-]{1,64})(?:\|[^>]{0,64})?>|([@＠])?([\p{L}\p{N}][\p{L}\p{N}_.-]{0,63})/uy;
const JOINER = /[*_]{0,3} {0,3}(?:[,&/+，、] {0,3})?(?:(?:and|or) )?[*_]{0,3}/iy;
const KEYWORD = new RegExp(`(?:${BARE_KEYWORDS})(?![a-z0-9_-])`, "iy");
const MAX_NAMES = 50;

/** Reads a list of names such as `@atlas, Vega and @juno`. A name without `@` must be on the roster. */
export function parseNameList(text: string, start: number, names: Names): Addressees | null {
  const to: Handle[] = [];
  let everyone = false;
  let unknown: string | null = null;
  let explicit = false;
  let end = start;
  let afterWord = false;
  for (let at = start, count = 0; count < MAX_NAMES; count++) {
    const match = matchAt(NAME, text, at);
    if (!match) break;
    const marked = match[3] === undefined || match[2] !== undefined;
    const written = match[1] ?? trimEndOf(match[3] ?? "", "._-");
    const name = written.toLowerCase();
    const handle = names.get(name);
    if (!marked && (handle ? matchAt(KEYWORD, text, at) : !EVERYONE.has(name) || name === "here")) break;
    // Two names with only a space between them are a list only if one has an `@`.
    if (!marked && afterWord && !/[^ *_]/.test(text.slice(end, at))) break;
    if (handle) {
      if (!to.includes(handle)) to.push(handle);
    } else if (EVERYONE.has(name)) everyone = true;
    else unknown ??= written;
    explicit ||= marked;
    afterWord = !marked;
    end = at + match[0].length - (match[3] ?? written).length + written.length;
    at = skip(JOINER, text, end);
  }
  return end === start ? null : { to, everyone, unknown, explicit, end };
}

export const GREETINGS = "hey|hi|hello|yo|ok|okay|so|also|and|please|pls";
const GREETING = new RegExp(`(?:${GREETINGS})[, ]{1,3}`, "iy");
const ARROW = /[*_]{0,3} ?(?:→|->|=>) ?[*_]{0,3}/y;
const AFTER_NAMES = /[*_]{0,3} ?(?:[,:：，]|->|=>)?/y;

/** The names that open a sentence, after any greeting. Their `end` is where the sentence goes on. */
export function parseOpeningNames(text: string, start: number, names: Names): Addressees | null {
  if (text[start] === "[") return null;
  const first = parseNameList(text, skip(GREETING, text, start), names);
  // In "vega → juno", the first name is the sender's.
  const arrow = first?.to.length === 1 ? skip(ARROW, text, first.end) : 0;
  const found = (first && arrow > first.end && parseNameList(text, arrow, names)) || first;
  return found && { ...found, end: skipDecoration(text, skip(AFTER_NAMES, text, found.end)) };
}

/** How many letters must be added, dropped or changed to turn one word into the other. */
export function editDistance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, i) => i);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) {
      next.push(Math.min((row[j] ?? 0) + (a[i] === b[j] ? 0 : 1), (row[j + 1] ?? 0) + 1, (next[j] ?? 0) + 1));
    }
    row = next;
  }
  return row[b.length] ?? 0;
}

/** The member whose name a misspelling most resembles, if any does. */
export function nearestName(written: string, names: Names): Handle | null {
  const name = written.toLowerCase();
  let nearest: Handle | null = null;
  let least = Math.max(2, Math.ceil(name.length / 2)) + (name.length > 3 ? 0.5 : 0);
  for (const [known, handle] of names) {
    const edits = known.length > 2 && name.startsWith(known) ? 1 : editDistance(name, known);
    if (edits < least) [nearest, least] = [handle, edits];
  }
  return nearest;
}
