import { quote } from "../context/formatting.ts";
import { idsIn } from "../context/member-names.ts";
import type { MessageContext } from "../context/message-context.ts";
import { code } from "../core/text.ts";
import { saysTroubleEnded } from "../grammar/emergency-prose.ts";
import { evidenceFor, ONE_WORD, wordingOf } from "../matching/evidence.ts";
import {
  countsShort,
  saysAhead,
  saysFinished,
  saysStillFaulty,
  saysUnfinished,
  saysWithdrawn,
} from "../matching/status-phrases.ts";
import { type Incident, incidentGroup } from "../records/incident.ts";
import { HOUR } from "../time/duration.ts";
import { addHint } from "./hint-urgency.ts";

/* Hints about an SOS or an escalation that is still open. */

const ESCALATION_FRESH_FOR = 2 * HOUR;
const ALL_IS_WELL =
  /\b(?:SOS|all good|(?:we|it)['’](?:re|s) back|stand down|(?:works|working|fine|up) (?:now|again)|sorted)\b/i;

/** Work goes on while an escalation is open, so most of what its sender writes is not about its end. */
function mayEndEscalation(incoming: MessageContext, { id, raised, openedAt }: Incident, isProse: boolean): boolean {
  const text = incoming.text.slice(0, 1000);
  if (/escalat/i.test(text)) return true;
  if (!isProse) return false;
  if (idsIn(text, "I").includes(id) || saysWithdrawn(text)) return true;
  if (evidenceFor(wordingOf(text), { title: raised?.issue ?? "" }).inTag >= ONE_WORD) return true;
  return !saysAhead(text) && (saysFinished(text) || incoming.at - openedAt <= ESCALATION_FRESH_FOR);
}

/** An agent that says that the fault goes on need not be woken to hear that its alarm does. */
export const saysItGoesOn = (text: string): boolean =>
  (saysUnfinished(text) || saysStillFaulty(text) || countsShort(text)) && !saysTroubleEnded(text);

/** Tells the sender of each of its open alarms, once as a hint and once as an echo at most. */
export function hintAboutAlarms(incoming: MessageContext, isProse: boolean): void {
  const { ctx, by, at } = incoming;
  const { incidents, idempotency } = ctx.records;
  const isPaging = ({ kind, status }: Incident): boolean => kind === "sos" && status === "open";
  for (const incident of incidents.listNewest(incidentGroup.raisedBy(by.handle), 2)) {
    const { id, kind, raised, openedAt } = incident;
    if (kind !== "sos" && !mayEndEscalation(incoming, incident, isProse)) continue;
    if (incoming.about.has(id) || at <= openedAt) continue;
    const [hinted, echoed] = idempotency.getAll([`hint ${id}`, `echo ${id}`]);
    const urgency =
      isProse && isPaging(incident) && !hinted && !saysItGoesOn(incoming.text.slice(0, 1000)) ? "hint" : "echo";
    if (urgency === "echo" && echoed) continue;
    idempotency.put({ id: `${urgency} ${id}`, at });
    const what = `${id} ${quote(raised?.issue || kind, 60)} is still ${isPaging(incident) ? "paging the owners" : "open"}`;
    addHint(incoming, urgency, [`${what}. Once it is over, write `, code(`[RESOLVED: ${id}]`)], [id]);
  }
}

/** Tells an owner who speaks of an SOS's end in plain words, once, that it still pages. */
export function echoSosStillPages(incoming: MessageContext): void {
  const { ctx, at } = incoming;
  const { incidents, idempotency } = ctx.records;
  const text = incoming.text.slice(0, 600);
  if (saysAhead(text) || saysItGoesOn(text) || !(saysTroubleEnded(text) || ALL_IS_WELL.test(text))) return;
  const sos = incidents.getNewest(incidentGroup.kind("sos"));
  if (sos?.status !== "open" || sos.room !== incoming.room || sos.readers || incoming.about.has(sos.id)) return;
  if (idempotency.get(`owner echo ${sos.id}`)) return;
  idempotency.put({ id: `owner echo ${sos.id}`, at });
  incoming.echo([`${sos.id} is still paging the owners. If it is over, send `, code(`/resolve ${sos.id}`)], sos.id);
}

/** A second SOS in other words is a second incident, though its sender may have meant the first. */
export function hintAboutSecondSos({ ctx, by, about, echoes }: MessageContext): void {
  const raised = ctx.records.incidents
    .listNewest(incidentGroup.raisedBy(by.handle), 3)
    .filter(({ kind }) => kind === "sos");
  const [first, second] = raised;
  if (raised.length !== 2 || !first || !second || !about.has(second.id) || second.openedAt !== ctx.now) return;
  const text = `That SOS is ${second.id}. ${first.id} ${quote(first.raised?.issue ?? "", 60)} is open too, and each needs its own `;
  echoes.push({ text: [text, code("[RESOLVED: <id>]")], about: [second.id, first.id] });
}
