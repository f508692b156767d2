import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { compareIds } from "../../protocols/ledger/id-list.ts";
import { INCIDENT_LABELS } from "../../protocols/records/incident-kinds.ts";
import { type Action, callApi, discardDraft, sendCommand, useAction } from "./api.ts";
import { ApprovalActions } from "./approval-actions.tsx";
import {
  Badge,
  Button,
  DraftBox,
  Empty,
  IdLink,
  LinkedText,
  linkTo,
  type Overview,
  Panel,
  Select,
  submitHandler,
} from "./components.tsx";
import { clearSent, drafts, setDraft, useDraft } from "./drafts.ts";
import { originLinks } from "./facts.tsx";
import { IncidentWords } from "./incident-words.tsx";
import { useObservable } from "./observable.ts";
import { Ago, Timestamp } from "./time.tsx";

type Incident = Overview["incidents"][number];

const SNOOZES = ["15m", "1h", "4h", "1d"];

const rulingOn = (id: string): string => `ruling ${id}`;

/** The ruling box, with the other things that an owner can do about an unresolved incident. */
function RulingActions({ id, open }: { id: string; open: boolean }): JSX.Element {
  const act = useAction();
  const ruling = useDraft(rulingOn(id)) ?? "";
  const [duration, setDuration] = useState("1h");
  const undo: Action = async () => {
    const text = await sendCommand(`/reopen ${id}`);
    if (ruling && !drafts.value[rulingOn(id)]) setDraft(rulingOn(id), ruling);
    return text;
  };
  const resolve: Action = async () => {
    const { text } = await callApi("resolve", { id, ruling });
    clearSent(rulingOn(id), ruling);
    return { text, undo };
  };
  return (
    <div class="actions">
      {/* It stays once pressed, so that Snooze does not take its place. */}
      <button
        type="button"
        class={open ? "primary" : undefined}
        aria-disabled={!open}
        onClick={() => open && act(async () => (await callApi("acknowledge", { id })).text)}
      >
        Acknowledge
      </button>
      <span class="joined">
        <Button label="Snooze" onClick={() => act(async () => (await callApi("snooze", { id, duration })).text)} />
        <Select label={`Snooze ${id} for`} options={SNOOZES} value={duration} onChoose={setDuration} />
      </span>
      <form class="ruling" onSubmit={submitHandler(() => act(resolve))}>
        <DraftBox draft={rulingOn(id)} label={`Ruling on ${id}`} placeholder="Your ruling…" />
        <button type="submit">Resolve</button>
      </form>
    </div>
  );
}

export function IncidentActions({ id, kind, open }: Pick<Incident, "id" | "kind"> & { open: boolean }): JSX.Element {
  return kind === "approval" ? <ApprovalActions id={id} draft={rulingOn(id)} /> : <RulingActions id={id} open={open} />;
}

/** One that has `left` the list stays for as long as a ruling on it is half typed. */
function Card({ incident, left }: { incident: Incident; left: boolean }): JSX.Element {
  const { id, kind, urgent, summary, details, owners, openedAt, acknowledgedBy, snoozedUntil } = incident;
  const answered = left || incident.status !== "open" || snoozedUntil !== null;
  return (
    <article class={`incident ${answered ? "answered" : urgent ? "urgent" : ""}`} aria-label={id}>
      <p class="meta">
        <Badge tone={answered ? "plain" : urgent ? "bad" : "warn"}>{INCIDENT_LABELS[kind]}</Badge>
        <IdLink id={id} />
        {openedAt && <Ago at={openedAt} />}
        <span>for {owners.join(", ")}</span>
        {acknowledgedBy && <Badge tone="good">Acknowledged by {acknowledgedBy}</Badge>}
        {snoozedUntil && (
          <Badge>
            Snoozed until <Timestamp at={snoozedUntil} />
          </Badge>
        )}
      </p>
      <h3>
        <LinkedText text={summary} />
      </h3>
      <IncidentWords details={details} dispute={incident.dispute} />
      {incident.thread && <p class="detail">{originLinks({ thread: incident.thread })}</p>}
      {left && (
        <p class="notice">
          This left the list while you were writing. See <IdLink id={id} /> for how it stands.{" "}
          <Button class="link" label="Discard my text" onClick={() => discardDraft(rulingOn(id))} />
        </p>
      )}
      <IncidentActions id={id} kind={kind} open={!left && incident.status === "open"} />
    </article>
  );
}

export function NeedsYou({ overview }: { overview: Overview }): JSX.Element {
  const { stuck, counts } = overview;
  const incidents = [...overview.incidents, ...overview.yours];
  const typed = useObservable(drafts);
  const shown = useRef<readonly Incident[]>([]);
  const left = shown.current.filter(({ id }) => typed[rulingOn(id)] && !incidents.some((each) => each.id === id));
  // In an order that no press changes, so that no button moves just as it is pressed.
  shown.current = [...incidents, ...left].sort((a, b) => Number(b.urgent) - Number(a.urgent) || compareIds(a.id, b.id));
  const moreIncidents = counts.incidents - incidents.length;
  const moreStuck = counts.stuck - stuck.length;
  return (
    <Panel title="Needs you" count={counts.incidents + counts.stuck}>
      {shown.current.map((incident) => (
        <Card key={incident.id} incident={incident} left={left.includes(incident)} />
      ))}
      {stuck.map((line) => (
        <p key={line} class="incident">
          <Badge tone="warn">Waiting</Badge> <LinkedText text={line} />
        </p>
      ))}
      {shown.current.length + stuck.length === 0 && <Empty>No incident is open. All is quiet.</Empty>}
      {moreIncidents > 0 && (
        <Empty>
          <a href={linkTo("history", "unresolved")}>
            {moreIncidents} more unresolved: see all {counts.incidents} incidents
          </a>
        </Empty>
      )}
      {moreStuck > 0 && (
        <Empty>
          <a href={linkTo("tasks")}>{moreStuck} more waiting: see the open tasks</a>
        </Empty>
      )}
    </Panel>
  );
}
