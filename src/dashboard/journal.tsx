import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { isClosed } from "../../protocols/records/task-status.ts";
import { Said } from "./conversation.tsx";
import { IncidentActions } from "./needs-you.tsx";
import { Empty, Id, inspected, type Overview, Pending, Words } from "./parts.tsx";
import { toast, useLive } from "./server.ts";
import { useShared } from "./shared.ts";
import { TaskActions } from "./tasks.tsx";
import { When } from "./time.tsx";

interface Subject {
  readonly id: string;
  readonly overview: Overview;
}

function OfTask({ id, overview }: Subject): JSX.Element | null {
  const { data } = useLive("task", { id });
  return data && !isClosed(data.status) ? <TaskActions task={data} overview={overview} /> : null;
}

function OfIncident({ id }: Subject): JSX.Element | null {
  const { data } = useLive("incident", { id });
  return data && data.status !== "resolved" ? <IncidentActions id={id} open={data.status === "open"} /> : null;
}

function OfMessage({ id }: Subject): JSX.Element | null {
  const { data } = useLive("message", { id });
  return data ? <Said message={data} /> : null;
}

/** What is shown above the journal, by the series of the id. */
const PARTICULARS: Readonly<Record<string, (subject: Subject) => JSX.Element | null>> = {
  T: OfTask,
  I: OfIncident,
  M: OfMessage,
};

function Story({ id, overview }: Subject): JSX.Element {
  const { data, error } = useLive("why", { id });
  // The page behind a modal dialog is inert, so its toast would not be read out.
  const outcome = useShared(toast);
  if (!data) return <Pending error={error} />;
  const Particulars = PARTICULARS[/^([A-Z])\d+$/.exec(data.id)?.[1] ?? ""];
  return (
    <>
      <h3>{data.title}</h3>
      {Particulars && <Particulars id={data.id} overview={overview} />}
      <output class={outcome?.failed ? "bad" : "good"}>{outcome?.text}</output>
      <ol class="timeline">
        {data.entries.map(({ at, reason, detail, message }, i) => (
          <li key={`${i} ${reason}`}>
            <When at={at} />
            <p>
              <Words text={detail} /> {message && message !== data.id && <Id id={message} />}
            </p>
          </li>
        ))}
      </ol>
      {data.entries.length === 0 && <Empty>The journal has nothing on it.</Empty>}
    </>
  );
}

/** The journal behind whichever id is inspected, with what can be done about it. */
export function Journal({ overview }: { overview: Overview }): JSX.Element {
  const id = useShared(inspected);
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => {
    if (id === undefined) return dialog.current?.close();
    toast.set(undefined);
    if (!dialog.current?.open) dialog.current?.showModal();
  }, [id]);
  const close = (): void => inspected.set(undefined);
  return (
    <dialog ref={dialog} aria-label="Journal" closedby="any" onClose={close}>
      <header>
        <h2>Journal</h2>
        <button type="button" class="quiet" onClick={close}>
          Close
        </button>
      </header>
      {id !== undefined && <Story key={id} id={id} overview={overview} />}
    </dialog>
  );
}
