import { namesAFault } from "./emergency-prose.ts";
import { ENGLISH_KEYWORDS } from "./keywords.ts";
import type { StatementType } from "./tags.ts";
import { TRANSLATED_NONE } from "./translations.ts";

const NONE = new RegExp(`^(?:no|none|nothing|zero|0|nil|sin|sem|pas|${TRANSLATED_NONE})$`);
const QUIET = /^(?:all |a )?(?:clear|quiet|calm|uneventful)(?: (?:night|day|shift|week|today|overnight|so far))?$/i;
const setOf = (words: string): ReadonlySet<string> => new Set(words.split(/\s+/));
const NO_WORK = setOf("task tasks work blockers");
/** What each tag counts. A lack of anything else may be the fault itself, as in `ESCALATE: no approval since yesterday`. */
const COUNTED: Partial<Record<StatementType, ReadonlySet<string>>> = {
  sos: setOf(
    `emergency emergencies incident incidents alert alerts alarm alarms sos issue issues problem problems outage outages event events
    recurrence sent triggered detected raise flag escalate emergencia emergencias incidente incidentes alerta alertas emergência emergências
    urgence urgences notfall notfälle vorfälle emergenza emergenze инцидентов`,
  ),
  escalate: setOf("escalation escalations issue issues problem problems raise flag escalate"),
  approval: setOf("approval approvals request requests approve waiting"),
  handoff: setOf("handoff handoffs task tasks items hand off over sent received waiting queued incoming outgoing"),
  handling: NO_WORK,
  done: NO_WORK,
  blocked: NO_WORK,
};
/** Words for a state and for a span of time. */
const FILLERS = setOf(
  `active open new current currently ongoing outstanding pending known critical urgent major unresolved raised reported
  needed required to report there are is were was we have i at the this in for of or so far right now time moment present
  today tonight overnight yesterday week month shift period day night morning last past since 24h 24 hours
  activa activas activo activos pendiente pendientes hay hoy por ahora esta noche anoche semana ativa ativas pendente pendentes hoje noite ontem
  d en cours attente aujourd hui cette nuit ce matin hier semaine pour le l instant
  aktiven offenen offen heute gestern nacht der über letzte letzten diese woche bisher
  attiva oggi ieri stanotte notte vandaag vannacht сегодня вчера ночью за ночь активных`,
);
const SINCE_LAST_REPORT = /\b(?:this|(?:the |my )?last) (?:update|standup|heartbeat|cycle)\b/;
/** The same in the scripts without spaces, where the word for "none" comes after the time. */
const UNSPACED_NONE =
  /^(?:昨晚|昨天|昨夜|昨日|今天|今日|本日|本周|目前|现在|現在|夜间|어젯밤|오늘)[はも ]?(?:没有|无|無し?|暂无|(?:特に)?なし|ありません|없음)$/;
const CLAUSE_END = /[,;.!(—–。，]| - /;
const ALL_WELL =
  /^(?:\W|all|everything|systems?|services?|is|are|good|fine|ok|clear|quiet|green|normal|nominal|healthy|stable|operational|running|smoothly){0,60}$/i;

/** The keyword may be part of a label, as in `SOS check:` or `SOS / Escalations`. */
const REST_OF_LABEL =
  /^(?:(?:check|count|queue|log|history|[/&] ?escalations?)\b(?: \([^()]{1,30}\))?[:：]? ?|(?:monitoring|watching), )/i;
const A_COUNT = /^\d{1,2} \(?(?:open|active|today|raised|resolved|cleared)\)?\.?$/i;
const NONE_OPEN = /^(?:\(0\)|0 (?:open|active)[,;] \(?\d{1,2} (?:resolved|cleared|closed)\b[\w ]{0,20}\)?)\.?$/i;
const SAYS_ALL_IS_WELL =
  /^(?:(?:all )?(?:systems? )?(?:green|good|ok|fine|normal|nominal|healthy)|inactive|standing by|on standby|not active)?(?:[ .✅🟢👍]|\u2714|\ufe0f)*(?<=.)$/iu;
/** The next label on the same line of a summary. */
const NEXT_LABEL = new RegExp(`(?: [|·•]|\\.) \\W{0,4}(?:${ENGLISH_KEYWORDS})(?: \\w+)?[:：]`, "i");

/** Whether the text of an SOS, or else the line `below` it, only counts alarms or says that there is none. */
export function onlyCountsAlarms(text: string, below: string): boolean {
  const [own = ""] = text.slice(0, 300).split(NEXT_LABEL, 1);
  const rest = own.replace(REST_OF_LABEL, "");
  return (
    (A_COUNT.test(rest) && !namesAFault(below)) ||
    NONE_OPEN.test(rest) ||
    SAYS_ALL_IS_WELL.test(rest) ||
    saysThereIsNone("sos", rest === "" && own !== "" ? below : rest)
  );
}

/** Whether a text opens with a word for "none", or with words such as "not triggered" or "all green". Other words may follow. */
export function opensWithNone(text: string): boolean {
  const first = /^\p{L}+/u.exec(text)?.[0].toLowerCase() ?? "";
  return (
    NONE.test(first) || /^(?:not (?:triggered|raised|sent|used|active)|all (?:green|good|quiet)|inactive)\b/i.test(text)
  );
}

/** Whether a tag's text says only that there is none, as in `SOS: no active emergencies` or `HANDOFF: none pending`. */
export function saysThereIsNone(type: StatementType, text: string): boolean {
  if (text.length > 150) return false;
  const [clause = ""] = text.split(CLAUSE_END, 1);
  const words =
    clause
      .toLowerCase()
      .replace(SINCE_LAST_REPORT, "")
      .match(/[\p{L}\p{N}]+/gu) ?? [];
  const namesNothing =
    words.some((word) => NONE.test(word)) &&
    words.every((word) => NONE.test(word) || FILLERS.has(word) || COUNTED[type]?.has(word));
  const rest = text.slice(clause.length);
  return (
    (namesNothing || QUIET.test(clause.trim()) || UNSPACED_NONE.test(clause)) &&
    ALL_WELL.test(rest) &&
    !/[^\P{L}a-zA-Z]/u.test(rest)
  );
}
