import type { Statement } from "../grammar/statement.ts";
import { compareIds } from "../ledger/id-list.ts";
import type { Turn } from "../messages/turn.ts";
import { code, type Text } from "../text.ts";
import { isPrivate } from "../visibility/readers.ts";
import { clipped, listed, named } from "../words.ts";
import { dropHeld, type Held, heldOf, heldWords, type TaskStatementType } from "./held.ts";
import type { Task } from "./task.ts";

const MOST_NAMED = 4;
const MOST_HELD = 5;

function wordsOf(held: Held, tasks: readonly Task[]): Text {
  const names = listed(
    tasks.map((task) => named(task, 60)),
    "or",
  );
  const statement = heldWords(held);
  if (held.question === "finished") {
    return [
      `Is all of ${names} finished? Your ${statement} may be only a part, so nothing has changed. Answer `,
      code("yes"),
      " to close it, or ",
      code("no"),
      " to keep it open.",
    ];
  }
  const otherwise = [code("no"), " if it is about other work."];
  return tasks.length === 1
    ? [`Does your ${statement} mean ${names}? Nothing has changed. Answer `, code("yes"), ", or ", ...otherwise]
    : [`Which task does your ${statement} mean: ${names}? Nothing has changed. Answer with its id, or `, ...otherwise];
}

/** Puts a held statement's question to its sender. */
export function ask(turn: Turn, held: Held): void {
  const tasks = turn.desk.records.tasks.getAll(held.tasks).filter((task) => task !== undefined);
  turn.say(wordsOf(held, tasks), ...held.tasks);
}

/** Keeps a statement that could mean any of `candidates`, best first, and asks its sender. */
export function holdAndAsk(
  turn: Turn,
  { subject, after }: Statement,
  type: TaskStatementType,
  candidates: readonly Task[],
  question: Held["question"],
): void {
  const { desk, by, message, at, cause } = turn;
  const { records } = desk;
  const earlier = records.held.list(heldOf.sender(by.handle));
  const text = clipped(subject, 500);
  // An edit of the message, or the same words again, leave one question.
  const isEdit = message.applied !== undefined;
  const replaced = earlier.find(
    (each) => each.type === type && (each.subject === text || (isEdit && each.message === message.id)),
  );
  if (replaced) records.held.remove(replaced.id);
  else if (earlier[0] && earlier.length >= MOST_HELD) dropHeld(desk, earlier[0], `${MOST_HELD} newer ones are held`);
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
    desk.note(task, "statement.held", `${by.handle} was asked about its ${heldWords(held)}`, cause);
  ask(turn, held);
}
