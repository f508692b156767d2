import type { Handle } from "../core/team.ts";
import { isFooter, withoutCursor, withoutLabels } from "./gateway-decorations.ts";
import { BARE_KEYWORDS } from "./keywords.ts";
import { matchAt } from "./markup.ts";
import { isRefereeLine, type Prefix, prefixOf } from "./prefix.ts";
import { withoutReasoning } from "./reasoning.ts";
import type { Names } from "./statement.ts";

export interface Line {
  /** Only `own` lines are the sender's words. `other` is a quotation, words written in a peer's name, or a copy of the referee's words. */
  readonly kind: "own" | "blank" | "code" | "other";
  /** Trimmed, and without the sender's prefix. */
  readonly text: string;
  readonly indent: number;
  /** The line as written, if it is one that the sender quotes. */
  readonly quotation?: string;
  /** It opens with a peer's plain name and a colon, so it either addresses that peer or reports its words. */
  readonly aboutPeer?: boolean;
}

export interface Lines {
  readonly speaker: Handle | null;
  readonly lines: readonly Line[];
}

const BLANK: Line = { kind: "blank", text: "", indent: 0 };
const OTHER: Line = { kind: "other", text: "", indent: 0 };

const BREAK = "\\r\\v\\f\\x85\\u2028\\u2029";
const SPACE = "\\xa0\\u2000-\\u200a\\u202f\\u205f\\u3000";
const INVISIBLE = "\\xad\\u061c\\u200b\\u200e\\u200f\\u202a-\\u202e\\u2060\\u2066-\\u2069\\ufeff";
const UNUSUAL = new RegExp(`[\\t${BREAK}${SPACE}${INVISIBLE}]`);
export const BREAKS = new RegExp(`\\r\\n|[${BREAK}]`, "g");
const SPACES = new RegExp(`[${SPACE}]`, "g");
const INVISIBLES = new RegExp(`[${INVISIBLE}]`, "g");

/** The text with one kind of line break, one kind of space and no invisible marks. */
export function normalizeText(text: string): string {
  if (!UNUSUAL.test(text)) return text;
  return text.replace(BREAKS, "\n").replace(SPACES, " ").replace(INVISIBLES, "").replaceAll("\t", "  ");
}

const FENCE = /`{3,}|^~{3,}/g;
const OPENING_FENCE = /`{3,}|~{3,}/y;
const LANGUAGE = new RegExp(`^(?!(?:${BARE_KEYWORDS})\\s)[\\w+#-]{0,20} *\\n`, "i");

/** The inside of a message that is, prefix aside, one code fence. Any other message is returned as it is. */
export function stripFence(text: string, names: Names): string {
  if (!text.includes("```") && !text.includes("~~~")) return text;
  const whole = text.trim();
  const start = matchAt(OPENING_FENCE, whole, 0) ? 0 : (prefixOf(whole, names)?.end ?? 0);
  const body = whole.slice(start).trimStart();
  const fence = matchAt(OPENING_FENCE, body, 0)?.[0];
  if (!fence || fence.length > 10 || body.indexOf(fence, fence.length) !== body.length - fence.length) return text;
  return `${whole.slice(0, start)}\n${body.slice(fence.length, -fence.length).replace(LANGUAGE, "")}`;
}

/** The fence that is open after a line, given the one that was open before it. */
function fenceAfter(text: string, before: string): string {
  if (!text.includes("```") && !text.startsWith("~~~")) return before;
  let open = before;
  for (const fence of text.match(FENCE) ?? []) {
    if (open === "") open = fence;
    else if (fence.startsWith(open)) open = "";
  }
  return open;
}

