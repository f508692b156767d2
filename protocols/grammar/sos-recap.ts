import type { Block } from "./block.ts";
import { type Line, lineAbove } from "./lines.ts";
import { WEEKDAY } from "./markup.ts";
import { isEmptyValue } from "./values.ts";

const PAST = `last (?:night|week|month|time|${WEEKDAY})|yesterday|earlier|previous|prior|old|original|past|overnight|this morning|${WEEKDAY}`;
const LOOKS_BACK =
  /\b(?:recap|post-?mortem|retro(?:spective)?|write-?up|debrief|for (?:the record|reference)|history|timeline|summary)\b/i;
const OF_THE_PAST = new RegExp(`\\b(?:${PAST})\\b`, "i");
/** Words that date the SOS itself, and not only its cause. */
const DATED = new RegExp(
  `\\b(?:${PAST})(?:['’]s)?\\W{1,8}SOS|SOS[*_ (]{1,4}(?:(?:from|of|I sent|I raised) (?:${PAST})\\b(?!['’]s)|(?:recap|post-?mortem|retro)\\b)|` +
    `\\b(?:I|we) (?:sent|posted|raised|wrote)\\b.{0,30}\\b(?:${PAST})\\b|\\b(?:${PAST}),? (?:I|we) (?:sent|posted|raised|wrote)\\b`,
  "i",
);
/** A heading that makes the lines below it an account of the past: "Postmortem", "Yesterday's incident:", "Last night:". */
const PAST_HEADING = new RegExp(
  `^\\W{0,8}(?:(?:\\w+ )?(?:recap|post-?mortem|retro(?:spective)?|debrief)\\b|(?:(?:about|from|on|re:?|the) ){0,2}(?:${PAST})` +
    "(?:(?:['’]s)? (?:\\w+ )?(?:incident|outage|alert|alarm|emergency|page|event)s?)?(?: (?:report|notes|\\(.*\\)))?\\W{0,4}$)",
  "i",
);
/** Words that say the trouble is over. Before a noun, as in "the restored backup is corrupt", they do not. */
const OVER = new RegExp(
  "(?<!(?:\\b(?:not|never|nothing|be|being|get|until|partly|partially|almost|thought it was)|n['’]t)(?: \\w+)? )\\b(?:" +
    "(?:resolved|fixed|restored|recovered|stable|healthy|back (?:up|online))(?! (?!at|by|after|since|in|now|with|and|again|for|it|around|yesterday|last)[a-z])|" +
    "all (?:clear|good|fine|ok|quiet|green)(?! [a-z]+s\\b)|back to normal|nothing (?:is )?needed|no action)\\b",
  "i",
);
const GOING_ON =
  /\b(?:(?<!(?:up|stable|healthy|fine|happen) )again|still|right now|is back(?! to| up| online)|recurr\w+|same as|repeat\w*|re-?(?:send|post|rais)\w*|bump\w*|follow\w*.up|unanswered|no (?:answer|response|reply)|worse|happening now|not (?:yet )?(?:resolved|fixed))\b/i;
/** An SOS whose own last words give the time of its end, as in "mail down at 02:00, resolved 02:30". */
const ENDED_AT = /[,;(—–-] ?(?:resolved|fixed|recovered) (?:at |by )?\d\d?:\d\d\W{0,3}$/i;
const HEADING = /[:：][*_]{0,3}$|^#|^\*.*\*$|^[^.!?]{1,40}$/;
const MOST_LINES = 15;

const textFrom = (lines: readonly Line[], first: number): string =>
  lines
    .slice(first, first + MOST_LINES)
    .map((line) => line.text.slice(-300))
    .join("\n");

/**
 * Whether an SOS only describes an old one. It is `past` where that is certain, and `unclear` where the sender should be
 * told that nobody was paged. Any sign that the trouble goes on makes it a real SOS.
 */
export function recapOf(block: Block, lines: readonly Line[]): "past" | "unclear" | null {
  const { start, head } = block;
  const asHeading = (text = ""): string => (HEADING.test(text.slice(-150)) ? text.slice(-150) : "");
  const above = asHeading(lineAbove(lines, start.line));
  const lead = `${above} ${start.text.slice(Math.max(0, start.at - 150), Math.max(start.at, head.end) + 30)}`;
  const framing = lead.slice(0, lead.search(/SOS(?!.*SOS)/i) + 3);
  const asks = !isEmptyValue(block.values.get("action") ?? "");
  const dated = DATED.test(lead) || (LOOKS_BACK.test(framing) && OF_THE_PAST.test(framing) && !asks);
  const headed = PAST_HEADING.test(above);
  const looksBack =
    headed || LOOKS_BACK.test(framing) || (start.line > 0 && PAST_HEADING.test(asHeading(lines[0]?.text)));
  const ended = ENDED_AT.test(block.words.slice(-40));
  if (!dated && !looksBack && !ended) return null;
  const text = `${lead}\n${textFrom(lines, start.line)}`;
  if (GOING_ON.test(text)) return null;
  if ((dated || looksBack) && OVER.test(text) && (dated || headed || !asks || OF_THE_PAST.test(framing))) return "past";
  if (dated) return asks ? "unclear" : "past";
  return (headed || ended) && !asks ? "unclear" : null;
}

const UPDATE =
  /^[([]?(?:I\d+\b[ :,]*)?(?:(?:status )?update|status|follow.?up|(?<=\d:? ))(?: #?\d+| (?:(?:on|for|to) )?\(?I\d+\)?)?(?:[)\]]:?|[*_]{0,3}(?:[:：?]| ?[—–]| -|$)|(?<=I\d+: ))\s*/i;
const NOTHING_OPEN =
  /^\W{0,3}(?:ok|fine|good|green|clear|quiet|normal|no(?:ne|thing)?(?: open| active| to report)*(?: (?:incident|emergenc|alarm|issue)\w*)?)\W{0,3}$/i;
const MORE_TROUBLE = /\b(?:but|however|except|down|fail\w*|cannot|can['’]t|broken|corrupt\w*|lost|need\w*|help)\b/i;
const saysOver = (text: string): boolean => OVER.test(text) || NOTHING_OPEN.test(text);
const WORSE = /\b(?:worse|spread\w*|also|as well|too(?! \w))\b/i;

type SosUpdate = { readonly words: string; readonly trouble: "over" | "unclear" | "worse" | "ongoing" };

/**
 * Reads `SOS update: …` or `SOS status: …`: the words after that label, and whether they say that the trouble is over,
 * may be over, is worse, or goes on. Gives null for any other SOS.
 */
export function updateOf(block: Block, text: string, lines: readonly Line[]): SosUpdate | null {
  const label = UPDATE.exec(text)?.[0];
  if (label === undefined) return null;
  const words = text.slice(label.length);
  const all = `${words}\n${textFrom(lines, block.end.line + 1)}`.trim();
  const isTrouble = MORE_TROUBLE.test(all) || GOING_ON.test(all);
  if (all === "" && label.includes("?")) return { words, trouble: "over" };
  if (isTrouble || !saysOver(all)) return { words, trouble: WORSE.test(all) ? "worse" : "ongoing" };
  // In "replica healthy, primary on fire", only one part is good news.
  return { words, trouble: all.split(/[,;.] |\n/).every(saysOver) ? "over" : "unclear" };
}
