import type { RuleContext } from "../context/rule-context.ts";
import { addFault, wouldPageAgain } from "../incidents/add-fault.ts";
import { findIncident, type IncidentReport, mirrorIncident, openIncident } from "../incidents/lifecycle.ts";
import type { Incident } from "../records/incident.ts";
import { type Task, type TaskFault, taskGroup } from "../records/task.ts";
import { describeFault } from "./describe-fault.ts";

export const MOST_TASKS_NAMED = 20;

/** The report of one of a task's faults. Only `overdue` and `blocked` have an incident for each task. */
export function reportOf(task: Task, kind: TaskFault, summary: string): IncidentReport {
  const atFault = task.assignee ?? task.from;
  const isShared = kind !== "overdue" && kind !== "blocked";
  return {
    kind,
    cause: `${kind} ${isShared ? (task.assignee ?? `offer ${task.from}`) : task.id}`,
    summary,
    urgent: task.priority === "P1",
    parties: [...new Set([atFault, task.from])],
    responsible: [atFault],
    tasks: [task.id],
    room: task.room,
    link: task.link,
  };
}

export const withIncident = (task: Task, fault: TaskFault, incident: Incident): Task => ({
  ...task,
  incidents: { ...task.incidents, [fault]: incident.id },
});

/** Opens or joins the one incident that an agent has for all its tasks with this fault. */
export function sharedIncident(ctx: RuleContext, task: Task, fault: "breach" | "undelivered" | "stalled"): Incident {
  const { summary, details } = describeFault(ctx, task, 0);
  const report = { ...reportOf(task, fault, summary), details };
  const earlier = findIncident(ctx, report.cause);
  return earlier ? joinIncident(ctx, earlier, report, task) : openIncident(ctx, report);
}

function joinIncident(ctx: RuleContext, earlier: Incident, report: IncidentReport, task: Task): Incident {
  const leads = wouldPageAgain(earlier, report);
  const others = ctx.records.tasks.count(taskGroup.incident(earlier.id));
  const incident: Incident = {
    ...earlier,
    ...(leads && { summary: report.summary, link: report.link }),
    details: describeFault(ctx, task, others).details,
    tasks:
      earlier.tasks.length < MOST_TASKS_NAMED || (leads && report.urgent)
        ? [...new Set([...earlier.tasks, task.id])]
        : earlier.tasks,
  };
  ctx.journal(incident.id, "incident.joined", report.summary);
  // Past the first few, the count on the board says enough.
  if (incident.tasks !== earlier.tasks) {
    mirrorIncident(ctx, {
      ...incident,
      summary: report.summary,
      urgent: report.urgent === true,
      tasks: [task.id],
      link: report.link,
    });
  }
  return addFault(ctx, incident, report);
}
