import { type Span, type Text, toPlainText } from "../../../protocols/core/text.ts";
import { splitText } from "../split.ts";
import { HEADER, viaHeader } from "./task-message.ts";

/** Notes hold 8,192 characters. The header lines, each cut to its own limit, fit in the rest. */
const BODY_LIMIT = 7000;
const LIMITS = { from: 64, to: 600, thread: 100, replyTo: 200, marker: 40, subject: 100 };
const LIKE_A_HEADER = new RegExp(`^(?=${HEADER})`, "gim");

export interface TaskHeaders {
  readonly from: string;
  readonly to: readonly string[];
  readonly date: string;
  readonly thread: string;
  readonly replyTo: string;
  readonly key: string;
}

export interface Rendered {
  readonly title: string;
  readonly notes: string;
}

function oneLine(text: string, limit: number): string {
  const line = text.replace(/[\s\p{Cc}]+/gu, " ").trim();
  return line.length <= limit ? line : `${line.slice(0, limit - 1).replace(/\p{Surrogate}$/u, "")}…`;
}

const initial = (label: string): string => label.match(/[\p{L}\p{N}]/u)?.[0].toUpperCase() ?? "?";
const isCode = (span: Span): boolean => typeof span !== "string" && span.type === "code";
const quoteHeaders = (text: string): string => text.replace(LIKE_A_HEADER, "> ");

/** Outside code, a line that looks like a header is quoted, since those who read it are models. */
function bodyOf(text: Text): string {
  let [done, prose] = ["", ""];
  for (const span of text) {
    if (isCode(span)) [done, prose] = [done + quoteHeaders(prose) + toPlainText([span]), ""];
    else prose += toPlainText([span]);
  }
  return (done + quoteHeaders(prose)).trim();
}

export function render(envelope: TaskHeaders, text: Text): Rendered {
  const from = oneLine(envelope.from, LIMITS.from);
  const to = envelope.to.length > 0 ? envelope.to : ["all"];
  const body = bodyOf(text);
  const marker = `[${initial(from)}→${oneLine(envelope.to.map(initial).join(",") || "all", LIMITS.marker)}]`;
  const headers = [
    `From: ${from}`,
    `To: ${oneLine(to.join(", "), LIMITS.to)}`,
    `Date: ${envelope.date}`,
    `Thread: ${oneLine(envelope.thread, LIMITS.thread) || "none"}`,
    `Reply-To: ${oneLine(envelope.replyTo, LIMITS.replyTo) || "none"}`,
    `Via: ${viaHeader(envelope.key, from)}`,
  ];
  // The marker stands for the author's name and the opening mentions.
  const subject = oneLine(body.replace(/^\[[^\]\n]*\]: (?:@\S+ )*/, ""), LIMITS.subject);
  return { title: `${marker} ${subject}`.trim(), notes: `${headers.join("\n")}\n\n${body}` };
}

export function split(text: Text, lead: Text | undefined): Text[] {
  // A header may be pieced together from several spans, so each leaves room for one more quote mark.
  return splitText(text, { limit: BODY_LIMIT, lead, measure: (span) => quoteHeaders(toPlainText([span])).length + 2 });
}
