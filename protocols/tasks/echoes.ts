import type { Statement } from "../grammar/statement.ts";
import { incidentsOf } from "../incidents/incident.ts";
import type { Turn } from "../messages/turn.ts";
import { code, type Text } from "../text.ts";
import { listed, named } from "../words.ts";
import { ownTasks } from "./candidates.ts";
import { heldWords, type TaskStatementType } from "./held.ts";
import { addressees, type Task } from "./task.ts";
import { type Effect, whoHas } from "./task-rule.ts";

const MOST_NAMED = 3;

const ifWrong = (tag: string, more = ""): Text => [" If that is wrong, write ", code(tag), more];

/** What became of the task, and how to undo that. `before` is the task as the statement found it. */
function resultOf(type: TaskStatementType, before: Task, effect: Effect, sender: string): Text {
  const { id } = before;
  switch (type) {
    case "done":
      if (effect === "unchanged")
        return ["which was already done. If it is other work, write ", code("[DONE: new: <title>]")];
      return [
        before.needsReview && before.status !== "in_review" ? "now in review." : "now done.",
        ...ifWrong(`[REOPEN: ${id}]`),
      ];
    case "handling":
      if (before.closedAt !== undefined || (before.status === "in_review" && effect === "changed"))
        return ["which had ended and is now in hand again.", ...ifWrong(`[DONE: ${id}]`)];
      if (before.status !== "offered")
        return ["which is in hand. If it is other work, write ", code("[HANDLING: new: <title>]")];
      return ["now in hand.", ...ifWrong(before.assignee ? `[DECLINE: ${id}]` : `[RELEASE: ${id}]`)];
    case "blocked":
      return ["now blocked.", ...ifWrong(`[HANDLING: ${id}]`)];
    case "decline":
      return ["now declined.", ...ifWrong(`[HANDLING: ${id}]`)];
    case "release":
      return ["now open to anyone.", ...ifWrong(`[HANDLING: ${id}]`)];
    case "cancel":
      return ["now cancelled.", ...ifWrong(`[REOPEN: ${id}]`)];
    case "reopen":
      return [
        "now open again.",
        ...ifWrong(before.closedBy === sender && before.assignee === sender ? `[DONE: ${id}]` : `[CANCEL: ${id}]`),
      ];
  }
}

/** Says which task a statement was taken to mean. */
export function echoReading(
  turn: Turn,
  { subject, loose }: Statement,
  type: TaskStatementType,
  before: Task,
  effect: Effect,
): void {
  // Progress is often told in several HANDLINGs, and one echo is enough.
  if (type === "handling" && effect === "unchanged" && (before.step !== undefined || loose)) return;
  const lead = `${heldWords({ type, subject }, 40)} was read as ${named(before, 60)}, `;
  turn.echo([lead, ...resultOf(type, before, effect, turn.by.handle)], before.id);
}

/** Says that a statement made a task, where its sender has other open work that it might have meant. */
export function echoNewTask(turn: Turn, task: Task, near: Task | undefined): void {
  const others = ownTasks(turn).filter(({ id }) => id !== task.id && !turn.about.has(id));
  const shown = [...new Set([...others.filter(({ id }) => id === near?.id), ...others])].slice(0, MOST_NAMED);
  const hasAlarm = turn.desk.records.incidents.count(incidentsOf.raisedBy(turn.by.handle)) > 0;
  const like = near && !addressees(near).includes(turn.by.handle) && near.closedAt === undefined ? near : undefined;
  const ended = near?.closedAt !== undefined ? near : undefined;
  if (shown.length === 0 && !like && !ended && !hasAlarm && ownTasks(turn).every(({ id }) => id === task.id)) return;
  const isDone = task.status === "done";
  const meant = shown.length === 1 ? shown[0]?.id : "<id>";
  const names = listed(shown.map((each) => named(each, 50)));
  const text: Text = [
    `${named(task, 60)} is ${isDone ? "logged as done" : "started"}, as new work.`,
    shown.length > 0 ? ` Still open: ${names}.` : "",
    ...[like, ended].map((other) => (other ? ` ${whoHas(other)}.` : "")),
    " If it is not new, write ",
    code(`[CANCEL: ${task.id}]`),
    ...(shown.length > 0 ? [" and ", code(`[${isDone ? "DONE" : "HANDLING"}: ${meant}]`)] : []),
  ];
  turn.echo(text, task.id, ...[...shown, like, ended].flatMap((each) => each?.id ?? []));
}
