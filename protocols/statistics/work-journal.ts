import { taskLabel } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import type { Handle } from "../core/team.ts";
import { type JournalEntry, type Reason, subjectOf } from "../records/journal.ts";
import { addresseesOf, isClosed, type Task } from "../records/task.ts";

/** What a change says of the agent that holds the task, before the task's name. */
const STEPS: Readonly<Partial<Record<Reason, string>>> = {
  "task.started": "started",
  "task.blocked": "is blocked on",
  "task.in-review": "asked for a review of",
  "task.breached": "missed the response limit of",
  "task.overdue": "missed the deadline of",
  "task.stalled": "stalled on",
  "task.taken-back": "took back",
};

/** What an agent's message did to an incident, before the incident's id. */
const ALARMS: Readonly<Partial<Record<Reason, string>>> = {
  "incident.sos": "raised the SOS",
  "incident.escalation": "raised the escalation",
  "incident.approval": "asked for approval in",
  "incident.joined": "added to",
};

/** Keeps a line in the agent's journal. It has the time, author and number of the entry that it comes from. */
function keepLine(ctx: RuleContext, agent: Handle, entry: JournalEntry, detail: string): void {
  const { id, at, reason, by } = entry;
  const about = subjectOf(entry);
  ctx.records.workJournal.put({ id: agent + id.slice(about.length), about, at, reason, by, detail });
}

/** The change in the words of one agent's journal. Undefined if it is not a main step for that agent. */
function describeStep(agent: Handle, before: Task | undefined, task: Task, entry: JournalEntry): string | undefined {
  const { reason, by, at } = entry;
  const { assignee, status } = task;
  const label = taskLabel(task);
  const author = by ? ` by ${by}` : "";
  if (reason === "task.reopened") return `${label} was reopened${author}`;
  if (!addresseesOf(task).includes(agent)) {
    if (by === agent) return assignee ? `handed ${label} to ${assignee}` : `gave up ${label}`;
    return by === assignee ? `${label} was taken${author}` : `${label} was moved to ${assignee ?? "others"}${author}`;
  }
  if (status === "done" && (by === agent || before?.status === "in_review")) return `finished ${label}`;
  if (isClosed(status)) return `${label} was ${status === "done" ? "closed as done" : status}${author}`;
  if (STEPS[reason]) return `${STEPS[reason]} ${label}`;
  if (!before || !addresseesOf(before).includes(agent))
    return status === "offered" ? `was offered ${label}${author}` : `took ${label}`;
  if (before.respondedAt !== undefined || task.respondedAt === undefined || assignee !== agent) return undefined;
  const isLate = before.stoppedAt === undefined && task.respondedAt > (before.respondBy ?? at);
  return `answered ${label}${isLate ? " late" : ""}`;
}

/** Call it just after the change is written to the task's own journal. */
export function journalTaskStep(ctx: RuleContext, before: Task | undefined, task: Task): void {
  const entry = ctx.journalEntries.at(-1) as JournalEntry;
  for (const agent of new Set([...(before ? addresseesOf(before) : []), ...addresseesOf(task)])) {
    const step = ctx.team.agents.has(agent) && describeStep(agent, before, task, entry);
    if (step) keepLine(ctx, agent, entry, step);
  }
}

/** Keeps in each agent's journal the incidents that it has raised in this batch. */
export function journalAlarms(ctx: RuleContext): void {
  for (const entry of ctx.journalEntries) {
    const words = ALARMS[entry.reason];
    if (words && entry.by && ctx.team.agents.has(entry.by))
      keepLine(ctx, entry.by, entry, `${words} ${subjectOf(entry)}`);
  }
}
