import type { InlineKeyboardMarkup, MessageEntity } from "grammy/types";
import type { Button, Span, Text } from "../../../protocols/core/text.ts";
import { splitText } from "../split.ts";

/** 4,096 characters, less room for the `/reminder@username` line that a mention may add. */
const MAX_LENGTH = 4096 - 48;
/** Telegram drops the entities past this many, and with them what keeps a name from notifying. */
const MAX_ENTITIES = 100;

/**
 * What Telegram would by itself make a mention or a command to a bot. It does not inside a URL, which is matched
 * first so as to be passed over.
 */
const LIVE = /https?:\/\/[\w.-]+\.[a-z]{2,}\/[\w./@~%?=&#+-]*|(?<![\p{L}\p{N}_])(\/\w{1,64}@\w{3,}|@\w{2,})/gu;

export interface Rendered {
  readonly text: string;
  readonly entities: MessageEntity[];
}

function wordsOf(span: Span): string {
  if (typeof span === "string") return span;
  return span.type === "mention" ? `@${(span.account && span.username) || span.handle}` : span.text;
}

function entityOf(span: Span, offset: number, length: number): MessageEntity | undefined {
  if (typeof span === "string" || length === 0) return undefined;
  switch (span.type) {
    case "bold":
      return { type: "bold", offset, length };
    case "code":
      if (!span.block) return { type: "code", offset, length };
      return { type: "pre", offset, length, ...(span.language ? { language: span.language } : {}) };
    case "link":
      return { type: "text_link", offset, length, url: span.url };
    case "mention": {
      if (!span.account) return undefined;
      if (span.username) return { type: "mention", offset, length };
      const user = { id: Number(span.account), is_bot: false, first_name: span.handle };
      return { type: "text_mention", offset, length, user };
    }
    case "time":
      return undefined;
  }
}

/**
 * Text and entities, so that there is no markup to escape. A literal `@name` or `/command@bot` is set as code, which
 * stops it notifying and leaves its characters as they were. `command` goes on a first line of its own, and is live.
 */
export function render(spans: Text, command?: string): Rendered {
  let text = command ? `${command}\n` : "";
  const entities: MessageEntity[] = command ? [{ type: "bot_command", offset: 0, length: command.length }] : [];
  for (const span of spans) {
    const words = wordsOf(span);
    const entity = entityOf(span, text.length, words.length);
    if (entity) entities.push(entity);
    text += words;
  }
  const claimed = entities.filter(({ type }) => type !== "bold");
  for (const { 1: live, index: offset } of text.matchAll(LIVE)) {
    if (!live) continue;
    const overlaps = claimed.some((each) => each.offset < offset + live.length && offset < each.offset + each.length);
    if (!overlaps) entities.push({ type: "code", offset, length: live.length });
  }
  return { text, entities: entities.sort((a, b) => a.offset - b.offset) };
}

/** The same words without what Telegram can refuse: a link to a host that it dislikes, or a user that it cannot find. */
export function withoutTargets(spans: Text): Text {
  return spans.map((span) => {
    if (typeof span === "string") return span;
    if (span.type === "link") return span.text;
    return span.type === "mention" && !span.username ? { type: "mention", handle: span.handle } : span;
  });
}

export function split(text: Text, lead: Text = []): Text[] {
  const options = { limit: MAX_LENGTH, lead };
  const parts = splitText(text, { ...options, measure: (span) => wordsOf(span).length });
  if (parts.every((part) => render(part).entities.length < MAX_ENTITIES)) return parts;
  const perEntity = Math.ceil(MAX_LENGTH / (MAX_ENTITIES - 1));
  const measure = (span: Span): number => Math.max(wordsOf(span).length, render([span]).entities.length * perEntity);
  return splitText(text, { ...options, measure });
}

const BUTTONS_PER_ROW = 3;

export function keyboard(buttons: readonly Button[] = []): { reply_markup?: InlineKeyboardMarkup } {
  if (buttons.length === 0) return {};
  const keys = buttons.map(({ label, command }) => ({ text: label, callback_data: command }));
  const rows = Array.from({ length: Math.ceil(keys.length / BUTTONS_PER_ROW) }, () => keys.splice(0, BUTTONS_PER_ROW));
  return { reply_markup: { inline_keyboard: rows } };
}
