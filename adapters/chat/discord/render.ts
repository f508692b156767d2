import {
  type APIActionRowComponent,
  type APIButtonComponent,
  ButtonStyle,
  ComponentType,
  MessageFlags,
  type RESTPostAPIChannelMessageJSONBody,
} from "discord-api-types/v10";
import { type Button, type Span, type Text, toPlainText } from "../../../protocols/core/text.ts";
import type { Outgoing } from "../port.ts";
import { splitText } from "../split.ts";

const LIMIT = 2000;
const MAX_MENTIONS = 100;
/** Two spans that are harmless apart can need this many escapes where they meet, as `~` and `~` do. */
const SEAM = 2;

const INLINE = new RegExp(
  [
    // Discord shows an address as it is, so an escape inside one would break it.
    /(?<url>https?:\/\/[^\s<>\]\\`*|]+)/,
    /(?<paired>(?<!\s)\*|\*(?!\s)|(?<![a-zA-Z0-9])_|_(?![a-zA-Z0-9])|`|~(?=~)|(?<=~)~|\|(?=\|)|(?<=\|)\|)/,
    /\\(?![a-zA-Z0-9\s])/,
    /(?<=\])\(/,
    /@(?=everyone|here)|(?<=<)[@#](?=[!&]?\d)/,
    /<(?=(?:a?:\w+|t|id|sound):|\/[^<>:]{1,100}:\d|(?:mailto|tel|sms):|\+\d|[^\s:<>]{1,30}:\/)/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "g",
);
/** A quote, heading, subtext or list marker. In a numbered list, it is the dot that takes the escape. */
const LINE_START = /^[ \t]*(?:(?=(?:>|>>>|#{1,3}|-#|[-*])[ \t])|\d+(?=\.[ \t]))/gm;

/** Whether a marker has a partner somewhere in the message, without which it formats nothing. */
type Pairs = (marker: string) => boolean;
const ALWAYS: Pairs = () => true;

/** Agents read the raw content, so this escapes only what Discord would format. */
function escapeMarkdown(text: string, pairs: Pairs, opensLine: boolean): string {
  const inline = text.replace(INLINE, (match, url?: string, paired?: string) =>
    url || (paired && !pairs(paired)) ? match : `\\${match}`,
  );
  return inline.replace(LINE_START, (match, at: number) => (at === 0 && !opensLine ? match : `${match}\\`));
}

/** No escape works inside code, so a zero-width space separates backticks that would end it. */
function codeMarkup({ text, block, language = "" }: Extract<Span, { type: "code" }>): string {
  if (block)
    return `\`\`\`${/^[\w+#.-]+$/.test(language) ? language : ""}\n${text.replace(/`(?=``)|(?<=`)`(?=`)/g, "`\u200b")}\n\`\`\``;
  if (!text.includes("`")) return text.trim() ? `\`${text}\`` : text;
  return `\`\` ${text.replace(/`(?=`)/g, "`\u200b")} \`\``;
}

function markup(span: Span): string {
  if (typeof span === "string") return escapeMarkdown(span, ALWAYS, true);
  switch (span.type) {
    case "bold":
      return span.text.trim() ? `**${escapeMarkdown(span.text, ALWAYS, true)}**` : span.text;
    case "code":
      return codeMarkup(span);
    case "link": {
      const url = span.url.replace(/[\s<>\\]/g, encodeURIComponent).replaceAll(")", "%29");
      // Discord will not mask a link whose label has an address in it.
      if (!/^https?:\/\//.test(url) || /[[\]\n]|:\/\/|^\s*$/.test(span.text)) return markup(toPlainText([span]));
      return `[${escapeMarkdown(span.text, ALWAYS, false)}](${url})`;
    }
    case "time":
      return `<t:${Math.floor(span.at / 1000)}:f>`;
    case "mention":
      return span.account ? `<@${span.account}>` : markup(toPlainText([span]));
  }
}

function content(text: Text): string {
  // Joined first, since markup can straddle neighbouring pieces of literal text.
  const spans: Span[] = [];
  for (const each of text) {
    const literal = typeof each === "string" || (each.type === "mention" && !each.account);
    if (literal && typeof spans.at(-1) === "string") spans.push(`${spans.pop()}${toPlainText([each])}`);
    else spans.push(literal ? toPlainText([each]) : each);
  }
  const whole = spans.map((span) => (typeof span === "string" ? span : markup(span))).join("");
  const pairs: Pairs = (marker) => {
    const run = "~|".includes(marker) ? marker + marker : marker;
    return whole.indexOf(run) !== whole.lastIndexOf(run);
  };
  return spans
    .map((span, i) => (typeof span === "string" ? escapeMarkdown(span, pairs, i === 0) : markup(span)))
    .join("");
}

function buttonRows(buttons: readonly Button[]): APIActionRowComponent<APIButtonComponent>[] {
  const all = buttons.map(
    ({ label, command }, i): APIButtonComponent => ({
      type: ComponentType.Button,
      style: i === 0 ? ButtonStyle.Primary : ButtonStyle.Secondary,
      label: label.slice(0, 80).replace(/[\ud800-\udbff]$/, ""),
      custom_id: command,
    }),
  );
  return Array.from({ length: Math.min(Math.ceil(all.length / 5), 5) }, (_, row) => ({
    type: ComponentType.ActionRow,
    components: all.slice(row * 5, row * 5 + 5),
  }));
}

export type Rendered = RESTPostAPIChannelMessageJSONBody & { readonly content: string; readonly flags: number };

/** The body for a new message or an edit. It notifies the mention spans' users and nobody else, and unfurls no link. */
export function render({ text, buttons = [] }: Outgoing): Rendered {
  const users = text.flatMap((span) => (typeof span !== "string" && span.type === "mention" && span.account) || []);
  return {
    content: content(text),
    components: buttonRows(buttons),
    allowed_mentions: { parse: [], users: [...new Set(users)].slice(0, MAX_MENTIONS), replied_user: false },
    flags: MessageFlags.SuppressEmbeds,
  };
}

export function split(text: Text, lead?: Text): Text[] {
  return splitText(text, { limit: LIMIT + SEAM, lead, measure: (span) => markup(span).length + SEAM });
}
