import { z } from "zod";
import { handleField, type Infer, instantField } from "../ledger/schema-fields.ts";
import type { Handle } from "./team.ts";

/** One piece of an outgoing message. A bare string is literal text: no renderer may read markup or mentions in it. */
const spanSchema = z.union([
  z.string(),
  z.object({ type: z.literal("bold"), text: z.string() }),
  z.object({
    type: z.literal("code"),
    text: z.string(),
    block: z.boolean().exactOptional(),
    language: z.string().exactOptional(),
  }),
  z.object({ type: z.literal("link"), text: z.string(), url: z.string() }),
  /** `text` is the time in the team's zone, for platforms that cannot show it in the reader's. */
  z.object({ type: z.literal("time"), text: z.string(), at: instantField }),
  /** The outbox fills in `account` and `username` for the platform. Without an account it is the text `@handle`. */
  z.object({
    type: z.literal("mention"),
    handle: handleField,
    account: z.string().exactOptional(),
    username: z.string().exactOptional(),
  }),
]);
export type Span = Infer<typeof spanSchema>;

export const textSchema = z.array(spanSchema);
export type Text = Infer<typeof textSchema>;

/** A press gives `command`, such as `/ack I1`, in the name of whoever pressed. It must fit in 64 bytes. */
export const buttonSchema = z.object({
  label: z.string(),
  command: z.string(),
});
export type Button = Infer<typeof buttonSchema>;

/** Opens each message in the referee's own words. The grammar skips a line that opens with it. */
export const REFEREE_MARK = "⚓";

export const bold = (text: string): Span => ({ type: "bold", text });
export const code = (text: string): Span => ({ type: "code", text });
export const mention = (handle: Handle): Span => ({ type: "mention", handle });

export function joinText(parts: readonly Text[], separator: string): Text {
  const spans: Span[] = [];
  for (const [i, part] of parts.entries()) {
    if (i > 0) spans.push(separator);
    for (const span of part) spans.push(span);
  }
  return spans;
}

function plainSpan(span: Span): string {
  if (typeof span === "string") return span;
  switch (span.type) {
    case "mention":
      return `@${span.handle}`;
    case "code":
      return span.block ? `\`\`\`${span.language ?? ""}\n${span.text}\n\`\`\`` : `\`${span.text}\``;
    case "link":
      return `${span.text} (${span.url})`;
    default:
      return span.text;
  }
}

/** The text as an inbox, a terminal or a pager shows it. */
export function toPlainText(text: Text): string {
  let plain = "";
  for (const span of text) plain += plainSpan(span);
  return plain;
}
