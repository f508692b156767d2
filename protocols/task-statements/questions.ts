import { heldLabel, truncate } from "../context/formatting.ts";
import type { MessageContext } from "../context/message-context.ts";
import type { Statement } from "../grammar/statement.ts";
import { compareIds } from "../ledger/id-list.ts";
import { type HeldStatement, heldGroup, type TaskStatementType } from "../records/held-statement.ts";
import type { Task } from "../records/task.ts";
import { dropHeld, questionOf } from "../tasks/held-statements.ts";
import { isPrivate } from "../visibility/readers.ts";

const MOST_NAMED = 4;
const MOST_HELD = 5;

/** Puts a held statement's question to its sender. */
export function askQuestion(incoming: MessageContext, held: HeldStatement): void {
  incoming.notify(questionOf(incoming.ctx, held), ...held.tasks);
}

/** Keeps a statement that could mean any of `candidates`, best first, and asks its sender. */
export function holdAndAsk(
  incoming: MessageContext,
  { subject, after }: Statement,
  type: TaskStatementType,
  candidates: readonly Task[],
  question: HeldStatement["question"],
): void {
  const { ctx, by, message, at, cause } = incoming;
  const { records } = ctx;
  const earlier = records.held.list(heldGroup.sender(by.handle));
  const text = truncate(subject, 500);
  // An edit of the message, or the same words again, leave one question.
  const isEdit = message.applied !== undefined;
  const replaced = earlier.find(
    (each) => each.type === type && (each.subject === text || (isEdit && each.message === message.id)),
  );
  if (replaced) records.held.remove(replaced.id);
  else if (earlier[0] && earlier.length >= MOST_HELD) dropHeld(ctx, earlier[0], `${MOST_HELD} newer ones are held`);
  const tasks = candidates
    .slice(0, MOST_NAMED)
    .map(({ id }) => id)
    .sort(compareIds);
  const id = records.nextId("Q");
  const held = records.held.put({
    id,
    by: by.handle,
    type,
    subject: text,
    after,
    message: message.id,
    isPrivate: isPrivate(message) || undefined,
    at,
    tasks,
    question,
  });
  for (const task of tasks)
    ctx.journal(task, "statement.held", `${by.handle} was asked about its ${heldLabel(held)}`, cause);
  askQuestion(incoming, held);
}
