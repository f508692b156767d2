import { agentStateOf } from "../context/availability.ts";
import type { RuleContext } from "../context/rule-context.ts";
import type { Handle } from "../core/team.ts";
import type { Thread } from "../records/thread.ts";

/** Who has the turn after `after`, if nobody is named: the next member that can be woken. `after` is tried last. */
export function nextTurn(ctx: RuleContext, members: readonly Handle[], after: Handle | null): Handle | null {
  const at = after === null ? -1 : members.indexOf(after);
  const round = [...members.slice(at + 1), ...members.slice(0, at + 1)].filter((handle) => ctx.team.agents.has(handle));
  const wakeable = (handle: Handle): boolean =>
    ctx.team.agents.get(handle)?.wakesPerHour !== undefined && agentStateOf(ctx, handle) !== "down";
  return round.find(wakeable) ?? round[0] ?? null;
}

/** The thread after an owner has written or ruled: open, with its counts reset. */
export function asRestartedThread(ctx: RuleContext, thread: Thread): Thread {
  return {
    ...thread,
    state: "open",
    rounds: 0,
    replies: {},
    incident: undefined,
    turn: nextTurn(ctx, thread.members, null),
  };
}
