import { isPaused } from "../conversations/wakes.ts";
import type { Desk } from "../desk.ts";
import type { Incident } from "../incidents/incident.ts";
import { addFault, pagesAgain } from "../incidents/joining.ts";
import { incidentFor, mirrorIncident, openIncident, type Report } from "../incidents/lifecycle.ts";
import { agentState } from "../standups/earshot.ts";
import { type Instant, ownersOf } from "../team.ts";
import { code } from "../text.ts";
import { labelled, listed, named, timeOf, when } from "../words.ts";
import { faultWords, paced, saveTask } from "./changes.ts";
import { addressees, awaitsDelivery, type Task, type TaskFault, tasksOf } from "./task.ts";

const MOST_TASKS_NAMED = 20;

/** Fires one of the task's clocks that is due. */
export function fireTask(desk: Desk, task: Task): void {
  const due = (at: Instant | null | undefined): boolean => typeof at === "number" && at <= desk.now;
  const running = task.awaiting && task.stoppedAt === undefined;
  if (running && due(task.respondBy)) breach(desk, task);
  else if (running && due(task.remindAt)) remind(desk, task);
  else if (awaitsDelivery(task) && due(task.respondBy)) reportUndelivered(desk, task);
  else if (due(task.blocked?.pageAt)) reportBlocked(desk, task);
  else reportOverdue(desk, task);
}

function remind(desk: Desk, task: Task): void {
  const awake = addressees(task).filter((handle) => agentState(desk, handle) !== "down");
  const to = awake.filter((handle) => !isPaused(desk, handle));
  const reminded = { ...task, remindAt: undefined, reminderHeld: (to.length === 0 && awake.length > 0) || undefined };
  if (to.length === 0) {
    saveTask(desk, reminded, "task.reminder-held", `no reminder, since ${listed(addressees(task))} is down or paused`);
    return;
  }
  saveTask(desk, reminded, "task.reminded", `halfway to the limit: reminded ${listed(to)}`);
  const text = [
    `${named(task)} (${task.priority}, from ${task.from}) needs your response by `,
    when(desk, task.respondBy ?? desk.now),
    ". To take it, write ",
    code(`[HANDLING: ${task.id}]`),
  ];
  for (const handle of to) {
    desk.remind({
      to: handle,
      room: task.room,
      about: [task.id],
      text,
      urgent: task.priority === "P1",
      replyTo: task.message,
    });
  }
}

/** Sets again the reminders that a pause held back. */
export function releaseReminders(desk: Desk): void {
  for (const task of desk.records.tasks.list(tasksOf.reminderHeld)) {
    if (addressees(task).every((handle) => isPaused(desk, handle))) continue;
    desk.records.tasks.put({ ...task, reminderHeld: undefined, remindAt: desk.now });
  }
}

/** Stops or restarts the response clocks that depend on who can be heard. */
export function paceOffers(desk: Desk): void {
  const { tasks } = desk.records;
  for (const group of [tasksOf.unassigned, ...[...desk.team.agents.keys()].map(tasksOf.offered)]) {
    for (const before of tasks.list(group)) {
      const task = paced(desk, before);
      if (task === before) continue;
      tasks.put(task);
      if (task.stoppedAt === undefined)
        desk.note(task.id, "task.clock-restarted", "its chat platform is back, so the response clock runs again");
      else
        desk.note(
          task.id,
          "task.clock-stopped",
          "its chat platform is unreachable, so the response clock stands still",
        );
    }
  }
}

function reportOf(desk: Desk, task: Task, kind: TaskFault, summary: string): Report {
  const atFault = task.assignee ?? task.from;
  const isShared = kind === "breach" || kind === "undelivered";
  return {
    kind,
    cause: `${kind} ${isShared ? (task.assignee ?? `offer ${task.from}`) : task.id}`,
    summary,
    urgent: task.priority === "P1",
    parties: [...new Set([atFault, task.from])],
    owners: ownersOf(desk.team, [atFault]),
    tasks: [task.id],
    room: task.room,
    link: task.link,
  };
}

