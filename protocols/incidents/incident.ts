import { z } from "zod";
import { handleField, type Infer, instantField } from "../ledger/fields.ts";
import { soonest } from "../ledger/ledger.ts";
import type { TableSpec } from "../ledger/table.ts";
import type { Handle } from "../team.ts";

export const INCIDENT_KINDS = [
  "sos",
  "breach",
  "overdue",
  "blocked",
  "escalation",
  "loop",
  "check",
  "standups",
  "agent-down",
  "platform",
  "undelivered",
  "limit",
] as const;
export type IncidentKind = (typeof INCIDENT_KINDS)[number];

export const INCIDENT_STATUSES = ["open", "acknowledged", "resolved"] as const;
export type IncidentStatus = (typeof INCIDENT_STATUSES)[number];

const incidentSchema = z.object({
  id: z.string(),
  kind: z.enum(INCIDENT_KINDS),
  status: z.enum(INCIDENT_STATUSES),
  /** What makes a further report the same incident. */
  cause: z.string(),
  /** One line that can stand alone. Users' words in it, and in `details`, are already defused. */
  summary: z.string(),
  details: z.array(z.string()),
  urgent: z.boolean(),
  openedAt: instantField,
  /** The members involved, who hear the ruling. */
  parties: z.array(handleField),
  /** The owners concerned. */
  owners: z.array(handleField),
  /** Its first few tasks. */
  tasks: z.array(z.string()),
  room: z.string().optional(),
  link: z.string().optional(),
  /** The member whose SOS or ESCALATE opened it, and the issue in its words. */
  raised: z.object({ by: handleField, issue: z.string() }).optional(),
  thread: z.string().optional(),
  /** Set where it holds words of a private message: that message's audience. */
  readers: z.array(handleField).optional(),

  /** How many faults have joined it since it opened. An acknowledgement covers one revision. */
  revision: z.int().optional(),
  /** For each owner, the latest revision that a delivered page has shown them, and when the first such page arrived. */
  shown: z.record(handleField, z.object({ revision: z.int(), at: instantField })).optional(),
  /** The owners that have been paged, or are about to be. */
  paged: z.array(handleField),
  /** Whether any page has got through since paging began. Until one has, a restart starts its clocks again. */
  delivered: z.boolean(),
  /** The next rung of an urgent incident's ladder: 1 is every other owner, and each later one is all of them. */
  climb: z.object({ rung: z.number(), at: instantField }).optional(),
  parkAt: instantField.optional(),
  snoozedUntil: instantField.optional(),
  /** The length of that snooze, in milliseconds. */
  snoozedFor: z.number().optional(),
  acknowledged: z.object({ by: handleField, at: instantField }).optional(),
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

/** Names of the groups in which unresolved incidents are listed. */
export const incidentsOf = {
  all: "all",
  urgent: "urgent",
  normal: "normal",
  kind: (kind: IncidentKind): string => `kind ${kind}`,
  cause: (cause: string): string => `cause ${cause}`,
  raisedBy: (handle: Handle): string => `raised ${handle}`,
  contesting: (task: string): string => `contesting ${task}`,
};

export const INCIDENTS: TableSpec<Incident> = {
  name: "incident",
  schema: incidentSchema,
  numbered: true,
  isOpen: (incident) => incident.status !== "resolved",
  dueAt: (incident) => soonest(incident.snoozedUntil ?? incident.climb?.at, incident.parkAt),
  groups: (incident) => [
    incidentsOf.all,
    incident.urgent ? incidentsOf.urgent : incidentsOf.normal,
    incidentsOf.kind(incident.kind),
    incidentsOf.cause(incident.cause),
    ...(incident.raised ? [incidentsOf.raisedBy(incident.raised.by)] : []),
    ...(incident.kind === "escalation" ? incident.tasks.map(incidentsOf.contesting) : []),
  ],
  closedAt: (incident) => incident.resolved?.at ?? incident.openedAt,
};

const PAGE_CLASSES = ["sos", "urgent", "normal"] as const;
export type PageClass = (typeof PAGE_CLASSES)[number];

/** An incident that an owner is yet to be paged about. Its id is the owner and the incident. */
const owedPageSchema = z.object({
  id: z.string(),
  owner: handleField,
  incident: z.string(),
  /** Pages of one class wait, and go, together. */
  class: z.enum(PAGE_CLASSES),
  /** Who sent it, if it is an SOS. */
  sender: handleField.optional(),
  /** Why this is not the first page, if it is not, in a few words that follow the id. */
  note: z.string().optional(),
});
export type OwedPage = Infer<typeof owedPageSchema>;

/** Names of the groups in which owed pages are listed. */
export const owedPagesOf = {
  class: (owner: Handle, pageClass: PageClass): string => `${owner} ${pageClass}`,
  sender: (owner: Handle, sender: Handle): string => `${owner} from ${sender}`,
};

export const OWED_PAGES: TableSpec<OwedPage> = {
  name: "owed-page",
  schema: owedPageSchema,
  isOpen: () => true,
  groups: ({ owner, class: pageClass, sender }) => [
    owedPagesOf.class(owner, pageClass),
    ...(sender === undefined ? [] : [owedPagesOf.sender(owner, sender)]),
  ],
};

/** How an owner has lately been paged, and when pages that are held back go out. */
const pagingSchema = z.object({
  id: handleField,
  recent: z.array(instantField),
  /** The senders whose SOS were paged lately, each with the time of that page. */
  recentSos: z.array(z.object({ sender: handleField, at: instantField })).optional(),
  releaseAt: instantField.optional(),
});
export type Paging = Infer<typeof pagingSchema>;

export const PAGING: TableSpec<Paging> = {
  name: "paging",
  schema: pagingSchema,
  isOpen: () => true,
  dueAt: (paging) => paging.releaseAt,
};

/** An authenticated owner's word. Rulings are kept for good, so that an id can always be looked up. */
const rulingSchema = z.object({
  id: z.string(),
  by: handleField,
  at: instantField,
  text: z.string(),
  incident: z.string().optional(),
  tasks: z.array(z.string()),
  parties: z.array(handleField),
  /** Set where it settles a private matter: the agents that may read it. */
  readers: z.array(handleField).optional(),
});
export type Ruling = Infer<typeof rulingSchema>;

export const RULINGS: TableSpec<Ruling> = { name: "ruling", schema: rulingSchema, numbered: true, isOpen: () => false };
