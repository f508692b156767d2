import { joinList, quote } from "../context/formatting.ts";
import { handleOf } from "../context/member-names.ts";
import { releaseRelays } from "../conversations/relay.ts";
import { isRefusal, type Refusal, refuse } from "../core/refusal.ts";
import { WHOLE_TEAM } from "../records/pause.ts";
import { releaseReminders } from "../tasks/deadlines.ts";
import type { Command, CommandResult } from "./command.ts";

function scopeOf({ ctx, rest }: Command): string | Refusal {
  if (/^@?(?:all|team|everyone)?$/i.test(rest)) return WHOLE_TEAM;
  const handle = handleOf(ctx, rest);
  if (handle && ctx.team.agents.has(handle)) return handle;
  return refuse(
    "invalid",
    `No agent is called ${quote(rest, 40)}. Name one of ${joinList([...ctx.team.agents.keys()], "or")}, or nobody for the whole team.`,
  );
}

const whom = (scope: string): string => (scope === WHOLE_TEAM ? "the team" : scope);
const subject = (scope: string): string => (scope === WHOLE_TEAM ? "team" : scope);

export function pauseCommand(command: Command): CommandResult {
  const { ctx, by, cause } = command;
  const scope = scopeOf(command);
  if (isRefusal(scope)) return scope;
  ctx.records.pauses.put({ id: scope, by, at: ctx.now });
  ctx.journal(subject(scope), "pause.started", `paused by ${by}`, cause);
  return {
    text: [`Paused ${whom(scope)}: wakes, relays and reminders are held until /resume. Recording and pages go on.`],
    changed: [],
  };
}

export function resumeCommand(command: Command): CommandResult {
  const { ctx, by, cause } = command;
  const { pauses } = ctx.records;
  const scope = scopeOf(command);
  if (isRefusal(scope)) return scope;
  if (scope !== WHOLE_TEAM && pauses.getOpen(WHOLE_TEAM))
    return refuse("conflict", "The whole team is paused. End that with /resume alone.");
  const ending = [...pauses.all()].filter(({ id }) => scope === WHOLE_TEAM || id === scope);
  if (ending.length === 0) return { text: [`${scope === WHOLE_TEAM ? "Nobody is" : `${scope} is not`} paused.`] };
  for (const { id } of ending) {
    pauses.remove(id);
    ctx.journal(subject(id), "pause.ended", `resumed by ${by}`, cause);
  }
  releaseRelays(ctx);
  releaseReminders(ctx);
  for (const handle of ctx.team.agents.keys()) ctx.toNotify.add(handle);
  return { text: [`Resumed ${whom(scope)}.`], changed: [] };
}
