import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { AgentDetails } from "./agent-details.tsx";
import { usePolling } from "./api.ts";
import { Button, Empty, IdLink, inspectedId, LinkedText, Loading, type Overview } from "./components.tsx";
import { MessageItem } from "./conversation.tsx";
import { IncidentDetails } from "./incident-details.tsx";
import { useObservable } from "./observable.ts";
import { TaskDetails } from "./task-details.tsx";
import { Timestamp } from "./time.tsx";

interface Subject {
  readonly id: string;
  readonly overview: Overview;
}

function MessageDetails({ id }: Subject): JSX.Element | null {
  const { data } = usePolling("message", { id });
  return data ? <MessageItem message={data} /> : null;
}

/** What is shown above the journal, by the series of the id. */
const DETAILS: Readonly<Record<string, (subject: Subject) => JSX.Element | null>> = {
  T: TaskDetails,
  I: IncidentDetails,
  M: MessageDetails,
};

function JournalEntries({ id, overview }: Subject): JSX.Element {
  const { data, error } = usePolling("why", { id });
  if (!data) return <Loading error={error} />;
  const Particulars = DETAILS[/^([A-Z])\d+$/.exec(data.id)?.[1] ?? ""];
  const agent = overview.agents.find(({ handle }) => handle === data.id);
  // An agent's journal has no end, so its latest events come first.
  const entries = agent ? data.entries.toReversed() : data.entries;
  return (
    <>
      <h3>{data.title}</h3>
      {Particulars && <Particulars id={data.id} overview={overview} />}
      {agent && <AgentDetails agent={agent} />}
      <ol class="timeline">
        {entries.map(({ at, reason, detail, message }, i) => (
          <li key={`${i} ${reason}`}>
            <Timestamp at={at} />
            <p>
              <LinkedText text={detail} /> {message && message !== data.id && <IdLink id={message} />}
            </p>
          </li>
        ))}
      </ol>
      {data.entries.length === 0 && <Empty>The journal has nothing on it.</Empty>}
    </>
  );
}

/** The id whose drawer led to this one, if any did. */
function usePreviousId(id: string | undefined): string | undefined {
  const trail = useRef<readonly string[]>([]);
  const at = id === undefined ? 0 : trail.current.indexOf(id);
  trail.current = id === undefined ? [] : [...(at < 0 ? trail.current : trail.current.slice(0, at)), id];
  return trail.current.at(-2);
}

/** The journal behind whichever id is inspected, with what can be done about it. */
export function Journal({ overview }: { overview: Overview }): JSX.Element {
  const id = useObservable(inspectedId);
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => {
    if (id === undefined) return dialog.current?.close();
    if (!dialog.current?.open) dialog.current?.showModal();
  }, [id]);
  const previous = usePreviousId(id);
  const close = (): void => inspectedId.set(undefined);
  return (
    <dialog ref={dialog} aria-label="Journal" closedby="any" onClose={close}>
      <header>
        <h2>Journal</h2>
        {previous && <Button class="quiet" label={`Back to ${previous}`} onClick={() => inspectedId.set(previous)} />}
        <Button class="quiet" label="Close" onClick={close} />
      </header>
      {id !== undefined && <JournalEntries key={id} id={id} overview={overview} />}
    </dialog>
  );
}
