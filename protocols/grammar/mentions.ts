import { escapeRegExp } from "../core/escapes.ts";
import type { Handle } from "../core/team.ts";
import { EVERYONE } from "./field-labels.ts";
import { matchAt } from "./markup.ts";
import type { Names } from "./statement.ts";

export interface Mention {
  /** Null for `@all` and its synonyms. */
  readonly handle: Handle | null;
  /** Where it starts, with its `@` if it has one. */
  readonly start: number;
  readonly end: number;
}

// Scripts that put no spaces between words are left out, so that a name inside such a sentence still counts.
const LETTER = "a-z0-9\\xc0-\\u052f";
const INSIDE_BEFORE = new RegExp(`(?<=[${LETTER}/\\\\#=$@]|[${LETTER}][-_.+]{1,2}|~|://\\S{0,200})`, "iy");
const INSIDE_AFTER = new RegExp(`[${LETTER}]|(?!/@)[-_.@/\\\\=+]{1,2}[${LETTER}]|/(?![@ ]|$)|://`, "iy");

const patterns = new WeakMap<Names, { readonly size: number; readonly pattern: RegExp }>();

function patternOf(names: Names): RegExp {
  const known = patterns.get(names);
  if (known?.size === names.size) return known.pattern;
  const words = [...names.keys(), ...[...EVERYONE].map((word) => `@${word}`)]
    .filter((word) => word !== "")
    .sort((a, b) => b.length - a.length)
    .map(escapeRegExp);
  const pattern = new RegExp(`@?(?:${words.join("|")})`, "gi");
  patterns.set(names, { size: names.size, pattern });
  return pattern;
}

/** Each name that stands as a word of its own: not part of an email address, a URL, a path or a longer word. */
export function mentionsIn(text: string, names: Names): Mention[] {
  const found: Mention[] = [];
  const pattern = patternOf(names);
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const start = match.index;
    const end = pattern.lastIndex;
    const marked = text[start] === "@";
    const listed = marked && found.at(-1)?.end === start - 1;
    if (matchAt(INSIDE_AFTER, text, end) || (!listed && matchAt(INSIDE_BEFORE, text, start))) continue;
    const name = match[0].slice(marked ? 1 : 0).toLowerCase();
    const handle = names.get(name) ?? null;
    if (handle || EVERYONE.has(name)) found.push({ handle, start, end });
  }
  return found;
}
