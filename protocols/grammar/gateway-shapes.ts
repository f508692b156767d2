import type { GatewayLineKind } from "../core/team.ts";
import { EMOJI, SHORTCODE } from "./markup.ts";

const anyOf = (...parts: string[]): RegExp => new RegExp(parts.join("|"), "i");

const LEAD = new RegExp(`^(?:[\\s*_\`[(${EMOJI}]|${SHORTCODE}){0,12}`);
const WARNING_MARK = /⚠|❌|⛔|🚫|✗|✖|■|❗|🛑|⏱|:(?:warning|x|no_entry|no_entry_sign|stopwatch):/;
const WAIT_MARK = /⏳|⌛|⚡|⏩|↪|⏸|🔄|🕒|🧹|🗜|:(?:hourglass\w*|zap|fast_forward):/;

/** The names that model providers give to their errors. */
const ERROR_NAME =
  "(?:api |provider |model |llm )?(?:rate[ _-]?limit(?:ed| reached| exceeded| hit|_error)|too many requests|" +
  "(?:insufficient|exceeded)[ _]quota|(?:quota|(?:usage|token|session|weekly|\\d+-hour) limit) (?:exceeded|reached|exhausted)|" +
  "overloaded(?:_error)?|context (?:overflow|(?:length|window|limit) (?:exceeded|reached))|context_length_exceeded|" +
  "(?:prompt|request) (?:is )?too (?:long|large)|request (?:timed out|rejected)|resource[ _]exhausted|" +
  "internal server error|service unavailable|(?:invalid|missing|incorrect) api key|not logged in|unauthorized|" +
  "oauth token (?:revoked|(?:has )?expired)|unable to connect to api|authentication[ _](?:failed|error))";
const OPENS_WITH_ERROR_NAME = new RegExp(
  `^(?:error[*_\\]]{0,3}:? {1,2})?(?:(?:http |code: )?[45]\\d\\d[:\\s-]{1,3})?${ERROR_NAME}[*_\`\\])]{0,3}(?: ?\\(\\w{1,30}\\))?`,
  "i",
);
/** Openings that only a program writes. */
const MACHINE_OPENING = new RegExp(
  "^(?:(?:api|provider) (?:error|request failed|call failed)(?:\\.?$| ?\\(|:? (?:repeated )?[45]\\d\\d| after \\d|: (?=connection|request|unable|rate|overl))|" +
    "llm (?:error|(?:request|call) (?:failed|rejected|timed out))(?:\\.?$|:| ?\\(| with an| after \\d)|" +
    "(?:\\w{1,20}\\.)?(?:ratelimit|apistatus|apiconnection|overloaded|authentication)error(?::|$)|error(?: code)?: (?:429|529)(?:$| ?[-:({]| too many| overl)|" +
    "agent failed before reply|error during compaction:|all models failed|claude (?:ai )?usage limit reached|" +
    "you(?:['’]ve| have)? (?:hit|reached|exceeded) your (?:\\w{1,12} )?(?:limit|quota)|" +
    "(?:your )?credit balance (?:is )?too low|sorry, i encountered an error|this model's maximum context length|" +
    "(?:error: )?(?:stream (?:error:|disconnected before)|exceeded retry limit,|unexpected status [45]\\d\\d[\\w ]{0,24}:)|" +
    '(?:(?:error:? |http )?[45]\\d\\d:? )?\\{ ?"(?:type" ?: ?"error"|error" ?:)|http [45]\\d\\d: \\w+_error)',
  "i",
);
/** A model's client library names itself in its error, as in `[GoogleGenerativeAI Error]:` or `litellm.APIError:`. */
const LIBRARY_ERROR = new RegExp(
  "^(?:error: )?\\[?(?:google ?(?:generative ?ai|gen ?ai)|google\\.(?:api_core|genai|generativeai)|gemini|vertex ?ai|openai|anthropic|litellm|" +
    "openrouter|mistral|groq|cohere|ollama|bedrock|deepseek|ai_)(?:[\\w.]{0,60}(?:error|exception|exhausted|unavailable)\\]?:| (?:api )?error(?:\\]:?|: \\W{0,2}[45]\\d\\d))",
  "i",
);
/** A status as Google's APIs give it, or their words for an overloaded model. */
const GOOGLE_STATUS = new RegExp(
  "^(?:(?:api ?|client|server)?error\\]?: )?(?:got status: (?:[45]\\d\\d|UNAVAILABLE|RESOURCE_EXHAUSTED)|" +
    '[45]\\d\\d (?:UNAVAILABLE|RESOURCE_EXHAUSTED|INTERNAL)\\. \\{|\\{ ?"error"|' +
    "(?:\\[?[45]\\d\\d[\\w ]{0,24}\\]? )?(?:the model is overloaded|resource has been exhausted)(?:\\.| \\(|$))",
  "i",
);

