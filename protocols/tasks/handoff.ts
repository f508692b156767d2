import type { Statement } from "../grammar/statement.ts";
import { mayOpen } from "../limits/admission.ts";
import type { Turn } from "../messages/turn.ts";
import { code } from "../text.ts";
import { listed, named } from "../words.ts";
import { revise, withdraw } from "./amendments.ts";
import { answered, newTask, offered, saveTask } from "./changes.ts";
import { chooseForHandoff } from "./handoff-choice.ts";
import { offerWords, presentOffer, ringFor, warnOfDeadline } from "./offers.ts";
import { addressees, type Task } from "./task.ts";
import { whoHas } from "./task-rule.ts";
import { assignment, isShielded, namedBy, priorityOf, terms } from "./terms.ts";

/** Applies a HANDOFF. Gives the id of the task, if it made one or handed one on. */
export function handOff(turn: Turn, statement: Statement): string | undefined {
  const { desk, by, at } = turn;
  const to = namedBy(turn, statement);
  const asked = to.toSorted().join(" ");
  const choice = chooseForHandoff(turn, statement, asked);
  if (choice.does === "repeat" || choice.does === "correct") {
    const repeated = choice.task;
    const corrects = choice.does === "correct";
    const state = corrects
      ? "whose title it corrects"
      : `which is already with ${listed(addressees(repeated), "or") || "anyone"}`;
    if (!choice.sure) echoSameTask(turn, repeated, state);
    turn.took(repeated.id);
    for (const handle of addressees(repeated)) turn.address(handle, corrects ? ringFor(repeated) : "none");
    if (repeated.askedOf) turn.withheld.add(repeated.askedOf);
    revise(turn, repeated, statement, corrects ? statement.subject : repeated.title, at);
    return undefined;
  }
  for (const handle of to) if (isShielded(turn, handle)) turn.withheld.add(handle);
  const earlier = choice.does === "pass-on" ? choice.task : undefined;
  if ((!earlier || earlier.closedAt !== undefined) && !mayOpen(turn, "tasks", statement.subject)) return undefined;
  const base = earlier
    ? answered(earlier, at)
    : newTask(desk, { title: statement.subject, from: by.handle, room: turn.room, createdAt: at, asked });
  const draft = {
    ...base,
    ...assignment(turn, to),
    ...terms(turn, statement, earlier),
    priority: priorityOf(statement) ?? base.priority,
    message: turn.message.id,
    link: turn.link,
    passedBy: earlier && by.handle,
  };
  const offer = offered(desk.team, draft, at);
  const task = saveTask(
    desk,
    offer,
    earlier ? "task.handed-on" : "task.offered",
    `${offerWords(offer)} by ${by.handle}`,
    turn.cause,
  );
  if (earlier) turn.address(task.from, "none");
  if (earlier && earlier.closedAt === undefined) withdraw(desk, earlier, task, turn.cause);
  presentOffer(turn, task);
  if (choice.does === "create" && choice.like.length > 0) echoLikeness(turn, task, choice.like);
  if (choice.does === "pass-on" && !choice.sure) echoSameTask(turn, task, `now ${offerWords(task)}`);
  if (statement.fields.deadline) warnOfDeadline(turn, task);
  return task.id;
}

/** Gives the id of a new task that could be taken for an open one, since titles will not tell them apart. */
function echoLikeness(turn: Turn, task: Task, like: readonly Task[]): void {
  const held = like.find(({ assignee }) => assignee === turn.by.handle);
  const text = [
    `${named(task, 60)} is a new task. ${like.map((other) => `${whoHas(other)}.`).join(" ")} If it is the same work, write `,
    code(`[CANCEL: ${task.id}]`),
    held ? `, and hand on ${held.id} with its id as the task.` : "",
  ];
  turn.echo(text, task.id, ...like.map(({ id }) => id));
}

function echoSameTask(turn: Turn, task: Task, what: string): void {
  const cure = "If it is other work, hand it off with a title that says how it differs.";
  turn.echo([`That handoff was read as ${named(task, 60)}, ${what}. ${cure}`], task.id);
}
