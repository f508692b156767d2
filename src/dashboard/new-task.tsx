import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { PRIORITIES } from "../../protocols/records/task-status.ts";
import { useParam } from "./address.ts";
import { type Action, callApi, sendCommand, useAction } from "./api.ts";
import { Button, DraftBox, linkTo, type Overview, Panel, submitHandler } from "./components.tsx";
import { clearSent, drafts, setDraft } from "./drafts.ts";
import { useObservable } from "./observable.ts";

type Field = "title" | "assignee" | "priority" | "deadline" | "context";

const draftOf = (field: Field): string => `new task ${field}`;

export const NewTaskLink = (): JSX.Element => <a href={linkTo("tasks", "", { new: "1" })}>New task</a>;

function NewTaskForm({ overview: { agents } }: { overview: Overview }): JSX.Element {
  const act = useAction("new task");
  const typed = useObservable(drafts);
  const first = useRef<HTMLInputElement>(null);
  useEffect(() => first.current?.focus(), []);
  const textOf = (field: Field): string => typed[draftOf(field)] ?? "";
  const bind = (field: Field, value = textOf(field)) => ({
    value,
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) => setDraft(draftOf(field), currentTarget.value),
  });
  const priority = PRIORITIES.find((each) => each === textOf("priority")) ?? "P3";
  const create: Action = async () => {
    const { id, text } = await callApi("createTask", {
      title: textOf("title"),
      assignee: textOf("assignee"),
      priority,
      deadline: textOf("deadline").trim() || undefined,
      context: textOf("context"),
    });
    // The agent stays for the next task. The priority does not, or one P1 would be followed by others.
    for (const field of ["title", "priority", "deadline", "context"] as const) clearSent(draftOf(field), textOf(field));
    first.current?.focus();
    return { text, undo: () => sendCommand({ type: "cancel", id }) };
  };
  return (
    <form class="fields" onSubmit={submitHandler(() => act(create))}>
      <label class="wide">
        What to do
        <input ref={first} required maxLength={300} {...bind("title")} />
      </label>
      <label>
        Who
        <select required {...bind("assignee")}>
          <option value="">Choose…</option>
          {agents.map(({ handle, paused, state }) => (
            <option key={handle} value={handle}>
              {paused || state !== "up" ? `${handle} (${paused ? "paused" : state})` : handle}
            </option>
          ))}
        </select>
      </label>
      <label>
        How urgent
        <select {...bind("priority", priority)}>
          {PRIORITIES.map((each) => (
            <option key={each}>{each}</option>
          ))}
        </select>
      </label>
      <label>
        Deadline (optional)
        <input maxLength={100} placeholder="Friday 17:00" {...bind("deadline")} />
      </label>
      <div class="wide">
        <span aria-hidden="true">Context (optional)</span>
        <DraftBox draft={draftOf("context")} label="Context (optional)" />
      </div>
      <button type="submit" class="primary">
        Create task
      </button>
    </form>
  );
}

/** The form for a new task, while the address asks for it. */
export function NewTask({ overview }: { overview: Overview }): JSX.Element | null {
  const [shown, show] = useParam("new");
  if (!shown) return null;
  return (
    <Panel title="New task" aside={<Button class="quiet" label="Hide" onClick={() => show("")} />}>
      <NewTaskForm overview={overview} />
    </Panel>
  );
}
