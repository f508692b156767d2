import type { Ring } from "../conversations/wakes.ts";
import type { Desk } from "../desk.ts";
import type { Turn } from "../messages/turn.ts";
import { mirror } from "../mirror/mirror.ts";
import type { Handle } from "../team.ts";
import { bold, code, type Text } from "../text.ts";
import { isPast } from "../time/deadline.ts";
import { spellDuration } from "../time/duration.ts";
import { mayReadTitle } from "../visibility/readers.ts";
import { tell } from "../voice.ts";
import { listed, named, quoted, timeOf, when } from "../words.ts";
import { addressees, type Task } from "./task.ts";

export function ringFor({ priority }: Task): Ring {
  return priority === "P1" ? "urgent" : priority === "P2" || priority === "P3" ? "normal" : "none";
}

/** Who may answer an offer. */
export function audience(desk: Desk, task: Task): readonly Handle[] {
  const { team } = desk;
  const named = addressees(task);
  if (named.length > 0) return named;
  const fromOwner = team.owners.has(task.from);
  return [...team.agents.values()]
    .filter((agent) => (fromOwner || !agent.reportOnly) && mayReadTitle(desk, agent.handle, task))
    .map(({ handle }) => handle);
}

export function offerWords(task: Task): string {
  return `offered to ${listed(addressees(task), "or") || "anyone"} as ${task.priority}`;
}

export function mirrorOffer(desk: Desk, task: Task, by: Handle): void {
  const critical = task.priority === "P1";
  mirror(desk, critical || task.askedOf ? "decisions" : "work", () => ({
    text: task.askedOf
      ? [bold(`For ${task.assignee}`), ` · ${by} asked ${task.askedOf}, which is report-only, for ${named(task)}`]
      : [
          bold(`${task.priority} task`),
          ` · ${by} handed ${named(task)} to ${listed(addressees(task), "or") || "anyone"}`,
        ],
    about: [task.id],
    link: task.link,
    urgent: critical,
  }));
}

/** Tells agents of an offer that they did not see being made. */
export function announceOffer(desk: Desk, task: Task, to: readonly Handle[], by: Handle): void {
  const due: Text = task.respondBy === null ? [] : [" Respond by ", when(desk, task.respondBy), "."];
  const text = [
    `${by} hands you ${named(task, 300)} (${task.priority}).`,
    ...due,
    " To take it, write ",
    code(`[HANDLING: ${task.id}]`),
  ];
  tell(desk, { kind: "notice", to, about: [task.id], text, room: task.room, ring: ringFor(task) });
}

/** Gets a member's offer to those who can answer it, and warns the sender of one that cannot be met. */
export function presentOffer(turn: Turn, task: Task): void {
  const { desk, by } = turn;
  turn.did(task.id, "seen");
  mirrorOffer(desk, task, by.handle);
  if (task.askedOf) {
    turn.withheld.add(task.askedOf);
    turn.address(task.assignee, "none");
    turn.say(`${task.askedOf} takes no orders from peers, so ${task.id} is with its owner, ${task.assignee}.`, task.id);
    const text = [
      `For the record, ${by.handle} made a request of ${task.askedOf}. It is with ${task.assignee} as ${task.id}, and needs nothing from ${task.askedOf}.`,
    ];
    tell(desk, { kind: "notice", to: [task.askedOf], about: [task.id], text, room: task.room, ring: "none" });
    return;
  }
  const to = audience(desk, task).filter((handle) => handle !== by.handle);
  for (const handle of to) turn.address(handle, ringFor(task));
  // An offer made in a direct message or in the mirror is out of sight of an agent with no inbox.
  if (turn.message.room !== turn.room) {
    announceOffer(
      desk,
      task,
      to.filter((handle) => desk.team.agents.get(handle)?.hasToken === false),
      by.handle,
    );
  }
  const obstacles = addressees(task).map((handle) => obstacle(desk, task, handle));
  if (obstacles.length > 0 && obstacles.every(Boolean)) {
    turn.say(
      `${task.id} is recorded, but is unlikely to be answered in time: ${listed(obstacles as string[])}.`,
      task.id,
    );
  }
}

function obstacle(desk: Desk, task: Task, handle: Handle): string | undefined {
  const agent = desk.team.agents.get(handle);
  if (!agent || task.respondBy === null) return undefined;
  const { down, away } = desk.presence(handle);
  if (down) return `${handle} has been down since ${timeOf(desk, down.since)}`;
  if (away && away.until > task.respondBy) return `${handle} is away until ${timeOf(desk, away.until)}`;
  const { checksInEvery = 0, wakesPerHour } = agent;
  if (wakesPerHour !== undefined || checksInEvery <= task.respondBy - task.offeredAt) return undefined;
  return `${handle} checks in only every ${spellDuration(checksInEvery)}`;
}

export function warnOfDeadline(turn: Turn, task: Task): void {
  if (task.deadlineText === undefined || task.deadline !== null) return;
  const passed = isPast(task.deadlineText, turn.at, turn.desk.team.timezone);
  const fault = passed ? "has already passed" : "could not be read";
  const cure = "Write a time such as 17:00, tomorrow 9am or in 2 hours.";
  const text = `${task.id} is recorded, but its deadline ${quoted(task.deadlineText, 60)} ${fault}, and sets no clock. ${cure}`;
  // Words such as "this sprint" are seldom meant as a clock, and are not worth a turn of the sender's.
  if (passed || /\d/.test(task.deadlineText)) turn.say(text, task.id);
  else turn.echo([text], task.id);
}

/** A line for a mirror that asked for all work. */
export function mirrorWork(turn: Turn, label: string, words: string, about: string[]): void {
  mirror(turn.desk, "work", () => ({ text: [bold(label), ` · ${words}`], about, link: turn.link }));
}
