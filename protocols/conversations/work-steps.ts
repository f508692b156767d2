import { talliesIn } from "../matching/tallies.ts";

// Two agents can work through a list in nearly the same words each round. Only a count, or an item's name, changes.

const ITEM =
  "page|file|section|chapter|module|component|slide|table|endpoint|article|post|document|doc|sheet|screen|template|package|ticket|" +
  "página|archivo|arquivo|fichier|seite|datei|capítulo|kapitel|страниц\\p{L}{1,2}|файл";
const NAME = "[\\p{L}\\p{N}][\\p{L}\\p{N}_-]{0,40}";
const ITEM_NAMES: readonly RegExp[] = [
  // "page 3"
  new RegExp(`(?<!\\p{L})((?:${ITEM})[ _#-]{0,2}\\d{1,6})`, "giu"),
  // "INV-101"
  /\b([A-Z]{2,8}-\d{2,8})\b/gu,
  /(第 ?\d{1,6} ?[页章节])/gu,
  // "the pricing page"
  new RegExp(`\\bthe (${NAME}(?: ${NAME})?) (?:${ITEM})(?!\\p{L})`, "giu"),
  // "page: Pricing", "la página de precios"
  new RegExp(`(?<!\\p{L})(?:${ITEM})(?:: ?| de )(${NAME})`, "giu"),
  // "the account for Acme"
  /\b(?:the|an?) \p{L}{1,30} (?:for|of) (\p{Lu}[\p{L}\p{N}-]{1,40})/gu,
  // A path, with any number at its end.
  /(?<![\p{L}\p{N}_./-])([\p{L}_.-]{0,40}\/\p{L}[\p{L}\p{N}_./-]{1,80})/gu,
  // A short name in quotation marks or code.
  /["“`«「]([\p{L}/][^"“”`«»「」\n.!?,]{1,30})["”`»」]/gu,
];
const LONGEST_READ = 1000;
const MOST_ITEMS = 10;

/** A key for each page, file or other item that a text names. */
export function itemsIn(text: string): string[] {
  const start = text.slice(0, LONGEST_READ);
  return ITEM_NAMES.flatMap((pattern) => [...start.matchAll(pattern)])
    .slice(0, MOST_ITEMS)
    .map(([, name = ""]) => `=${name.toLowerCase().slice(-24)}`);
}

export interface Fall {
  /** `lowest` is below all of the sender's earlier counts, and `lower` is a new count below its last one. */
  readonly fall: "lowest" | "lower" | undefined;
  /** A key for each count, to be remembered in order. */
  readonly keys: readonly string[];
}

/** Whether a count of the sender's has fallen, given the keys in `seen`, the latest last. */
export function fallIn(text: string, sender: string, seen: readonly string[]): Fall {
  let fall: Fall["fall"];
  const keys: string[] = [];
  for (const { label, count } of /\d/.test(text) ? talliesIn(text) : []) {
    const prefix = `${sender}#${label}=`;
    const earlier = seen.filter((key) => key.startsWith(prefix)).map((key) => Number(key.slice(prefix.length)));
    keys.push(prefix + count);
    if (count >= (earlier.at(-1) ?? 0) || earlier.includes(count)) continue;
    fall = count < Math.min(...earlier) ? "lowest" : (fall ?? "lower");
  }
  return { fall, keys };
}
