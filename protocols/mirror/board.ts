import { WHOLE_TEAM } from "../conversations/mail.ts";
import { failingWakes } from "../conversations/wake-failures.ts";
import type { Desk } from "../desk.ts";
import { defuse } from "../grammar/defuse.ts";
import { type Incident, incidentsOf } from "../incidents/incident.ts";
import { headline } from "../incidents/page-text.ts";
import { compareIds } from "../ledger/id-list.ts";
import { agentState } from "../standups/earshot.ts";
import { heldLine } from "../tasks/held.ts";
import { type Task, tasksOf } from "../tasks/task.ts";
import { deadlocks } from "../tasks/waits.ts";
import { type Handle, member } from "../team.ts";
import { bold, joined, plain, type Text } from "../text.ts";
import { andMore, clipped, counted, named, quoted, timeOf } from "../words.ts";

/** The board is one message, and must fit the smallest of those on any platform. */
const MOST_CHARACTERS = 1800;
const MOST_INCIDENTS = 6;
const MOST_TASKS = 4;
const MOST_WAKES = 3;

/** Records are immutable, and most are still there at the next drawing. */
const quotations = new WeakMap<object, string>();

function quotedOnce(record: object, text: string, most: number): string {
  if (!quotations.has(record)) quotations.set(record, quoted(text, most));
  return quotations.get(record) as string;
}

export function taskLine(desk: Desk, task: Task): string {
  const { status, respondBy, deadline } = task;
  const undelivered = task.awaiting && task.delivery === "pending";
  const unanswered = status === "offered" && task.respondedAt === undefined && respondBy !== null;
  return [
    `${task.id} ${quotedOnce(task, task.title, 48)} ${task.priority} ${status === "in_review" ? `in review with ${task.reviewer}` : status}`,
    ...(status === "blocked" && task.blocked?.reason ? [quotedOnce(task.blocked, task.blocked.reason, 48)] : []),
    ...(undelivered ? ["not yet delivered"] : []),
    ...(unanswered && !undelivered
      ? [task.awaiting ? `answer by ${timeOf(desk, respondBy)}` : `unanswered since ${timeOf(desk, respondBy)}`]
      : []),
    ...(deadline === null ? [] : [`${task.overdue ? "was due" : "due"} ${timeOf(desk, deadline)}`]),
    ...[heldLine(desk, task.id, 32) ?? []].flat(),
    ...(task.assignee && desk.presence(task.assignee).down ? ["its agent is down"] : []),
  ].join(", ");
}

function incidentLine(desk: Desk, incident: Incident): Text {
  const { acknowledged, snoozedUntil } = incident;
  const state = snoozedUntil
    ? ` (snoozed until ${timeOf(desk, snoozedUntil)})`
    : acknowledged
      ? ` (${acknowledged.by} is on it)`
      : "";
  return ["• ", ...headline({ ...incident, summary: clipped(incident.summary, 130) }), state];
}

/** Work that waits for a person and has no incident, in groups: a line each for the first few, and how many there are. */
export function stuckWork(desk: Desk): { lines: string[]; total: number }[] {
  const { records, team } = desk;
  const { tasks } = records;
  const gone = [...records.presence.all()].map(({ id }) => id).filter((handle) => !member(team, handle));
  const heldBy = (handle: Handle, label: string): ReturnType<typeof stuckWork> =>
    [tasksOf.assignee(handle), tasksOf.reviewer(handle)]
      .filter((group) => tasks.count(group) > 0)
      .map((group) => ({
        lines: tasks.list(group, 2).map((task) => `${label}: ${named(task, 48)}, from ${task.from}`),
        total: tasks.count(group),
      }));
  const wakes = failingWakes(desk);
  const rings = deadlocks(desk, team.agents.keys());
  return [
    { lines: rings, total: rings.length },
    { lines: wakes.slice(0, MOST_WAKES), total: wakes.length },
    ...[...team.owners.keys()].flatMap((owner) => heldBy(owner, `For ${owner}`)),
    ...gone.flatMap((handle) => heldBy(handle, `Held by ${handle}, who has left the roster`)),
  ];
}

