import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { ITEM_STATES, type ItemState } from "../../protocols/records/item-state.ts";
import { usePolling } from "./api.ts";
import {
  Button,
  Empty,
  ListLink,
  Loading,
  linkTo,
  Panel,
  SearchBox,
  Select,
  SplitView,
  submitHandler,
} from "./components.tsx";
import { Note, QueueState } from "./note.tsx";
import { Ago } from "./time.tsx";

function OpenByPath(): JSX.Element {
  const [path, setPath] = useState("");
  return (
    <form class="actions composer" onSubmit={submitHandler(() => location.assign(linkTo("notes", path.trim())))}>
      <input
        aria-label="Path of a new note"
        placeholder="folder/name.md"
        required
        value={path}
        onInput={({ currentTarget }) => setPath(currentTarget.value)}
      />
      <button type="submit">New note</button>
    </form>
  );
}

export function Notes({ thing }: { thing: string }): JSX.Element {
  const [filter, setFilter] = useState<{ q?: string; state?: string; after?: string }>({});
  const { q = "", state = "", after } = filter;
  const query = { q: q.trim(), after, state: (state || undefined) as ItemState | undefined };
  const { data, error } = usePolling("notes", query, 5000);
  const next = data?.next;
  const chooseState = (state: string): void => setFilter({ state });
  const turnPage = (): void => setFilter(next ? { state, after: next } : { state });
  const list = (
    <Panel title="Notes">
      <div class="actions filters">
        <SearchBox label="Search notes" placeholder="Search" value={q} onType={(q) => setFilter({ q })} />
        <Select label="Queue state" none="All" options={ITEM_STATES} value={state} onChoose={chooseState} />
      </div>
      <div class="shelf">
        {data?.notes.map((note) => (
          <ListLink key={note.path} href={linkTo("notes", note.path)} current={note.path === thing}>
            <strong>{note.path}</strong>
            {note.excerpt && <span class="detail clamped">{note.excerpt}</span>}
            <span class="meta">
              <QueueState note={note} />
              <span>{note.by}</span>
              <Ago at={note.at} />
            </span>
          </ListLink>
        ))}
        {!data && <Loading error={error} />}
        {data?.notes.length === 0 && !next && (
          <Empty>{q || state ? "No note matches." : "There are no notes yet."}</Empty>
        )}
        {(next || after) && (
          <Empty>
            <Button class="link" label={next ? "Next page" : "Back to the start"} onClick={turnPage} />
          </Empty>
        )}
      </div>
      <OpenByPath />
    </Panel>
  );
  return (
    <SplitView list={list}>
      {thing ? <Note key={thing} path={thing} /> : <Empty>Choose a note to read it.</Empty>}
    </SplitView>
  );
}
