import { fieldLines, pluralize, truncate } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { idsOfKind } from "../core/ids.ts";
import { maskSecrets } from "../core/secrets.ts";
import type { Handle } from "../core/team.ts";
import { openIncident } from "../incidents/lifecycle.ts";
import { writeAgentDownNote } from "../notes/referee-notes.ts";
import { recordWakeEnd, type Wake, type WakeFailure } from "../notifications/wake-attempts.ts";
import { taskGroup } from "../records/task.ts";
import { recordUsage } from "../statistics/activity.ts";
import { foldStalls } from "../tasks/stalls.ts";
import { recordTestNews } from "../tasks/test-handoff.ts";

/** Pages the owner of an agent that is known not to work, unless they already know. `why` follows "is down". */
export function declareKnownDown(ctx: RuleContext, handle: Handle, why: string, facts: readonly string[]): void {
  const presence = ctx.presenceOf(handle);
  if (presence.down || !ctx.team.agents.has(handle)) return;
  const held = ctx.records.tasks.count(taskGroup.assignee(handle));
  const details = [...facts, ...(held > 0 ? [`It has ${pluralize(held, "open task")}.`] : [])];
  const report = { cause: `down ${handle}`, summary: `${handle} is down: ${why}`, details, parties: [handle] };
  const incident = openIncident(ctx, { kind: "agent-down", ...report });
  ctx.records.presence.put({ ...presence, pings: undefined, down: { since: ctx.now, incident: incident.id } });
  ctx.journal(handle, "agent.down", `down, since ${why}: ${incident.id}`);
  writeAgentDownNote(ctx, handle, incident);
  foldStalls(ctx, handle, incident.id);
}

/** What a wake's program says of the turn that it ran, before it exits. This is neither contact nor a sign of life. */
export function recordWakeTurn(
  ctx: RuleContext,
  handle: Handle,
  {
    failure,
    tokens,
    continues,
  }: {
    readonly failure?: string | undefined;
    readonly tokens?: number | undefined;
    readonly continues?: boolean | undefined;
  },
): void {
  const state = ctx.records.wakeStates.getOpen(handle);
  if (state?.runningSince === undefined) return;
  recordUsage(ctx, handle, { turns: 1, tokens });
  if (!failure) recordTestNews(ctx, handle, continues ? "test.turn-started" : "test.turn-ended", state.runningSince);
  const turnFailure = failure && truncate(maskSecrets(failure, ctx.team.secrets).replace(/\s+/g, " "), 300);
  ctx.records.wakeStates.put({ ...state, turnFailure });
}

function isOnlyForTest({ records }: RuleContext, { about }: Wake): boolean {
  const tasks = records.tasks.getAll(idsOfKind(about, "task"));
  return about.length === 1 && tasks[0]?.testUntil !== undefined;
}

/**
 * Ends a wake. If its turn failed before the model did anything, the board shows that at once. One failure may be a
 * passing fault, so the agent is down only at the second in a row.
 */
export function endWake(ctx: RuleContext, wake: Wake, failed: WakeFailure | undefined, repeatable: boolean): void {
  const { records, now } = ctx;
  const { agent } = wake;
  const state = records.wakeStates.getOpen(agent);
  if (!state) return;
  const cause = failed && (failed.turnFailed ? failed.reason : state.turnFailure);
  const isDead = cause && (ctx.presenceOf(agent).aliveAt ?? 0) < (state.runningSince ?? now);
  // A failure that is already shown draws no notice, and the page says the same.
  const failure = isDead ? { count: 0, text: cause, ...state.failure, shown: true } : state.failure;
  records.wakeStates.put({ ...state, failure, turnFailure: undefined });
  recordWakeEnd(ctx, wake, cause ? { ...failed, reason: cause, output: undefined } : failed, repeatable);
  if (!failed) recordTestNews(ctx, agent, "test.wake-ended", state.runningSince ?? 0);
  if (!isDead || !state.failure?.count || isOnlyForTest(ctx, wake)) return;
  const again = `To try it again, run \`watchbill doctor --test-handoff ${agent}\`.`;
  declareKnownDown(ctx, agent, "its turns are failing", [...fieldLines({ Cause: cause }), again]);
}
