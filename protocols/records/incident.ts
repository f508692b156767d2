import { z } from "zod";
import { soonest } from "../ledger/ledger.ts";
import { handleField, type Infer, instantField } from "../ledger/schema-fields.ts";
import type { TableSpec } from "../ledger/table.ts";
import { type Approval, approvalSchema } from "./approval.ts";
import { perMember } from "./group-names.ts";
import { INCIDENT_KINDS, type IncidentKind } from "./incident-kinds.ts";
import { chatSourceSchema } from "./message.ts";

export const INCIDENT_STATUSES = ["open", "acknowledged", "resolved"] as const;

/** An owner's latest question to one of an incident's agents. */
const ownerQuestionSchema = z.object({
  by: handleField,
  agent: handleField,
  /** The chat message that asked it. The answer goes beside that message. */
  source: z.object({ chat: chatSourceSchema, room: z.string().nullable() }).optional(),
  /** How many of the agent's messages have gone to the owner as answers. */
  answers: z.int(),
  /** One of those did more than acknowledge or ask for time. */
  answered: z.boolean().optional(),
});
export type OwnerQuestion = Infer<typeof ownerQuestionSchema>;

const incidentSchema = z.object({
  id: z.string(),
  kind: z.enum(INCIDENT_KINDS),
  status: z.enum(INCIDENT_STATUSES),
  /** The deduplication key: a later report with the same key joins this incident. */
  cause: z.string(),
  /** One line that makes sense alone. Tags in users' text, here and in `details`, are already escaped. */
  summary: z.string(),
  details: z.array(z.string()),
  urgent: z.boolean(),
  openedAt: instantField,
  /** The members involved. They get the ruling. */
  parties: z.array(handleField),
  /** The owners concerned. */
  owners: z.array(handleField),
  /** Its first few tasks. */
  tasks: z.array(z.string()),
  room: z.string().optional(),
  link: z.string().optional(),
  /** The member whose SOS or ESCALATE opened it, and the issue in its words. */
  raised: z.object({ by: handleField, issue: z.string() }).optional(),
  /** A key for each field and sentence of the SOS or ESCALATE and of its repeats, to tell new words from old. */
  said: z.array(z.string()).optional(),
  thread: z.string().optional(),
  approval: approvalSchema.optional(),
  questions: z.array(ownerQuestionSchema).optional(),
  /** Set where it holds words of a private message: that message's audience. */
  readers: z.array(handleField).optional(),

  /** How many faults have joined it since it opened. An acknowledgement covers one revision. */
  revision: z.int().optional(),
  /** For each owner, the latest revision that a delivered page has shown them, and when the first such page arrived. */
  shown: z.record(handleField, z.object({ revision: z.int(), at: instantField })).optional(),
  /** The owners that have been paged, or are about to be. */
  paged: z.array(handleField),
  /** The report has counted its first page. */
  pageCounted: z.boolean().optional(),
  /** Whether any page has got through since paging began. Until one has, a restart starts its clocks again. */
  delivered: z.boolean(),
  /** The next escalation step of an urgent incident. Step 1 pages the other owners, and each later step pages all. */
  climb: z.object({ rung: z.number(), at: instantField }).optional(),
  /** When its paging last started afresh. */
  pagingSince: instantField.optional(),
  parkAt: instantField.optional(),
  snoozedUntil: instantField.optional(),
  /** The length of that snooze, in milliseconds. */
  snoozedFor: z.number().optional(),
  acknowledged: z.object({ by: handleField, at: instantField }).optional(),
  /** The latest incident that looked the same, and was resolved while this one was not. */
  alikeResolved: z.object({ id: z.string(), how: z.string() }).optional(),
  /** `by` is absent where it ended by itself. */
  resolved: z
    .object({
      at: instantField,
      how: z.string(),
      by: handleField.optional(),
      ruling: z.string().optional(),
    })
    .optional(),
});
export type Incident = Infer<typeof incidentSchema>;

export type ApprovalIncident = Incident & { readonly approval: Approval };
export const isApproval = (incident: Incident | undefined): incident is ApprovalIncident =>
  incident?.approval !== undefined;

/** Names of the groups in which unresolved incidents are listed. */
export const incidentGroup = {
  all: "all",
  urgent: "urgent",
  normal: "normal",
  kind: (kind: IncidentKind): string => `kind ${kind}`,
  cause: (cause: string): string => `cause ${cause}`,
  raisedBy: perMember("raised"),
  approvalsOf: perMember("approvals"),
  questionFor: perMember("question"),
  contesting: (task: string): string => `contesting ${task}`,
};

export const INCIDENTS: TableSpec<Incident> = {
  name: "incident",
  schema: incidentSchema,
  numbered: true,
  isOpen: (incident) => incident.status !== "resolved",
  dueAt: (incident) =>
    incident.approval?.expiresAt ?? soonest(incident.snoozedUntil ?? incident.climb?.at, incident.parkAt),
  groups: (incident) => [
    incidentGroup.all,
    incident.urgent ? incidentGroup.urgent : incidentGroup.normal,
    incidentGroup.kind(incident.kind),
    incidentGroup.cause(incident.cause),
    ...(incident.raised ? [incidentGroup.raisedBy(incident.raised.by)] : []),
    ...(incident.approval ? [incidentGroup.approvalsOf(incident.approval.agent)] : []),
    ...new Set(incident.questions?.map(({ agent }) => incidentGroup.questionFor(agent))),
    ...(incident.kind === "escalation" ? incident.tasks.map(incidentGroup.contesting) : []),
  ],
  closedAt: (incident) => incident.resolved?.at ?? incident.openedAt,
};

/** A decision by an authenticated owner. Rulings are never deleted, so that an id can always be looked up. */
const rulingSchema = z.object({
  id: z.string(),
  by: handleField,
  at: instantField,
  text: z.string(),
  incident: z.string().optional(),
  tasks: z.array(z.string()),
  parties: z.array(handleField),
  /** Set if it is about a private incident or message: the agents that may read it. */
  readers: z.array(handleField).optional(),
  /** The owner who took it back, by reopening its incident. */
  withdrawnBy: handleField.optional(),
});
export type Ruling = Infer<typeof rulingSchema>;

export const RULINGS: TableSpec<Ruling> = { name: "ruling", schema: rulingSchema, numbered: true, isOpen: () => false };
