import { fieldLines, joinList, taskLabel, truncate } from "../context/formatting.ts";
import type { Cause, RuleContext } from "../context/rule-context.ts";
import { maskSecrets } from "../core/secrets.ts";
import type { Handle } from "../core/team.ts";
import { isEmptyValue } from "../grammar/values.ts";
import { addFault, isSilenced } from "../incidents/add-fault.ts";
import { findIncident, openIncident, resolveIncident } from "../incidents/lifecycle.ts";
import { sendNotice } from "../notifications/notices.ts";
import { recordAlive, recordContact } from "../presence/signs-of-life.ts";
import type { Standup } from "../records/presence.ts";
import { taskGroup } from "../records/task.ts";
import { recordActivity } from "../statistics/activity.ts";
import { recordStandupProgress } from "../task-statements/progress.ts";
import { asClosed, newTask, saveTask } from "../tasks/lifecycle.ts";
import type { Instant } from "../time/instant.ts";
import { slotKeptAt } from "./kept-slot.ts";

export interface StandupReport {
  readonly current: string;
  readonly check?: string | undefined;
  readonly blocked?: string | undefined;
  readonly next?: string | undefined;
}

/** Where a standup was given. `amends` is the standup that an edit replaces. */
export interface StandupOrigin {
  readonly at: Instant;
  readonly room: string;
  readonly cause: Cause;
  readonly link?: string | undefined;
  readonly amends?: string | undefined;
  /** Set if Watchbill wrote it from a runner's state. Its words are then no news of any task. */
  readonly fromRunner?: boolean;
}

const CHECK = "check";

/** The slot that a new standup keeps. A slot counts once, and not after it has been recorded as missed. */
function keepSlot(ctx: RuleContext, agent: Handle, id: string, at: Instant): Instant | null {
  const { standup, missedInARow } = ctx.presenceOf(agent);
  const slot = slotKeptAt(ctx.team, agent, at);
  if (slot === undefined || missedInARow.includes(slot) || (standup && standup.at > at)) return null;
  if (standup && slotKeptAt(ctx.team, agent, standup.at) === slot) return standup.slot === null ? null : slot;
  recordActivity(ctx, { at, agent, measure: "standupsKept", about: id });
  return slot;
}

/** Records a standup. Gives its id, and the ids of what its check opened or closed. */
export function recordStandup(
  ctx: RuleContext,
  agent: Handle,
  report: StandupReport,
  origin: StandupOrigin,
): { id: string; changed: string[] } {
  const { records } = ctx;
  const presence = ctx.presenceOf(agent);
  const amended = origin.amends === undefined ? undefined : records.standups.get(origin.amends);
  const short = (value: string | undefined): string | undefined => value && truncate(value, 500);
  const id = amended?.id ?? records.nextId("S");
  const slot = amended ? amended.slot : keepSlot(ctx, agent, id, origin.at);
  const standup = records.standups.put({
    id,
    agent,
    at: amended?.at ?? origin.at,
    current: short(report.current) ?? "",
    check: short(report.check),
    blocked: isEmptyValue(report.blocked?.trim() ?? "") ? undefined : short(report.blocked),
    next: short(report.next),
    slot,
  });
  // An older standup that is edited or arrives late does not change the agent's current state.
  if (presence.standup && presence.standup.at > standup.at) return { id: standup.id, changed: [] };

  const failing = standup.check === "fail" || (standup.check !== "pass" && presence.failing === true);
  records.presence.put({ ...presence, standup, failing: failing || undefined, missedInARow: [], lapsed: undefined });
  if (!origin.fromRunner) recordStandupProgress(ctx, standup, presence.standup, origin.cause);
  const lapse = presence.lapsed && findIncident(ctx, `standups ${agent}`);
  if (lapse) resolveIncident(ctx, lapse, { how: `${agent} gave a standup` }, origin.cause);
  const changed =
    failing === (presence.failing ?? false)
      ? []
      : failing
        ? recordCheckFailure(ctx, standup, origin)
        : recordCheckPass(ctx, agent, origin);
  return { id: standup.id, changed };
}

