import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { callApi, useAction, usePolling } from "./api.ts";
import { Badge, Button, Empty, IdLink, ListLink, Loading, linkTo, Panel, SplitView } from "./components.tsx";
import { Composer, Transcript } from "./conversation.tsx";
import { PageButtons, usePages } from "./pages.tsx";
import { Ago } from "./time.tsx";

const PAGE = 50;
const NEWEST = 1e9;
const MOST_THREADS = 200;

function Thread({ id }: { id: string }): JSX.Element {
  const act = useAction();
  const pages = usePages<number>();
  const { data, error } = usePolling("thread", { id, before: pages.cursor ?? NEWEST, limit: PAGE });
  if (!data) {
    return (
      <Panel title={id}>
        <Loading error={error} />
      </Panel>
    );
  }
  const { state, messages, previous } = data;
  const reopen = (): Promise<string> => callApi("reopenThread", { id }).then(() => `Reopened ${id}.`);
  const close = (): Promise<void> =>
    act(() => callApi("closeThread", { id }).then(() => ({ text: `Closed ${id}.`, undo: reopen })));
  const aside = (
    <>
      <IdLink id={`thread:${id}`}>Journal</IdLink>
      {state === "closed" && <Badge>closed</Badge>}
      {state === "closed" ? (
        <Button class="quiet" label="Reopen thread" onClick={() => act(reopen)} />
      ) : (
        <Button class="quiet" label="Close thread" onClick={close} />
      )}
    </>
  );
  return (
    <Panel title={id} aside={aside}>
      <PageButtons pages={pages} next={previous} labels={["Later", "Earlier"]} />
      <Transcript key={pages.cursor === undefined ? "newest" : messages[0]?.id} messages={messages} />
      {state === "closed" && <Empty>This thread is closed. A message reopens it, and its members are told.</Empty>}
      <Composer to={{ thread: id }} onPosted={pages.restart} />
    </Panel>
  );
}

export function Threads({ thing }: { thing: string }): JSX.Element {
  const { data, error } = usePolling("threads", { limit: MOST_THREADS });
  const threads = data?.threads.toSorted((a, b) => b.lastAt.localeCompare(a.lastAt)) ?? [];
  // The first is chosen once, or another thread's new entry would take the place of the one being read.
  const [first, setFirst] = useState("");
  if (!first && threads[0]) setFirst(threads[0].id);
  const chosen = thing || first;
  const list = (
    <Panel title="Threads" count={threads.length}>
      <div class="shelf">
        {threads.map(({ id, state, members, turn, lastAt }) => (
          <ListLink key={id} href={linkTo("threads", id)} current={id === chosen}>
            <strong>{id}</strong>
            <span class="meta">
              {state === "needs-owner" && <Badge tone="warn">needs an owner</Badge>}
              <span>{turn ? `${turn}'s turn` : members.join(", ")}</span>
              <Ago at={lastAt} />
            </span>
          </ListLink>
        ))}
      </div>
      {!data && <Loading error={error} />}
      {data?.threads.length === 0 && <Empty>No thread is open. An agent opens one by posting with its name.</Empty>}
      {data?.next && <Empty>These are the first {MOST_THREADS} by name.</Empty>}
    </Panel>
  );
  return <SplitView list={list}>{chosen && <Thread key={chosen} id={chosen} />}</SplitView>;
}