/** A quotation, or Discord's small print. */
const QUOTE = /^(?:(?:[-*•] |[*_]{1,3})?(?:[>＞]|&gt;)|-# )/;
const ITALIC = /^_[^_].*_$/;
const ITALIC_PROSE = /^_(?!.{0,40}(?:HANDOFF|STANDUP|SOS))[A-Za-z][a-z'’]*,? .*_$/;
const QUOTES_THE_REST = /^(?:>>>|&gt;&gt;&gt;)(?: |$)/;
/** `**Juno:**` may open a paragraph that is meant for juno, so only that paragraph is left out. */
const NAME_AS_A_HEADING = /^[*_]{1,2}[A-Z]?[a-z]/;
const LISTED = /^(?:[-•–]|\d{1,2}[.)]) /;
const STATES_SOMETHING = /[[【]|HANDOFF|STANDUP|SOS/;

const CALLOUT = /^> ?\[!(?:CAUTION|WARNING|IMPORTANT|NOTE|TIP)\] *\n((?:>.*(?:\n|$))+)/gim;

/** A Markdown callout is written like a quotation, and holds the sender's own words. */
const withoutCallouts = (text: string): string =>
  text.includes("[!") ? text.replace(CALLOUT, (_, body: string) => body.replace(/^> ?/gm, "")) : text;

const OPENS_WITH_HTML =
  /^[^<`"“\p{L}]{0,12}(?:(?:@[\w-]{1,40}|\[\w{1,40}\]:?) ){0,3}<(?:b|strong)>|[.!] <(?:b|strong)>(?:\[[A-Z]{3}|🚨)/iu;
const HTML_EMPHASIS = /<(b|strong|code)>([^<]{1,400})<\/\1>/gi;

/** A gateway may post its HTML as plain text. Markup later in a line is left, since a task may be about it. */
const withHtmlAsMarkdown = (line: string): string =>
  line.includes("</") && OPENS_WITH_HTML.test(line)
    ? line.replace(HTML_EMPHASIS, (_, tag, words) => (tag === "code" ? `\`${words}\`` : `**${words}**`))
    : line;

/** A message without what its runtime added: shown reasoning, a cursor and a footer. */
export function stripRuntimeText(message: string): string {
  const text = withoutCursor(withoutReasoning(normalizeText(message)).trimEnd());
  const last = text.lastIndexOf("\n") + 1;
  return isFooter(text.slice(last), last === 0) ? text.slice(0, last).trimEnd() : text;
}

/** As `stripRuntimeText`, and without the gateway's labels and the sender's prefix that open the message. */
export function sendersText(message: string, names: Names, sender: Handle): string {
  const text = stripRuntimeText(message).trimStart();
  const end = text.includes("\n") ? text.indexOf("\n") : text.length;
  const first = withoutLabels(text.slice(0, end), names);
  const prefix = prefixOf(first, names);
  const isAddressee = prefix?.weak && prefix.handle !== sender;
  const opening = prefix && !isAddressee ? withoutLabels(first.slice(prefix.end), names) : first;
  return `${opening}${text.slice(end)}`.trimStart();
}

export const ownText = (line: Line | undefined): string => (line?.kind === "own" ? line.text : "");

/** The sender's own line above a line, with at most one blank line between them. Otherwise "". */
export function lineAbove(lines: readonly Line[], index: number): string {
  return index < 1 ? "" : ownText(lines[index - (lines[index - 1]?.kind === "blank" ? 2 : 1)]);
}

/** An item that gives a member's own tag, as in `- vega: [DONE: T1]`. */
const LISTED_NAME = /^- [*_]{0,3}([\w-]{1,40})[*_]{0,3}:[*_]{0,3} \[/;

/** The speaker's label that opens a line, or an item of a list. */
function prefixAt(text: string, names: Names): (Prefix & { readonly listed: boolean }) | null {
  if (text === "" || text[0] === "@") return null;
  if (text.startsWith("- ") && text[2] !== "[" && text[4] !== "[") return null;
  const start = text[0] === "[" ? 0 : (LISTED.exec(text)?.[0].length ?? 0);
  if (start > 0 && text[start] !== "[" && text[start + 2] !== "[") return null;
  const prefix = prefixOf(text.slice(start), names);
  if (!prefix || isRefereeLine(text)) return null;
  return { handle: prefix.handle, weak: prefix.weak, to: prefix.to, end: start + prefix.end, listed: start > 0 };
}

/** Sorts a message's lines into the sender's own words and everything else. */
export function linesOf(message: string, names: Names, sender?: Handle): Lines {
  const lines: Line[] = [];
  let speaker: Handle | null = null;
  let opened = false;
  let preamble = sender === undefined;
  let peersTurn = false;
  let mayAddressPeer = false;
  let fence = "";
  let inItalics = false;
  const written = withoutCallouts(stripFence(stripRuntimeText(message), names)).split("\n");
  for (let index = 0; index < written.length; index++) {
    const raw = written[index] as string;
    let text = raw.trim();
    if (fence !== "") {
      fence = fenceAfter(text, fence);
      if (fence !== "") lines.push(peersTurn ? OTHER : { kind: "code", text, indent: 0 });
      continue;
    }
    text = withHtmlAsMarkdown(text);
    let prefix = prefixAt(text, names);
    if (!opened && !prefix?.handle) {
      const unlabelled = withoutLabels(text, names);
      // A message that is nothing but a label, such as `[404]`, is kept as it is.
      if (unlabelled !== text && (unlabelled !== "" || written.length > 1))
        [text, prefix] = [unlabelled, prefixAt(unlabelled, names)];
    }
    if (text === "") {
      lines.push(BLANK);
      if (mayAddressPeer) peersTurn = false;
      continue;
    }
    // Several lines in italics that open with prose are reasoning, even with no heading.
    if (text[0] !== "_") inItalics = false;
    else if (inItalics) inItalics = ITALIC.test(text);
    else inItalics = ITALIC_PROSE.test(text) && ITALIC.test((written[index + 1] || written[index + 2] || "").trim());
    if (inItalics) {
      lines.push(OTHER);
      continue;
    }
    let foreign = false;
    const listedAs = text[0] === "-" ? names.get(LISTED_NAME.exec(text)?.[1]?.toLowerCase() ?? "") : undefined;
    let aboutPeer = opened && sender !== undefined && listedAs !== undefined && listedAs !== sender;
    if (prefix && !opened) {
      if (!prefix.weak || sender === undefined || prefix.handle === sender) {
        speaker = prefix.handle;
        text = withoutLabels(text.slice(prefix.end), names);
        if (prefix.to && !text.includes("@")) text = `@${prefix.to} ${text}`;
      }
    } else if (prefix?.handle) {
      // If the sender is unknown, the first prefix is taken as the sender's, unless a statement comes before it.
      if (preamble && !speaker && !prefix.weak && !prefix.listed) {
        if (!lines.some((line) => STATES_SOMETHING.test(line.text))) speaker = prefix.handle;
        preamble = false;
      }
      if (prefix.handle === speaker || prefix.handle === sender) {
        peersTurn = false;
        text = text.slice(prefix.end);
      } else if (prefix.listed) foreign = true;
      else if (prefix.weak) aboutPeer = true;
      else [peersTurn, mayAddressPeer] = [true, NAME_AS_A_HEADING.test(text) && (mayAddressPeer || !peersTurn)];
    }
    opened = true;
    const quoted = text[0] !== "[" && QUOTE.test(text);
    if (quoted && QUOTES_THE_REST.test(text)) return { speaker, lines: [...lines, OTHER] };
    if (quoted || isRefereeLine(text)) {
      lines.push(quoted && !peersTurn ? { ...OTHER, quotation: text } : OTHER);
      continue;
    }
    fence = fenceAfter(text, "");
    if (fence !== "") text = text.slice(0, text.lastIndexOf(fence)).trimEnd();
    if (peersTurn || foreign) lines.push(OTHER);
    else if (text !== "") lines.push({ kind: "own", text, indent: raw.length - raw.trimStart().length, aboutPeer });
  }
  return { speaker, lines };
}
