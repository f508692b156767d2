import { editDistance } from "../../protocols/grammar/addressees.ts";

/** The choice of which a word is most likely a misspelling, if any is near enough. */
export function nearestMatch(word: string, choices: readonly string[]): string | undefined {
  const typed = word.toLowerCase().slice(0, 64);
  const distance = (choice: string): number => {
    const known = choice.toLowerCase();
    const edits = editDistance(typed, known);
    return typed.length > 2 && (known.includes(typed) || typed.includes(known)) ? Math.min(edits, 2) : edits;
  };
  const [nearest] = choices.toSorted((a, b) => distance(a) - distance(b));
  return nearest !== undefined && distance(nearest) <= Math.max(2, nearest.length / 3) ? nearest : undefined;
}

/** The cure for a word that is none of the choices: the nearest of them, or else the list. */
export function suggestFix(word: string, choices: readonly string[]): string {
  if (choices.length === 0) return "Remove it";
  const nearest = nearestMatch(word, choices);
  return nearest === undefined ? `Use one of: ${choices.join(", ")}` : `Change it to "${nearest}"`;
}

/** A word from the file, in quotes. A slip can put a secret anywhere, so only a short, plain word is shown whole. */
export function quoteSafely(word: string): string {
  if (/^[\p{L}\p{N}_ ./-]{0,23}$/u.test(word)) return `"${word}"`;
  return `"${/^\p{L}{1,16}(?=[:= ])/u.exec(word)?.[0] ?? ""}…"`;
}
