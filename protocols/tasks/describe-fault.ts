import { datedTimeOf, joinList, pluralize, taskLabel } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { addresseesOf, type Task } from "../records/task.ts";
import { describeStall } from "./stall-clock.ts";

const OBSTACLES: Record<NonNullable<Task["obstacle"]>, string> = {
  "full-inbox": "The agent's inbox is full, so the handoff waits until it reads its earlier messages.",
  paused: "It is in the agent's inbox, but the agent is paused and has not been woken. /resume wakes it.",
  "wake-failed": "It is in the agent's inbox, but the agent's wake is failing. The board gives the error.",
  "wake-budget": "It is in the agent's inbox, but the agent has used up its wakes for this hour.",
  "runner-busy": "It waits for a turn, since the agent is in another or has used up this hour's. The board says which.",
  "runner-down":
    "It is in the agent's inbox, but the agent's runner has stopped or its turns fail. The board says which.",
};

/** What an incident says of `task`, which is stalled, undelivered or else unanswered, where `others` more are in it. */
export function describeFault(ctx: RuleContext, task: Task, others: number): { summary: string; details: string[] } {
  if (task.stall) return describeStall(ctx, task);
  if (task.delivery === "pending") {
    const whom = joinList(addresseesOf(task), "or") || "any agent";
    return {
      summary: `Watchbill has not been able to deliver ${taskLabel(task)} (${task.priority}, from ${task.from}) to ${whom}`,
      details: [
        "No agent is at fault, and the response clock has not started. Tell the agent yourself, or use /assign.",
        ...(task.obstacle ? [OBSTACLES[task.obstacle]] : []),
        ...(others > 0 ? [`Also undelivered: ${pluralize(others, "other task")}`] : []),
      ],
    };
  }
  const what = `${taskLabel(task)} (${task.priority}, from ${task.from}), due ${datedTimeOf(ctx, task.respondBy ?? ctx.now)}`;
  return {
    summary: task.assignee ? `${task.assignee} has not answered ${what}` : `Nobody has taken ${what}`,
    details: others > 0 ? [`Also unanswered: ${pluralize(others, "other task")}`] : [],
  };
}
