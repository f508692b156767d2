import { quote, taskLabel, timeOf } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import type { Handle } from "../core/team.ts";
import type { JournalEntry, Reason } from "../records/journal.ts";
import { type Task, taskGroup } from "../records/task.ts";
import type { Instant } from "../time/instant.ts";
import { redactString } from "../visibility/redaction.ts";

const MOST_OPEN_TASKS = 12;

/** The main steps of an agent's latest tasks, as entries for its journal. Each task's own journal has the rest. */
export function workEntriesOf(ctx: RuleContext, viewer: Handle, agent: Handle): JournalEntry[] {
  const { tasks, recentlyClosed } = ctx.records;
  const closed = tasks.getAll(recentlyClosed.getOpen(agent)?.tasks.map(({ id }) => id) ?? []);
  const latest = new Set([...closed.reverse(), ...tasks.listNewest(taskGroup.assignee(agent), MOST_OPEN_TASKS)]);
  const stepsOf = (task: Task): [Instant | undefined | false, Reason, string][] => {
    const { from, passedBy = from, status, closedAt } = task;
    const label = taskLabel(task);
    const wasAsked = passedBy !== agent;
    return [
      [wasAsked && task.offeredAt, "task.offered", `was offered ${label} by ${passedBy}`],
      [
        task.respondedAt !== closedAt && task.respondedAt,
        "task.taken",
        `${wasAsked ? "answered" : "started"} ${label}`,
      ],
      [task.blocked?.since, "task.blocked", `is blocked on ${label}`],
      [closedAt, `task.${status}`, status === "done" ? `finished ${label}` : `${label} was ${status}`],
    ];
  };
  return [...latest]
    .flatMap((task) => (task?.assignee === agent ? stepsOf(task) : []))
    .flatMap(([at, reason, detail]) =>
      typeof at === "number" ? { id: `${agent}/${reason}`, at, reason, detail: redactString(ctx, viewer, detail) } : [],
    );
}

/** What a standup such as S4 said, and the verdict on it. For owners alone, since it may have been given in private. */
export function explainStandup(
  ctx: RuleContext,
  viewer: Handle,
  id: string,
): { id: string; title: string; entries: JournalEntry[] } | undefined {
  const standup = ctx.team.owners.has(viewer) && /^S\d{1,10}$/.test(id) && ctx.records.standups.get(id);
  if (!standup) return undefined;
  const { agent, at, missed, slot, current, check, blocked, next } = standup;
  const verdict = missed
    ? `${agent} missed the standup for ${timeOf(ctx, at)}`
    : `${agent} gave ${slot ? `the standup for ${timeOf(ctx, slot)}` : "a standup"}`;
  const fields = Object.entries({ Current: current, Check: check, Blocked: blocked, Next: next });
  const details = missed
    ? ["no standup came in time"]
    : fields.flatMap(([name, words]) => (words ? `${name}: ${quote(words, 500)}` : []));
  const reason = missed ? "standup.missed" : "standup.given";
  return { id, title: `${id}: ${verdict}`, entries: details.map((detail) => ({ id: `${id}/0`, at, reason, detail })) };
}
