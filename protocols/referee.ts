import { expireApproval } from "./approvals/verdict.ts";
import { closeNextInRange } from "./commands/close-tasks.ts";
import { isCatchingUp, mayHavePendingInput } from "./context/availability.ts";
import type { RuleContext } from "./context/rule-context.ts";
import { expireTopic } from "./conversations/disputes.ts";
import { memberOf } from "./core/team.ts";
import { onFallbackDeadline } from "./delivery/fallbacks.ts";
import { announceUnsentHandoffs } from "./delivery/handoffs.ts";
import { endCoversOfFormerOwners, onCoverDeadline } from "./incidents/cover.ts";
import { escalateNextStep, replaceMissingOwners, restartEscalation } from "./incidents/lifecycle.ts";
import { sendPages } from "./incidents/paging.ts";
import type { StoredRecord, TableSpec } from "./ledger/table.ts";
import { checkLimits } from "./limits/limit-incident.ts";
import { onSettleDeadline } from "./messages/settling.ts";
import { expireClaim } from "./notes/queue.ts";
import { sendReminders } from "./notifications/notices.ts";
import { resumeWakes } from "./notifications/wake-attempts.ts";
import { sendDueWake } from "./notifications/wakes.ts";
import { onPingDeadline, pingWait, shouldDeferPing } from "./presence/pings.ts";
import { onPlatformDeadline, trackPlatforms } from "./presence/platform-status.ts";
import { resolveIfDeparted } from "./presence/signs-of-life.ts";
import { PLATFORM_STATUS, UPTIME } from "./records/connectivity.ts";
import { COVERS } from "./records/cover.ts";
import { FALLBACKS } from "./records/fallback.ts";
import { INCIDENTS, isApproval } from "./records/incident.ts";
import { MESSAGES } from "./records/message.ts";
import { TICKETS } from "./records/note.ts";
import { PAGING } from "./records/paging.ts";
import { PASS_COUNTS } from "./records/pass-count.ts";
import { PRESENCE, STANDUP_SCHEDULE } from "./records/presence.ts";
import { RANGE_CLOSES } from "./records/range-close.ts";
import { BOARD, DIGEST } from "./records/report-state.ts";
import { ROUTINE_STATES } from "./records/routine.ts";
import { RUNNERS } from "./records/runner.ts";
import { TASKS } from "./records/task.ts";
import { TOPICS } from "./records/topic.ts";
import { WAKE_STATES } from "./records/wake-state.ts";
import { clampWaits } from "./recovery/clock-set-back.ts";
import { extendForDowntime, extendForFreeze, recordUptime } from "./recovery/downtime.ts";
import { redrawBoard, scheduleBoard } from "./reports/board-schedule.ts";
import { scheduleDigest, sendDigest } from "./reports/digest.ts";
import { reviewRoutines } from "./routines/declines.ts";
import { onRoutineDeadline, shouldDeferRoutine } from "./routines/firing.ts";
import { scheduleRoutines } from "./routines/schedule.ts";
import { onRunnerDeadline } from "./runners/health.ts";
import { onStandupDeadline, scheduleStandups } from "./standups/schedule.ts";
import { recordPages } from "./statistics/pages.ts";
import { journalAlarms } from "./statistics/work-journal.ts";
import { onTaskDeadline, syncResponseClocks } from "./tasks/deadlines.ts";
import { eligibleAgents } from "./tasks/offers.ts";
import { parkEscalation } from "./tasks/parking.ts";
import { forgetPassCount } from "./tasks/pass-loops.ts";
import { updateWaits } from "./tasks/waiting.ts";
import type { Instant } from "./time/instant.ts";
import { redactSends } from "./visibility/redaction.ts";

/** What happens when a kind of record falls due. */
interface DeadlineHandler<R extends StoredRecord> {
  fire(ctx: RuleContext, record: R): void;
  /** Whether to wait, since words that were said by `at`, and would change the verdict, may be on their way. */
  shouldDefer?(ctx: RuleContext, record: R, at: Instant): boolean;
}

function handlerFor<R extends StoredRecord>(
  spec: TableSpec<R>,
  handler: DeadlineHandler<R>,
): [string, DeadlineHandler<StoredRecord> & { spec: TableSpec<StoredRecord> }] {
  return [spec.name, { ...handler, spec }];
}

const agentsMayHaveInput = (ctx: RuleContext, _: unknown, at: Instant): boolean =>
  mayHavePendingInput(ctx, ctx.team.agents.keys(), at);

