import type { ComponentChildren, JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { INCIDENT_LABELS } from "../../protocols/records/incident-kinds.ts";
import { useAddress, useParam } from "./address.ts";
import { usePolling } from "./api.ts";
import {
  Badge,
  Empty,
  IdLink,
  Loading,
  linkTo,
  type Overview,
  Panel,
  Priority,
  SearchBox,
  Select,
} from "./components.tsx";
import { PageButtons, type Pages, usePages } from "./pages.tsx";
import { ExactPeriod, PeriodPicker, usePeriod } from "./period.tsx";
import { Timestamp } from "./time.tsx";

/** A search may read the whole store, so it is not repeated often, or at every key. */
export const PAST_EVERY_MS = 15_000;
const TYPING_PAUSE_MS = 250;
const PAGE = 50;
const ENDINGS = ["done", "declined", "cancelled"] as const;

interface ListProps {
  readonly filter: { open: boolean; limit: number; q: string; since: string; until: string; after: string | undefined };
  readonly agent: string;
  readonly pages: Pages<string>;
}

interface PastListProps<Cursor> {
  readonly rows: readonly JSX.Element[] | undefined;
  readonly error: Error | undefined;
  readonly pages: Pages<Cursor>;
  readonly next: Cursor | null | undefined;
  /** What to say where there are no rows. */
  readonly children: ComponentChildren;
}

/** One page of a list that has the newest first. An error takes its place, since its rows may be another filter's. */
export function PastList<Cursor>({ rows, error, pages, next, children }: PastListProps<Cursor>): JSX.Element {
  if (error || !rows) return <Loading error={error} />;
  return (
    <>
      {rows.length > 0 ? <ul class="past">{rows}</ul> : <Empty>{children}</Empty>}
      <PageButtons pages={pages} next={next} labels={["Newer", "Older"]} />
    </>
  );
}

interface PastRowProps {
  readonly tag?: ComponentChildren;
  readonly title: ComponentChildren;
  readonly detail?: string | null | undefined;
  readonly at: string | null;
  /** The line of facts under the title. */
  readonly children: ComponentChildren;
}

export function PastRow({ tag, title, detail, at, children }: PastRowProps): JSX.Element {
  return (
    <li class="row task">
      {tag}
      <div>
        <h3>{title}</h3>
        {detail && <p class="detail clamped">{detail}</p>}
        <p class="meta">{children}</p>
      </div>
      {at && <Timestamp at={at} />}
    </li>
  );
}

function FinishedTasks({ filter, agent, pages }: ListProps): JSX.Element {
  const [ending] = useParam("status");
  const status = ENDINGS.find((each) => each === ending);
  const { data, error } = usePolling("tasks", { ...filter, assignee: agent, status, order: "newest" }, PAST_EVERY_MS);
  const rows = data?.tasks.map(({ id, title, priority, status, from, assignee, outcome, breached, closedAt }) => (
    <PastRow
      key={id}
      tag={<Priority of={priority} />}
      title={<IdLink id={id}>{title}</IdLink>}
      detail={outcome}
      at={closedAt}
    >
      <span class="id">{id}</span>
      <span>{from === assignee ? from : `${from} → ${assignee ?? "anyone"}`}</span>
      <span class={status === "done" ? "good" : undefined}>{status}</span>
      {breached && <span class="bad">missed a response limit</span>}
    </PastRow>
  ));
  return (
    <PastList rows={rows} error={error} pages={pages} next={data?.next}>
      No finished task matches.
    </PastList>
  );
}

function Incidents({ filter, agent, pages }: ListProps): JSX.Element {
  const { data, error } = usePolling("incidents", { ...filter, agent, order: "newest" }, PAST_EVERY_MS);
  const rows = data?.incidents.map(({ id, kind, urgent, summary, parties, resolution, openedAt, resolvedAt }) => (
    <PastRow key={id} title={<IdLink id={id}>{summary}</IdLink>} detail={resolution} at={resolvedAt ?? openedAt}>
      <Badge tone={urgent ? "bad" : "plain"}>{INCIDENT_LABELS[kind]}</Badge>
      <span class="id">{id}</span>
      <span>{parties.join(", ")}</span>
    </PastRow>
  ));
  return (
    <PastList rows={rows} error={error} pages={pages} next={data?.next}>
      No {filter.open ? "unresolved" : "resolved"} incident matches.
    </PastList>
  );
}

function ClosedThreads({ filter, agent, pages }: ListProps): JSX.Element {
  const { data, error } = usePolling("threads", { ...filter, agent }, PAST_EVERY_MS);
  const rows = data?.threads.map(({ id, members, length, lastAt }) => (
    <PastRow key={id} title={<a href={linkTo("threads", id)}>{id}</a>} at={lastAt}>
      <span>{members.join(", ")}</span>
      <span>{length === 1 ? "1 entry" : `${length.toLocaleString("en")} entries`}</span>
    </PastRow>
  ));
  return (
    <PastList rows={rows} error={error} pages={pages} next={data?.next}>
      No closed thread matches.
    </PastList>
  );
}

const LISTS = [
  { name: "tasks", title: "Finished tasks", searches: "titles and outcomes", List: FinishedTasks },
  { name: "incidents", title: "Resolved incidents", searches: "incidents and rulings", List: Incidents },
  { name: "unresolved", title: "Open incidents", searches: "incidents", List: Incidents },
  { name: "threads", title: "Closed threads", searches: "names of threads", List: ClosedThreads },
] as const;

function useOnceTyped(text: string): string {
  const [typed, setTyped] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setTyped(text), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);
  return typed;
}

/** Chooses the agent in the address. One that has left the roster can still come from a link. */
export function AgentPicker({ overview }: { overview: Overview }): JSX.Element {
  const [agent, setAgent] = useParam("agent");
  const options = [...new Set([...overview.agents.map(({ handle }) => handle), agent])].filter(Boolean);
  return <Select label="Agent" none="Any agent" options={options} value={agent} onChoose={setAgent} />;
}

export function History({ overview, thing }: { overview: Overview; thing: string }): JSX.Element {
  const { open: _drawer, ...params } = useAddress().params;
  const [q, setQ] = useParam("q");
  const [status, setStatus] = useParam("status");
  const { agent = "" } = params;
  const shown = LISTS.find(({ name }) => name === thing) ?? LISTS[0];
  const search = { ...usePeriod(), q: useOnceTyped(q.trim()) };
  const pages = usePages<string>(JSON.stringify([shown.name, search, agent, status]));
  return (
    <Panel title="History">
      <nav class="lists" aria-label="Lists">
        {LISTS.map(({ name, title }) => (
          <a key={name} href={linkTo("history", name, params)} aria-current={name === shown.name && "page"}>
            {title}
          </a>
        ))}
      </nav>
      <div class="actions filters past-filters">
        <SearchBox label="Search history" placeholder={`Search ${shown.searches}`} value={q} onType={setQ} />
        <AgentPicker overview={overview} />
        {shown.name === "tasks" && (
          <Select label="Ending" none="Any ending" options={ENDINGS} value={status} onChoose={setStatus} />
        )}
        <PeriodPicker />
        <ExactPeriod />
      </div>
      <shown.List
        filter={{ ...search, open: shown.name === "unresolved", limit: PAGE, after: pages.cursor }}
        agent={agent}
        pages={pages}
      />
    </Panel>
  );
}
