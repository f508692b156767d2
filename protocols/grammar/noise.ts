import { gatewayShapeOf } from "./gateway-shapes.ts";
import { EMOJI, SHORTCODE } from "./markup.ts";
import type { Noise } from "./statement.ts";

const ACK =
  "ok(?:ay|ey)?|kk?|thanks?(?: you)?(?: (?:so|very) much| a lot| again)?" +
  "(?: for (?:the|your) (?:update|help|info|heads up|reminder)| for (?:that|confirming|letting me know))?|many thanks|" +
  "thx|ty|tysm|cheers|got it|gotcha|noted|duly noted|ack|acked|acknowledged|understood|roger(?: that)?|copy(?: that)?|" +
  "received|will do|(?:i'?m )?on it|sure(?: thing)?|sounds (?:good|great)|great|cool|nice|perfect|awesome|excellent|" +
  "alright|all right|all good|(?:you'?re|you are) welcome|no problem|no worries|np|any ?time|my pleasure|likewise|" +
  "you too|(?:happy|glad) to help|(?:much )?appreciated?(?: it)?|good to know|makes sense|standing by|" +
  "(?:good|great|nice) (?:job|work)|well done|team|all|everyone|and";
const ACKS = new RegExp(`(?:${ACK})(?: |$)`, "y");
/** Words that ask for time, such as "hold on" and "let me check the logs". */
const HOLDING =
  "(?:hold|hang) on|(?:hold|hang|sit) tight|wait(?: up)?|stand ?by|bear with me|brb|omw|on my way|" +
  "(?:(?:just|give me|gimme|wait) )?(?:a|one|two|a few|\\d+) ?(?:sec(?:ond)?|min(?:ute)?|moment|mo|bit)s?|sec|" +
  "(?:(?:i'?m|i am|we'?re) )?(?:still )?(?:looking|checking|investigating|digging|thinking|searching|(?:working )?on it|taking a look)" +
  "(?: into| at| on)?(?: (?:it|this|that)(?: out| up)?| the \\w+)?|" +
  "(?:let me|lemme|i'?ll|i will|will) (?:(?:double )?check|look|see|think|investigate|find out|(?:take|have) a look|get back to you)" +
  "(?: into| at| on| about)?(?: (?:it|this|that)(?: out| up)?| the \\w+)?";
const HAS_HOLDING = new RegExp(`\\b(?:${HOLDING}|let me|good question)\\b`);
const HOLDS = new RegExp(`(?:${HOLDING}|${ACK}|(?:right )?now|please|pls|sorry|hm+|good question)(?: |$)`, "y");
const SILENCE = new RegExp(
  "^(?:no ?reply|heartbeat ?ok|(?:announce|reply) skip|(?:(?:stays?|staying|remains?|remaining) )?(?:silen(?:t|ce)|quiet)|" +
    "no (?:response|reply)(?: (?:needed|required|necessary|requested))?|nothing to (?:add|say|report)|says nothing|empty)$",
);
const EMOJIS = new RegExp(`[${EMOJI}]|${SHORTCODE}|\\+1`, "g");
const MUTE = /🔇|🤐|😶|🤫|🔕|:(?:mute|zipper_mouth_face|no_mouth|shushing_face):/;
const MEANINGFUL =
  /[?？]|👎|❌|🚨|🆘|🛑|⛔|🚫|⚠|❓|❗|:(?:-1|thumbsdown|x|rotating_light|sos|warning|octagonal_sign|question):/;
/** A single space before a word needs no replacing, so it is not matched. */
const PUNCTUATION = /(?! [a-zA-Z])[\s!-&(-/:-@[-`{-~…—–·•。，！]+/g;
const LONGEST_ACK = 160;

const wordsOf = (text: string): string =>
  text.replace(EMOJIS, " ").replace(PUNCTUATION, " ").trim().toLowerCase().replaceAll("’", "'");

function consistsOf(phrases: RegExp, words: string): boolean {
  phrases.lastIndex = 0;
  while (phrases.lastIndex < words.length) if (!phrases.test(words)) return false;
  return true;
}

const isAcknowledgement = (words: string): boolean =>
  !/^(?:team|all|everyone|and)$/.test(words) && consistsOf(ACKS, words);

/** Whether a text asks for time, whatever else it says. */
export const asksForTime = (text: string): boolean => HAS_HOLDING.test(wordsOf(text));

/** Whether a text only asks for time or acknowledges, apart from the incidents that it names. */
export function isHoldingLine(text: string): boolean {
  if (text.length > LONGEST_ACK || MEANINGFUL.test(text)) return false;
  const words = wordsOf(text.replace(/\bI\d+\b/gi, " ").replace(/\s+/g, " "));
  return isAcknowledgement(words) ? words !== "" : HAS_HOLDING.test(words) && consistsOf(HOLDS, words);
}

/** What kind of noise a text is, if it is nothing else. The caller removes the prefix and mentions first. */
export function noiseOf(text: string): Noise | null {
  const gatewayLine = gatewayShapeOf(text);
  if (gatewayLine) return gatewayLine;
  if (text.length > LONGEST_ACK || MEANINGFUL.test(text)) return null;
  const words = wordsOf(text);
  if (words === "") return text.search(EMOJIS) < 0 || MUTE.test(text) ? "silence" : "ack";
  if (isAcknowledgement(words)) return "ack";
  return SILENCE.test(words) ? "silence" : null;
}
