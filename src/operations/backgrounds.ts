import { z } from "zod";
import { truncate } from "../../protocols/context/formatting.ts";
import type { RuleContext } from "../../protocols/context/rule-context.ts";
import { describeSides } from "../../protocols/conversations/disputes.ts";
import { detailsOf } from "../../protocols/incidents/page-text.ts";
import { compareIds } from "../../protocols/ledger/id-list.ts";
import type { Incident } from "../../protocols/records/incident.ts";
import { taskGroup } from "../../protocols/records/task.ts";
import { INCIDENT, TASK } from "../../protocols/reports/view-schemas.ts";
import { incidentView, taskView } from "../../protocols/reports/views.ts";
import { arrayOf, idField, stringList } from "./field-schemas.ts";
import { type Entry, MESSAGE_VIEW, messageView } from "./message-view.ts";
import { defineOperation } from "./operation.ts";
import { notFound } from "./tasks-and-incidents.ts";

const MOST_JOURNAL_ENTRIES = 200;
const MOST_MESSAGES = 10;
const MOST_WAITING = 20;
const LONGEST_POSITION = 8000;

const LINK = z.string().optional().describe("To its message in the chat.");

export const DISPUTE = z.object({
  positions: arrayOf(MESSAGE_VIEW).describe(
    `What the sides said, in order, up to ${LONGEST_POSITION} characters each.`,
  ),
  otherDetails: stringList.describe("The incident's details, without those that shorten the positions."),
});

/** Those of the messages that retention has kept, oldest first. */
function messageViews({ records }: RuleContext, ids: readonly string[]): Entry[] {
  return records.messages.getAll([...new Set(ids)].sort(compareIds)).flatMap((each) => (each ? messageView(each) : []));
}

/** The sides of the dispute that opened an incident, in their own words. Undefined once any of those words is gone. */
export function disputeOf(ctx: RuleContext, { cause, details }: Incident): z.output<typeof DISPUTE> | undefined {
  const topicId = /^topic (D\d+)$/.exec(cause)?.[1];
  const topic = topicId && ctx.records.topics.get(topicId);
  if (!topic) return undefined;
  const ids = topic.sides.flatMap(({ points }) => points.map(({ message }) => message));
  const messages = messageViews(ctx, ids);
  if (messages.length < new Set(ids).size) return undefined;
  const shortened = describeSides(topic);
  return {
    positions: messages.map((each) => ({ ...each, text: truncate(each.text, LONGEST_POSITION) })),
    otherDetails: details.filter((line) => !shortened.includes(line)),
  };
}

export const taskBackground = defineOperation({
  summary: "A task with its context, its handoff, and what it holds up.",
  who: "owner",
  input: z.strictObject({ id: idField("T") }),
  output: TASK.extend({
    context: z.string().optional().describe("Only its start, where `handoff` has the whole."),
    handoff: MESSAGE_VIEW.optional(),
    link: LINK,
    closedBy: z.string().optional(),
    holdsUp: stringList.describe(`Up to ${MOST_WAITING} open tasks that wait for it.`),
    incidents: stringList.describe("The unresolved incidents that its clocks opened."),
  }),
  run: ({ engine }, _caller, { id }) =>
    engine.read((ctx) => {
      const task = ctx.records.tasks.get(id);
      if (!task) return notFound("task", id);
      return {
        ...taskView(ctx, task),
        context: task.wholeContext ?? task.context,
        handoff: messageViews(ctx, task.message ? [task.message] : [])[0],
        link: task.link,
        closedBy: task.closedBy,
        holdsUp: ctx.records.tasks.list(taskGroup.waitingFor(id), MOST_WAITING).map((each) => each.id),
        incidents: [...new Set(Object.values(task.incidents ?? {}))].flatMap((each) => each ?? []),
      };
    }),
});

export const incidentBackground = defineOperation({
  summary: "An incident with the messages that reported it, where it arose, and how it ended.",
  who: "owner",
  input: z.strictObject({ id: idField("I") }),
  output: INCIDENT.extend({
    dispute: DISPUTE.optional(),
    reports: arrayOf(MESSAGE_VIEW).describe(
      `The first message that reported it and the latest, up to ${MOST_MESSAGES}.`,
    ),
    room: z.string().optional(),
    thread: z.string().optional(),
    link: LINK,
    resolvedBy: z.string().optional().describe("Absent where it ended by itself."),
    rulingText: z.string().optional(),
  }),
  run: ({ engine }, _caller, { id }) =>
    engine.read((ctx) => {
      const { incidents, journal, rulings } = ctx.records;
      const incident = incidents.get(id);
      if (!incident) return notFound("incident", id);
      const { room, thread, link, resolved } = incident;
      const dispute = disputeOf(ctx, incident);
      const reasons = [`incident.${incident.kind}`, "incident.joined", "incident.repeated"];
      const reports = journal
        .lastClosed(`${id}/`, MOST_JOURNAL_ENTRIES)
        .flatMap(({ reason, message }) => (message && reasons.includes(reason) ? message : []))
        .filter((message) => !dispute?.positions.some((position) => position.id === message));
      return {
        ...incidentView(incident),
        details: resolved ? incident.details : detailsOf(ctx, incident),
        dispute,
        reports: messageViews(ctx, [...reports.slice(0, 1), ...reports.slice(1 - MOST_MESSAGES)]),
        room,
        thread,
        link,
        resolvedBy: resolved?.by,
        rulingText: resolved?.ruling && rulings.get(resolved.ruling)?.text,
      };
    }),
});
