import { anyOf, WAIT_MARK, WARNING_MARK } from "./gateway-marks.ts";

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
    "non-retryable (?:client )?error \\(|max retries \\(\\d|(?:api failed|rate limited) after \\d+ retries|error (?:calling llm|processing message):|" +
    "(?:failed to authenticate\\. api error|error code): [45]\\d\\d(?: -)? \\{|llm error \\w+_error|proxy (?:error \\(|connection (?:closed|error))|" +
    "(?:error: )?all providers\\S* failed|model fallback:|no response from (?:provider|remote agent)\\b|" +
    "(?:the )?agent (?:run )?failed before (?:producing a )?reply|error during compaction:|all models failed|claude (?:ai )?usage limit reached|" +
    "you(?:['’]ve| have)? (?:hit|reached|exceeded) your (?:\\w{1,12} ){0,2}(?:limit|quota)|" +
    "(?:your )?credit balance (?:is )?too low|sorry, i encountered an error|this model's maximum context length|" +
    "(?:error: )?(?:stream (?:error:|disconnected before)|exceeded retry limit,|unexpected status [45]\\d\\d[\\w ]{0,24}:)|" +
    '(?:(?:error:? |http )?[45]\\d\\d:? )?\\{ ?"(?:type" ?: ?"error"|error" ?:)|http [45]\\d\\d:? \\w+_error)',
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
/** OpenClaw names a provider, which may have any name, and says how it stands. These endings tell that from an agent's news. */
const PROVIDER_STATE = anyOf(
  String.raw`^(?!(?:the|my|our|your|this|that|it) )[\w.-]{2,30}(?: [\w.-]{1,20}){0,2} (?:(?:is|has)(?:n['’]t)? [\w ]{4,40}\. please wait a moment before trying again\.|` +
    String.raw`rejected the request \W+looks like a billing issue on the account\.|can['’]t find the model you['’]re using)`,
  String.raw`^[\w.-]{2,30}/[\w./:@-]{2,60} request failed(?: \([\w ,]{3,60}\))?\.(?:$| (?:this is usually|re-?auth|check))`,
);
/** A gateway's own parts, where they open a line that tells of their failure. */
const OWN_PART_FAILS = anyOf(
  String.raw`^(?:(?:the|a) )?(?:(?:local|cloud) )?worker (?:task timed out\. please|inference|could not \w+ (?:the model|authoritative))`,
  String.raw`^(?:heartbeat check failed before|preflight compaction required|cli (?:turn|subprocess)(?: \(routing \S+\))?: (?:timed out|no output))`,
  String.raw`^(?:the task stopped responding\. check for|another sign-in is still in progress\. wait|chat stopped as a precaution)`,
  String.raw`^(?:i finished the turn, but it did not produce|the provider refused this request(?:\.| \()|\W{0,3}estimated cost of these empty attempts)`,
);

const FAILURE = anyOf(
  String.raw`\b(?:fail|error|reject|refus|den(?:y|ied)|expire|exceed|exhaust|overload|overflow|unavailable|unreachable|invalid)`,
  String.raw`\b(?:missing|malformed|unfinished|conflict|interrupt|disconnect|dropped|abort|revoked|disabled|stopped|lost|stuck|limit|unable)`,
  String.raw`\b(?:tim(?:ed|ing) out|timeout|too (?:long|large|many|low)|went wrong|at capacity|r[au]n out|used up|problem|issue|busy|full|empty)`,
  String.raw`n['’]t\b|\b(?:not|cannot|no|away|slow down|break|inactive|restarting|high (?:load|demand))\b`,
);
/** Words that can only be about the agent's own runtime. */
const RUNTIME = anyOf(
  String.raw`\b(?:ai|llm|model) (?:model )?(?:service|provider|backend|request|endpoint|stream|response|switch|login|connection)|^agent (?:run|turn)|\bapi provider`,
  String.raw`\b(?:selected|configured|requested|attempted) models?\b|\bcontext (?:window|limit|overflow)|\b(?:auto-)?compaction`,
  String.raw`\byour (?:request|message|prompt|api key|plan|provider)\b(?! (?:would|for|to|about)\b)|\btool calls?\b`,
  String.raw`\bthis (?:conversation|turn|reply|chat|model)\b|\bbefore reply|\bsaved logins?\b|\b(?:fresh|new|clean) (?:session|conversation|attempt)`,
  String.raw`\b(?:from|to|reached) (?:the )?(?:model|provider)(?:$|[,.:]| [—(]| (?:for|dropped|issue))|\bprevious (?:provider issue|run is)|\bfallback providers? configured`,
  String.raw`^(?:primary )?(?:model|provider) (?:return\w+ (?:no|empty)|failed [—–-]|unreachable|stream)|\bmodel (?:can['’]t be reached|didn['’]t answer|failure)`,
  String.raw`^(?:the )?agent (?:run|couldn['’]t)|\b(?:reply|response) was generated|\byour (?:current task|sign-in|\S+ account has)`,
  String.raw`\bcompress(?:ion (?:summary|attempt)|ed \d+ → \d+ messages)|~[\d,]+ tokens|^auxiliary \w+`,
  String.raw`^(?:openclaw|hermes|claude|codex)(?: code)? (?:could not|integration)|\bapi key used to connect|\b(?:openclaw|hermes) app settings`,
);
/** Words that may be about the runtime. With a word before them, as in "the payment gateway", they are about the work. */
const MAYBE_RUNTIME = anyOf(
  String.raw`(?:^|\b(?:the|this|your|that|for) )(?:model|provider|gateway|session|request|agent|assistant|api key|account|conversation|bot)s?\b`,
  String.raw`\b(?:openclaw|hermes|codex|claude|anthropic|openai|gemini|openrouter|nous portal)\b`,
);
/** What a banner tells its reader to do. Each kind counts once. */
const ADVICE = [
  /\b(?:try(?:ing)?(?: \w+){0,3} again|(?:please|then|and|or) (?:retry|resend)|send(?: \w+){1,2} again|retry (?:in|after|later|shortly))\b/i,
  /\bplease (?:wait|try)\b|\bwait a (?:moment|few|minute)|\bin a (?:moment|few)\b|\bresets? (?:in|at|\d)/i,
  /\b(?:another|different|larger[\w-]*) model|\bswitch models?\b|\b(?:sign|log) in again|re-?auth|\btop (?:it )?up\b|\bcheck your\b/i,
];
/** A gateway ends a line by saying what it tries next, with no word of where. */
const NEXT_ATTEMPT =
  /\b(?:trying|switching to) fallback(?: provider)?(?:\.{3}|…)$|\bswitch(?:ing|ed) to fallback: \S*\d|\bwaiting [\d.]+s \(attempt \d/i;
/** A gateway passes on its provider's own words, points to its log, or ends the run. */
const CITES_ITS_RUNTIME = /^Provider said: |\bcheck gateway logs\b|\bcurrent task will be interrupted/m;
const GATEWAY_COMMAND =
  /\b(?:[Uu]se|[Tt]ry|[Rr]un|[Ss]end|[Tt]ype|or|with) `?\/(?:new|reset|retry|model|compact|compress|login|stop|think|usage|upgrade)(?![\w/-]|\.\w| on | page)|`(?:openclaw|hermes|codex|claude) \w/;
/** A banner is impersonal. A plan, a consequence, a question or a task's id shows that the agent wrote it. */
const FIRST_PERSON =
  /\bI(?:['’](?:m|ll|d|ve(?! reset))| (?!couldn|could not|can['’]t|cannot|encountered))|\b(?:[Ww]e|[Mm]y|[Oo]ur(?! conversation)|me|FYI|[Hh]eads.up|T\d+)\b|\?(?:\s|$)|, so (?!this|your|the model)/;
