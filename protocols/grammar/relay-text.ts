import { code, mention, REFEREE_MARK, type Span, type Text } from "../core/text.ts";
import { BREAKS, normalizeText } from "./lines.ts";
import { CLOSE_BRACKET, OPEN_BRACKET, skipDecoration, splitCode } from "./markup.ts";
import { mentionsIn } from "./mentions.ts";
import { isRefereeLine, prefixOf } from "./prefix.ts";
import type { Names } from "./statement.ts";

const FENCE = /^ {0,8}(`{3,}|~{3,})([\w+#.-]{0,20}) *$/;
const NAMES_THE_REFEREE = new RegExp(`^${OPEN_BRACKET}[^a-z]{0,4}(?:watchbill|referee)\\b.{0,60}${CLOSE_BRACKET}`, "i");

/** Whether a reader could take a line for the start of someone else's message. */
function posesAsAnother(written: string, names: Names): boolean {
  // Compatibility forms and invisible characters would look the same to a reader.
  const line = written
    .replace(/[\p{Cf}\p{Cc}]/gu, "")
    .normalize("NFKC")
    .trimStart();
  const start = skipDecoration(line, 0);
  const bare = line.slice(start);
  if (isRefereeLine(line) || line.slice(0, start).includes(REFEREE_MARK) || NAMES_THE_REFEREE.test(bare)) return true;
  const prefix = prefixOf(line, names) ?? (bare.startsWith("[") ? prefixOf(bare, names) : null);
  return prefix !== null && !prefix.weak;
}

function addLine(spans: Span[], line: string, names: Names): void {
  splitCode(line).forEach((part, i) => {
    if (i % 2 === 1) {
      spans.push(code(part));
      return;
    }
    let from = 0;
    for (const { handle, start, end } of mentionsIn(part, names)) {
      if (handle === null || part[start] !== "@") continue;
      spans.push(part.slice(from, start), mention(handle));
      from = end;
    }
    spans.push(part.slice(from));
  });
}

function mergeStrings(spans: readonly Span[]): Text {
  const text: Span[] = [];
  for (const span of spans) {
    const last = text.at(-1);
    if (typeof span === "string" && typeof last === "string") text[text.length - 1] = last + span;
    else if (span !== "") text.push(span);
  }
  return text;
}

/**
 * A member's message as a text tree, for relaying under its true name. The opening prefix is dropped, and a line that
 * pretends to be another speaker's or the referee's becomes a quotation.
 */
export function toRelayText(text: string, names: Names): Text {
  const whole = text.replace(BREAKS, "\n").trim();
  const [first = "", ...rest] = whole.split("\n");
  const opening = normalizeText(first);
  const prefix = prefixOf(opening, names);
  const lines = [prefix?.handle && !prefix.weak ? opening.slice(prefix.end) : first, ...rest];
  if (lines[0] === "") lines.shift();

  const spans: Span[] = [];
  for (let i = 0; i < lines.length; i++) {
    const line = lines[i] ?? "";
    if (i > 0) spans.push("\n");
    const [, fence, language] = FENCE.exec(line) ?? [];
    if (!fence) {
      if (posesAsAnother(line, names)) spans.push("> ");
      addLine(spans, line, names);
      continue;
    }
    const start = ++i;
    while (i < lines.length && !lines[i]?.trim().startsWith(fence)) i++;
    spans.push({ type: "code", text: lines.slice(start, i).join("\n"), block: true, ...(language && { language }) });
    // Words after the closing fence are read as a line of their own.
    const after = lines[i]?.trim().replace(/^[`~]+ */, "");
    if (after) lines[i--] = after;
  }
  return mergeStrings(spans);
}
