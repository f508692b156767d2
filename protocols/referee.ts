import { limitWaits } from "./clock-set-back.ts";
import { lapse } from "./conversations/disputes.ts";
import { BELLS } from "./conversations/mail.ts";
import { TOPICS } from "./conversations/talk.ts";
import { resumeWakes } from "./conversations/wake-attempts.ts";
import { soundBell } from "./conversations/wakes.ts";
import { excuseDowntime, excuseFreeze, recordUptime } from "./delivery/downtime.ts";
import { announceUnsentHandoffs } from "./delivery/handoffs.ts";
import { UPTIME } from "./delivery/uptime.ts";
import type { Desk } from "./desk.ts";
import { park } from "./incidents/escalation.ts";
import { INCIDENTS, PAGING } from "./incidents/incident.ts";
import { anchor, climb, widen } from "./incidents/lifecycle.ts";
import { sendPages } from "./incidents/paging.ts";
import { TICKETS } from "./knowledge/note.ts";
import { expireClaim } from "./knowledge/queue.ts";
import type { Stored, TableSpec } from "./ledger/table.ts";
import { reviewLimits } from "./limits/alert.ts";
import { MESSAGES } from "./messages/message.ts";
import { fireMessage } from "./messages/settling.ts";
import { BOARD, DIGEST } from "./mirror/bulletin.ts";
import { scheduleDigest, sendDigest } from "./mirror/digest.ts";
import { redrawBoard, scheduleBoard } from "./mirror/redrawing.ts";
import { firePing, pingsWait, pingWait } from "./standups/down.ts";
import { isCatchingUp, mayHaveSpoken } from "./standups/earshot.ts";
import { fireHearing, listenTo } from "./standups/hearing.ts";
import { HEARING, PRESENCE, ROLL_CALL } from "./standups/presence.ts";
import { fireRollCall, scheduleRollCall } from "./standups/roll-call.ts";
import { fireTask, paceOffers } from "./tasks/clocks.ts";
import { audience } from "./tasks/offers.ts";
import { forgetPassing } from "./tasks/passing.ts";
import { PASSINGS } from "./tasks/passing-record.ts";
import { TASKS } from "./tasks/task.ts";
import { type Instant, member, ownersOf } from "./team.ts";
import { withholdFromRooms } from "./visibility/withholding.ts";
import { sendReminders } from "./voice.ts";

/** What happens when a kind of record falls due. */
interface Clock<R extends Stored> {
  fire(desk: Desk, record: R): void;
  /** Whether to wait, since words that were said by `at`, and would change the verdict, may be on their way. */
  waits?(desk: Desk, record: R, at: Instant): boolean;
}

function clock<R extends Stored>(
  spec: TableSpec<R>,
  rules: Clock<R>,
): [string, Clock<Stored> & { spec: TableSpec<Stored> }] {
  return [spec.name, { ...rules, spec }];
}

const agentsMayHaveSpoken = (desk: Desk, _: unknown, at: Instant): boolean =>
  mayHaveSpoken(desk, desk.team.agents.keys(), at);

const CLOCKS = new Map([
  clock(MESSAGES, { fire: fireMessage }),
  clock(UPTIME, { fire: recordUptime }),
  clock(TASKS, {
    fire: (desk, task) => {
      // A task that is still due afterwards keeps its place among the deadlines.
      if (!excuseFreeze(desk)) fireTask(desk, task);
    },
    waits: (desk, task, at) => mayHaveSpoken(desk, [task.from, ...audience(desk, task)], at),
  }),
  clock(INCIDENTS, {
    fire: (desk, incident) =>
      (incident.parkAt !== undefined && incident.parkAt <= desk.now ? park : climb)(desk, incident),
    waits: (desk, incident, at) => mayHaveSpoken(desk, [...desk.team.owners.keys(), ...incident.parties], at),
  }),
  clock(PAGING, {
    fire: (desk, paging) => {
      desk.records.paging.put({ ...paging, releaseAt: undefined });
      desk.owed.add(paging.id);
    },
  }),
  clock(PRESENCE, { fire: firePing, waits: pingsWait }),
  clock(ROLL_CALL, { fire: fireRollCall, waits: agentsMayHaveSpoken }),
  clock(HEARING, { fire: fireHearing }),
  clock(BELLS, { fire: soundBell }),
  clock(PASSINGS, { fire: forgetPassing }),
  clock(TOPICS, { fire: lapse }),
  clock(TICKETS, { fire: expireClaim }),
  clock(BOARD, { fire: redrawBoard }),
  clock(DIGEST, { fire: sendDigest, waits: agentsMayHaveSpoken }),
]);

