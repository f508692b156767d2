import { heldLabel, joinList } from "../context/formatting.ts";
import type { MessageContext } from "../context/message-context.ts";
import type { Handle } from "../core/team.ts";
import { code } from "../core/text.ts";
import { heldGroup } from "../records/held-statement.ts";
import { rememberRequest } from "../task-choice/plain-requests.ts";
import { findAnswer } from "../task-statements/answers.ts";
import { applyAnswer } from "./held-answers.ts";
import { hintByState } from "./state-hints.ts";

/** Says, the first time that its sender writes something else, that a statement is still held. */
function remindOfHeld(incoming: MessageContext): void {
  const { held } = incoming.ctx.records;
  for (const statement of held.list(heldGroup.sender(incoming.by.handle))) {
    if (statement.passedOver || statement.message === incoming.message.id) continue;
    held.put({ ...statement, passedOver: true });
    if (incoming.parsed.statements.length > 0) continue;
    const ids = statement.tasks.map(code).flatMap((id, i) => (i === 0 ? [id] : [" or ", id]));
    const question =
      statement.question === "finished"
        ? `all of ${joinList(statement.tasks)} is finished`
        : "it means one of your tasks";
    incoming.echo(
      [`The ${heldLabel(statement, 40)} has still changed nothing. If ${question}, write just `, ...ids],
      ...statement.tasks,
    );
  }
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
  const answer = isNew && isProse && ctx.records.held.size > 0 ? findAnswer(incoming) : undefined;
  if (answer) return applyAnswer(incoming, answer);
  if (isNew && ctx.records.held.size > 0) remindOfHeld(incoming);
  if (isProse && noise === null) rememberRequest(incoming, named);
  hintByState(incoming);
}
