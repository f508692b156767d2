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

function isAcknowledgement(words: string): boolean {
  if (/^(?:team|all|everyone|and)$/.test(words)) return false;
  ACKS.lastIndex = 0;
  while (ACKS.lastIndex < words.length) if (!ACKS.test(words)) return false;
  return true;
}

/** What kind of noise a text is, if it is nothing else. The caller removes the prefix and mentions first. */
export function noiseOf(text: string): Noise | null {
  const gatewayLine = gatewayShapeOf(text);
  if (gatewayLine) return gatewayLine;
  if (text.length > LONGEST_ACK || MEANINGFUL.test(text)) return null;
  const withoutEmoji = text.replace(EMOJIS, " ");
  const words = withoutEmoji.replace(PUNCTUATION, " ").trim().toLowerCase().replaceAll("’", "'");
  if (words === "") return withoutEmoji === text || MUTE.test(text) ? "silence" : "ack";
  if (isAcknowledgement(words)) return "ack";
  return SILENCE.test(words) ? "silence" : null;
}
