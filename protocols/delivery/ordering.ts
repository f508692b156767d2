import { taskLabel } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { idsOfKind, kindOfId } from "../core/ids.ts";
import { sendNotice } from "../notifications/notices.ts";
import type { Send } from "../records/send.ts";
import { addresseesOf } from "../records/task.ts";
import { MINUTE } from "../time/duration.ts";
import type { Instant } from "../time/instant.ts";
import type { QueuedMessage } from "./queued-message.ts";

/** Lower goes first. `handoff` is only for a handoff in a backlog, which passes the backlog but not what is urgent. */
export const RANK = { sos: -1, page: 0, urgent: 1, handoff: 1.5, usual: 2, board: 3 } as const;
export type Rank = (typeof RANK)[keyof typeof RANK];

export function rankOf({ records, now }: RuleContext, { kind, route, about }: Send): Rank {
  if (route.via === "page" && route.incidents.some((id) => records.incidents.getOpen(id)?.kind === "sos"))
    return RANK.sos;
  if (route.via === "page" || route.via === "board") return RANK[route.via];
  // All wakes have one rank, so that an urgent one does not bypass the backoff of a failing wake method.
  if (route.via !== "wake" && "urgent" in route && route.urgent) return RANK.urgent;
  const isUnansweredP1 = (id: string): boolean => {
    const task = records.tasks.getOpen(id);
    return task?.priority === "P1" && task.awaiting;
  };
  // Its agent may be at work on it.
  const isJustCancelledP1 = (id: string): boolean => {
    const task = kindOfId(id) === "task" ? records.tasks.get(id) : undefined;
    return task?.priority === "P1" && task.status === "cancelled" && now - (task.closedAt ?? 0) < MINUTE;
  };
  if ((kind === "relay" || kind === "notice") && about.some(isJustCancelledP1)) return RANK.urgent;
  return route.via === "relay" && about.some(isUnansweredP1) ? RANK.urgent : RANK.usual;
}

/** The tasks whose order a message must keep. A reminder needs none, since it is dropped once it is out of date. */
export function orderedTasks({ kind, about }: QueuedMessage): string[] {
  return kind === "relay" || kind === "notice" ? idsOfKind(about, "task") : [];
}

/** Whether `later` waits for `earlier`, on one platform and whatever their ranks: one reader would get both. */
export function mustFollow(later: QueuedMessage, earlier: QueuedMessage, sameRoom: boolean): boolean {
  const tasks = orderedTasks(earlier);
  if (!orderedTasks(later).some((id) => tasks.includes(id))) return false;
  return sameRoom || later.to.some((handle) => earlier.to.includes(handle));
}

/**
 * A message from `writtenAt` was delivered out of order, such as by an owner's retry, and nothing follows it about
 * `tasks`. Its agents are told again of each that has since been cancelled, or given to somebody else.
 */
export function correctLateMessage(
  ctx: RuleContext,
  { to }: QueuedMessage,
  tasks: readonly string[],
  writtenAt: Instant,
): void {
  for (const task of ctx.records.tasks.getAll(tasks)) {
    if (!task) continue;
    const cancelled = task.status === "cancelled";
    if ((cancelled ? (task.closedAt ?? 0) : task.offeredAt) <= writtenAt) continue;
    const holders = addresseesOf(task);
    const hasLostIt = (handle: string): boolean => cancelled || (holders.length > 0 && !holders.includes(handle));
    const agents = to.filter((handle) => ctx.team.agents.has(handle) && handle !== task.from && hasLostIt(handle));
    const now = cancelled ? "has been cancelled" : `is now with ${holders.join(" or ")}`;
    const text = [`A message about ${taskLabel(task)} reached you late. The task ${now}, so do not work on it.`];
    sendNotice(ctx, { kind: "notice", to: agents, about: [task.id], text, room: task.room, wake: "none" });
  }
}

/**
 * Messages that wait side by side for one room may go as one where this is the same. A page never does, since its
 * buttons stand for just what it shows. A reply keeps its own message, which is what makes it one.
 */
export function mergeKey({ kind, to, incidents }: QueuedMessage, isReply: boolean): string | undefined {
  if (incidents) return undefined;
  if (kind === "reminder") return `reminder ${to.join(" ")}`;
  return !isReply && (kind === "mirror" || kind === "relay") ? kind : undefined;
}