const DEADLINE_HANDLERS = new Map([
  handlerFor(MESSAGES, { fire: onSettleDeadline }),
  handlerFor(UPTIME, { fire: recordUptime }),
  handlerFor(TASKS, {
    fire: (ctx, task) => {
      // A task that is still due afterwards keeps its place among the deadlines.
      if (!extendForFreeze(ctx)) onTaskDeadline(ctx, task);
    },
    shouldDefer: (ctx, task, at) => mayHavePendingInput(ctx, [task.from, ...eligibleAgents(ctx, task)], at),
  }),
  handlerFor(INCIDENTS, {
    fire: (ctx, incident) => {
      if (isApproval(incident)) expireApproval(ctx, incident);
      else if (incident.parkAt !== undefined && incident.parkAt <= ctx.now) parkEscalation(ctx, incident);
      else escalateNextStep(ctx, incident);
    },
    shouldDefer: (ctx, incident, at) => mayHavePendingInput(ctx, [...ctx.team.owners.keys(), ...incident.parties], at),
  }),
  handlerFor(PAGING, {
    fire: (ctx, paging) => {
      ctx.records.paging.put({ ...paging, releaseAt: undefined });
      ctx.toNotify.add(paging.id);
    },
  }),
  handlerFor(PRESENCE, { fire: onPingDeadline, shouldDefer: shouldDeferPing }),
  handlerFor(RUNNERS, { fire: onRunnerDeadline }),
  handlerFor(STANDUP_SCHEDULE, { fire: onStandupDeadline, shouldDefer: agentsMayHaveInput }),
  handlerFor(COVERS, { fire: onCoverDeadline }),
  handlerFor(ROUTINE_STATES, { fire: onRoutineDeadline, shouldDefer: shouldDeferRoutine }),
  handlerFor(PLATFORM_STATUS, { fire: onPlatformDeadline }),
  handlerFor(FALLBACKS, {
    fire: onFallbackDeadline,
    shouldDefer: (ctx, { agent }, at) => mayHavePendingInput(ctx, [agent], at),
  }),
  handlerFor(WAKE_STATES, { fire: sendDueWake }),
  handlerFor(PASS_COUNTS, { fire: forgetPassCount }),
  handlerFor(RANGE_CLOSES, { fire: closeNextInRange }),
  handlerFor(TOPICS, { fire: expireTopic }),
  handlerFor(TICKETS, { fire: expireClaim }),
  handlerFor(BOARD, { fire: redrawBoard }),
  handlerFor(DIGEST, { fire: sendDigest, shouldDefer: agentsMayHaveInput }),
]);

/** Deals with the soonest deadline, if it is due. Says whether there was one. */
export function fireNextDeadline(ctx: RuleContext): boolean {
  const { records, now } = ctx;
  const due = records.nextDeadline();
  if (!due || due.at > now) return false;
  const handler = DEADLINE_HANDLERS.get(due.table);
  const record = handler && records.table(handler.spec).getOpen(due.id);
  if (!record || (handler.shouldDefer && (isCatchingUp(ctx, due.at) || handler.shouldDefer(ctx, record, due.at))))
    records.deferDeadline();
  else handler.fire(ctx, record);
  return true;
}

/** Ends a batch: each member gets one message for all that it is owed. */
export function flushNotifications(ctx: RuleContext): void {
  const { records, team } = ctx;
  updateWaits(ctx);
  if (ctx.pendingHandoffs.size > 0) announceUnsentHandoffs(ctx);
  if (ctx.reminders.length > 0) sendReminders(ctx);
  checkLimits(ctx);
  reviewRoutines(ctx);
  for (const handle of ctx.toNotify) {
    const state = records.wakeStates.getOpen(handle);
    if (state) sendDueWake(ctx, state);
    if (!team.agents.has(handle)) sendPages(ctx, handle);
  }
  recordPages(ctx);
  journalAlarms(ctx);
  redactSends(ctx);
  scheduleBoard(ctx);
}

/** Fits the records to the config, after a change to it. Nothing that a departed member held is lost. */
export function applyConfig(ctx: RuleContext, platforms: readonly string[]): void {
  const { records, team, now } = ctx;
  trackPlatforms(ctx, platforms, false);
  const schedule = records.standupSchedule.getOpen("team");
  scheduleStandups(ctx, schedule?.upSince ?? now, Math.min(now, (schedule?.nextAt ?? Number.POSITIVE_INFINITY) - 1));
  scheduleDigest(ctx);
  scheduleRoutines(ctx);
  endCoversOfFormerOwners(ctx);
  syncResponseClocks(ctx);
  for (const { assignee } of records.tasks.all()) {
    // The board finds the work of those who have left by their presence.
    if (assignee && !memberOf(team, assignee) && !records.presence.getOpen(assignee))
      records.presence.put(ctx.presenceOf(assignee));
  }
  for (const incident of [...records.incidents.all()]) resolveIfDeparted(ctx, incident);
  for (const incident of [...records.incidents.all()]) replaceMissingOwners(ctx, incident);
  for (const owner of team.owners.keys())
    if (records.paging.getOpen(owner)?.releaseAt !== undefined) ctx.toNotify.add(owner);
  const board = records.board.getOpen("team");
  if (board) records.board.put({ ...board, drawn: undefined });
  records.boardStale = "pressing";
  records.restoreDeferred();
}

/** Starts the rules on a new leader, at a start or a failover. The time away is held against nobody. */
export function startRules(ctx: RuleContext, platforms: readonly string[]): void {
  const { records, now } = ctx;
  records.standupSchedule.put({ id: "team", upSince: now });
  clampWaits(ctx);
  extendForDowntime(ctx);
  trackPlatforms(ctx, platforms, true);
  resumeWakes(ctx);
  for (const incident of [...records.incidents.all()]) restartEscalation(ctx, incident, false);
  for (const presence of [...records.presence.all()]) {
    const { pings, id } = presence;
    // The ping may never have gone out, and an agent on the API had nobody to answer to.
    if (pings)
      records.presence.put({
        ...presence,
        pings: { ...pings, nextAt: Math.max(pings.nextAt, now + pingWait(ctx, id, 2)) },
      });
  }
  applyConfig(ctx, platforms);
}
