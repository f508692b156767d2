/** Gives `@handle` for a user or bot id, or a stand-in for a stranger. */
export type MentionResolver = (id: string, label?: string) => string;

const ENTITIES: Readonly<Record<string, string>> = { "&amp;": "&", "&lt;": "<", "&gt;": ">" };
const TOKEN = /<([@#!][^<>|]+|[a-z][a-z\d+.-]*:[^<>|\s]+)(?:\|([^<>]*))?>/gi;
const CODE = /(```[\s\S]+?```|`[^`\n]+`)/;
const EMPHASIS = /(?<![\p{L}\p{N}*~/=])([*~])([^\s*~](?:[^*~\n]*[^\s*~])?)\1(?![\p{L}\p{N}*~])/gu;

export const escapeEntities = (text: string): string =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

export const decodeEntities = (text: string): string =>
  text.replace(/&(?:amp|lt|gt);/g, (entity) => ENTITIES[entity] ?? entity);

/** A link as its sender wrote it. Slack turns a bare host name or address into a link labelled with it. */
export function linkText(url: string, label: string | undefined): string {
  if (!label) return url;
  return label === url || label === url.replace(/^[a-z]+:(?:\/\/)?/i, "") ? label : `[${label}](${url})`;
}

export const blockQuote = (text: string): string => text.replace(/^/gm, "> ");

export const fenceCode = (code: string, language = ""): string => `\`\`\`${language}\n${code}\n\`\`\``;

/** Decodes `<…>` tokens first and entities second, so that an escaped token stays text. */
export function decodeTokens(text: string, mentions: MentionResolver): string {
  const token = (_: string, target: string, label: string | undefined): string => {
    const id = target.slice(1);
    if (target.startsWith("@")) return mentions(id, label);
    if (target.startsWith("#")) return `#${label || id}`;
    if (!target.startsWith("!")) return linkText(target, label);
    return id.includes("^") && label ? label : `@${id.replace("subteam^", "")}`;
  };
  return decodeEntities(text.replace(TOKEN, token));
}

/** Slack lets a fence open and close in mid-line. Markdown would take the code's first line for a language. */
function ownLines(fence: string, before: string, after: string): string {
  const [opening = "", language] = /^([a-z][a-z\d+#-]{0,15})?\n/.exec(fence.slice(3)) ?? [];
  const code = fenceCode(fence.slice(3 + opening.length, -3).replace(/\n$/, ""), language);
  const line = before.slice(before.lastIndexOf("\n") + 1);
  if (line.startsWith("&gt;")) return `\n${blockQuote(code)}${/^[^\n]/.test(after) ? "\n> " : ""}`;
  return `${line.trim() ? "\n" : ""}${code}${/^[^\n]/.test(after) ? "\n" : ""}`;
}

/** Slack's own markup as Markdown. */
export function fromMrkdwn(text: string, mentions: MentionResolver): string {
  const pieces = text.split(CODE);
  let quoting = false;
  let result = "";
  for (const [i, piece] of pieces.entries()) {
    let markdown = piece;
    if (i % 2 === 0) markdown = piece.replace(EMPHASIS, "$1$1$2$1$1");
    else if (piece.startsWith("```")) markdown = ownLines(piece, pieces[i - 1] ?? "", pieces[i + 1] ?? "");
    // `>>>` quotes the rest of the message.
    const opens: number = quoting || i % 2 === 1 ? -1 : markdown.search(/^(?:&gt;|>){3}/m);
    if (opens >= 0)
      markdown = markdown.slice(0, opens) + blockQuote(markdown.slice(opens).replace(/^(?:&gt;|>){3} ?/, ""));
    else if (quoting) markdown = markdown.replaceAll("\n", "\n> ");
    quoting ||= opens >= 0;
    result += markdown;
  }
  return decodeTokens(result, mentions);
}
