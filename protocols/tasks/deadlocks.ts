import { joinList } from "../context/formatting.ts";
import { idsIn, namesOf } from "../context/member-names.ts";
import type { RuleContext } from "../context/rule-context.ts";
import type { Handle } from "../core/team.ts";
import { mentionsIn } from "../grammar/mentions.ts";
import { taskGroup } from "../records/task.ts";

const MOST_TASKS_FOLLOWED = 5;

/** The other agents that a BLOCKED's reason waits on: those it names, and those that hold the tasks it names. */
export function findBlockingAgents(ctx: RuleContext, by: Handle, reason: string): Handle[] | undefined {
  const holders = idsIn(reason, "T").map((id) => ctx.records.tasks.getOpen(id)?.assignee);
  const on = [...mentionsIn(reason, namesOf(ctx)).map(({ handle }) => handle), ...holders].flatMap((handle) =>
    handle && handle !== by && ctx.team.agents.has(handle) ? [handle] : [],
  );
  return on.length > 0 ? [...new Set(on)] : undefined;
}

interface Wait {
  readonly agent: Handle;
  readonly task: string;
}

/** A ring of blocked tasks that leads from `start` back to it, if there is one. */
function findCycle({ records }: RuleContext, start: Handle): Wait[] | undefined {
  const seen = new Set<Handle>();
  const follow = (agent: Handle): Wait[] | undefined => {
    seen.add(agent);
    for (const { id, blocked } of records.tasks.list(taskGroup.waiting(agent), MOST_TASKS_FOLLOWED)) {
      for (const other of blocked?.on ?? []) {
        const rest = other === start ? [] : seen.has(other) ? undefined : follow(other);
        if (rest) return [{ agent, task: id }, ...rest];
      }
    }
    return undefined;
  };
  return follow(start);
}

/** A line for each ring of agents that wait on each other, of the rings that these agents are in. */
export function deadlockLines(ctx: RuleContext, agents: Iterable<Handle>): string[] {
  if (ctx.records.tasks.count(taskGroup.stuck) === 0) return [];
  const told = new Set<Handle>();
  return [...agents].flatMap((handle) => {
    const cycle = told.has(handle) ? undefined : findCycle(ctx, handle);
    if (!cycle) return [];
    for (const { agent } of cycle) told.add(agent);
    return [`${joinList(cycle.map(({ agent, task }) => `${agent} (${task})`))} are waiting on each other`];
  });
}
