/** Emoji and their modifiers, as the inside of a character class. Ranges are much faster than Unicode properties. */
export const EMOJI = "\\u2190-\\u2bff\\u203c\\u2049\\u2139\\u20e3\\u200d\\ufe0f\\ud83c-\\ud83e\\udc00-\\udfff";
export const SHORTCODE = ":[a-z0-9_+-]{2,40}:";
export const OPEN_BRACKET = "[\\[【［〔]";
export const CLOSE_BRACKET = "[\\]】］〕]";
export const TASK_ID = "#?[TI]\\d{1,9}";
export const OPENS_WITH_ID = new RegExp(`^\\W{0,3}${TASK_ID}\\b`, "i");
export const WEEKDAY = "(?:mon|tues|wednes|thurs|fri|satur|sun)day";
/** A comma or a word that cannot end a sentence, at the end of a text. */
export const BREAKS_OFF = /(?:,| (?:the|an?|and|or|of|to|for|in|on|at|by|with|from))$/;
export const SIREN = /🚨|🆘|:rotating_light:|:sos:/;
/** A word in capitals that opens a bracket and is followed by text, as a tag's keyword is. */
export const UNKNOWN_OPENING = "\\[([A-Z][A-Z _-]{1,18}[A-Z])(?=: ?[^\\s\\]]|\\] [TI]\\d)";
/** Inline code, or words in quotation marks or struck through. */
export const QUOTED =
  '`{1,3}[^`]{1,400}`{1,3}|"[^"]{1,400}"|“[^“”]{1,400}”|«[^«»]{1,400}»|「[^「」]{1,400}」|~~[^~]{1,400}~~';
export const BULLET = /^(?:[-*+•·–—◦]|\d{1,2}[.)]) +/;

const DECORATION = new RegExp(
  `(?:[-*_#+•·・‣◦–— ${EMOJI}]|${SHORTCODE}|\\(?\\d{1,2}[.)](?=[ *])|\\d\\ufe0f?\\u20e3|\\[[xX]\\] ){0,200}`,
  "y",
);

/** Runs a sticky pattern at a position. */
export function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/** The position after a sticky pattern, or `at` where it does not match. */
export function skip(pattern: RegExp, text: string, at: number): number {
  pattern.lastIndex = at;
  return pattern.test(text) ? pattern.lastIndex : at;
}

/** The position after any spaces, bullets, numbering, heading marks, emphasis and emoji. */
export function skipDecoration(text: string, at: number): number {
  const start = text[at] === "-" && text[at + 1] === " " ? at + 2 : at;
  const letter = text.charCodeAt(start) | 32;
  // The common cases need no pattern: a word, a mention or a tag, perhaps after a dash.
  const isPlain =
    (letter >= 97 && letter <= 122) || text[start] === "@" || (text[start] === "[" && text[start + 2] !== "]");
  return isPlain ? start : skip(DECORATION, text, at);
}

export function trimEndOf(text: string, characters: string): string {
  let end = text.length;
  while (end > 0 && characters.includes(text.charAt(end - 1))) end--;
  return text.slice(0, end);
}

const CODE_SPAN = /(?<!`)(`{1,3})(?!`)([^`]+)\1(?!`)/g;

/** Splits a line into text and inline code, in turn: the odd parts are the code. */
export function splitCode(line: string): string[] {
  return line.includes("`") ? line.split(CODE_SPAN).filter((_, i) => i % 3 !== 1) : [line];
}

export function withoutCode(line: string): string {
  return line.includes("`") ? line.replace(CODE_SPAN, " ") : line;
}

const HAS_MARKUP = /[*_`]/;
const MARK = new RegExp(`${CODE_SPAN.source}|\\*+|_+`, "g");
const OPENS = /(?<![^\s(["'*_])[*_]{1,3}[^\s./,)]/y;
const CLOSES = /(?<![\s/.]\.|[\s/])[*_]{1,3}(?:$|[\s)\]"'*_]|[.,;:!?](?!\w))/y;
const DUNDER = /__[a-z]+__/y;

/** The text without emphasis or backticks. Marks that pair with nothing, as in `snake_case` or `*.log`, stay. */
export function stripMarkup(marked: string): string {
  const text = marked.trim();
  if (!HAS_MARKUP.test(text)) return text;
  const parts: string[] = [];
  const opened = new Map<string, number>();
  let from = 0;
  for (const { 0: mark, 2: code, index } of text.matchAll(MARK)) {
    parts.push(text.slice(from, index));
    from = index + mark.length;
    const opener = opened.get(mark);
    if (code !== undefined) {
      parts.push(code);
    } else if (opener !== undefined && matchAt(CLOSES, text, index)) {
      parts[opener] = "";
      opened.delete(mark);
    } else if (mark !== "**" || (index > 0 && from < text.length) || /[/.]/.test(text[index - 1] ?? text[from] ?? "")) {
      const isName = (matchAt(DUNDER, text, index)?.[0] ?? text) !== text;
      if (!isName && matchAt(OPENS, text, index)) opened.set(mark, parts.length);
      parts.push(mark);
    } else if (index === 0) {
      // A `**` at either end is removed even without a partner, which may be outside this text.
      opened.set(mark, parts.push("") - 1);
    }
  }
  return (parts.join("") + text.slice(from)).trim();
}

/** Where `text` closes the emphasis that `before` opened and left open, as in `*Task: x*`. */
export function closingMark(before: string, text: string): { readonly at: number; readonly end: number } | null {
  if (!text.includes("*") && !text.includes("_")) return null;
  const marks = before.replace(/^ *\* /, "").match(/\*+|(?<![a-z])_+|_+(?![a-z])/gi) ?? [];
  const mark = marks.length === 1 ? marks[0] : undefined;
  if (!mark) return null;
  const first = text.indexOf(mark);
  const closes = first > 0 && mark.length > 1 && matchAt(CLOSES, text, first);
  const at = closes ? first : text.endsWith(mark) ? text.length - mark.length : -1;
  return at < 0 ? null : { at, end: at + mark.length };
}

/** The text without the mark that closes the emphasis which `before` left open. */
export function dropClosingMark(before: string, text: string): string {
  const mark = closingMark(before, text);
  return mark ? text.slice(0, mark.at) + text.slice(mark.end) : text;
}