/** Deals with the soonest deadline, if it is due. Says whether there was one. */
export function fireNext(desk: Desk): boolean {
  const { records, now } = desk;
  const due = records.nextDue();
  if (!due || due.at > now) return false;
  const rules = CLOCKS.get(due.table);
  const record = rules && records.table(rules.spec).open(due.id);
  if (!record || (rules.waits && (isCatchingUp(desk, due.at) || rules.waits(desk, record, due.at)))) records.defer();
  else rules.fire(desk, record);
  return true;
}

/** Ends a batch: each member gets one message for all that it is owed. */
export function conclude(desk: Desk): void {
  const { records, team } = desk;
  if (desk.pendingHandoffs.size > 0) announceUnsentHandoffs(desk);
  if (desk.reminders.length > 0) sendReminders(desk);
  reviewLimits(desk);
  for (const handle of desk.owed) {
    const bell = records.bells.open(handle);
    if (bell) soundBell(desk, bell);
    if (!team.agents.has(handle)) sendPages(desk, handle);
  }
  withholdFromRooms(desk);
  scheduleBoard(desk);
}

/** Fits the records to the config, after a change to it. Nothing that a departed member held is lost. */
export function adopt(desk: Desk, platforms: readonly string[]): void {
  const { records, team, now } = desk;
  listenTo(desk, platforms, false);
  const call = records.rollCall.open("team");
  scheduleRollCall(desk, call?.upSince ?? now, Math.min(now, (call?.nextAt ?? Number.POSITIVE_INFINITY) - 1));
  scheduleDigest(desk);
  paceOffers(desk);
  for (const { assignee } of records.tasks.all()) {
    // The board finds the work of those who have left by their presence.
    if (assignee && !member(team, assignee) && !records.presence.open(assignee))
      records.presence.put(desk.presence(assignee));
  }
  for (const incident of [...records.incidents.all()]) {
    if (incident.status === "open" && !incident.owners.some((owner) => team.owners.has(owner)))
      widen(desk, incident, [], ownersOf(team, incident.parties));
  }
  for (const owner of team.owners.keys()) if (records.paging.open(owner)?.releaseAt !== undefined) desk.owed.add(owner);
  const board = records.board.open("team");
  if (board) records.board.put({ ...board, drawn: undefined });
  records.boardStale = "pressing";
  records.recall();
}

/** Takes up the watch, at a start or a failover. The time away is held against nobody. */
export function resume(desk: Desk, platforms: readonly string[]): void {
  const { records, now } = desk;
  records.rollCall.put({ id: "team", upSince: now });
  limitWaits(desk);
  excuseDowntime(desk);
  listenTo(desk, platforms, true);
  resumeWakes(desk);
  for (const incident of [...records.incidents.all()]) anchor(desk, incident, false);
  for (const presence of [...records.presence.all()]) {
    const { pings, id } = presence;
    // The ping may never have gone out, and an agent on the API had nobody to answer to.
    if (pings)
      records.presence.put({
        ...presence,
        pings: { ...pings, nextAt: Math.max(pings.nextAt, now + pingWait(desk, id, 2)) },
      });
  }
  adopt(desk, platforms);
}
