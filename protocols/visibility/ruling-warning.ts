import { joinList } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import type { Incident } from "../records/incident.ts";
import { mayReadIncident, PUBLIC } from "./readers.ts";

/** What an owner must know about a ruling on a private incident, where a party can be reached only in its room. */
export function rulingWarning(ctx: RuleContext, incident: Incident): string | undefined {
  const inRoom = incident.parties.filter((party) => ctx.team.agents.get(party)?.hasToken === false);
  const [first] = inRoom;
  if (first === undefined || mayReadIncident(ctx, PUBLIC, incident)) return undefined;
  const lead = `${incident.id} is private, and there is no inbox for ${joinList(inRoom)}`;
  return mayReadIncident(ctx, first, incident)
    ? `${lead}, so a ruling is shown in the room, where others can read it.`
    : `${lead}, so a ruling's words do not reach ${joinList(inRoom)}.`;
}
