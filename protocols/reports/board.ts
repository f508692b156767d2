import { agentStateOf } from "../context/availability.ts";
import { heldLine, moreLine, pluralize, quote, taskLabel, timeOf, truncate } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { describeRunner, runnerOf } from "../context/runner-state.ts";
import { type Handle, memberOf } from "../core/team.ts";
import { bold, joinText, type Text, toPlainText } from "../core/text.ts";
import { escapeTags } from "../grammar/escape-tags.ts";
import { headlineOf } from "../incidents/page-text.ts";
import { compareIds } from "../ledger/id-list.ts";
import { failingWakeLines } from "../notifications/wake-failures.ts";
import { type Incident, incidentGroup } from "../records/incident.ts";
import { WHOLE_TEAM } from "../records/pause.ts";
import { type Task, taskGroup } from "../records/task.ts";
import { deadlockLines } from "../tasks/deadlocks.ts";
import { scheduleLines } from "./schedules.ts";

/** The board is one message, so it must fit the lowest size limit of any platform. */
const MOST_CHARACTERS = 1800;
const MOST_INCIDENTS = 6;
const MOST_TASKS = 4;
const MOST_WAKES = 3;

/** A cache by record. Records are immutable, and most are unchanged when the board is next drawn. */
const quotations = new WeakMap<object, string>();

function quotedOnce(record: object, text: string, most: number): string {
  if (!quotations.has(record)) quotations.set(record, quote(text, most));
  return quotations.get(record) as string;
}

export function taskLine(ctx: RuleContext, task: Task): string {
  const { status, respondBy, deadline } = task;
  const undelivered = task.awaiting && task.delivery === "pending";
  const unanswered = status === "offered" && task.respondedAt === undefined && respondBy !== null;
  return [
    `${task.id} ${quotedOnce(task, task.title, 48)} ${task.priority} ${status === "in_review" ? `in review with ${task.reviewer}` : status}`,
    ...(status === "blocked" && task.blocked?.reason ? [quotedOnce(task.blocked, task.blocked.reason, 48)] : []),
    ...(task.waitsFor ? [`waits for ${truncate(task.waitsFor.join(" "), 48)}`] : []),
    ...(task.stall?.stage === "reported" ? ["stalled"] : []),
    ...(undelivered ? ["not yet delivered"] : []),
    ...(unanswered && !undelivered
      ? [task.awaiting ? `answer by ${timeOf(ctx, respondBy)}` : `unanswered since ${timeOf(ctx, respondBy)}`]
      : []),
    ...(deadline === null ? [] : [`${task.overdue ? "was due" : "due"} ${timeOf(ctx, deadline)}`]),
    ...[heldLine(ctx, task.id, 32) ?? []].flat(),
    ...(task.assignee && ctx.presenceOf(task.assignee).down ? ["its agent is down"] : []),
  ].join(", ");
}

function incidentLine(ctx: RuleContext, incident: Incident): Text {
  const { acknowledged, snoozedUntil } = incident;
  const state = snoozedUntil
    ? ` (snoozed until ${timeOf(ctx, snoozedUntil)})`
    : acknowledged
      ? ` (${acknowledged.by} has acknowledged it)`
      : "";
  return ["• ", ...headlineOf({ ...incident, summary: truncate(incident.summary, 130) }), state];
}

/** Work that waits for a person and has no incident, in groups: a line each for the first few, and how many there are. */
export function stuckWork(ctx: RuleContext): { lines: string[]; total: number }[] {
  const { records, team } = ctx;
  const { tasks } = records;
  const gone = [...records.presence.all()].map(({ id }) => id).filter((handle) => !memberOf(team, handle));
  const held: ReturnType<typeof stuckWork> = [];
  for (const handle of [...team.owners.keys(), ...gone]) {
    for (const group of [taskGroup.assignee(handle), taskGroup.reviewer(handle)]) {
      const total = tasks.count(group);
      if (total === 0) continue;
      const label = team.owners.has(handle) ? `For ${handle}` : `Held by ${handle}, who has left the roster`;
      held.push({
        lines: tasks.list(group, 2).map((task) => `${label}: ${taskLabel(task, 48)}, from ${task.from}`),
        total,
      });
    }
  }
  const wakes = failingWakeLines(ctx);
  const deadlocks = deadlockLines(ctx, team.agents.keys());
  return [
    { lines: deadlocks, total: deadlocks.length },
    { lines: wakes.slice(0, MOST_WAKES), total: wakes.length },
    ...held,
  ];
}

