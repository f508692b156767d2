import type { KnownBlock, RichTextBlock, RichTextElement } from "@slack/web-api";
import type { Reaction } from "../../../protocols/core/chat-event.ts";
import { type Button, type Span, type Text, toPlainText } from "../../../protocols/core/text.ts";
import { splitText } from "../split.ts";
import { escapeEntities } from "./mrkdwn.ts";

/** `chat.update` refuses a longer `text`, and any post may be edited later. */
const TEXT_LIMIT = 4000;
/** Slack refuses blocks past about 13,000 characters in all, so they may take three times the text's room. */
const BLOCKS_PER_TEXT = 3;
const LABEL_LIMIT = 75;

export const EMOJI: Readonly<Record<Reaction, string>> = {
  seen: "eyes",
  taken: "handshake",
  done: "white_check_mark",
  stuck: "construction",
  alarm: "rotating_light",
};

const isWebAddress = (url: string): boolean => /^(?:https?:\/\/|mailto:)[^\s<>|]+$/i.test(url);

/** The span in the `text` field, which notifications and other bots read. */
function fallback(span: Span): string {
  if (typeof span !== "string" && span.type === "mention" && span.account) return `<@${span.account}>`;
  if (typeof span !== "string" && span.type === "link" && isWebAddress(span.url))
    return `<${escapeEntities(span.url)}|${escapeEntities(span.text)}>`;
  return escapeEntities(toPlainText([span]));
}

/** Rich text is never parsed. The cut after `<` is for other bots, which may scan each piece for Slack's tokens. */
function literal(text: string, style?: { bold: true } | { code: true }): RichTextElement[] {
  return text
    .split(/(?<=<)(?=[!@#])/)
    .filter(Boolean)
    .map((piece) => ({ type: "text", text: piece, ...(style && { style }) }));
}

function elements(span: Span): RichTextElement[] {
  if (typeof span === "string") return literal(span);
  switch (span.type) {
    case "bold":
      return literal(span.text, { bold: true });
    case "code":
      return literal(span.text, span.block ? undefined : { code: true });
    case "link":
      return isWebAddress(span.url)
        ? [{ type: "link", url: span.url, text: span.text || span.url }]
        : literal(toPlainText([span]));
    case "time": {
      const timestamp = Math.floor(span.at / 1000);
      return [{ type: "date", timestamp, format: "{date_short_pretty} {time}", fallback: span.text }];
    }
    case "mention":
      return span.account ? [{ type: "user", user_id: span.account }] : literal(toPlainText([span]));
  }
}

function richText(text: Text): RichTextBlock[] {
  const parts: { type: "rich_text_section" | "rich_text_preformatted"; elements: RichTextElement[] }[] = [];
  for (const span of text) {
    const inner = elements(span);
    if (inner.length === 0) continue;
    const last = parts.at(-1);
    if (typeof span !== "string" && span.type === "code" && span.block)
      parts.push({ type: "rich_text_preformatted", elements: inner });
    else if (last?.type === "rich_text_section") last.elements.push(...inner);
    else parts.push({ type: "rich_text_section", elements: inner });
  }
  return parts.length > 0 ? [{ type: "rich_text", elements: parts as RichTextBlock["elements"] }] : [];
}

function actions(buttons: readonly Button[]): KnownBlock[] {
  const row = buttons.map(({ label, command }, i) => ({
    type: "button" as const,
    action_id: `watchbill-${i}`,
    text: { type: "plain_text" as const, text: [...label].slice(0, LABEL_LIMIT).join("") },
    value: command,
  }));
  return row.length > 0 ? [{ type: "actions", elements: row }] : [];
}

/**
 * The arguments for a post or an edit. Slack's markup has no escape for `*`, `_` or a backtick, so what people see
 * is a rich text block. `text` carries the whole message too.
 */
export function render(
  text: Text,
  buttons: readonly Button[] = [],
): { text: string; blocks: KnownBlock[]; parse: "none" } {
  return { text: text.map(fallback).join(""), blocks: [...richText(text), ...actions(buttons)], parse: "none" };
}

function measure(span: Span): number {
  // Room for an id that is filled in after the split.
  const idRoom = typeof span !== "string" && span.type === "mention" ? 16 : 0;
  const blocks = Math.ceil(JSON.stringify(elements(span)).length / BLOCKS_PER_TEXT);
  // In bytes, which is safe whichever way Slack counts.
  return Math.max(Buffer.byteLength(fallback(span)) + idRoom, blocks);
}

export const split = (text: Text, lead?: Text): Text[] => splitText(text, { limit: TEXT_LIMIT, lead, measure });
