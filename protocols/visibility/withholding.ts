import type { Desk } from "../desk.ts";
import type { Send } from "../send.ts";
import { plain, type Span, type Text } from "../text.ts";
import { mayRead, mayReadLine, mayReadTitle, PUBLIC, QUOTATION, type Viewer } from "./readers.ts";

/** Stands in the place of words that the viewer may not read. */
export const WITHHELD = "(private)";

const TITLE_OR_QUOTATION = new RegExp(`(?:\\b(T[1-9]\\d{0,8}) )?${QUOTATION.source}`, "g");

/** The referee's words without what they quote, except the titles of tasks that the viewer may read. */
function withoutQuotations(desk: Desk, viewer: Viewer, text: string): string {
  return text.replace(TITLE_OR_QUOTATION, (whole, id: string | undefined) => {
    if (id === undefined) return WITHHELD;
    const task = desk.records.tasks.get(id);
    return task && mayReadTitle(desk, viewer, task) ? whole : `${id} ${WITHHELD}`;
  });
}

/**
 * The referee's words as the viewer may read them. A line loses its quotations if it names a record that is private
 * from the viewer. Every line does if the first line names one, or if the text is `about` one.
 */
export function textFor(desk: Desk, viewer: Viewer, text: Text, about: readonly string[] = []): Text {
  const whole = plain(text);
  if (!whole.includes("“")) return text;
  const hidden = whole.split("\n").map((line) => !mayReadLine(desk, viewer, line));
  const all = hidden[0] || about.some((id) => !mayRead(desk, viewer, id));
  if (!all && !hidden.includes(true)) return text;
  let line = 0;
  const filtered = (words: string): string =>
    words
      .split("\n")
      .map((part, i) => {
        if (i > 0) line++;
        return all || hidden[line] ? withoutQuotations(desk, viewer, part) : part;
      })
      .join("\n");
  return text.map((span): Span => {
    if (typeof span === "string") return filtered(span);
    return span.type === "mention" ? span : { ...span, text: filtered(span.text) };
  });
}

export const stringFor = (desk: Desk, viewer: Viewer, text: string, about?: readonly string[]): string =>
  plain(textFor(desk, viewer, [text], about));

/** Whose rights a send is written for, or undefined where only owners read it, or it holds none of the referee's words. */
function viewerOf({ team }: Desk, { route, to }: Send): Viewer | undefined {
  if (route.via !== "room" && route.via !== "reply") return undefined;
  if (route.room === null) return to.length === 1 ? to[0] : PUBLIC;
  if (team.rooms.get(route.room)?.mirror) return undefined;
  // An agent with no inbox can be told of its own work only in a room.
  return to.find((handle) => team.agents.get(handle)?.hasToken === false) ?? PUBLIC;
}

/** Takes private words out of what the batch is about to say in chat. */
export function withholdFromRooms(desk: Desk): void {
  for (const [i, send] of desk.sends.entries()) {
    const viewer = viewerOf(desk, send);
    const text = viewer === undefined ? send.text : textFor(desk, viewer, send.text, send.about);
    if (text !== send.text) desk.sends[i] = { ...send, text };
  }
}
