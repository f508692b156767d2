import { fieldLines, fileNames, quote } from "../context/formatting.ts";
import { idsIn } from "../context/member-names.ts";
import type { MessageContext } from "../context/message-context.ts";
import { code } from "../core/text.ts";
import type { Statement } from "../grammar/statement.ts";
import { unsharedTerms } from "../matching/overlap.ts";
import { phraseOf } from "../matching/phrase.ts";
import { type Incident, incidentGroup } from "../records/incident.ts";
import { repeatAlarm } from "./add-fault.ts";
import { startPaging } from "./lifecycle.ts";
import { revisionOf } from "./shown-pages.ts";

/** The sender's open SOS that an update is about: the one that it names or replies to, or else the latest. */
export function sosUpdatedBy({ ctx, by, message, repliedAbout }: MessageContext): Incident | undefined {
  const own = ctx.records.incidents.list(incidentGroup.raisedBy(by.handle)).filter(({ kind }) => kind === "sos");
  const named = [...idsIn(message.text, "I"), ...repliedAbout];
  return own.find(({ id }) => named.includes(id)) ?? own.toSorted((a, b) => a.openedAt - b.openedAt).at(-1);
}

/** Adds an `SOS update:` to its incident. It pages as a repeat of that SOS would, or at once if it is worse or new. */
export function applySosUpdate(incoming: MessageContext, { subject, fields }: Statement, before: Incident): void {
  const { ctx, by, message } = incoming;
  const { id } = before;
  const news = subject || message.text;
  const lines = fieldLines({ Update: news, "Update's files": fileNames(message) });
  const details = [...before.details.filter((line) => !/^Update(?:'s files)?:/.test(line)), ...lines];
  incoming.understood(id, "alarm");
  ctx.journal(id, "incident.repeated", `${by.handle} sent an update: ${quote(news, 300)}`, incoming.cause);
  // Several words that the incident has not had may tell of another fault, which no acknowledgement has covered.
  const isNews = unsharedTerms(phraseOf(news), [before.summary, ...before.details].map(phraseOf)).length >= 3;
  const isWorse = fields.followUp === "worse";
  const revised = { ...before, details, revision: revisionOf(before) + 1 };
  if (isWorse || isNews) startPaging(ctx, revised, isWorse ? "now worse" : "with news");
  else repeatAlarm(ctx, { ...before, details });
  const advice = `That update was added to ${id}. For another emergency, send a new SOS. Once ${id} is over, write `;
  incoming.echo([advice, code(`[RESOLVED: ${id}]`)], id);
}