function recordCheckFailure(
  ctx: RuleContext,
  { agent, current, blocked }: Standup,
  { at, room, cause, link }: StandupOrigin,
): string[] {
  const earlier = findIncident(ctx, CHECK);
  if (earlier) {
    const parties = [...new Set([...earlier.parties, agent])];
    const summary = `The Claw-bench check is failing for ${joinList(parties)}`;
    // The check is the whole team's, so one owner who is paged and has yet to answer is enough.
    const responsible = isSilenced(earlier) ? [agent] : earlier.owners;
    addFault(ctx, { ...earlier, summary }, { parties, responsible });
    ctx.journal(earlier.id, "incident.joined", `${agent}'s check fails too`, cause);
    return [earlier.id, ...earlier.tasks];
  }
  const start = {
    title: "Fix the failing Claw-bench check",
    from: agent,
    assignee: agent,
    room,
    createdAt: at,
    respondedAt: at,
  };
  // An owner may have dismissed the incident while the work went on.
  const existing = ctx.records.tasks.getNewest(taskGroup.forCheck);
  const task =
    existing ??
    saveTask(
      ctx,
      newTask(ctx, { ...start, priority: "P1", status: "handling", forCheck: true, message: cause.message, link }),
      "task.check-failed",
      `opened for ${agent}, whose check failed`,
      cause,
    );
  if (!existing) {
    const text = `Your check failed, so ${taskLabel(task)} (P1) is now yours, and in hand. It closes when a standup shows that the check passes.`;
    sendNotice(ctx, { kind: "notice", to: [agent], about: [task.id], text: [text], room, wake: "normal" });
  }
  const details = [
    `${task.assignee ?? "Nobody"} has ${task.id} (${task.priority}) to fix it. Further failures join that task.`,
    ...fieldLines({ "It was working on": current, "It is stuck on": blocked }),
  ];
  const summary = `The Claw-bench check is failing for ${agent}`;
  const report = { cause: CHECK, summary, details, parties: [agent], tasks: [task.id], room, link };
  return [openIncident(ctx, { kind: "check", ...report }, cause).id, task.id];
}

function recordCheckPass(ctx: RuleContext, agent: Handle, { at, cause }: StandupOrigin): string[] {
  const incident = findIncident(ctx, CHECK);
  const tasks = ctx.records.tasks.list(taskGroup.forCheck);
  if (incident) ctx.journal(incident.id, "incident.passing", `${agent}'s check passes again`, cause);
  const ids = incident ? [incident.id] : [];
  const concerned = incident?.parties ?? [...ctx.team.agents.keys()];
  if (concerned.some((handle) => ctx.team.agents.has(handle) && ctx.presenceOf(handle).failing)) return ids;
  const how = `the check passes again for ${joinList(incident?.parties ?? [agent])}`;
  if (incident) resolveIncident(ctx, incident, { how }, cause);
  for (const task of tasks) saveTask(ctx, asClosed(task, "done", at, how), "task.done", `done, since ${how}`, cause);
  return [...ids, ...tasks.map(({ id }) => id)];
}

/** A sign of life that needs no model, with the agent's standup if it has one to give. */
export function recordHeartbeat(ctx: RuleContext, handle: Handle, standup?: StandupReport): void {
  const { team, now } = ctx;
  // A script can send it, so after an error banner it does not show that the model runs again.
  if (ctx.presenceOf(handle).troubleAt === undefined) recordAlive(ctx, handle, now);
  else recordContact(ctx, handle);
  if (!standup || !team.agents.has(handle)) return;
  const masked = (text: string | undefined): string | undefined => text && maskSecrets(text, team.secrets);
  const report = {
    current: masked(standup.current) ?? "",
    check: standup.check,
    blocked: masked(standup.blocked),
    next: masked(standup.next),
  };
  recordStandup(ctx, handle, report, { at: now, room: team.defaultRoom, cause: { by: handle } });
}
