import { TRANSLATED_NONE } from "./translations.ts";

const NONE = new RegExp(`^(?:no|none|nothing|zero|0|nil|sin|sem|pas|${TRANSLATED_NONE})$`);
/** Words for an alarm, its state and a span of time. With no other word, a text names no fault. */
const ABOUT_ALARMS = new Set(
  `emergency emergencies incident incidents alert alerts alarm alarms sos issue issues problem problems outage outages event events
  active open new current currently ongoing outstanding pending known critical urgent major unresolved raised reported sent triggered
  needed required detected to report raise flag escalate there are is were was we have i at the this in for of or so far right now time moment present
  today tonight overnight yesterday week month shift period night morning last past since standup update 24h 24 hours
  emergencia emergencias incidente incidentes alerta alertas activa activas activo activos hay hoy por ahora
  emergência emergências ativa ativas hoje urgence urgences d en cours aujourd hui notfall notfälle aktiven offenen vorfälle heute
  emergenza emergenze attiva oggi сегодня активных инцидентов`.split(/\s+/),
);
const CLAUSE_END = /[,;.!(—–]| - /;
const ALL_WELL =
  /^(?:\W|all|everything|systems?|services?|is|are|good|fine|ok|clear|quiet|green|normal|nominal|healthy|stable|operational|running|smoothly){0,60}$/i;

/** Whether the text of an SOS says only that there is none, as in `SOS: no active emergencies`. */
export function saysNoEmergency(text: string): boolean {
  if (text.length > 150) return false;
  const [clause = ""] = text.split(CLAUSE_END, 1);
  const words = clause.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const namesNoFault = words.every((word) => NONE.test(word) || ABOUT_ALARMS.has(word));
  return namesNoFault && words.some((word) => NONE.test(word)) && ALL_WELL.test(text.slice(clause.length));
}
