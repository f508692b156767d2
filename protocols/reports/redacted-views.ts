import type { RuleContext } from "../context/rule-context.ts";
import type { Handle } from "../core/team.ts";
import type { Incident, Ruling } from "../records/incident.ts";
import type { Message } from "../records/message.ts";
import type { Task } from "../records/task.ts";
import { mayRead, mayReadIncident, mayReadTask, mayReadTitle } from "../visibility/readers.ts";
import { REDACTED, redactString } from "../visibility/redaction.ts";
import { type IncidentView, incidentView, type TaskView, taskView } from "./views.ts";

/** Records as one member may read them. Everybody sees that a record exists, and its state. Private text is redacted. */

export function taskViewFor(ctx: RuleContext, viewer: Handle, task: Task): TaskView {
  const whole = taskView(ctx, task);
  if (mayReadTask(ctx, viewer, task)) return { ...whole, held: whole.held && redactString(ctx, viewer, whole.held) };
  const title = mayReadTitle(ctx, viewer, task) ? task.title : REDACTED;
  const { deadlineText, blockedBy, outcome, held, ...view } = whole;
  const withheld = (words: string | undefined): string | undefined => words && REDACTED;
  return {
    ...view,
    title,
    deadlineText: withheld(deadlineText),
    blockedBy: withheld(blockedBy),
    outcome: withheld(outcome),
    held: withheld(held),
  };
}

export function incidentViewFor(ctx: RuleContext, viewer: Handle, incident: Incident): IncidentView {
  const view = incidentView(incident);
  const { id, summary, resolution } = view;
  const readable = mayReadIncident(ctx, viewer, incident);
  return {
    ...view,
    summary: readable ? summary : redactString(ctx, viewer, summary, [id]),
    details: readable ? view.details.map((line) => redactString(ctx, viewer, line)) : [],
    resolution: resolution && redactString(ctx, viewer, resolution, [id]),
  };
}

export function rulingViewFor(
  ctx: RuleContext,
  viewer: Handle,
  { readers: _readers, ...ruling }: Ruling,
): Omit<Ruling, "readers"> {
  return mayRead(ctx, viewer, ruling.id) ? ruling : { ...ruling, text: REDACTED };
}

/** The referee writes one message for all its recipients, and it may quote a record that only some of them may read. */
export function messageFor(ctx: RuleContext, viewer: Handle, message: Message): Message {
  return message.role === "referee"
    ? { ...message, text: redactString(ctx, viewer, message.text, message.about) }
    : message;
}
