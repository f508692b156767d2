import { joinList, taskLabel } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { workRoomOf } from "../core/team.ts";
import { queuePage } from "../incidents/paging.ts";
import { sendNotice } from "../notifications/notices.ts";
import type { Incident } from "../records/incident.ts";
import { addresseesOf, type Task } from "../records/task.ts";
import { formatDuration } from "../time/duration.ts";
import { saveTask } from "./lifecycle.ts";

/** No owner has answered: the contested task stops, the parties move on, and the owners are paged once more. */
export function parkEscalation(ctx: RuleContext, incident: Incident): void {
  const { records, team, now } = ctx;
  const tasks = incident.tasks.flatMap((id) => records.tasks.getOpen(id) ?? []).filter((task) => !task.parked);
  const waited = formatDuration(team.rules.parkAfter);
  for (const task of tasks) {
    const stopped = { ...task, status: "parked", parked: { since: now, was: task.status } } as const;
    saveTask(ctx, stopped, "task.parked", `parked, since no owner answered ${incident.id} in ${waited}`);
  }
  const parked = (names: string[]): string => `${joinList(names)} ${names.length > 1 ? "are" : "is"} parked`;
  const outcome = tasks.length > 0 ? parked(tasks.map((task) => taskLabel(task))) : "the matter is set aside";
  ctx.journal(incident.id, "incident.parked", `no owner answered in ${waited}: ${outcome}`);
  sendNotice(ctx, {
    kind: "notice",
    to: [...incident.parties, ...tasks.flatMap(addresseesOf)].filter((handle) => team.agents.has(handle)),
    about: [incident.id, ...incident.tasks],
    text: [
      `No owner has answered ${incident.id} yet, so ${outcome}. Move on to other work; you will hear the ruling.`,
      tasks.length > 0 ? "" : `\nThe matter: ${incident.summary}`,
    ],
    room: workRoomOf(team, incident.room),
    wake: "normal",
  });
  const owners = incident.snoozedUntil === undefined ? incident.owners : [];
  const so = tasks.length > 0 ? `, so ${parked(tasks.map(({ id }) => id))}` : "";
  queuePage(ctx, { ...incident, parkAt: undefined }, owners, `unanswered for ${waited}${so}`);
}

/** Starts a parked task's clocks again, each later by the time that it was parked. */
export function asUnparked({ now }: RuleContext, task: Task): Task {
  if (!task.parked) return task;
  const lost = now - task.parked.since;
  const { blocked, deadline } = task;
  return {
    ...task,
    status: task.parked.was,
    parked: undefined,
    deadline: deadline === null || task.overdue ? deadline : deadline + lost,
    blocked: blocked?.pageAt === undefined ? blocked : { ...blocked, pageAt: blocked.pageAt + lost },
  };
}
