import type { GatewayLineKind, GatewayPatterns } from "../core/team.ts";

const LONGEST_COMPARED = 2000;
const LABELS_AND_MENTIONS = /\[[^\]]{0,80}\]|@[\w.-]+|:\w+:/g;

const folded = (text: string): string =>
  text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\ufe0f*_`]/g, "")
    .replaceAll("’", "'")
    .replace(/\s+/g, " ");

/** Each part is searched for once, after the part before it, so no pattern can take long. */
function startsWithPattern(text: string, pattern: string): boolean {
  let from = 0;
  return pattern.split("*").every((part, i) => {
    const wanted = folded(part);
    const at = text.indexOf(wanted, from);
    from = at + wanted.length;
    return at >= 0 && (i > 0 || !/[\p{L}\p{N}]/u.test(text.slice(0, at).replace(LABELS_AND_MENTIONS, "")));
  });
}

/** The kind of gateway line that the team's patterns make of a message, if any. */
export function matchGatewayPatterns(patterns: GatewayPatterns, text: string): GatewayLineKind | undefined {
  return (Object.keys(patterns) as GatewayLineKind[]).find((kind) => {
    if (patterns[kind].length === 0) return false;
    const start = folded(text.slice(0, LONGEST_COMPARED));
    return patterns[kind].some((pattern) => startsWithPattern(start, pattern));
  });
}
