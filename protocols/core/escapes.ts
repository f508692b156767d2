/** A terminal's colour code. Its escape character may be spelt out, or lost. */
export const COLOUR_CODE =
  "(?:\\x1b|\\\\{1,2}(?:u001[bB]|x1[bB]|033|e)|\\^\\[)?\\[(?:\\d[\\d;]{0,20}[mK]|[mK](?![a-z ]))";

/** HTML's names for the marks that tokens hold. */
const ENTITIES: Readonly<Record<string, string>> = {
  amp: "&",
  lowbar: "_",
  UnderBar: "_",
  hyphen: "-",
  dash: "-",
  colon: ":",
  period: ".",
  sol: "/",
  plus: "+",
  equals: "=",
  quot: '"',
  NewLine: "\n",
  Tab: "\t",
};

const ESCAPE = new RegExp(
  [
    // A terminal's choice of character set, which is part of some colour resets.
    "(?:\\x1b|\\\\{1,2}(?:u001[bB]|x1[bB]|033|e)|\\^\\[|#033)\\([B0]",
    // White space as rsyslog and PowerShell write it. A backtick at the start of a word opens Markdown code.
    "(?<blank>#01[1-5]|(?<=\\S)`[nrt])",
    `${COLOUR_CODE}|\\x1b\\[[mK]|[\\xad\\u200b-\\u200d\\u2060]`,
    "(?:\\\\{1,4}(?:u00|x)|%(?:25)?|&#x)(?<hex>[0-7][0-9a-fA-F])(?:(?<=&#x..);)?",
    "&#(?<decimal>\\d{2,3});",
    "\\\\{1,4}(?:(?<space>[nrtbfv])|(?<mark>[!-/:-@[\\]-`{-~]))",
    `&(?<entity>${Object.keys(ENTITIES).join("|")});`,
  ].join("|"),
  "g",
);

export interface Unescaped {
  readonly text: string;
  /** Where a stretch of `text` starts and ends in the original. */
  original(start: number, end: number): [number, number];
}

/**
 * A text as its reader would take it: without colour codes or invisible marks, and with the escapes of JSON, Markdown, URLs
 * and HTML undone. Undefined if it holds none of these.
 */
export function unescapeText(original: string): Unescaped | undefined {
  /** For each escape, where it ends in the new text and in the original. */
  const edits: { readonly at: number; readonly end: number; readonly dropped: boolean }[] = [];
  let text = "";
  let from = 0;
  for (const { 0: whole, index, groups: { hex, decimal, space, mark, blank, entity } = {} } of original.matchAll(
    ESCAPE,
  )) {
    const code = hex ? Number.parseInt(hex, 16) : Number(decimal);
    const character =
      mark ?? ENTITIES[entity ?? ""] ?? (space || blank ? "\n" : code >= 0 ? String.fromCharCode(code) : "");
    text += original.slice(from, index) + character;
    from = index + whole.length;
    edits.push({ at: text.length, end: from, dropped: character === "" });
  }
  if (edits.length === 0) return undefined;
  // A colour code just before or just after a stretch is no part of it.
  const positionOf = (index: number, isEnd: boolean): number => {
    let [low, high] = [0, edits.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((edits[middle]?.at ?? 0) <= index) low = middle + 1;
      else high = middle;
    }
    while (isEnd && edits[low - 1]?.dropped && edits[low - 1]?.at === index) low--;
    const { at = 0, end = 0 } = edits[low - 1] ?? {};
    return end + index - at;
  };
  return {
    text: text + original.slice(from),
    original: (start, end) => [positionOf(start, false), positionOf(end, true)],
  };
}

/** The source of a pattern that matches just this text. */
export const escapeRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
