import type { RuleContext } from "../context/rule-context.ts";
import { type Span, type Text, toPlainText } from "../core/text.ts";
import type { Send } from "../records/send.ts";
import { mayRead, mayReadLine, mayReadTitle, PUBLIC, QUOTATION, type Viewer } from "./readers.ts";

/** Stands in the place of words that the viewer may not read. */
export const REDACTED = "(private)";

/** The quotation of an owner's words can have several lines. */
const TITLE_OR_QUOTATION = new RegExp(`(?:\\b(T[1-9]\\d{0,8}) )?(?:“[^“”]*”|${QUOTATION.source})`, "g");

/** The referee's words without what they quote, except the titles of tasks that the viewer may read. */
function withoutQuotations(ctx: RuleContext, viewer: Viewer, text: string): string {
  return text.replace(TITLE_OR_QUOTATION, (whole, id: string | undefined) => {
    if (id === undefined) return REDACTED;
    const task = ctx.records.tasks.get(id);
    return task && mayReadTitle(ctx, viewer, task) ? whole : `${id} ${REDACTED}`;
  });
}

/**
 * The referee's words as the viewer may read them. A line loses its quotations if it names a record that is private
 * from the viewer. Every line does if the first line names one, or if the text is `about` one.
 */
export function redactText(ctx: RuleContext, viewer: Viewer, text: Text, about: readonly string[] = []): Text {
  const whole = toPlainText(text);
  if (!whole.includes("“")) return text;
  const hidden = whole.split("\n").map((line) => !mayReadLine(ctx, viewer, line));
  const all = hidden[0] || about.some((id) => !mayRead(ctx, viewer, id));
  if (!all && !hidden.includes(true)) return text;
  let line = 0;
  const filterLine = (part: string, i: number): string => {
    if (i > 0) line++;
    return hidden[line] ? withoutQuotations(ctx, viewer, part) : part;
  };
  const filtered = (words: string): string =>
    all ? withoutQuotations(ctx, viewer, words) : words.split("\n").map(filterLine).join("\n");
  return text.map((span): Span => {
    if (typeof span === "string") return filtered(span);
    return span.type === "mention" ? span : { ...span, text: filtered(span.text) };
  });
}

export const redactString = (ctx: RuleContext, viewer: Viewer, text: string, about?: readonly string[]): string =>
  toPlainText(redactText(ctx, viewer, [text], about));

/** Whose rights a send is written for, or undefined where only owners read it, or it holds none of the referee's words. */
function viewerOf({ team }: RuleContext, { route, to }: Send): Viewer | undefined {
  if (route.via !== "room" && route.via !== "reply") return undefined;
  if (route.room === null) return to.length === 1 ? to[0] : PUBLIC;
  if (team.rooms.get(route.room)?.mirror) return undefined;
  // An agent with no inbox can be told of its own work only in a room.
  return to.find((handle) => team.agents.get(handle)?.hasToken === false) ?? PUBLIC;
}

/** Takes private words out of what the batch is about to say in chat. */
export function redactSends(ctx: RuleContext): void {
  for (const [i, send] of ctx.sends.entries()) {
    const viewer = viewerOf(ctx, send);
    const text = viewer === undefined ? send.text : redactText(ctx, viewer, send.text, send.about);
    if (text !== send.text) ctx.sends[i] = { ...send, text };
  }
}