const FAILURE = anyOf(
  String.raw`\b(?:fail|error|reject|refus|den(?:y|ied)|expire|exceed|exhaust|overload|overflow|unavailable|unreachable|invalid)`,
  String.raw`\b(?:missing|malformed|unfinished|conflict|interrupt|disconnect|abort|revoked|disabled|stopped|lost|stuck|limit|unable)`,
  String.raw`\b(?:tim(?:ed|ing) out|timeout|too (?:long|large|many|low)|went wrong|at capacity|r[au]n out|used up|problem|issue|busy|full|empty)`,
  String.raw`n['’]t\b|\b(?:not|cannot|no|away|slow down|break|inactive|restarting|high (?:load|demand))\b`,
);
/** Words that can only be about the agent's own runtime. */
const RUNTIME = anyOf(
  String.raw`\b(?:ai|llm|model) (?:model )?(?:service|provider|backend|request|endpoint|stream|response|switch|login|connection)|^agent (?:run|turn)|\bapi provider`,
  String.raw`\b(?:selected|configured|requested|attempted) models?\b|\bcontext (?:window|limit|overflow)|\b(?:auto-)?compaction`,
  String.raw`\byour (?:request|message|prompt|api key|plan|provider)\b(?! (?:would|for|to|about)\b)|\btool calls?\b`,
  String.raw`\bthis (?:conversation|turn|reply|chat|model)\b|\bbefore reply|\bsaved logins?\b|\b(?:fresh|new) (?:session|conversation)`,
);
/** Words that may be about the runtime. With a word before them, as in "the payment gateway", they are about the work. */
const MAYBE_RUNTIME = anyOf(
  String.raw`(?:^|\b(?:the|this|your|that|for) )(?:model|provider|gateway|session|request|agent|assistant|api key|account|conversation|bot)s?\b`,
  String.raw`\b(?:openclaw|hermes|codex|claude|anthropic|openai|gemini|openrouter)\b`,
);
/** What a banner tells its reader to do. Each kind counts once. */
const ADVICE = [
  /\b(?:try(?:ing)?(?: \w+){0,3} again|(?:please|then|and|or) (?:retry|resend)|send(?: \w+){1,2} again|retry (?:in|after|later|shortly))\b/i,
  /\bplease (?:wait|try)\b|\bwait a (?:moment|few|minute)|\bin a (?:moment|few)\b|\bresets? (?:in|at|\d)/i,
  /\b(?:another|different|larger[\w-]*) model|\bswitch models?\b|\b(?:sign|log) in again|re-?auth|\btop (?:it )?up\b|\bcheck your\b/i,
];
const GATEWAY_COMMAND =
  /\b(?:[Uu]se|[Tt]ry|[Rr]un|[Ss]end|[Tt]ype|or|with) `?\/(?:new|reset|retry|model|compact|compress|login|stop|think|usage|upgrade)(?![\w/-]|\.\w| on | page)|`(?:openclaw|hermes|codex|claude) \w/;
