/** Each kind of incident, with its label on the dashboard. A new kind is one line here, and a call of `openIncident`. */
export const INCIDENT_LABELS = {
  sos: "SOS",
  breach: "No response",
  overdue: "Overdue",
  blocked: "Blocked",
  stalled: "Stalled",
  escalation: "Escalation",
  approval: "Approval",
  loop: "Loop",
  check: "Failing check",
  routine: "Routine not done",
  standups: "No standups",
  "agent-down": "Agent down",
  platform: "Platform",
  undelivered: "Not delivered",
  limit: "Limit reached",
};
export type IncidentKind = keyof typeof INCIDENT_LABELS;
export const INCIDENT_KINDS = Object.keys(INCIDENT_LABELS) as IncidentKind[];
