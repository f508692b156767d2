import type { Statement } from "../grammar/statement.ts";
import { addFault } from "../incidents/joining.ts";
import { incidentFor, mirrorIncident, openIncident } from "../incidents/lifecycle.ts";
import { withoutNumbers } from "../incidents/page-text.ts";
import { page } from "../incidents/paging.ts";
import type { Turn } from "../messages/turn.ts";
import { ownersOf } from "../team.ts";
import { quoted } from "../words.ts";

const MOST_EARLIER_SHOWN = 10;

/** Pages for an SOS from a sender that may open no more incidents. All such SOS of one sender share one incident. */
export function raiseSosOverLimit(turn: Turn, { subject }: Statement): void {
  const { desk, by, message, room, link } = turn;
  const cause = `sos-over-limit ${by.handle}`;
  const summary = `SOS from ${by.handle}: ${quoted(subject || message.text, 300)}`;
  const fault = { parties: [by.handle], owners: ownersOf(desk.team, [by.handle]) };
  const earlier = incidentFor(desk, cause);
  if (!earlier) {
    const report = { kind: "sos", cause, summary, urgent: true, room, link, ...fault } as const;
    return turn.did(openIncident(desk, report, turn.cause).id, "alarm");
  }
  turn.took(earlier.id, "alarm");
  desk.note(earlier.id, "incident.joined", summary, turn.cause);
  // One line for those that differ only in numbers, so that a counted series pushes no other SOS off the page.
  const before = [`Before it: ${earlier.summary}`, ...earlier.details];
  const others = before.filter((line) => withoutNumbers(line) !== withoutNumbers(`Before it: ${summary}`));
  const all = `/why ${earlier.id} lists the latest, and the mirror has them all.`;
  const details = [...others.filter((line) => line !== all).slice(0, MOST_EARLIER_SHOWN), all];
  const incident = addFault(desk, { ...earlier, summary, details, link }, { ...fault, urgent: true });
  mirrorIncident(desk, page(desk, incident, incident.owners, "with another SOS"));
}
