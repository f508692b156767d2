import { joinList, quote, taskLabel, timeOf, timeSpan } from "../context/formatting.ts";
import type { MessageContext } from "../context/message-context.ts";
import type { Cause, RuleContext } from "../context/rule-context.ts";
import { runnerOf } from "../context/runner-state.ts";
import type { Handle } from "../core/team.ts";
import { bold, code, type Text } from "../core/text.ts";
import { postToMirror } from "../notifications/mirror.ts";
import { sendNotice } from "../notifications/notices.ts";
import { addresseesOf, type Task } from "../records/task.ts";
import type { WakeLevel } from "../records/wake-state.ts";
import { isDeadlinePast } from "../time/deadline.ts";
import { formatDuration } from "../time/duration.ts";
import { mayReadTitle } from "../visibility/readers.ts";

export function wakeLevelOf({ priority, waitsFor }: Task): WakeLevel {
  if (waitsFor) return "none";
  return priority === "P1" ? "urgent" : priority === "P2" || priority === "P3" ? "normal" : "none";
}

/** Who may answer an offer. */
export function eligibleAgents(ctx: RuleContext, task: Task): readonly Handle[] {
  const { team } = ctx;
  const named = addresseesOf(task);
  if (named.length > 0) return named;
  const fromOwner = team.owners.has(task.from);
  return [...team.agents.values()]
    .filter((agent) => (fromOwner || !agent.reportOnly) && mayReadTitle(ctx, agent.handle, task))
    .map(({ handle }) => handle);
}

export function describeOffer(task: Task): string {
  return `offered to ${joinList(addresseesOf(task), "or") || "anyone"} as ${task.priority}${task.waitsFor ? ` after ${joinList(task.waitsFor)}` : ""}`;
}

export function mirrorOffer(ctx: RuleContext, task: Task, by: Handle): void {
  const critical = task.priority === "P1";
  postToMirror(ctx, critical || task.askedOf ? "decisions" : "work", () => ({
    text: task.askedOf
      ? [bold(`For ${task.assignee}`), ` · ${by} asked ${task.askedOf}, which is report-only, for ${taskLabel(task)}`]
      : [
          bold(`${task.priority} task`),
          ` · ${by} handed ${taskLabel(task)} to ${joinList(addresseesOf(task), "or") || "anyone"}`,
        ],
    about: [task.id],
    link: task.link,
    urgent: critical,
  }));
}

/** Tells agents of an offer that they did not see being made. */
export function announceOffer(ctx: RuleContext, task: Task, to: readonly Handle[], by: Handle): void {
  const due: Text = task.respondBy === null ? [] : [" Respond by ", timeSpan(ctx, task.respondBy), "."];
  const text = [
    `${by} hands you ${taskLabel(task, 300)} (${task.priority}).`,
    ...due,
    task.waitsFor ? ` It waits for ${joinList(task.waitsFor)}, and you will be told when it can start.` : "",
    " To take it, write ",
    code(`[HANDLING: ${task.id}]`),
  ];
  sendNotice(ctx, { kind: "notice", to, about: [task.id], text, room: task.room, wake: wakeLevelOf(task) });
}

