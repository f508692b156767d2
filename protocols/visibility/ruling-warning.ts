import type { Desk } from "../desk.ts";
import type { Incident } from "../incidents/incident.ts";
import { listed } from "../words.ts";
import { mayReadIncident, PUBLIC } from "./readers.ts";

/** What an owner must know about a ruling on a private incident, where a party can be reached only in its room. */
export function rulingWarning(desk: Desk, incident: Incident): string | undefined {
  const inRoom = incident.parties.filter((party) => desk.team.agents.get(party)?.hasToken === false);
  const [first] = inRoom;
  if (first === undefined || mayReadIncident(desk, PUBLIC, incident)) return undefined;
  const lead = `${incident.id} is private, and there is no inbox for ${listed(inRoom)}`;
  return mayReadIncident(desk, first, incident)
    ? `${lead}, so a ruling is shown in the room, where others can read it.`
    : `${lead}, so a ruling's words do not reach ${listed(inRoom)}.`;
}
