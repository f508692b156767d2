import { type ZodType, z } from "zod";
import { INCIDENT_KINDS, INCIDENT_STATUSES } from "../../protocols/records/incident.ts";
import { PRIORITIES, TASK_STATUSES } from "../../protocols/records/task.ts";
import type { AgentView, IncidentView, TaskView } from "../../protocols/reports/views.ts";
import { stringList, timeField } from "./field-schemas.ts";

/** A schema for each field of a view, optional ones too, so that a new field cannot go unpublished. */
type Fields<View> = { readonly [Field in keyof View]-?: ZodType<View[Field]> };

const text = z.string();
const moment = timeField.nullable();

export const TASK = z.object({
  id: text,
  title: text,
  from: text,
  assignee: text.nullable(),
  priority: z.enum(PRIORITIES),
  status: z.enum(TASK_STATUSES),
  respondBy: moment,
  deadline: moment,
  breached: z.boolean().describe("Stays true once any response was late."),
  room: text,
  createdAt: moment,
  respondedAt: moment,
  closedAt: moment,
  message: text.optional().describe("The handoff, which holds the whole context."),
  offeredTo: stringList.optional().describe("The only agents that may claim it."),
  deadlineText: text.optional().describe("The deadline as it was written."),
  overdue: z.boolean().optional(),
  blockedBy: text.optional(),
  reviewer: text.optional(),
  askedOf: text.optional().describe("The report-only agent that a peer asked."),
  assigneeDown: z.boolean().optional(),
  outcome: text.optional().describe("What its DONE, DECLINE or CANCEL said."),
  held: text.optional().describe("The statement that is held on it, until its sender answers a question."),
} satisfies Fields<TaskView>);

export const INCIDENT = z.object({
  id: text,
  kind: z.enum(INCIDENT_KINDS),
  status: z.enum(INCIDENT_STATUSES),
  urgent: z.boolean(),
  summary: text,
  details: stringList,
  parties: stringList,
  owners: stringList,
  tasks: stringList,
  openedAt: moment,
  acknowledgedBy: text.nullable(),
  snoozedUntil: moment,
  resolvedAt: moment,
  resolution: text.nullable(),
  ruling: text.nullable().describe("The ruling's id."),
} satisfies Fields<IncidentView>);

export const AGENT = z.object({
  handle: text,
  state: z.enum(["up", "away", "down"]),
  missedStandups: z.int(),
  owner: text,
  domains: stringList.describe("What it can be asked for."),
  aliases: stringList,
  reportOnly: z.boolean(),
  paused: z.boolean(),
  lastSeen: moment,
  awayUntil: moment,
  openTasks: z.int(),
  unread: z.int(),
  wakesLastHour: z.int(),
  wakesPerHour: z.int().nullable().describe("Null where it has no doorbell."),
  checksInEveryMs: z.number().nullable(),
  standup: z
    .object({ at: moment, current: text, check: text.nullable(), blocked: text.nullable(), next: text.nullable() })
    .nullable(),
} satisfies Fields<AgentView>);
