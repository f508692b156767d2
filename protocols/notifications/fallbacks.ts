import type { RuleContext } from "../context/rule-context.ts";
import type { Handle } from "../core/team.ts";
import { type Fallback, fallbackId } from "../records/fallback.ts";
import { addresseesOf, type Task } from "../records/task.ts";
import { MINUTE, SECOND } from "../time/duration.ts";
import type { Instant } from "../time/instant.ts";

/** The time for a mention or a wake to get through, and for an agent that may not have heard to show that it did. */
export const SHORT_WAIT = 20 * SECOND;

/** The time for an agent that has probably heard to answer. */
export const longWait = (urgent: boolean): number => (urgent ? MINUTE : 3 * MINUTE);

/** The offers among `ids` that name the agent, and wait for its response. */
export function offersTo({ records }: RuleContext, agent: Handle, ids: Iterable<string>): Task[] {
  const waitsForAgent = (task: Task | undefined): task is Task =>
    task?.status === "offered" && (task.awaiting || task.testUntil !== undefined) && addresseesOf(task).includes(agent);
  return [...ids].map((id) => records.tasks.getOpen(id)).filter(waitsForAgent);
}

/** `wait` from now. It is never past a quarter of the response time, or half of a test's time. */
export function waitUntil({ now }: RuleContext, tasks: readonly Task[], wait: number): Instant {
  const limits = tasks.flatMap(({ offeredAt, respondBy, testUntil }) => {
    if (testUntil !== undefined) return offeredAt + Math.floor((testUntil - offeredAt) / 2);
    return respondBy === null ? [] : offeredAt + Math.floor((respondBy - offeredAt) / 4);
  });
  return Math.max(now, Math.min(now + wait, ...limits));
}

/** Those of `platforms` on which a mention of the agent's account starts its turn. */
export function listeningOn({ team }: RuleContext, handle: Handle, platforms: readonly string[]): string[] {
  const agent = team.agents.get(handle);
  return platforms.filter((name) => agent?.accounts[name] !== undefined && !agent.ignoresMentionsOn?.includes(name));
}

/** Whether a mention that Watchbill posts now, on these platforms, can take the place of the agent's wake. */
export function canMentionInstead(ctx: RuleContext, handle: Handle, platforms: readonly string[]): boolean {
  if (ctx.team.agents.get(handle)?.wakesPerHour === undefined) return false;
  return listeningOn(ctx, handle, platforms).some((name) => ctx.records.platformStatus.getOpen(name)?.state !== "down");
}

/** Records how the agent was told of `tasks`. Unless it `mayHaveMissed` that, it has the long wait to answer. */
export function planFallback(
  ctx: RuleContext,
  tasks: readonly Task[],
  { agent, message, first, urgent }: Pick<Fallback, "agent" | "message" | "first" | "urgent">,
  mayHaveMissed = false,
): void {
  const ids = tasks.map(({ id }) => id);
  const at = waitUntil(ctx, tasks, SHORT_WAIT);
  const answerBy = mayHaveMissed ? at : waitUntil(ctx, tasks, longWait(urgent));
  const id = fallbackId(agent, ids[0] ?? "");
  ctx.records.fallbacks.put({ id, agent, tasks: ids, message, first, urgent, since: ctx.now, at, answerBy });
}