const within = (task: Task, fault: TaskFault, incident: Incident): Task => ({
  ...task,
  incidents: { ...task.incidents, [fault]: incident.id },
});

/** Opens or joins the one incident that an agent has for all its tasks with this fault. */
function sharedIncident(desk: Desk, task: Task, fault: "breach" | "undelivered"): Incident {
  const { summary, details } = faultWords(desk, task, 0);
  const report = { ...reportOf(desk, task, fault, summary), details };
  const earlier = incidentFor(desk, report.cause);
  return earlier ? join(desk, earlier, report, task) : openIncident(desk, report);
}

function reportUndelivered(desk: Desk, task: Task): void {
  const incident = sharedIncident(desk, task, "undelivered");
  saveTask(desk, within(task, "undelivered", incident), "task.undelivered", `has reached nobody: ${incident.id}`);
}

function breach(desk: Desk, task: Task): void {
  const incident = sharedIncident(desk, task, "breach");
  const late = {
    ...within(task, "breach", incident),
    awaiting: false,
    remindAt: undefined,
    reminderHeld: undefined,
    breached: true,
  };
  saveTask(desk, late, "task.breached", `no response in time: ${incident.id}`);
}

function join(desk: Desk, earlier: Incident, report: Report, task: Task): Incident {
  const leads = pagesAgain(earlier, report);
  const others = desk.records.tasks.count(tasksOf.incident(earlier.id));
  const incident: Incident = {
    ...earlier,
    ...(leads && { summary: report.summary, link: report.link }),
    details: faultWords(desk, task, others).details,
    tasks:
      earlier.tasks.length < MOST_TASKS_NAMED || (leads && report.urgent)
        ? [...new Set([...earlier.tasks, task.id])]
        : earlier.tasks,
  };
  desk.note(incident.id, "incident.joined", report.summary);
  // Past the first few, the count on the board says enough.
  if (incident.tasks !== earlier.tasks) {
    mirrorIncident(desk, {
      ...incident,
      summary: report.summary,
      urgent: report.urgent === true,
      tasks: [task.id],
      link: report.link,
    });
  }
  return addFault(desk, incident, report);
}

/** When a task that has been blocked since `since` pages its owner. */
export function blockedPageAt(desk: Desk, task: Task, since: Instant): Instant | undefined {
  return task.priority === "P1" ? since : task.priority === "P2" ? since + desk.team.rules.blockedP2 : undefined;
}

function reportBlocked(desk: Desk, task: Task): void {
  const { reason = "", since = desk.now } = task.blocked ?? {};
  const summary = `${task.assignee} is blocked on ${named(task)} (${task.priority}) since ${timeOf(desk, since)}`;
  const report = { ...reportOf(desk, task, "blocked", summary), details: labelled({ Reason: reason }) };
  const earlier = incidentFor(desk, report.cause);
  const incident = earlier
    ? addFault(desk, { ...earlier, ...report, urgent: earlier.urgent }, report)
    : openIncident(desk, report);
  saveTask(
    desk,
    { ...within(task, "blocked", incident), blocked: { reason, since, on: task.blocked?.on } },
    "task.stuck",
    `still blocked: ${incident.id}`,
  );
}

function reportOverdue(desk: Desk, task: Task): void {
  const holder = task.assignee ? `with ${task.assignee}` : "unclaimed";
  const standing = task.awaiting && task.delivery === "pending" ? "not yet delivered" : holder;
  const summary = `${named(task)} (${task.priority}, ${standing}) missed its deadline of ${timeOf(desk, task.deadline ?? desk.now)}`;
  const incident = openIncident(desk, reportOf(desk, task, "overdue", summary));
  saveTask(
    desk,
    { ...within(task, "overdue", incident), overdue: true },
    "task.overdue",
    `missed its deadline: ${incident.id}`,
  );
}
