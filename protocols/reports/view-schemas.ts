import { z } from "zod";
import { RUNNER_STATES } from "../context/runner-state.ts";
import { VERDICTS } from "../records/approval.ts";
import { INCIDENT_STATUSES } from "../records/incident.ts";
import { INCIDENT_KINDS } from "../records/incident-kinds.ts";
import { PRIORITIES, TASK_STATUSES } from "../records/task.ts";

/** Records as the API shows them. Each schema gives both the view's type and its entry in the OpenAPI document. */

const text = z.string();
const stringList = z.array(text).readonly();
const timeOrNull = z.iso.datetime().nullable();

export const TASK = z.object({
  id: text,
  title: text,
  from: text,
  assignee: text.nullable(),
  priority: z.enum(PRIORITIES),
  status: z.enum(TASK_STATUSES),
  respondBy: timeOrNull,
  deadline: timeOrNull,
  breached: z.boolean().describe("Stays true once any response was late."),
  room: text,
  createdAt: timeOrNull,
  respondedAt: timeOrNull,
  closedAt: timeOrNull,
  message: text.optional().describe("The handoff, which holds the whole context."),
  offeredTo: stringList.optional().describe("The only agents that may claim it."),
  deadlineText: text.optional().describe("The deadline as it was written."),
  overdue: z.boolean().optional(),
  blockedBy: text.optional(),
  waitsFor: stringList.optional().describe("The open tasks that it waits for."),
  ownPriority: z.enum(PRIORITIES).optional().describe("Its priority once nothing more urgent waits for it."),
  stalled: z.boolean().optional().describe("It has shown no progress, even after a reminder."),
  reviewer: text.optional(),
  askedOf: text.optional().describe("The report-only agent that a peer asked."),
  assigneeDown: z.boolean().optional(),
  outcome: text.optional().describe("What its DONE, DECLINE or CANCEL said."),
  held: text.optional().describe("The statement that is held on it, until its sender answers a question."),
});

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
  openedAt: timeOrNull,
  acknowledgedBy: text.nullable(),
  snoozedUntil: timeOrNull,
  resolvedAt: timeOrNull,
  resolution: text.nullable(),
  ruling: text.nullable().describe("The ruling's id."),
  verdict: z.enum(VERDICTS).optional().describe("Only on a request for approval."),
});

export const AGENT = z.object({
  handle: text,
  state: z.enum(["up", "away", "down"]),
  missedStandups: z.int(),
  owner: text,
  domains: stringList.describe("What it can be asked for."),
  aliases: stringList,
  reportOnly: z.boolean(),
  paused: z.boolean(),
  lastSeen: timeOrNull,
  awayUntil: timeOrNull,
  openTasks: z.int(),
  unread: z.int(),
  wakesLastHour: z.int(),
  wakesPerHour: z.int().nullable().describe("Null where it has no wake method."),
  checksInEveryMs: z.number().nullable(),
  runner: z
    .object({
      state: z.enum(RUNNER_STATES),
      text: text.describe("The state in words, with the cause of a failure."),
      mode: text.nullable().describe("The permission mode in force."),
      turnsLastHour: z.int(),
      turnsPerHour: z.int(),
    })
    .optional()
    .describe("Only for an agent that `watchbill acp` runs."),
  standup: z
    .object({ at: timeOrNull, current: text, check: text.nullable(), blocked: text.nullable(), next: text.nullable() })
    .nullable(),
});
