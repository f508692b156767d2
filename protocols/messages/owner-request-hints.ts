import type { MessageContext } from "../context/message-context.ts";
import { code } from "../core/text.ts";
import { saysRequest, saysWithdrawn, sentencesOf } from "../matching/status-phrases.ts";
import { incidentGroup } from "../records/incident.ts";
import { taskGroup } from "../records/task.ts";
import { ownersWaitedFor } from "../task-statements/blocked-owners.ts";

/* An agent may take its plain words to an owner for a page, or for the withdrawal of a request. */

const PAGES_NOBODY = new Set(["report", "decline", "release"]);

/** Says that nobody was paged, where an agent that cannot go on asks an owner for something outside a tag that pages. */
export function echoOwnerNotPaged(incoming: MessageContext): void {
  const { ctx, by, message, parsed } = incoming;
  const { tasks, incidents } = ctx.records;
  const { statements, mentions } = parsed;
  if (!mentions.some((each) => ctx.team.owners.has(each)) || !statements.every(({ type }) => PAGES_NOBODY.has(type)))
    return;
  const asking = sentencesOf(message.text.slice(0, 1000)).filter((each) => saysRequest(each) || /\bneed/i.test(each));
  const [owner] = ownersWaitedFor(ctx, asking.join("\n"));
  const hasAsked = [incidentGroup.raisedBy, incidentGroup.approvalsOf].some(
    (group) => incidents.count(group(by.handle)) > 0,
  );
  const inHand = tasks.listNewest(taskGroup.inHand(by.handle), 4);
  const blocked = inHand.find(({ status }) => status === "blocked");
  if (!owner || hasAsked || inHand.some((task) => task.incidents?.blocked)) return;
  // Other talk with an owner is only talk.
  if (statements.length === 0 && !blocked) return;
  const lead = `That has not paged ${owner}. To page them, write `;
  if (!blocked) return incoming.echo([lead, code("[ESCALATE: <issue>]")]);
  incoming.echo([lead, code(`[BLOCKED: ${blocked.id} need ${owner} to <what>]`)], blocked.id);
}

/** Says that a request for approval still waits, where its sender withdraws it in plain words. */
export function echoRequestStillWaits(incoming: MessageContext): void {
  const { ctx, by, message } = incoming;
  const request = ctx.records.incidents.getNewest(incidentGroup.approvalsOf(by.handle));
  const withdraws = (sentence: string): boolean => saysWithdrawn(sentence) && /approv|request/i.test(sentence);
  if (request && sentencesOf(message.text.slice(0, 600)).some(withdraws))
    incoming.echo(
      [`${request.id} can still be approved. To withdraw it, write `, code(`[CANCEL: ${request.id}]`)],
      request.id,
    );
}
