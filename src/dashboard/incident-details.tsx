import type { JSX } from "preact";
import type { Output } from "../operations/catalogue.ts";
import { sendCommand, useAction, usePolling } from "./api.ts";
import { Button, IdLink } from "./components.tsx";
import { MessageItem } from "./conversation.tsx";
import { Facts, idLinks, linkedWords, originLinks } from "./facts.tsx";
import { IncidentWords } from "./incident-words.tsx";
import { IncidentActions } from "./needs-you.tsx";
import { Timestamp } from "./time.tsx";

function IncidentFacts({ incident }: { incident: Output<"incidentBackground"> }): JSX.Element {
  const { openedAt, snoozedUntil, resolvedAt, resolvedBy, ruling, room, thread, link } = incident;
  const first = incident.dispute?.positions[0] ?? incident.reports[0];
  const facts = {
    Opened: openedAt && <Timestamp at={openedAt} />,
    Involves: idLinks(incident.parties),
    Tasks: idLinks(incident.tasks),
    For: incident.owners.join(", "),
    Acknowledged: incident.acknowledgedBy && `by ${incident.acknowledgedBy}`,
    "Snoozed until": snoozedUntil && <Timestamp at={snoozedUntil} />,
    Resolved: resolvedAt && (
      <>
        <Timestamp at={resolvedAt} /> {resolvedBy && `by ${resolvedBy}`}
      </>
    ),
    Outcome: !incident.rulingText && linkedWords(incident.resolution),
    Verdict: resolvedAt && incident.verdict,
    Ruling: ruling && (
      <>
        {linkedWords(incident.rulingText)} <IdLink id={ruling} />
      </>
    ),
    Where: originLinks({ room, thread: thread ?? first?.thread, message: first?.id, link }),
  };
  return <Facts of={facts} />;
}

/** What an incident's drawer shows above its journal. */
export function IncidentDetails({ id }: { id: string }): JSX.Element | null {
  const { data: incident } = usePolling("incidentBackground", { id });
  const act = useAction();
  if (!incident) return null;
  const { kind, status, details, dispute, reports, resolvedBy } = incident;
  return (
    <>
      <IncidentWords details={details} dispute={dispute} />
      {status !== "resolved" && <IncidentActions id={id} kind={kind} open={status === "open"} />}
      {resolvedBy && kind !== "approval" && (
        <div class="actions">
          <Button label="Reopen" onClick={() => act(() => sendCommand(`/reopen ${id}`))} />
        </div>
      )}
      <IncidentFacts incident={incident} />
      <div class="quoted">
        {reports.map((message) => (
          <MessageItem key={message.id} message={message} />
        ))}
      </div>
    </>
  );
}
