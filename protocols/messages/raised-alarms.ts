import type { RuleContext } from "../context/rule-context.ts";
import { NOT_AN_SOS } from "../grammar/hints.ts";
import type { Hint, ParsedMessage } from "../grammar/statement.ts";
import { evidenceFor, wordingOf } from "../matching/evidence.ts";
import { incidentGroup } from "../records/incident.ts";
import type { Message } from "../records/message.ts";
import { mayReadIncident } from "../visibility/readers.ts";

const MOST_COMPARED = 10;
const LONGEST_READ = 300;

const isNotAnSos = ({ text }: Hint): boolean => text === NOT_AN_SOS.text;

/** The message without the hint that nobody was paged, where it tells of the fault that an open SOS is paging about. */
export function withoutRaisedAlarm(ctx: RuleContext, { from, text }: Message, parsed: ParsedMessage): ParsedMessage {
  if (!parsed.hints.some(isNotAnSos)) return parsed;
  const wording = wordingOf(text.slice(0, LONGEST_READ));
  const isRaised = ctx.records.incidents.listNewest(incidentGroup.kind("sos"), MOST_COMPARED).some((incident) => {
    const { covered, clash } = evidenceFor(wording, { title: incident.raised?.issue ?? "" });
    return covered >= 0.75 && clash === "none" && mayReadIncident(ctx, from, incident);
  });
  return isRaised ? { ...parsed, hints: parsed.hints.filter((hint) => !isNotAnSos(hint)) } : parsed;
}
