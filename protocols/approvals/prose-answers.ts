import { quote } from "../context/formatting.ts";
import { idsIn } from "../context/member-names.ts";
import type { MessageContext } from "../context/message-context.ts";
import type { Handle } from "../core/team.ts";
import { code } from "../core/text.ts";
import { incidentGroup, isApproval } from "../records/incident.ts";
import { soundsLikeVerdict } from "./reply-words.ts";
import { refuseAnswer } from "./verdict.ts";

const MOST_WEIGHED = 20;
const MOST_NAMED = 3;

/** Talk never answers a request for approval. An owner who seems to answer one is told, once, which command does. */
export function hintAboutProseVerdict(incoming: MessageContext, named: readonly Handle[]): void {
  const { ctx, by, at } = incoming;
  const { incidents, idempotency } = ctx.records;
  const waiting = incidents.listNewest(incidentGroup.kind("approval"), MOST_WEIGHED).filter(isApproval);
  const text = incoming.text.slice(0, 300);
  if (waiting.length === 0 || !soundsLikeVerdict(text)) return;
  const inText = text.toLowerCase().match(/[\w-]+/g) ?? [];
  const addressed = [...named, ...inText.filter((word) => ctx.team.agents.has(word))];
  const ids = idsIn(text, "I");
  const meant = waiting
    .filter((request) => request.openedAt <= at && !refuseAnswer(ctx, request, by.handle))
    .filter(({ id }) => ids.length === 0 || ids.includes(id))
    .filter(({ approval }) => addressed.length === 0 || addressed.includes(approval.agent));
  for (const { id, approval } of meant.slice(-MOST_NAMED)) {
    const key = `hint ${id} ${by.handle}`;
    if (idempotency.get(key)) continue;
    idempotency.put({ id: key, at });
    const lead = `${id} ${quote(approval.text, 80)} from ${approval.agent} is still waiting, since talk does not answer it. Send `;
    incoming.notify([lead, code(`/approve ${id}`), " or ", code(`/deny ${id}`)], id);
  }
}
