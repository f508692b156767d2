import type { Message, MessageEntity } from "grammy/types";

/** What to write for a mention of that account, given the words that the sender saw. */
type MentionResolver = (account: number, label: string) => string;

/** The fields that the kinds of rich block and rich text share, so that a kind added later still gives its words. */
interface RichNode {
  readonly type?: string;
  readonly text?: Rich;
  readonly summary?: Rich;
  readonly caption?: Rich;
  readonly expression?: string;
  readonly alternative_text?: string;
  readonly language?: string;
  readonly url?: string;
  readonly user?: { readonly id: number };
  readonly label?: string;
  readonly is_header?: boolean;
  readonly blocks?: readonly RichNode[];
  readonly items?: readonly RichNode[];
  readonly cells?: readonly (readonly RichNode[])[];
}
type Rich = string | RichNode | Rich[] | undefined;

const QUOTES = new Set<string | undefined>(["blockquote", "expandable_blockquote", "pullquote"]);

function backticks(text: string, atLeast: number): string {
  return "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), atLeast));
}

const isBlock = (type: string | undefined, text: string): boolean =>
  type === "pre" || QUOTES.has(type) || (type === "code" && text.includes("\n"));

/** Whole lines in italics keep their marks, since that is how a gateway shows a model's reasoning. */
const italicLines = (text: string): string => text.replace(/^.+$/gm, "_$&_");

/** Entities and rich nodes name their kinds alike. Emphasis within a line changes no meaning, and is dropped. */
function applyMarkup({ type, language, url, user }: RichNode, text: string, naming: MentionResolver): string {
  if (QUOTES.has(type)) return text.replace(/\n$/, "").replace(/^/gm, "> ");
  if (isBlock(type, text)) {
    const fence = backticks(text, 3);
    return `${fence}${language ?? ""}\n${text.replace(/\n$/, "")}\n${fence}`;
  }
  if (type === "code") {
    const fence = backticks(text, 1);
    return fence.length > 1 ? `${fence} ${text} ${fence}` : fence + text + fence;
  }
  if (type === "strikethrough") return `~~${text}~~`;
  if (user) return naming(user.id, text);
  // Not [text](url), which would look like a tag.
  return url && url !== text ? `${text} (${url})` : text;
}

function fromEntities(text: string, entities: readonly MessageEntity[], naming: MentionResolver): string {
  const sorted = entities.toSorted(
    (a, b) => a.offset - b.offset || b.length - a.length || Number(QUOTES.has(b.type)) - Number(QUOTES.has(a.type)),
  );
  let next = 0;
  const range = (from: number, to: number): string => {
    let result = "";
    let at = from;
    for (let entity = sorted[next]; entity && entity.offset < to; entity = sorted[next]) {
      next++;
      const start = Math.max(at, entity.offset);
      const end = Math.max(start, Math.min(to, entity.offset + entity.length));
      const inner = range(start, end);
      const block = isBlock(entity.type, inner);
      result += text.slice(at, start);
      if (block && result && !result.endsWith("\n")) result += "\n";
      const wholeLines = (text[start - 1] ?? "\n") === "\n" && ((text[end] ?? "\n") === "\n" || inner.endsWith("\n"));
      result += entity.type === "italic" && wholeLines ? italicLines(inner) : applyMarkup(entity, inner, naming);
      if (block && end < text.length && text[end] !== "\n") result += "\n";
      at = end;
    }
    return result + text.slice(at, to);
  };
  return range(0, text.length);
}

function fromRichText(rich: Rich, naming: MentionResolver): string {
  if (!rich || typeof rich === "string") return rich ?? "";
  if (Array.isArray(rich)) return rich.map((each) => fromRichText(each, naming)).join("");
  return applyMarkup(rich, fromRichText(rich.text ?? rich.expression ?? rich.alternative_text, naming), naming);
}

function fromBlocks(blocks: readonly RichNode[] | undefined, naming: MentionResolver): string {
  const inline = (rich: Rich): string => fromRichText(rich, naming);
  const item = ({ label = "", blocks }: RichNode): string =>
    `${/^\w+[.)]?$/.test(label) ? label.replace(/[.)]?$/, ".") : "-"} ${fromBlocks(blocks, naming).replaceAll("\n", "\n  ")}`;
  // Two columns are how a model lays out labels and values.
  const row = (cells: readonly RichNode[], _: number, [top]: readonly (readonly RichNode[])[]): string => {
    const [first = "", ...rest] = cells.map(inline);
    if (top?.every((cell) => cell.is_header)) return `| ${[first, ...rest].join(" | ")} |`;
    return rest.length === 1 ? `${first.replace(/:$/, "")}: ${rest[0]}` : [first, ...rest].join(" | ");
  };
  const block = (node: RichNode): string => {
    const pieces = [node.text].flat();
    const italic = pieces.every((piece) => piece === "\n" || (piece as RichNode | undefined)?.type === "italic");
    const words = inline(node.summary ?? node.text ?? node.expression);
    const lines = [
      italic ? italicLines(words) : words,
      fromBlocks(node.blocks, naming),
      ...(node.items ?? []).map(item),
      ...(node.cells ?? []).map(row),
      inline(node.caption),
    ];
    return applyMarkup(node, lines.filter(Boolean).join("\n"), naming);
  };
  // A model's reasoning is not something that it said.
  const said = (blocks ?? []).filter(({ type }) => type !== "thinking");
  return said.map(block).filter(Boolean).join("\n");
}

/** A message's words as Markdown, from whichever of its rich blocks, text and caption carries them. */
export function markdownOf(message: Message, naming: MentionResolver): string {
  return (
    fromBlocks(message.rich_message?.blocks as readonly RichNode[] | undefined, naming) ||
    fromEntities(message.text ?? message.caption ?? "", message.entities ?? message.caption_entities ?? [], naming)
  );
}
