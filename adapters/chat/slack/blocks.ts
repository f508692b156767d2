import type { Attachment, BlockNode, SlackMessage } from "./message.ts";
import {
  blockQuote,
  decodeEntities,
  decodeTokens,
  fenceCode,
  fromMrkdwn,
  linkText,
  type MentionResolver,
} from "./mrkdwn.ts";

const MARKS = [
  ["code", "`"],
  ["bold", "**"],
  ["italic", "_"],
  ["strike", "~~"],
] as const;

const ownText = (node: BlockNode): string => (typeof node.text === "string" ? node.text : "");
const lines = (parts: readonly (string | undefined)[]): string => parts.filter(Boolean).join("\n");

function inline(node: BlockNode, mentions: MentionResolver): string {
  switch (node.type) {
    case "user":
      return mentions(node.user_id ?? "");
    case "channel":
      return `#${node.channel_id}`;
    case "usergroup":
      return `@${node.usergroup_id}`;
    case "broadcast":
      return `@${node.range}`;
    case "emoji":
      return `:${node.name}:`;
    case "link":
      return linkText(node.url ?? "", ownText(node));
    default:
      return ownText(node) || (node.fallback ?? node.url ?? "");
  }
}

function applyStyle(text: string, marks: readonly string[]): string {
  if (marks.length === 0) return text;
  // Markdown's marks neither cross a line nor touch white space on their inner side.
  return text.replace(/\S(?:.*\S)?/g, (words) => marks.reduce((inner, mark) => mark + inner + mark, words));
}

/** Neighbours in one style share their marks, so that a mention inside a bold tag does not cut the tag. */
function paragraph(node: BlockNode, mentions: MentionResolver): string {
  const runs: { text: string; marks: string[] }[] = [];
  for (const element of node.elements ?? []) {
    const { style } = element;
    const marks = MARKS.filter(([name]) => typeof style === "object" && style?.[name]).map(([, mark]) => mark);
    const last = runs.at(-1);
    if (last?.marks.join() === marks.join()) last.text += inline(element, mentions);
    else runs.push({ text: inline(element, mentions), marks });
  }
  return runs
    .map(({ text, marks }) => applyStyle(text, marks))
    .join("")
    .replace(/\n$/, "");
}

function list(node: BlockNode, mentions: MentionResolver): string {
  const indent = "  ".repeat(node.indent ?? 0);
  const bullet = (i: number): string => (node.style === "ordered" ? `${(node.offset ?? 0) + i + 1}.` : "-");
  const item = (child: BlockNode): string => block(child, mentions).replaceAll("\n", `\n${indent}  `);
  return lines((node.elements ?? []).map((child, i) => `${indent}${bullet(i)} ${item(child)}`));
}

function block(node: BlockNode, mentions: MentionResolver): string {
  const each = (nodes: readonly (BlockNode | null | undefined)[] = []): string[] =>
    nodes.map((child) => (child ? block(child, mentions) : ""));
  // A list or code inside a quote is the quote's neighbour, with a border.
  const bordered = (text: string): string => (node.border ? blockQuote(text) : text);
  switch (node.type) {
    case "actions":
    case "context_actions":
    case "input":
      return "";
    // A streaming agent's tool steps are not words to anybody, and may quote anything.
    case "plan":
    case "task_card":
      return "";
    case "card":
      return lines(each([node.title, node.subtitle, node.body]));
    case "container":
      return lines(each([node.rich_text_title ?? node.title, node.subtitle, ...(node.child_blocks ?? [])]));
    case "layout": {
      const items = ((node.rows ?? []) as BlockNode[]).flatMap((row) => row.items ?? []);
      return lines(each(items.map((item) => item.block)));
    }
    case "mrkdwn":
      return fromMrkdwn(ownText(node), mentions);
    case "markdown":
      return decodeTokens(ownText(node), mentions);
    case "plain_text":
      return decodeEntities(ownText(node));
    case "rich_text_section":
      return paragraph(node, mentions);
    case "rich_text_quote":
      return blockQuote(paragraph(node, mentions));
    case "rich_text_list":
      return bordered(list(node, mentions));
    case "rich_text_preformatted":
      return bordered(fenceCode((node.elements ?? []).map((child) => inline(child, mentions)).join(""), node.language));
    case "table":
    case "data_table":
      return lines(((node.rows ?? []) as BlockNode[][]).map((row) => `| ${each(row).join(" | ")} |`));
    default: {
      const text = typeof node.text === "object" ? block(node.text, mentions) : node.text;
      return lines([text, ...each(node.fields), ...each(node.elements)]);
    }
  }
}

const fromBlocks = (blocks: readonly BlockNode[] | undefined, mentions: MentionResolver): string =>
  lines((blocks ?? []).map((node) => block(node, mentions)));

/** A shared message or a link's preview: somebody else's words. */
const isQuotedAttachment = ({ is_share, is_msg_unfurl, is_app_unfurl, from_url, original_url }: Attachment): boolean =>
  Boolean(is_share || is_msg_unfurl || is_app_unfurl || from_url || original_url);

function fromAttachment(attachment: Attachment, mentions: MentionResolver): string {
  const fields = (attachment.fields ?? []).map(({ title, value }) => [title, value].filter(Boolean).join(": "));
  const legacy = lines([attachment.pretext, attachment.title, attachment.text, ...fields]);
  return fromBlocks(attachment.blocks, mentions) || fromMrkdwn(legacy, mentions);
}

/** What a reader sees of the sender's own words, as Markdown. A fallback counts only where nothing else has text. */
export function messageText(message: SlackMessage, mentions: MentionResolver): string {
  const body = fromBlocks(message.blocks, mentions) || fromMrkdwn(message.text ?? "", mentions);
  const own = (message.attachments ?? []).filter((attachment) => !isQuotedAttachment(attachment));
  const attached = lines(own.map((attachment) => fromAttachment(attachment, mentions)));
  // Bots often repeat an attachment, or its opening, in `text` for the sake of notifications.
  if (attached !== "" && attached.startsWith(body)) return attached;
  const whole = lines([body, body.includes(attached) ? "" : attached]);
  return whole || fromMrkdwn(lines(own.map(({ fallback }) => fallback)), mentions);
}
