import type { Cause, Desk } from "../desk.ts";
import { addFault, isSilenced } from "../incidents/joining.ts";
import { incidentFor, openIncident, resolveIncident } from "../incidents/lifecycle.ts";
import { closed, newTask, saveTask } from "../tasks/changes.ts";
import { tasksOf } from "../tasks/task.ts";
import { type Handle, type Instant, ownersOf } from "../team.ts";
import { clipped, labelled, listed } from "../words.ts";
import type { Standup } from "./presence.ts";

export interface StandupReport {
  readonly current: string;
  readonly check?: string | undefined;
  readonly blocked?: string | undefined;
  readonly next?: string | undefined;
}

/** Where a standup was given. `amends` is the standup that an edit replaces. */
export interface Occasion {
  readonly at: Instant;
  readonly room: string;
  readonly cause: Cause;
  readonly link?: string | undefined;
  readonly amends?: string | undefined;
}

const CHECK = "check";

/** Records a standup. Gives its id, and the ids of what its check opened or closed. */
export function recordStandup(
  desk: Desk,
  agent: Handle,
  report: StandupReport,
  occasion: Occasion,
): { id: string; changed: string[] } {
  const { records } = desk;
  const presence = desk.presence(agent);
  const amended = occasion.amends === undefined ? undefined : records.standups.get(occasion.amends);
  const short = (value: string | undefined): string | undefined => value && clipped(value, 500);
  const standup = records.standups.put({
    id: amended?.id ?? records.nextId("S"),
    agent,
    at: amended?.at ?? occasion.at,
    current: short(report.current) ?? "",
    check: short(report.check),
    blocked: short(report.blocked),
    next: short(report.next),
  });
  // An older standup, edited or late to arrive, says nothing of the present.
  if (presence.standup && presence.standup.at > standup.at) return { id: standup.id, changed: [] };

  const failing = standup.check === "fail" || (standup.check !== "pass" && presence.failing === true);
  records.presence.put({ ...presence, standup, failing: failing || undefined, missedInARow: [], lapsed: undefined });
  const lapse = presence.lapsed && incidentFor(desk, `standups ${agent}`);
  if (lapse) resolveIncident(desk, lapse, { how: `${agent} gave a standup` }, occasion.cause);
  const changed =
    failing === (presence.failing ?? false)
      ? []
      : failing
        ? fail(desk, standup, occasion)
        : pass(desk, agent, occasion);
  return { id: standup.id, changed };
}

function fail(desk: Desk, { agent, current, blocked }: Standup, { at, room, cause, link }: Occasion): string[] {
  const earlier = incidentFor(desk, CHECK);
  if (earlier) {
    const parties = [...new Set([...earlier.parties, agent])];
    const summary = `The Claw-bench check is failing for ${listed(parties)}`;
    // The check is the whole team's, so one owner who is paged and has yet to answer is enough.
    const owners = isSilenced(earlier) ? ownersOf(desk.team, [agent]) : [];
    addFault(desk, { ...earlier, summary }, { parties, owners });
    desk.note(earlier.id, "incident.joined", `${agent}'s check fails too`, cause);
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
  const task =
    desk.records.tasks.newest(tasksOf.forCheck) ??
    saveTask(
      desk,
      newTask(desk, { ...start, priority: "P1", status: "handling", forCheck: true, message: cause.message, link }),
      "task.check-failed",
      `opened for ${agent}, whose check failed`,
      cause,
    );
  const details = [
    `${task.assignee ?? "Nobody"} has ${task.id} (${task.priority}) to fix it. Further failures join that task.`,
    ...labelled({ "It was working on": current, "It is stuck on": blocked }),
  ];
  const summary = `The Claw-bench check is failing for ${agent}`;
  const report = {
    cause: CHECK,
    summary,
    details,
    parties: [agent],
    owners: ownersOf(desk.team, [agent]),
    tasks: [task.id],
    room,
    link,
  };
  return [openIncident(desk, { kind: "check", ...report }, cause).id, task.id];
}

function pass(desk: Desk, agent: Handle, { at, cause }: Occasion): string[] {
  const incident = incidentFor(desk, CHECK);
  const tasks = desk.records.tasks.list(tasksOf.forCheck);
  if (incident) desk.note(incident.id, "incident.passing", `${agent}'s check passes again`, cause);
  const ids = incident ? [incident.id] : [];
  const concerned = incident?.parties ?? [...desk.team.agents.keys()];
  if (concerned.some((handle) => desk.team.agents.has(handle) && desk.presence(handle).failing)) return ids;
  const how = `the check passes again for ${listed(incident?.parties ?? [agent])}`;
  if (incident) resolveIncident(desk, incident, { how }, cause);
  for (const task of tasks) saveTask(desk, closed(task, "done", at, how), "task.done", `done, since ${how}`, cause);
  return [...ids, ...tasks.map(({ id }) => id)];
}
