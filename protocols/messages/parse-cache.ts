import { namesOf } from "../context/member-names.ts";
import type { RuleContext } from "../context/rule-context.ts";
import type { Handle } from "../core/team.ts";
import { parse } from "../grammar/parse.ts";
import type { Names, ParsedMessage } from "../grammar/statement.ts";

const MOST_KEPT = 256;
const LONGEST_KEPT = 2000;

const lately = new WeakMap<Names, Map<string, { sender: Handle | undefined; parsed: ParsedMessage }>>();

/** What a text says. A chat message is read as it arrives and again when it has settled, but parsed once. */
export function parseCached(ctx: RuleContext, text: string, sender: Handle | undefined): ParsedMessage {
  const names = namesOf(ctx);
  if (text.length > LONGEST_KEPT) return parse(text, names, sender);
  const kept = lately.get(names) ?? new Map();
  const known = kept.get(text);
  if (known && known.sender === sender) return known.parsed;
  const parsed = parse(text, names, sender);
  if (kept.size >= MOST_KEPT) kept.clear();
  lately.set(names, kept.set(text, { sender, parsed }));
  return parsed;
}
