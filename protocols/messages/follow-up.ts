import { answerIn } from "../tasks/answers.ts";
import { heldOf, heldWords } from "../tasks/held.ts";
import { rememberRequest } from "../tasks/requests.ts";
import type { Handle } from "../team.ts";
import { code } from "../text.ts";
import { listed } from "../words.ts";
import { applyAnswer } from "./held-answers.ts";
import { hintByState } from "./state-hints.ts";
import type { Turn } from "./turn.ts";

/** Says, the first time that its sender writes something else, that a statement is still held. */
function passOver(turn: Turn): void {
  const { held } = turn.desk.records;
  for (const statement of held.list(heldOf.sender(turn.by.handle))) {
    if (statement.passedOver || statement.message === turn.message.id) continue;
    held.put({ ...statement, passedOver: true });
    if (turn.reading.statements.length > 0) continue;
    const ids = statement.tasks.map(code).flatMap((id, i) => (i === 0 ? [id] : [" or ", id]));
    const question =
      statement.question === "finished"
        ? `all of ${listed(statement.tasks)} is finished`
        : "it means one of your tasks";
    turn.echo(
      [`The ${heldWords(statement, 40)} has still changed nothing. If ${question}, write just `, ...ids],
      ...statement.tasks,
    );
  }
}

/**
 * Deals with what a new message means beyond its statements. It may answer the referee's question, ask the members in
 * `named` for something, or say in plain words what needs a tag. An edit is not `isNew`.
 */
export function followUp(turn: Turn, named: readonly Handle[], isNew: boolean): void {
  const { desk, message, reading } = turn;
  const { noise, statements } = reading;
  if (message.role === "shared" || (noise !== null && noise !== "ack")) return;
  // An edit that removes a statement does not turn the message into an answer or a request.
  const isProse = statements.length === 0 && message.applied === undefined;
  const answer = isNew && isProse && desk.records.held.size > 0 ? answerIn(turn) : undefined;
  if (answer) return applyAnswer(turn, answer);
  if (isNew && desk.records.held.size > 0) passOver(turn);
  if (isProse && noise === null) rememberRequest(turn, named);
  hintByState(turn);
}
