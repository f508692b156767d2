import type { GatewayLineKind } from "../core/team.ts";
import { isErrorBanner, isFirstPerson } from "./error-banners.ts";
import { anyOf, WAIT_MARK, WARNING_MARK } from "./gateway-marks.ts";
import { EMOJI, SHORTCODE } from "./markup.ts";

const LEAD = new RegExp(`^(?:[\\s*_\`[(${EMOJI}]|${SHORTCODE}){0,12}`);

const QUEUED = anyOf(
  String.raw`\byour (?:message|request|prompt)\b[^.]{0,30}\b(?:queue|arrives|wait|in line|(?:will be|not) (?:processed|handled|answered))`,
  String.raw`^still (?:processing|working on|handling|answering) (?:your|the|a) (?:previous|last|earlier|prior) (?:message|request|prompt)(?:[\s.…]*$|\W+\d+ ?(?:s|m|min|sec)\w{0,4}\b|\W+(?:please )?(?:wait|hold|hang))`,
  String.raw`^queued(?: for the next turn| \(position|\.?$)|^message (?:received|queue)\b.{0,50}\b(?:current tasks?|pending)|^agent is (?:running|busy)\b|\biteration \d+ ?/ ?\d+[,)]`,
);
const RUN_STATE = anyOf(
  String.raw`\b(?:current|another|previous|active|next) (?:run|turn)\b|\binterrupting\b|\bmin(?:utes?)? elapsed|\bsub-?agent working`,
  String.raw`^(?:gateway|agent|this agent) (?:is )?(?:restart|shutting|drain|busy)|^draining \d|^(?:compress|compact)ing (?:context|conversation)`,
  String.raw`^preflight compression|^compressed \d+ → \d+ messages|^previous request still|\b(?:another|other) \w+ process (?:is using|on) this session`,
  String.raw`^(?:still )?(?:working|thinking|processing|busy|queued|retrying in [\d.]+ ?s)[\s.…—–-]*(?:$|\(|\d+ ?(?:s|m|min)\b)`,
);

/** What a gateway shows before its model has answered. */
const PLACEHOLDER = new RegExp(`^(?:Thinking|Processing(?: your (?:request|message))?)(?:\\.{3}|…)[ ${EMOJI}]{0,6}$`);

function isBusyLine(mark: string, text: string): boolean {
  if (text.length > 300) return false;
  if (PLACEHOLDER.test(text)) return true;
  const fits = WAIT_MARK.test(mark)
    ? QUEUED.test(text) || RUN_STATE.test(text)
    : QUEUED.test(text) && !/\biteration\b/i.test(text) && !isFirstPerson(text);
  return fits && !WARNING_MARK.test(mark) && !/\bT\d+\b|\?/.test(text);
}

const TOOL_LABEL =
  "Exec|Bash|Shell|Terminal|Process|Read|Write|Edit|Grep|Glob|Browser|Canvas|Cron|Apply Patch|Tool(?: Call| #\\d+)?|Using tools|Sub-?agents?|" +
  "(?:Web|Memory|Session) ?(?:Search|Fetch|Get|Send|History|Status)|Code Execution";
/** An emoji, then a tool's name with its argument. If the name is an ordinary word, the argument must be in quotes. */
const TOOL_CALL = new RegExp(
  `^(?:[${EMOJI}]{1,8}|${SHORTCODE}) ?[*\`]{0,2}(?:` +
    String.raw`[a-z]\w{1,60}[*\`]{0,2}(?:: ["“\`].*["”\`…)]$|(?<!ed|ing)(?:\.{3}|…)$|\(.*\)$)|` +
    String.raw`[a-z]+(?:_{1,2}[a-z\d]+){1,8}[*\`]{0,2}(?:: \S+)?$|` +
    String.raw`(?:${TOOL_LABEL})[*\`]{0,2}(?:$|\(.*\)$|: (?!.*(?:[.!?]$|\b(?:I|we|is|are|was|were)\b))))`,
);
/** A tool's name with its arguments or its command on the lines below, a tool that has failed, or the start of a run. */
const TOOL_REPORT = new RegExp(
  `^[${EMOJI}]{1,8} ?(?:` +
    String.raw`[a-z]\w{1,60}\(\[[^\n]{0,200}\]\)\n\{[^\n]*$|\*{0,2}Tool #\d+: \w+\*{0,2}\n---\n|` +
    String.raw`[${EMOJI}]{1,8} (?:${TOOL_LABEL})(?:: [^\n]{1,300})? failed(?::[^\n]*)?$|Starting \S+ with \d+ tools available$)`,
);
const LONGEST_TOOL_LINE = 500;
const RESULT_MARK = /^(?:✅|✔|☑|❌|⚠|🚨|👍|🎉|❓|🤔)/;

function isToolProgress(text: string): boolean {
  const isCall = (line: string): boolean =>
    line.length <= LONGEST_TOOL_LINE && TOOL_CALL.test(line) && !RESULT_MARK.test(line);
  if (/^\w/.test(text)) return false;
  if (TOOL_REPORT.test(text)) return true;
  if (!isCall(text.split("\n", 1)[0] ?? "")) return false;
  return text.split("\n").every((line) => isCall(line.trim()));
}

const LONGEST_BANNER = 1500;

/** The kind of gateway line that a text has the shape of, if any. The caller removes the prefix and mentions first. */
export function gatewayShapeOf(text: string): GatewayLineKind | null {
  if (isToolProgress(text)) return "progress";
  // Hermes Agent posts this when its model has returned nothing.
  if (text === "(empty)") return "error";
  if (text.length > LONGEST_BANNER) return null;
  const mark = LEAD.exec(text)?.[0] ?? "";
  const words = text.slice(mark.length);
  return isBusyLine(mark, words) ? "busy" : isErrorBanner(mark, words) ? "error" : null;
}
