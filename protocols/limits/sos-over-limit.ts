import { quote } from "../context/formatting.ts";
import type { MessageContext } from "../context/message-context.ts";
import type { Statement } from "../grammar/statement.ts";
import { addFault } from "../incidents/add-fault.ts";
import { partsOfAlarm } from "../incidents/alarm-words.ts";
import { findIncident, mirrorIncident, openIncident } from "../incidents/lifecycle.ts";
import { withoutNumbers } from "../incidents/page-text.ts";
import { queuePage } from "../incidents/paging.ts";

const MOST_EARLIER_SHOWN = 10;

/** Pages for an SOS from a sender that may open no more incidents. All such SOS of one sender share one incident. */
export function applySosOverLimit(incoming: MessageContext, statement: Statement): void {
  const { ctx, by, message, room, link } = incoming;
  const dedupKey = `sos-over-limit ${by.handle}`;
  const words = [statement.subject, ...partsOfAlarm(incoming, statement).map(({ text }) => text)].filter(Boolean);
  const summary = `SOS from ${by.handle}: ${quote(words.join(" · ") || message.text, 300)}`;
  const fault = { parties: [by.handle], urgent: true };
  const earlier = findIncident(ctx, dedupKey);
  if (!earlier) {
    const report = { kind: "sos", cause: dedupKey, summary, room, link, ...fault } as const;
    return incoming.changed(openIncident(ctx, report, incoming.cause).id, "alarm");
  }
  incoming.understood(earlier.id, "alarm");
  ctx.journal(earlier.id, "incident.joined", summary, incoming.cause);
  // One line for those that differ only in numbers, so that a counted series pushes no other SOS off the page.
  const before = [`Before it: ${earlier.summary}`, ...earlier.details];
  const others = before.filter((line) => withoutNumbers(line) !== withoutNumbers(`Before it: ${summary}`));
  const all = `/why ${earlier.id} lists the latest, and the mirror has them all.`;
  const details = [...others.filter((line) => line !== all).slice(0, MOST_EARLIER_SHOWN), all];
  const incident = addFault(ctx, { ...earlier, summary, details, link }, fault);
  mirrorIncident(ctx, queuePage(ctx, incident, incident.owners, "with another SOS"));
}
