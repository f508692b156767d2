import { datedTimeOf, pluralize, quote } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { findIncident, openIncident } from "../incidents/lifecycle.ts";
import type { InvalidRecord } from "../ledger/validation.ts";
import type { Instant } from "../time/instant.ts";

/** What is known of the data that a store has lost. */
export interface DataLoss {
  /** Whether it holds nothing at all. Otherwise it has gone back to an earlier state. */
  readonly empty: boolean;
  /** When it was last known to be whole. */
  readonly at: Instant;
  /** What was open then, with the id and summary of the first few urgent incidents. */
  readonly open: { readonly tasks: number; readonly incidents: number; readonly urgent: readonly string[] };
}

/** Pages every owner, and names the alarms that may be gone. */
export function reportDataLoss(ctx: RuleContext, { empty, at, open }: DataLoss): void {
  const what = empty ? "The store has lost all of its data" : "The store has lost its latest data";
  const held = `${pluralize(open.tasks, "open task")} and ${pluralize(open.incidents, "open incident")}`;
  openIncident(ctx, {
    kind: "platform",
    cause: `data-loss ${ctx.now}`,
    urgent: true,
    summary: `${what}. It held ${held}`,
    details: [
      ...open.urgent.map((line) => `Urgent then: ${line}`),
      `It was last known to be whole at ${datedTimeOf(ctx, at)}.`,
      "Restore a backup, or have the agents post their open work again. No id will be given out twice.",
    ],
    parties: [],
  });
}

const INVALID = "invalid-record";

/** Tells the owners of a closed record that cannot be read: one incident, however many there are. */
export function reportInvalidRecord(ctx: RuleContext, { key, defect }: InvalidRecord): void {
  if (findIncident(ctx, INVALID)) return;
  openIncident(ctx, {
    kind: "platform",
    cause: INVALID,
    summary: `The stored record ${quote(key, 120)} is damaged`,
    details: [quote(defect, 200), "Only calls that read it fail. `watchbill doctor` lists all such records."],
    parties: [],
  });
}
