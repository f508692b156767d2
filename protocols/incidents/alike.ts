import type { RuleContext } from "../context/rule-context.ts";
import { TWO_WORDS } from "../matching/evidence.ts";
import { sharedWeight } from "../matching/overlap.ts";
import { type Phrase, phraseOf } from "../matching/phrase.ts";
import { type Incident, incidentGroup } from "../records/incident.ts";
import { topicGroup } from "../records/topic.ts";

// Alarms that look the same are only named beside each other. Each still pages, and needs its own end.

const MOST_COMPARED = 10;
const MOST_NAMED = 2;
/** The part of the shorter issue that the other must hold. */
const LEAST_SHARE = 0.6;

const issueOf = ({ records }: RuleContext, { id, raised }: Incident): Phrase =>
  phraseOf(raised?.issue ?? records.topics.getNewest(topicGroup.incident(id))?.subject ?? "");

/** The other unresolved SOS or escalations whose issue looks like this one's. */
export function findAlike(ctx: RuleContext, incident: Incident): Incident[] {
  if (incident.kind !== "sos" && incident.kind !== "escalation") return [];
  const issue = issueOf(ctx, incident);
  const looksSame = (other: Phrase): boolean =>
    sharedWeight(issue, [other]) >= Math.max(TWO_WORDS, LEAST_SHARE * Math.min(issue.weight, other.weight));
  return (["sos", "escalation"] as const)
    .flatMap((kind) => ctx.records.incidents.listNewest(incidentGroup.kind(kind), MOST_COMPARED))
    .filter((other) => other.id !== incident.id && looksSame(issueOf(ctx, other)))
    .slice(0, MOST_NAMED);
}

/** Lines for a page, about the incidents that look like this one. */
export function alikeLines(ctx: RuleContext, incident: Incident): string[] {
  const { alikeResolved: ended } = incident;
  const isStillResolved = ended && !ctx.records.incidents.getOpen(ended.id);
  return [
    ...findAlike(ctx, incident).map(
      ({ id, status, summary }) => `Looks the same as ${id}, which is ${status}: ${summary}`,
    ),
    ...(isStillResolved ? [`Looks the same as ${ended.id}, which is resolved: ${ended.how}`] : []),
  ];
}