/** Gets a member's offer to those who can answer it, and warns the sender of one that cannot be met. */
export function presentOffer(incoming: MessageContext, task: Task): void {
  const { ctx, by } = incoming;
  incoming.changed(task.id, "seen");
  mirrorOffer(ctx, task, by.handle);
  if (task.askedOf) {
    incoming.withheld.add(task.askedOf);
    incoming.addRecipient(task.assignee, "none");
    incoming.notify(
      `${task.askedOf} takes no orders from peers, so ${task.id} is with its owner, ${task.assignee}.`,
      task.id,
    );
    const text = [
      `For the record, ${by.handle} made a request of ${task.askedOf}. It is with ${task.assignee} as ${task.id}, and needs nothing from ${task.askedOf}.`,
    ];
    sendNotice(ctx, { kind: "notice", to: [task.askedOf], about: [task.id], text, room: task.room, wake: "none" });
    return;
  }
  const to = eligibleAgents(ctx, task).filter((handle) => handle !== by.handle);
  for (const handle of to) incoming.addRecipient(handle, wakeLevelOf(task));
  // An offer made in a direct message or in the mirror is out of sight of an agent with no inbox.
  if (incoming.message.room !== incoming.room) {
    announceOffer(
      ctx,
      task,
      to.filter((handle) => ctx.team.agents.get(handle)?.hasToken === false),
      by.handle,
    );
  }
  const obstacles = addresseesOf(task).map((handle) => obstacleOf(ctx, task, handle));
  if (obstacles.length > 0 && obstacles.every(Boolean)) {
    incoming.notify(
      `${task.id} is recorded, but is unlikely to be answered in time: ${joinList(obstacles as string[])}.`,
      task.id,
    );
  }
}

function obstacleOf(ctx: RuleContext, task: Task, handle: Handle): string | undefined {
  const agent = ctx.team.agents.get(handle);
  if (!agent || task.respondBy === null) return undefined;
  const { down, away } = ctx.presenceOf(handle);
  if (down) return `${handle} has been down since ${timeOf(ctx, down.since)}`;
  if (away && away.until > task.respondBy) return `${handle} is away until ${timeOf(ctx, away.until)}`;
  const runner = runnerOf(ctx, handle);
  if (runner)
    return runner.link === "connected" ? undefined : `${handle} has had no runner since ${timeOf(ctx, runner.seenAt)}`;
  const { checksInEvery = 0, wakesPerHour } = agent;
  if (wakesPerHour !== undefined || checksInEvery <= task.respondBy - task.offeredAt) return undefined;
  return `${handle} checks in only every ${formatDuration(checksInEvery)}`;
}

export function warnOfDeadline(incoming: MessageContext, task: Task): void {
  if (task.deadlineText === undefined || task.deadline !== null) return;
  const passed = isDeadlinePast(task.deadlineText, incoming.at, incoming.ctx.team.timezone);
  const fault = passed ? "has already passed" : "could not be read";
  const cure = "Write a time such as 17:00, tomorrow 9am or in 2 hours.";
  const text = `${task.id} is recorded, but its deadline ${quote(task.deadlineText, 60)} ${fault}, and sets no clock. ${cure}`;
  // Words such as "this sprint" are seldom meant as a clock, and are not worth a turn of the sender's.
  if (passed || /\d/.test(task.deadlineText)) incoming.notify(text, task.id);
  else incoming.echo([text], task.id);
}

/** A line for a mirror that asked for all work. */
export function mirrorWork(incoming: MessageContext, label: string, words: string, about: string[]): void {
  postToMirror(incoming.ctx, "work", () => ({ text: [bold(label), ` · ${words}`], about, link: incoming.link }));
}

/** Whom an offer must reach: its audience, without whoever made it if there is anybody else. */
export function offerRecipients(ctx: RuleContext, task: Task): readonly Handle[] {
  const all = eligibleAgents(ctx, task);
  const others = all.filter((handle) => handle !== (task.passedBy ?? task.from));
  return others.length > 0 ? others : all;
}

/** Tells those whom a task waited on that it no longer does. */
export function announceWithdrawal(ctx: RuleContext, before: Task, after: Task, { by }: Cause): void {
  const to = addresseesOf(before).filter(
    (handle) => handle !== by && !addresseesOf(after).includes(handle) && ctx.team.agents.has(handle),
  );
  const text = [
    `${taskLabel(before)} is no longer yours: ${by} gave it to ${addresseesOf(after).join(" or ") || "anyone"}. Leave it.`,
  ];
  sendNotice(ctx, {
    kind: "notice",
    to,
    about: [before.id],
    text,
    room: before.room,
    wake: before.status === "offered" ? "none" : "normal",
  });
}
