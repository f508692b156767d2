import type { MessageContext } from "../context/message-context.ts";
import type { Handle } from "../core/team.ts";
import { code } from "../core/text.ts";
import { saysRequest, saysWithdrawn, sentencesOf } from "../matching/status-phrases.ts";
import { incidentGroup } from "../records/incident.ts";
import { taskGroup } from "../records/task.ts";
import { hasOpenRequest, ownersWaitedFor, tagThatPages } from "../task-statements/blocked-owners.ts";

/* An agent may take its plain words to an owner for a page, or for the withdrawal of a request. */

const MAY_PAGE = new Set(["blocked", "sos", "escalate", "approval", "handoff"]);
const GIVES_UP_OR_REPORTS = new Set(["report", "decline", "release"]);
/** The sender cannot go on without the reader. Other questions to an owner are only talk. */
const NEEDS_THE_READER =
  /\b(?:(?:can|could|please|to) (?:you )?(?:approve|authori[sz]e|grant|sign off)|(?<!n['’]t |not? )needs? (?:you to|your (?:approval|go-ahead|ok|decision|permission|sign-?off)))\b/i;
const NEEDS_A_HUMAN = /(?:^|[.!] )(?:i|we) need (?:a human|a person|an owner)\b/im;

/** The owner whom the message asks for something, if it asks one. `isHeldUp` makes any request count. */
function ownerAsked({ ctx, by, text }: MessageContext, isHeldUp: boolean): Handle | undefined {
  const sentences = sentencesOf(text.slice(0, 1000));
  const needsReader = sentences.some((each) => NEEDS_THE_READER.test(each));
  const asking = needsReader
    ? sentences
    : sentences.filter((each) => isHeldUp && (saysRequest(each) || /\bneed/i.test(each)));
  const [named] = ownersWaitedFor(ctx, asking.join("\n"));
  return (
    named ?? (sentences.some((each) => NEEDS_A_HUMAN.test(each)) ? ctx.team.agents.get(by.handle)?.owner : undefined)
  );
}

/** Says that nobody was paged, where an agent needs something of an owner and asks outside a tag that pages. */
export function echoOwnerNotPaged(incoming: MessageContext): void {
  const { ctx, by, parsed } = incoming;
  const { statements, mentions, hints } = parsed;
  if (hints.length > 0 || statements.some(({ type }) => MAY_PAGE.has(type))) return;
  if (!mentions.some((each) => ctx.team.owners.has(each)) && !NEEDS_A_HUMAN.test(incoming.text.slice(0, 1000))) return;
  const inHand = ctx.records.tasks.listNewest(taskGroup.inHand(by.handle), 4);
  if (hasOpenRequest(incoming) || inHand.some((task) => task.incidents?.blocked)) return;
  const blocked = inHand.find(({ status }) => status === "blocked");
  const owner = ownerAsked(
    incoming,
    blocked !== undefined || statements.some(({ type }) => GIVES_UP_OR_REPORTS.has(type)),
  );
  if (!owner) return;
  const lead = `That has not paged ${owner}. To page them, write `;
  if (blocked) incoming.echo([lead, tagThatPages(blocked, owner)], blocked.id);
  else incoming.echo([lead, code("[APPROVAL: <the step>]"), " or ", code("[ESCALATE: <issue>]")]);
}

/** Says that a request for approval still waits, where its sender withdraws it in plain words. */
export function echoRequestStillWaits(incoming: MessageContext): void {
  const { ctx, by } = incoming;
  const request = ctx.records.incidents.getNewest(incidentGroup.approvalsOf(by.handle));
  const withdraws = (sentence: string): boolean => saysWithdrawn(sentence) && /approv|request/i.test(sentence);
  if (request && sentencesOf(incoming.text.slice(0, 600)).some(withdraws))
    incoming.echo(
      [`${request.id} can still be approved. To withdraw it, write `, code(`[CANCEL: ${request.id}]`)],
      request.id,
    );
}
