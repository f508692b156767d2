import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { ITEM_STATES } from "../../protocols/records/item-state.ts";
import { setParams, useAddress } from "./address.ts";
import { usePolling } from "./api.ts";
import { Empty, ListLink, Loading, linkTo, Panel, SearchBox, Select, SplitView, submitHandler } from "./components.tsx";
import { Note, QueueState } from "./note.tsx";
import { PageButtons, usePages } from "./pages.tsx";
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
  const { q = "", state = "" } = useAddress().params;
  const pages = usePages<string>(`${q} ${state}`);
  const query = { q: q.trim(), after: pages.cursor, state: ITEM_STATES.find((each) => each === state) };
  const { data, error } = usePolling("notes", query, 5000);
  const next = data?.next;
  // A search takes no state, so each clears the other.
  const search = (q: string): void => setParams({ q, state: undefined });
  const chooseState = (state: string): void => setParams({ state, q: undefined });
  const list = (
    <Panel title="Notes">
      <div class="actions filters">
        <SearchBox label="Search notes" placeholder="Words or a path" value={q} onType={search} />
        <Select label="Queue state" none="All" options={ITEM_STATES} value={state} onChoose={chooseState} />
      </div>
      <div class="shelf" key={pages.cursor}>
        {data?.notes.map((note) => (
          <ListLink key={note.path} href={linkTo("notes", note.path, { q, state })} current={note.path === thing}>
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
      </div>
      <PageButtons pages={pages} next={next} />
      <OpenByPath />
    </Panel>
  );
  return (
    <SplitView list={list}>
      {thing ? <Note key={thing} path={thing} /> : <Empty>Choose a note to read it.</Empty>}
    </SplitView>
  );
}
