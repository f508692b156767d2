import { withoutCursor } from "./gateway-decorations.ts";
import { stripRuntimeText } from "./lines.ts";
import { BREAKS_OFF } from "./markup.ts";

/** A gateway may send a draft as plain text, and the finished reply with its formatting. */
const lettersOf = (text: string): string =>
  text
    .replace(/[*_`]/g, "")
    .replace(/^ *[-•] /gm, "")
    .replace(/\s+/g, " ")
    .trim();

/**
 * Whether `next` is the whole of a reply that `previous` left unfinished. When a gateway can no longer edit its streamed
 * draft, it leaves the draft as it is and sends the reply again. The draft ends in a cursor, or in the middle of its words.
 */
export function isResentDraft(previous: string, next: string): boolean {
  const written = previous.trimEnd();
  const hasCursor = withoutCursor(written) !== written;
  if (!hasCursor && next.length <= previous.length) return false;
  const first = stripRuntimeText(written);
  // Most posts differ within their first words.
  const opening = first.slice(0, 60).match(/[a-z]{4,}/g) ?? [];
  if (!opening.every((word) => next.includes(word))) return false;
  const draft = lettersOf(first);
  const start = draft.replace(/(?:…|\.{3})$/, "");
  const whole = lettersOf(stripRuntimeText(next));
  if (start === "" || !whole.startsWith(start)) return false;
  const endsMidWord = /^\p{L}{2}$/u.test(whole.slice(start.length - 1, start.length + 1));
  // "Erica" after "Eric" is another person.
  const mayBeAnotherName = whole.length - start.length <= 2 && /\p{Lu}\p{L}+$/u.test(start);
  return (
    hasCursor ||
    (endsMidWord && !mayBeAnotherName) ||
    start !== draft ||
    /[:-]$/.test(draft) ||
    BREAKS_OFF.test(draft.slice(-6))
  );
}