/** What needs a person: incidents, deadlocks, owners' own tasks, work without an agent, and failed deliveries. */
export function needsYouLines(ctx: RuleContext): Text[] {
  const { records } = ctx;
  const { incidents } = records;
  const shown = [incidentGroup.urgent, incidentGroup.normal]
    .flatMap((group) => incidents.list(group, MOST_INCIDENTS))
    .slice(0, MOST_INCIDENTS);
  const undeliverable = records.undeliverableCount.getOpen("team")?.undeliverable ?? 0;
  return [
    ...shown.map((incident) => incidentLine(ctx, incident)),
    ...moreLine(incidents.size, shown.length),
    ...[...records.platformStatus.all()]
      .filter(({ state, told }) => state === "down" && !told)
      .sort((a, b) => compareIds(a.id, b.id))
      .map(({ id, reason = "" }) => [`• ${id} is unreachable: ${escapeTags(truncate(reason, 120))}`]),
    ...stuckWork(ctx).flatMap(({ lines, total }) => [
      ...lines.map((line) => [`• ${line}`]),
      ...moreLine(total, lines.length),
    ]),
    ...(undeliverable > 0 ? [[`• ${pluralize(undeliverable, "message")} could not be delivered`]] : []),
  ];
}

function agentLine(ctx: RuleContext, handle: Handle): Text {
  const { standup, away, down, troubleAt } = ctx.presenceOf(handle);
  const state = agentStateOf(ctx, handle);
  const since = down
    ? ` since ${timeOf(ctx, down.since)}`
    : state === "away" && away
      ? ` until ${timeOf(ctx, away.until)}`
      : "";
  const runner = runnerOf(ctx, handle);
  if (runner) {
    // The runner knows more than "up" says, and is newer than the standup that was written from it.
    const paused = ctx.records.pauses.getOpen(handle) && "paused";
    const known = [state !== "up" && state + since, paused, describeRunner(ctx, runner, 120)];
    return [bold(handle), ` · ${known.filter(Boolean).join(" · ")}`];
  }
  const facts = [
    troubleAt !== undefined && state === "up" ? `only runtime errors since ${timeOf(ctx, troubleAt)}` : state + since,
    ...(ctx.records.pauses.getOpen(handle) ? ["paused"] : []),
    ...(troubleAt === undefined || state === "up" ? [] : [`errors since ${timeOf(ctx, troubleAt)}`]),
    ...(standup
      ? [
          `at ${timeOf(ctx, standup.at)} on ${quotedOnce(standup, standup.current, 40)}${standup.check === "fail" ? ", check failing" : ""}`,
        ]
      : []),
  ];
  return [bold(handle), ` · ${facts.join(" · ")}`];
}

/** The lines above the agents. */
function topLines(ctx: RuleContext): Text[] {
  const { records } = ctx;
  const needs = needsYouLines(ctx);
  const paused = records.pauses.getOpen(WHOLE_TEAM);
  const heading = [
    bold(needs.length > 0 ? "Needs you" : "Nothing needs you"),
    ` · ${pluralize(records.tasks.size, "open task")}${paused ? ` · paused by ${paused.by}` : ""}`,
  ];
  return [heading, ...needs, ...scheduleLines(ctx), [""]];
}

/** The first lines, as many as fit, and how many there are in all. A line is built only if the one before it fits. */
function layOut(ctx: RuleContext, top: readonly Text[], mostTasks: number): { fitting: Text[]; total: number } {
  const { tasks } = ctx.records;
  const fitting: Text[] = [];
  let total = 0;
  let room = MOST_CHARACTERS;
  const add = (line: () => Text): void => {
    total++;
    if (room < 0) return;
    const text = line();
    room -= toPlainText(text).length + 1;
    if (room >= 0) fitting.push(text);
  };
  const addTasks = (group: string): void => {
    const count = tasks.count(group);
    for (const task of tasks.list(group, mostTasks)) add(() => [`  ${taskLine(ctx, task)}`]);
    if (count > mostTasks) add(() => [`  … ${count} open in all`]);
  };
  for (const text of top) add(() => text);
  for (const handle of ctx.team.agents.keys()) {
    add(() => agentLine(ctx, handle));
    addTasks(taskGroup.assignee(handle));
  }
  if (tasks.count(taskGroup.unassigned) > 0) add(() => [bold("Open offers")]);
  addTasks(taskGroup.unassigned);
  return { fitting, total };
}

/** Draws the "Needs you" section, and then as many agents with their tasks as fit. */
export function drawBoard(ctx: RuleContext): Text {
  const top = topLines(ctx);
  const shortest = layOut(ctx, top, 0);
  const more = moreLine(shortest.total, shortest.fitting.length);
  for (const mostTasks of more.length > 0 ? [] : [MOST_TASKS, 1]) {
    const { fitting, total } = layOut(ctx, top, mostTasks);
    if (fitting.length === total) return joinText(fitting, "\n");
  }
  return joinText([...shortest.fitting, ...more], "\n");
}