const NEWS =
  /\b(?:fixed|resolved|recovered|is back|works? (?:now|again)|turned out|root cause|yesterday|earlier today|last night)\b/i;
const SIGN_IN_FAILURE =
  /^(?:couldn['’]t|could not|unable to) (?:sign in|connect|reach)\b.*\b(?:saved login|ai service)|^\S+ isn['’]t accepting your/i;
/** What may follow an error's name in a banner, besides advice. */
const TECHNICAL_DETAIL =
  /^(?:[\s.!]*$|\s*[:.(—–-]?\s*[{([]| for (?:model|gpt|claude|org)|[:.] (?:prompt|request id|retrying in))/i;

const ENDS_THE_NAME = /^(?:\n|\s?[.:!,·∙—–-])/;
/** After an error's name, these words say where in the work it happened. */
const SAYS_WHERE = /^ (?:on|in|from|at|by) (?!(?:the )?(?:model|provider))/;

const ANY_ADVICE = anyOf(...ADVICE.map(({ source }) => source));

/** Whether a text, which `mark` opens, is what a gateway posts when its model has failed. */
export function isErrorBanner(mark: string, text: string): boolean {
  if (PROVIDER_STATE.test(text) || OWN_PART_FAILS.test(text)) return true;
  const command = GATEWAY_COMMAND.test(text);
  const marked = WARNING_MARK.test(mark) || WAIT_MARK.test(mark);
  if ((marked && NEXT_ATTEMPT.test(text)) || (CITES_ITS_RUNTIME.test(text) && RUNTIME.test(text))) return true;
  const opening = (MACHINE_OPENING.exec(text) ?? LIBRARY_ERROR.exec(text) ?? GOOGLE_STATUS.exec(text))?.[0] ?? "";
  const name = OPENS_WITH_ERROR_NAME.exec(text)?.[0];
  const failsToSignIn = SIGN_IN_FAILURE.test(text);
  if (!(command || marked || opening || name || failsToSignIn || ANY_ADVICE.test(text))) return false;
  // Some gateways say "I" too, but then they also name one of their commands.
  if (!(marked && command) && (FIRST_PERSON.test(text.slice(opening.length)) || NEWS.test(text))) return false;
  if (opening) return true;
  const advice = ADVICE.filter((kind) => kind.test(text)).length;
  const rest = text.slice(name?.length);
  if (name && (TECHNICAL_DETAIL.test(rest) || (ENDS_THE_NAME.test(rest) && (advice > 0 || command)))) return true;
  const subject = (RUNTIME.test(text) ? 2 : 0) + (MAYBE_RUNTIME.test(text) ? 1 : 0) + (command ? 2 : 0);
  const manner = (marked ? 1 : 0) + Math.min(advice, 2) + (command || (name && !SAYS_WHERE.test(rest)) ? 1 : 0);
  if (failsToSignIn && subject > 0) return true;
  return subject > 0 && manner > 0 && subject + manner >= 3 && (FAILURE.test(text) || (marked && advice > 0));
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