/** A banner is impersonal. A plan, a consequence, a question or a task's id shows that the agent wrote it. */
const FIRST_PERSON =
  /\bI(?:['’](?:m|ll|d|ve(?! reset))| (?!couldn|could not|can['’]t|cannot|encountered))|\b(?:[Ww]e|[Mm]y|[Oo]ur(?! conversation)|me|FYI|[Hh]eads.up|T\d+)\b|\?(?:\s|$)|, so (?!this|your)/;
const NEWS =
  /\b(?:fixed|resolved|recovered|is back|works? (?:now|again)|turned out|root cause|yesterday|earlier today|last night)\b/i;
const SIGN_IN_FAILURE =
  /^(?:couldn['’]t|could not|unable to) (?:sign in|connect|reach)\b.*\b(?:saved login|ai service)|^\S+ isn['’]t accepting your/i;
/** What may follow an error's name in a banner, besides advice. */
const TECHNICAL_DETAIL =
  /^(?:[\s.!]*$|\s*[:.(—–-]?\s*[{([]| for (?:model|gpt|claude|org)|[:.] (?:prompt|request id|retrying in))/i;

const ANY_ADVICE = anyOf(...ADVICE.map(({ source }) => source));

function isErrorBanner(mark: string, text: string): boolean {
  const command = GATEWAY_COMMAND.test(text);
  const marked = WARNING_MARK.test(mark);
  const opening = (MACHINE_OPENING.exec(text) ?? LIBRARY_ERROR.exec(text) ?? GOOGLE_STATUS.exec(text))?.[0] ?? "";
  const name = OPENS_WITH_ERROR_NAME.exec(text)?.[0];
  const failsToSignIn = SIGN_IN_FAILURE.test(text);
  if (!(command || marked || opening || name || failsToSignIn || ANY_ADVICE.test(text))) return false;
  // Some gateways say "I" too, but then they also name one of their commands.
  if (!(marked && command) && (FIRST_PERSON.test(text.slice(opening.length)) || NEWS.test(text))) return false;
  if (opening) return true;
  const advice = ADVICE.filter((kind) => kind.test(text)).length;
  if (name) {
    const rest = text.slice(name.length);
    if (TECHNICAL_DETAIL.test(rest) || (/^\s?[.:!,·∙—–-]/.test(rest) && (advice > 0 || command))) return true;
  }
  const subject = (RUNTIME.test(text) ? 2 : 0) + (MAYBE_RUNTIME.test(text) ? 1 : 0) + (command ? 2 : 0);
  const manner = (marked ? 1 : 0) + Math.min(advice, 2) + (command || name ? 1 : 0);
  if (failsToSignIn && subject > 0) return true;
  return subject > 0 && manner > 0 && subject + manner >= 3 && (FAILURE.test(text) || (marked && advice > 0));
}

const QUEUED = anyOf(
  String.raw`\byour (?:message|request|prompt)\b[^.]{0,30}\b(?:queue|arrives|wait|in line|(?:will be|not) (?:processed|handled|answered))`,
  String.raw`^queued(?: for the next turn| \(position|\.?$)|^agent is (?:running|busy)\b|\biteration \d+ ?/ ?\d+[,)]`,
);
const RUN_STATE = anyOf(
  String.raw`\b(?:current|another|previous|active|next) (?:run|turn)\b|\binterrupting\b|\bmin(?:utes?)? elapsed|\bsub-?agent working`,
  String.raw`^(?:gateway|agent|this agent) (?:is )?(?:restart|shutting|drain|busy)|^draining \d|^(?:compress|compact)ing (?:context|conversation)`,
  String.raw`^(?:still )?(?:working|thinking|processing|busy|queued|retrying in [\d.]+ ?s)[\s.…—–-]*(?:$|\(|\d+ ?(?:s|m|min)\b)`,
);

function isBusyLine(mark: string, text: string): boolean {
  if (text.length > 300) return false;
  const fits = WAIT_MARK.test(mark)
    ? QUEUED.test(text) || RUN_STATE.test(text)
    : QUEUED.test(text) && !/\biteration\b/i.test(text) && !FIRST_PERSON.test(text);
  return fits && !WARNING_MARK.test(mark) && !/\bT\d+\b|\?/.test(text);
}

const TOOL_LABEL =
  "Exec|Bash|Shell|Terminal|Process|Read|Write|Edit|Grep|Glob|Browser|Canvas|Cron|Apply Patch|Tool(?: Call)?|Sub-?agents?|" +
  "(?:Web|Memory|Session) ?(?:Search|Fetch|Get|Send|History|Status)|Code Execution";
/** An emoji, then a tool's name with its argument. If the name is an ordinary word, the argument must be in quotes. */
const TOOL_CALL = new RegExp(
  `^(?:[${EMOJI}]{1,8}|${SHORTCODE}) ?[*\`]{0,2}(?:` +
    String.raw`[a-z]\w{1,60}[*\`]{0,2}(?:: ["“\`].*["”\`…)]$|(?<!ed|ing)(?:\.{3}|…)$|\(.*\)$)|` +
    String.raw`[a-z]+(?:_{1,2}[a-z\d]+){1,8}[*\`]{0,2}(?:: \S+)?$|` +
    String.raw`(?:${TOOL_LABEL})[*\`]{0,2}(?:$|\(.*\)$|: (?!.*(?:[.!?]$|\b(?:I|we|is|are|was|were)\b))))`,
);
const LONGEST_TOOL_LINE = 500;
const RESULT_MARK = /^(?:✅|✔|☑|❌|⚠|🚨|👍|🎉|❓|🤔)/;

function isToolProgress(text: string): boolean {
  const isCall = (line: string): boolean =>
    line.length <= LONGEST_TOOL_LINE && TOOL_CALL.test(line) && !RESULT_MARK.test(line);
  if (/^\w/.test(text) || !isCall(text.split("\n", 1)[0] ?? "")) return false;
  return text.split("\n").every((line) => isCall(line.trim()));
}

const LONGEST_BANNER = 1500;

/** The kind of gateway line that a text has the shape of, if any. The caller removes the prefix and mentions first. */
export function gatewayShapeOf(text: string): GatewayLineKind | null {
  if (isToolProgress(text)) return "progress";
  if (text.length > LONGEST_BANNER) return null;
  const mark = LEAD.exec(text)?.[0] ?? "";
  const words = text.slice(mark.length);
  return isBusyLine(mark, words) ? "busy" : isErrorBanner(mark, words) ? "error" : null;
}

/** Words for an error, or for trying again, in widely used languages. */
const ERROR_WORD = anyOf(
  "sorry|unable|can(?:not|['’]t)|not available|quota|credits|maintenance|come back later",
  "error|erro\\b|erreur|fehler|fehlgeschlagen|failed|unavailable|try again|später|erneut|nicht verfügbar|indisponi|no (?:está )?disponible",
  "non disponibile|réessay|intént|de nuevo|novamente|riprova|opnieuw|ponownie|błąd|ошибк|недоступ|повторите|позже|tekrar dene|coba lagi",
  "错误|錯誤|失败|不可用|重试|稍后|エラー|再試行|利用できません|오류|다시 시도|خطأ|त्रुटि",
);

/** Whether a text, in any language, has a warning mark or a word for an error. That alone does not make it a banner. */
export function soundsLikeError(text: string): boolean {
  return WARNING_MARK.test(text) || ERROR_WORD.test(text) || GATEWAY_COMMAND.test(text);
}

const SPENT_QUOTA =
  /quota|\bcredits?\b|\bbilling\b|\btop (?:it )?up\b|\b(?:usage|session|weekly|daily|monthly|\d+-hour|spend\w*|your) limit/i;

/** Whether an error banner says that a quota is used up, which does not end in a few minutes as other faults may. */
export const saysQuotaIsSpent = (banner: string): boolean => SPENT_QUOTA.test(banner);

/** Whether a text says "I" or "we", asks a question or names a task, as no banner does. Only English is known. */
export const isFirstPerson = (text: string): boolean => FIRST_PERSON.test(text);
