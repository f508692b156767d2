import { z } from "zod";
import { quote } from "../../protocols/context/formatting.ts";
import type { RuleContext } from "../../protocols/context/rule-context.ts";
import { type Refusal, refuse } from "../../protocols/core/refusal.ts";
import { type Period, parsePeriodEnd } from "../../protocols/time/period.ts";

const FORMS = "a time ago such as 7d or 36h, a date such as 2027-03-01, or a date and time such as 2027-03-01T09:00";

const endField = z.string().trim().max(60);

export const PERIOD_FIELDS = {
  since: endField.optional().describe(`Give ${FORMS}.`),
  until: endField.optional().describe("As `since`. A date includes its whole day."),
};

export type PeriodInput = { readonly [End in keyof Period]?: string | undefined };

/** An end that is not given is open. */
export function readPeriod({ now, team }: RuleContext, input: PeriodInput): Period | Refusal {
  const period = { since: 0, until: Number.POSITIVE_INFINITY };
  for (const end of ["since", "until"] as const) {
    const text = input[end];
    const at = text ? parsePeriodEnd(text, end, now, team.timezone) : period[end];
    if (at === undefined) return refuse("invalid", `\`${end}\` cannot be ${quote(text ?? "", 60)}. Give ${FORMS}.`);
    period[end] = at;
  }
  return period.since <= period.until ? period : refuse("invalid", "`since` is later than `until`.");
}
