import type { Desk } from "../desk.ts";
import type { Incident, Ruling } from "../incidents/incident.ts";
import type { Message } from "../messages/message.ts";
import type { Task } from "../tasks/task.ts";
import type { Handle } from "../team.ts";
import { type IncidentView, incidentView, type TaskView, taskView } from "../views.ts";
import { mayRead, mayReadIncident, mayReadTask, mayReadTitle } from "./readers.ts";
import { stringFor, WITHHELD } from "./withholding.ts";

/** Records as one member may read them. Everybody learns that a record exists and how it stands, but not its words. */

export function taskViewFor(desk: Desk, viewer: Handle, task: Task): TaskView {
  const whole = taskView(desk, task);
  if (mayReadTask(desk, viewer, task)) return { ...whole, held: whole.held && stringFor(desk, viewer, whole.held) };
  const title = mayReadTitle(desk, viewer, task) ? task.title : WITHHELD;
  const { deadlineText, blockedBy, outcome, held, ...view } = whole;
  const withheld = (words: string | undefined): string | undefined => words && WITHHELD;
  return {
    ...view,
    title,
    deadlineText: withheld(deadlineText),
    blockedBy: withheld(blockedBy),
    outcome: withheld(outcome),
    held: withheld(held),
  };
}

export function incidentViewFor(desk: Desk, viewer: Handle, incident: Incident): IncidentView {
  const view = incidentView(incident);
  const { id, summary, resolution } = view;
  const readable = mayReadIncident(desk, viewer, incident);
  return {
    ...view,
    summary: readable ? summary : stringFor(desk, viewer, summary, [id]),
    details: readable ? view.details.map((line) => stringFor(desk, viewer, line)) : [],
    resolution: resolution && stringFor(desk, viewer, resolution, [id]),
  };
}

export function rulingViewFor(
  desk: Desk,
  viewer: Handle,
  { readers: _readers, ...ruling }: Ruling,
): Omit<Ruling, "readers"> {
  return mayRead(desk, viewer, ruling.id) ? ruling : { ...ruling, text: WITHHELD };
}

/** The referee writes one letter for all its recipients, and it may quote a record that only some of them may read. */
export function messageFor(desk: Desk, viewer: Handle, message: Message): Message {
  return message.role === "referee"
    ? { ...message, text: stringFor(desk, viewer, message.text, message.about) }
    : message;
}
