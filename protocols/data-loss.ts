import type { Desk } from "./desk.ts";
import { incidentFor, openIncident } from "./incidents/lifecycle.ts";
import type { InvalidRecord } from "./ledger/validation.ts";
import type { Instant } from "./team.ts";
import { counted, quoted, timeOf } from "./words.ts";

/** What is known of the data that a store has lost. */
export interface DataLoss {
  /** Whether it holds nothing at all. Otherwise it has gone back to an earlier state. */
  readonly empty: boolean;
  /** When it was last known to be whole. */
  readonly at: Instant;
  /** What was open then, with the id and summary of the first few urgent incidents. */
  readonly open?:
    | { readonly tasks: number; readonly incidents: number; readonly urgent: readonly string[] }
    | undefined;
}

/** Pages every owner, and names the alarms that may be gone. */
export function reportDataLoss(desk: Desk, { empty, at, open }: DataLoss): void {
  const what = empty ? "The store has lost all of its data" : "The store has lost its latest data";
  const held = open && `${counted(open.tasks, "open task")} and ${counted(open.incidents, "open incident")}`;
  openIncident(desk, {
    kind: "platform",
    cause: `data-loss ${desk.now}`,
    urgent: true,
    summary: held ? `${what}. It held ${held}` : what,
    details: [
      ...(open?.urgent.map((line) => `Urgent then: ${line}`) ?? []),
      `It was last known to be whole at ${timeOf(desk, at)}.`,
      "Restore a backup, or have the agents post their open work again. No id will be given out twice.",
    ],
    parties: [],
    owners: [...desk.team.owners.keys()],
  });
}

const INVALID = "invalid-record";

/** Tells the owners of a closed record that cannot be read: one incident, however many there are. */
export function reportInvalidRecord(desk: Desk, { key, problem }: InvalidRecord): void {
  if (incidentFor(desk, INVALID)) return;
  openIncident(desk, {
    kind: "platform",
    cause: INVALID,
    summary: `The stored record ${quoted(key, 120)} is damaged`,
    details: [quoted(problem, 200), "Only calls that read it fail. `watchbill doctor` lists all such records."],
    parties: [],
    owners: [...desk.team.owners.keys()],
  });
}
