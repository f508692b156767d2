import { heldLabel, joinList, taskLabel } from "../context/formatting.ts";
import { idsIn } from "../context/member-names.ts";
import type { MessageContext } from "../context/message-context.ts";
import { idsOfKind } from "../core/ids.ts";
import { code, type Text } from "../core/text.ts";
import type { Statement } from "../grammar/statement.ts";
import { evidenceFor, TWO_WORDS, wordingOf } from "../matching/evidence.ts";
import { OPENS_WITH_GERUND } from "../matching/implicit-reports.ts";
import { saysProgress, saysUnfinished, sentencesOf } from "../matching/status-phrases.ts";
import { titleKey } from "../matching/titles.ts";
import type { TaskStatementType } from "../records/held-statement.ts";
import { incidentGroup } from "../records/incident.ts";
import { addresseesOf, type Task } from "../records/task.ts";
import { ownTasks } from "../task-choice/candidates.ts";
import { withoutLeadingIds } from "../task-choice/references.ts";
import { describeHolder, type Effect } from "./task-rule.ts";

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
      if (before.status === "declined" && before.closedBy !== sender)
        return [`which ${before.closedBy} had declined and is now in hand.`, ...ifWrong(`[DECLINE: ${id}]`)];
      if (before.closedAt !== undefined || (before.status === "in_review" && effect === "changed"))
        return [
          "which had ended and is now in hand again.",
          ...ifWrong(`[${before.status === "declined" ? "DECLINE" : "DONE"}: ${id}]`),
        ];
      if (before.status !== "offered")
        return ["which is in hand. If it is other work, write ", code("[HANDLING: new: <title>]")];
      return ["now in hand.", ...ifWrong(before.assignee ? `[DECLINE: ${id}]` : `[RELEASE: ${id}]`)];
    case "blocked":
      return ["now blocked.", ...ifWrong(`[HANDLING: ${id}]`, ", or give it up with "), code(`[DECLINE: ${id}]`)];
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

/** Whether words read as a title of their own, and not as news of the task. */
function mayBeOtherWork(subject: string, task: Task): boolean {
  const wording = wordingOf(subject);
  return (
    wording.whole.weight >= 2 * TWO_WORDS &&
    !saysProgress(subject) &&
    evidenceFor(wording, task).covered < 0.5 &&
    !OPENS_WITH_GERUND.test(subject)
  );
}

/** Says which task a statement was taken to mean. */
export function echoChoice(
  incoming: MessageContext,
  { subject, loose }: Statement,
  type: TaskStatementType,
  before: Task,
  effect: Effect,
): void {
  // Progress is often told in several HANDLINGs, and one echo is enough.
  const mayRepeat = type === "handling" && effect === "unchanged" && (before.step !== undefined || loose);
  if (mayRepeat && !mayBeOtherWork(subject, before)) return;
  const words = titleKey(subject) === titleKey(before.title) ? "" : withoutLeadingIds(subject);
  const lead = `${heldLabel({ type, subject: words }, 40)} was read as ${taskLabel(before, 60)}, `;
  incoming.echo([lead, ...resultOf(type, before, effect, incoming.by.handle)], before.id);
}

/** Says that a DONE has ended a task, though its other words may mean that some of the work is left. */
export function echoMayBePartial(incoming: MessageContext, before: Task): void {
  const lead = `${taskLabel(before, 60)} is now ${before.needsReview ? "in review" : "done"}. If some of it is left, write `;
  incoming.echo([lead, code(`[REOPEN: ${before.id}]`)], before.id);
}

/** Says that a statement made a task, where its sender has other open work that it might have meant. The sender has `said` that it is new, or its tag was `plain` or `loose`. A loose one is always echoed. */
export function echoNewTask(
  incoming: MessageContext,
  task: Task,
  near: Task | undefined,
  how: "said" | "plain" | "loose",
): void {
  const saidSo = how === "said";
  const others = ownTasks(incoming).filter(({ id }) => id !== task.id && !incoming.about.has(id));
  const shown = [...new Set([...others.filter(({ id }) => id === near?.id), ...others])].slice(0, MOST_NAMED);
  const hasAlarm = !saidSo && incoming.ctx.records.incidents.count(incidentGroup.raisedBy(incoming.by.handle)) > 0;
  const like =
    near && !addresseesOf(near).includes(incoming.by.handle) && near.closedAt === undefined ? near : undefined;
  const ended = near?.closedAt !== undefined ? near : undefined;
  if (
    how !== "loose" &&
    shown.length === 0 &&
    !like &&
    !ended &&
    !hasAlarm &&
    ownTasks(incoming).every(({ id }) => id === task.id)
  )
    return;
  const isDone = task.status === "done";
  const meant = shown.length === 1 ? shown[0]?.id : "<id>";
  const names = joinList(shown.map((each) => taskLabel(each, 50)));
  const text: Text = [
    `${taskLabel(task, 60)} is ${isDone ? "logged as done" : "started"}, as new work.`,
    shown.length > 0 ? ` Still open: ${names}.` : "",
    ...[like, ended].map((other) => (other ? ` ${describeHolder(other)}.` : "")),
  ];
  const cure = [" If it is not new, write ", code(`[CANCEL: ${task.id}]`)];
  if (shown.length > 0) cure.push(" and ", code(`[${isDone ? "DONE" : "HANDLING"}: ${meant}]`));
  incoming.echo(
    saidSo ? text : [...text, ...cure],
    task.id,
    ...[...shown, like, ended].flatMap((each) => each?.id ?? []),
  );
}

/** Whether a task that the message is about has this id in its title, as "Document T1" has. */
function isInTitle({ ctx, about }: MessageContext, id: string): boolean {
  return idsOfKind(about, "task").some((each) => idsIn(ctx.records.tasks.get(each)?.title ?? "", "T").includes(id));
}

/** Says that the sender's other tasks, whose ids stand in a DONE, just after it or in a list below it, are still open. */
export function echoLeftOpen(incoming: MessageContext, { subject, after }: Statement): void {
  const beside = sentencesOf(after).filter((each, i) => i === 0 || /^\W{0,4}T\d/.test(each));
  const words = [subject, ...beside].filter((each) => !saysUnfinished(each) && !saysProgress(each));
  const ids = idsIn(words.join(" "), "T").filter((id) => !incoming.about.has(id) && !isInTitle(incoming, id));
  if (ids.length === 0) return;
  const inTags = idsIn(
    incoming.parsed.statements.map((each) => (each.subject === subject ? "" : each.subject)).join(" "),
    "T",
  );
  const left = ownTasks(incoming).flatMap(({ id }) => (ids.includes(id) && !inTags.includes(id) ? id : []));
  if (left.length === 0) return;
  incoming.echo([`That DONE changes nothing about ${joinList(left)}. Each task needs a tag of its own.`], ...left);
}

/** Says that a statement changed no task, where its sender has one that it might have meant. */
export function echoNoTask(incoming: MessageContext, what: string): void {
  const own = ownTasks(incoming).slice(0, 3);
  if (own.length === 0) return;
  const ids = own.map(({ id }) => id);
  incoming.echo(
    [`That ${what} was read as being about other work. If it is about ${ids.join(" or ")}, write it with the id.`],
    ...ids,
  );
}
