import { isHoldingLine, noiseOf } from "../grammar/noise.ts";

const MARKER = "[*`\\[]{0,2}(?:NO_REPLY|HEARTBEAT_OK)[*`\\]]{0,2}";
/** The marker counts only where it stands apart, so a sentence about it stays whole. */
const AT_START = new RegExp(`^${MARKER}(?:\\.?[ \\t]*(?:\\n|$)|[.:,] | [–—-]+ | ?(?=[(—]))\\s*`);
const AT_END = new RegExp(`(?:\\n[ \\t]{0,8}|(?<=[.!?:)\\]–—]) )${MARKER}\\.?(?: ?\\([^()\\n]{0,200}\\)\\.?)?$`);
const IN_BRACKETS = /^\([^()\n]*\)\.?$/;
const LONGEST_REMARKS = 600;

/** The model says that it has nothing to say, or why. */
const NOTHING_TO_SAY = new RegExp(
  "^(?:(?:so|there(?:'s| is)|i (?:have|see)|i've) )*(?:" +
    "nothing(?: (?:new|more|else|further|useful|here))*(?: (?:for me|from me))?(?: (?:to (?:add|say|report|do)|(?:is )?(?:needed|required)))?|" +
    "no (?:further |more )?(?:need (?:to|for an?) )?(?:response|reply|respond|answer|action|comment)(?: is)?(?: (?:needed|required|necessary))?|" +
    "(?:this|that|it|the message) (?:is not|isn't) (?:for|meant for|addressed to) me|" +
    "(?:this|that|it|the message) (?:needs no|does(?: not|n't) (?:need|require) an?y?) (?:response|reply|answer|action)|" +
    "(?:\\S+ )?(?:is |was )?(?:only|just) (?:an? )?(?:saying |said )?(?:thank|acknowledg|fyi|pleasantr|confirm)\\w*(?: \\w+)?" +
    ")(?: (?:here|now|for now|from me|on my (?:side|end)|on (?:this|that)|to (?:this|that)|at this (?:time|point)))*$",
  "i",
);
/** The model says what it is about to look at, as it does before a tool call. */
const NARRATION =
  /^(?:(?:now|first|next) )?(?:(?:let me|let's|i'll|i will|i need to|i'm going to) (?:(?:first|just|quickly|now) )?(?:check|look|see|read|review|search|verify|inspect|(?:take|have) a)|checking|looking (?:at|into|for)|reading)\b(?!.*\b(?:is|are|was|were|shows?|found|failed|tomorrow|later|tonight)\b)[^?]{0,60}$/i;

function isRemark(clause: string): boolean {
  const words = clause.trim().replaceAll("’", "'");
  return noiseOf(words) === "silence" || isHoldingLine(words) || NOTHING_TO_SAY.test(words) || NARRATION.test(words);
}

/** A reply without the marker that says "nothing to add". `onlyRemarks` says that its other words add nothing either. */
export function splitMarker(written: string): { text: string; isMarked: boolean; onlyRemarks: boolean } {
  const whole = written.trim();
  const afterStart = whole.replace(AT_START, "");
  const text = afterStart.replace(AT_END, "").trim().replace(AT_START, "");
  const isMarked = text !== whole;
  if (!isMarked || text.length > LONGEST_REMARKS) return { text, isMarked, onlyRemarks: false };
  const isReason = afterStart !== whole && IN_BRACKETS.test(text);
  return { text, isMarked, onlyRemarks: isReason || text.split(/[.,!;:…](?:\s+|$)|\s[–—-]\s|[\n()]/).every(isRemark) };
}