/** What only a person can move on: incidents, deadlocks, owners' own tasks, work without an agent, and failed deliveries. */
export function needsYou(desk: Desk): Text[] {
  const { records } = desk;
  const { incidents } = records;
  const shown = [incidentsOf.urgent, incidentsOf.normal]
    .flatMap((group) => incidents.list(group, MOST_INCIDENTS))
    .slice(0, MOST_INCIDENTS);
  const undeliverable = records.backlog.open("team")?.undeliverable ?? 0;
  return [
    ...shown.map((incident) => incidentLine(desk, incident)),
    ...andMore(incidents.size, shown.length),
    ...[...records.hearing.all()]
      .filter(({ state, told }) => state === "down" && !told)
      .sort((a, b) => compareIds(a.id, b.id))
      .map(({ id, reason = "" }) => [`• ${id} is unreachable: ${defuse(clipped(reason, 120))}`]),
    ...stuckWork(desk).flatMap(({ lines, total }) => [
      ...lines.map((line) => [`• ${line}`]),
      ...andMore(total, lines.length),
    ]),
    ...(undeliverable > 0 ? [[`• ${counted(undeliverable, "message")} could not be delivered`]] : []),
  ];
}

function agentLine(desk: Desk, handle: Handle): Text {
  const { standup, away, down, troubleAt } = desk.presence(handle);
  const state = agentState(desk, handle);
  const since = down
    ? ` since ${timeOf(desk, down.since)}`
    : state === "away" && away
      ? ` until ${timeOf(desk, away.until)}`
      : "";
  const facts = [
    troubleAt !== undefined && state === "up" ? `only runtime errors since ${timeOf(desk, troubleAt)}` : state + since,
    ...(desk.records.pauses.open(handle) ? ["paused"] : []),
    ...(troubleAt === undefined || state === "up" ? [] : [`errors since ${timeOf(desk, troubleAt)}`]),
    ...(standup
      ? [
          `at ${timeOf(desk, standup.at)} on ${quotedOnce(standup, standup.current, 40)}${standup.check === "fail" ? ", check failing" : ""}`,
        ]
      : []),
  ];
  return [bold(handle), ` · ${facts.join(" · ")}`];
}

/** A line is worded only when its turn comes, since most of a large team's will not fit. */
type Line = () => Text;

function layOut(desk: Desk, needs: readonly Text[], mostTasks: number): Line[] {
  const { records, team } = desk;
  const paused = records.pauses.open(WHOLE_TEAM);
  const heading = [
    bold(needs.length > 0 ? "Needs you" : "Nothing needs you"),
    ` · ${counted(records.tasks.size, "open task")}${paused ? ` · paused by ${paused.by}` : ""}`,
  ];
  const lines = [heading, ...needs, [""]].map(
    (text): Line =>
      () =>
        text,
  );
  const addTasks = (group: string): void => {
    const total = records.tasks.count(group);
    for (const task of records.tasks.list(group, mostTasks)) lines.push(() => [`  ${taskLine(desk, task)}`]);
    if (total > mostTasks) lines.push(() => [`  … ${total} open in all`]);
  };
  for (const handle of team.agents.keys()) {
    lines.push(() => agentLine(desk, handle));
    addTasks(tasksOf.assignee(handle));
  }
  if (records.tasks.count(tasksOf.unassigned) > 0) lines.push(() => [bold("Open offers")]);
  addTasks(tasksOf.unassigned);
  return lines;
}

/** The first lines, as many as fit, and how many there are in all. */
function fit(lines: readonly Line[]): { fitting: Text[]; total: number } {
  const fitting: Text[] = [];
  let room = MOST_CHARACTERS;
  for (const line of lines) {
    const text = line();
    room -= plain(text).length + 1;
    if (room < 0) break;
    fitting.push(text);
  }
  return { fitting, total: lines.length };
}

/** Needs-you first, then each agent with its tasks, as many as fit. */
export function drawBoard(desk: Desk): Text {
  const needs = needsYou(desk);
  for (const mostTasks of [MOST_TASKS, 1]) {
    const { fitting, total } = fit(layOut(desk, needs, mostTasks));
    if (fitting.length === total) return joined(fitting, "\n");
  }
  const { fitting, total } = fit(layOut(desk, needs, 0));
  return joined([...fitting, ...andMore(total, fitting.length)], "\n");
}
