import type { Block } from "./block.ts";
import { type Line, lineAbove } from "./lines.ts";
import { isEmptyValue } from "./values.ts";

const PAST =
  "last (?:night|week|month|time|\\w{3,6}day)|yesterday|earlier|previous|prior|old|original|past|overnight|this morning|(?:mon|tues|wednes|thurs|fri|satur|sun)day";
const LOOKS_BACK =
  /\b(?:recap|post-?mortem|retro(?:spective)?|write-?up|debrief|for (?:the record|reference)|history|timeline|summary)\b/i;
const OF_THE_PAST = new RegExp(`\\b(?:${PAST})\\b`, "i");
/** Words that date the SOS itself, and not only its cause. */
const DATED = new RegExp(
  `\\b(?:${PAST})(?:['’]s)?\\W{1,8}SOS|SOS[*_ (]{1,4}(?:(?:from|of|I sent|I raised) (?:${PAST})\\b(?!['’]s)|(?:recap|post-?mortem|retro)\\b)|` +
    `\\b(?:I|we) (?:sent|posted|raised|wrote)\\b.{0,30}\\b(?:${PAST})\\b|\\b(?:${PAST}),? (?:I|we) (?:sent|posted|raised|wrote)\\b`,
  "i",
);
const OVER =
  /(?<!\b(?:not|n['’]t|be|get|until|was|thought it was)(?: yet)? )\b(?:resolved|fixed|restored|recovered|stable|all (?:clear|good)|back to normal|nothing (?:is )?needed|no action)\b/i;
const GOING_ON =
  /\b(?:again|still|right now|is back(?! to| up| online)|recurr\w+|same as|repeat\w*|re-?(?:send|post|rais)\w*|bump\w*|follow\w*.up|unanswered|no (?:answer|response|reply)|worse|happening now|not (?:yet )?(?:resolved|fixed))\b/i;
const MOST_LINES = 15;

/**
 * Whether an SOS only tells of an old one. It is `past` where that is plain, and `unclear` where it is dated but still
 * asks for action and does not say that the trouble is over. Any sign that the trouble goes on makes it a real SOS.
 */
export function recapOf(block: Block, lines: readonly Line[]): "past" | "unclear" | null {
  const { start, head } = block;
  const above = lineAbove(lines, start.line).slice(-150);
  const opening = start.text.slice(Math.max(0, start.at - 150), Math.max(start.at, head.end) + 30);
  const lead = `${/[:：][*_]{0,3}$|^#|^\*.*\*$/.test(above) ? above : ""} ${opening}`;
  const framing = lead.slice(0, lead.search(/SOS(?!.*SOS)/i) + 3);
  const asks = !isEmptyValue(block.values.get("action") ?? "");
  const dated = DATED.test(lead) || (LOOKS_BACK.test(framing) && OF_THE_PAST.test(framing) && !asks);
  if (!dated && !LOOKS_BACK.test(framing)) return null;
  const text = [lead, ...lines.slice(start.line, start.line + MOST_LINES).map((line) => line.text.slice(-300))].join(
    "\n",
  );
  if (GOING_ON.test(text)) return null;
  if (OVER.test(text) && (dated || !asks || OF_THE_PAST.test(framing))) return "past";
  if (!dated) return null;
  return asks ? "unclear" : "past";
}
