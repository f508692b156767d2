import { hintAboutProseVerdict } from "../approvals/prose-answers.ts";
import { heldEnd, heldLabel, joinList } from "../context/formatting.ts";
import type { MessageContext } from "../context/message-context.ts";
import type { Handle } from "../core/team.ts";
import { code } from "../core/text.ts";
import { saysFinished, saysUnfinished } from "../matching/status-phrases.ts";
import { heldGroup } from "../records/held-statement.ts";
import { ownTasks } from "../task-choice/candidates.ts";
import { rememberRequest } from "../task-choice/plain-requests.ts";
import { findMentionedTask } from "../task-choice/remarks.ts";
import { findAnswers } from "../task-statements/answers.ts";
import { answerRefusedClaim } from "../task-statements/take-over.ts";
import { markAskedAgain, questionOf } from "../tasks/held-statements.ts";
import { echoSosStillPages } from "./alarm-hints.ts";
import { hintAboutOwnersCancel } from "./cancel-hints.ts";
import { hintAboutDisputedDone, hintAboutReview } from "./finished-work-hints.ts";
import { applyAnswer } from "./held-answers.ts";
import { echoOwnerNotPaged, echoRequestStillWaits } from "./owner-request-hints.ts";
import { hintByState } from "./state-hints.ts";
import { hintAboutTakeOver } from "./task-hints.ts";

/** Says, the first time that its sender writes something else, that a statement is still held. */
function remindOfHeld(incoming: MessageContext): void {
  const { held } = incoming.ctx.records;
  for (const statement of held.list(heldGroup.sender(incoming.by.handle))) {
    if (statement.passedOver || statement.message === incoming.message.id) continue;
    held.put({ ...statement, passedOver: true });
    if (incoming.parsed.statements.length > 0) continue;
    const ids = statement.tasks.map(code).flatMap((id, i) => (i === 0 ? [id] : [" or ", id]));
    const { question, tasks } = statement;
    const condition =
      question === "finished" ? `all of ${joinList(tasks)} is ${heldEnd(statement)}` : "it means one of your tasks";
    const lead = `The ${heldLabel(statement, 40)} has still changed nothing. If ${condition}, write just `;
    incoming.echo([lead, ...ids, ". If not, write ", code("no")], ...tasks);
  }
}

/** Asks once more about a held DONE, where its sender says later in plain words that the work is finished. Says whether it did. */
function hintAboutHeldDone(incoming: MessageContext): boolean {
  const { ctx, by, at } = incoming;
  const { held, tasks, idempotency } = ctx.records;
  const text = incoming.text.slice(0, 600);
  if (!saysFinished(text) || saysUnfinished(text)) return false;
  const spoken = findMentionedTask(incoming, text, ownTasks(incoming));
  const statement = held
    .list(heldGroup.sender(by.handle))
    .filter((each) => each.type === "done" && (!spoken || each.tasks.includes(spoken.id)))
    .findLast((each) => each.passedOver || each.tasks.some((id) => tasks.getOpen(id)?.stall?.stage));
  if (!statement || idempotency.get(`hint ${statement.id}`)) return false;
  idempotency.put({ id: `hint ${statement.id}`, at });
  incoming.hints.push({ text: questionOf(ctx, markAskedAgain(ctx, statement)), about: statement.tasks });
  return true;
}

/**
 * Deals with what a new message means beyond its statements. It may answer the referee's question, ask the members in
 * `named` for something, or say in plain words what needs a tag. An edit is not `isNew`.
 */
export function applyFollowUp(incoming: MessageContext, named: readonly Handle[], isNew: boolean): void {
  const { ctx, message, parsed } = incoming;
  const { noise, statements } = parsed;
  if (message.role === "shared" || (noise !== null && noise !== "ack")) return;
  // An edit that removes a statement does not turn the message into an answer or a request.
  const isProse = statements.length === 0 && message.applied === undefined;
  const answers = isNew && isProse && ctx.records.held.size > 0 ? findAnswers(incoming) : [];
  for (const answer of answers) applyAnswer(incoming, answer);
  if (answers.length > 0) return;
  if (isNew && isProse && incoming.by.role === "owner") {
    hintAboutProseVerdict(incoming, named);
    hintAboutOwnersCancel(incoming);
    echoSosStillPages(incoming);
  }
  if (isNew && ctx.records.held.size > 0 && !(isProse && hintAboutHeldDone(incoming))) remindOfHeld(incoming);
  if (isProse && noise === null) rememberRequest(incoming, named);
  const isAgentsNews = isNew && incoming.by.role === "agent";
  const isReport = statements.length > 0 && statements.every(({ type }) => type === "report");
  if (isAgentsNews && isProse && noise === null) answerRefusedClaim(incoming, named);
  if (isAgentsNews && (isProse || isReport)) hintAboutDisputedDone(incoming);
  if (isAgentsNews && isProse) {
    hintAboutReview(incoming);
    hintAboutTakeOver(incoming);
    echoRequestStillWaits(incoming);
  }
  if (isAgentsNews) echoOwnerNotPaged(incoming);
  hintByState(incoming);
}
