import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { isClosed, PRIORITIES } from "../../protocols/records/task-status.ts";
import type { Output } from "../operations/catalogue.ts";
import { useParam } from "./address.ts";
import { sendCommand, type TypedCommand, useAction, usePolling } from "./api.ts";
import {
  Button,
  Empty,
  IdLink,
  Loading,
  linkTo,
  type Overview,
  Panel,
  Priority,
  SearchBox,
  Select,
  submitHandler,
} from "./components.tsx";
import { NewTask, NewTaskLink } from "./new-task.tsx";
import { Countdown } from "./time.tsx";

const FIRST_PAGE = 50;
const LONGEST_PAGE = 400;

const handlesOf = ({ agents }: Overview): string[] => agents.map(({ handle }) => handle);

function TaskRows({ tasks }: Pick<Output<"agenda">, "tasks">): JSX.Element {
  return (
    <ul>
      {tasks.map(
        ({ id, title, priority, status, from, assignee, blockedBy, waitsFor, ownPriority, stalled, held, clock }) => (
          <li key={id} class="row task">
            <Priority of={priority} />
            <div>
              <h3>
                <IdLink id={id}>{title}</IdLink>
              </h3>
              <p class="meta">
                <span class="id">{id}</span>
                <span>{from === assignee ? from : `${from} → ${assignee ?? "anyone"}`}</span>
                <span class={status === "blocked" || status === "parked" ? "warn" : undefined}>
                  {status.replace("_", " ")}
                  {blockedBy && `: ${blockedBy}`}
                </span>
                {waitsFor && <span>waits for {waitsFor.join(", ")}</span>}
                {ownPriority && <span>raised from {ownPriority}, since other work waits for it</span>}
                {stalled && <span class="warn">stalled</span>}
                {held && <span class="warn">{held}</span>}
              </p>
            </div>
            {clock && (
              <p class="clock">
                <Countdown to={clock.at} />
                <small>{clock.owed === "response" ? "to respond" : "to finish"}</small>
              </p>
            )}
          </li>
        ),
      )}
    </ul>
  );
}

export function UrgentTasks(): JSX.Element {
  const { data, error } = usePolling("agenda", { limit: 8 });
  return (
    <Panel
      title="Tasks"
      count={data?.total}
      aside={
        <>
          <NewTaskLink />
          <a href={linkTo("tasks")}>All tasks</a>
        </>
      }
    >
      {data ? <TaskRows tasks={data.tasks} /> : <Loading error={error} />}
      {data?.total === 0 && <Empty>No task is open. A handoff in any room makes one.</Empty>}
    </Panel>
  );
}

export function AllTasks({ overview }: { overview: Overview }): JSX.Element {
  const [q, setQ] = useParam("q");
  const [assignee, setAssignee] = useParam("agent");
  const [priority, setPriority] = useParam("priority");
  const [limit, setLimit] = useState(FIRST_PAGE);
  const { data, error } = usePolling("agenda", { limit, q: q.trim(), assignee, priority });
  const more = data ? data.total - data.tasks.length : 0;
  return (
    <>
      <NewTask overview={overview} />
      <Panel title="Open tasks" count={data?.total} aside={<NewTaskLink />}>
        <div class="actions filters">
          <SearchBox label="Search tasks" placeholder="Search titles" value={q} onType={setQ} />
          <Select
            label="Agent"
            none="Any agent"
            options={handlesOf(overview)}
            value={assignee}
            onChoose={setAssignee}
          />
          <Select label="Priority" none="Any priority" options={PRIORITIES} value={priority} onChoose={setPriority} />
        </div>
        {data ? <TaskRows tasks={data.tasks} /> : <Loading error={error} />}
        {data?.total === 0 && <Empty>No open task matches.</Empty>}
        {more > 0 && (
          <Empty>
            {more.toLocaleString("en")} more.{" "}
            {limit < LONGEST_PAGE ? (
              <Button class="link" label="Show more" onClick={() => setLimit(limit * 2)} />
            ) : (
              "Search to find them."
            )}
          </Empty>
        )}
      </Panel>
    </>
  );
}

interface ChangeProps<Value> {
  readonly label: string;
  readonly button: string;
  readonly options: readonly Value[];
  readonly current: string | null;
  commandFor(value: Value): TypedCommand;
}

/** Choosing alone changes nothing, since arrow keys pass through every option. */
function Change<Value extends string>(props: ChangeProps<Value>): JSX.Element {
  const { label, button, options, current, commandFor } = props;
  const act = useAction();
  const [chosen, choose] = useState<string>();
  const value = options.find((option) => option === (chosen ?? current));
  const isChanged = value !== undefined && value !== current;
  const none = value ? undefined : "Choose…";
  return (
    <form class="joined" onSubmit={submitHandler(() => isChanged && act(() => sendCommand(commandFor(value))))}>
      <Select label={label} none={none} options={options} value={value ?? ""} onChoose={choose} />
      {/* A button that is really disabled would lose the focus once its change is made. */}
      <button type="submit" aria-disabled={!isChanged}>
        {button}
      </button>
    </form>
  );
}

export function TaskActions({ task, overview }: { task: Output<"task">; overview: Overview }): JSX.Element {
  const act = useAction();
  const { id, assignee, priority } = task;
  const reopen = (): Promise<string> => sendCommand(`/reopen ${id}`);
  const close = (type: "done" | "cancel"): Promise<void> =>
    act(async () => ({ text: await sendCommand({ type, id }), undo: reopen }));
  if (isClosed(task.status)) {
    return (
      <div key="closed" class="actions">
        <Button label="Reopen" onClick={() => act(reopen)} />
      </div>
    );
  }
  return (
    <div class="actions">
      <Change
        label="Assignee"
        button="Assign"
        options={handlesOf(overview)}
        current={assignee}
        commandFor={(assignee) => ({ type: "assign", id, assignee })}
      />
      <Change
        label="New priority"
        button="Set"
        options={PRIORITIES}
        current={priority}
        commandFor={(priority) => ({ type: "priority", id, priority })}
      />
      <Button label="Mark done" onClick={() => close("done")} />
      <Button class="quiet" label="Cancel task" onClick={() => close("cancel")} />
    </div>
  );
}
