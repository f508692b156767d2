import type { Desk } from "../desk.ts";
import type { ReminderLine } from "../send.ts";
import { addressees } from "../tasks/task.ts";
import type { Handle } from "../team.ts";
import { joined, type Text } from "../text.ts";
import { addressedTo } from "../voice.ts";
import type { Queued } from "./queued.ts";

function isNeeded(desk: Desk, { about, standup, ping }: ReminderLine, agent: Handle): boolean {
  const presence = desk.presence(agent);
  if (ping) return presence.pings !== undefined;
  if (standup) {
    if (presence.standup && presence.standup.at >= standup.from) return false;
    // After a second silent slot, this line is also the first ping.
    return desk.now <= standup.to || presence.pings?.delivered === false;
  }
  return about.some((id) => {
    const task = desk.records.tasks.open(id);
    return task?.awaiting === true && addressees(task).includes(agent);
  });
}

/** Whether nobody needs any line of a waiting reminder. */
export function isReminderAnswered(desk: Desk, { to, about, lines }: Queued): boolean {
  if (lines) return !lines.some((line) => to.some((agent) => isNeeded(desk, line, agent)));
  return about.length > 0 && !about.some((id) => desk.records.tasks.open(id)?.awaiting);
}

/** A waiting reminder without the agents and the lines that have been answered. Undefined where that changes nothing. */
export function trimmedReminder(
  desk: Desk,
  queued: Queued,
): (Pick<Queued, "to" | "about" | "lines"> & { readonly text: Text }) | undefined {
  if (!queued.lines) return undefined;
  const lines = queued.lines.filter((line) => queued.to.some((agent) => isNeeded(desk, line, agent)));
  const to = queued.to.filter((agent) => lines.some((line) => isNeeded(desk, line, agent)));
  if (lines.length === queued.lines.length && to.length === queued.to.length) return undefined;
  const words = lines.map((line) => line.text);
  return { to, lines, about: lines.flatMap((line) => line.about), text: addressedTo(to, joined(words, "\n")) };
}
