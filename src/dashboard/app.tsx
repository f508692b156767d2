import type { JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { WatchbillError } from "../operations/problem.ts";
import { rememberAddress, useAddress } from "./address.ts";
import { Agents, Platforms } from "./agents.tsx";
import anchor from "./anchor.svg";
import { usePolling } from "./api.ts";
import { ResponseTimes, StandupGrid } from "./charts.tsx";
import { inspectedId, linkTo, type Overview, SearchBox, submitHandler } from "./components.tsx";
import { forgetDrafts } from "./drafts.ts";
import { History } from "./history.tsx";
import { HostedAssistants } from "./hosted-assistants.tsx";
import { Journal } from "./journal.tsx";
import { NeedsYou } from "./needs-you.tsx";
import { Notes } from "./notes.tsx";
import { Outcomes } from "./outcomes.tsx";
import { Report } from "./report.tsx";
import { Rooms } from "./rooms.tsx";
import { Schedules } from "./schedules.tsx";
import { AllTasks, UrgentTasks } from "./tasks.tsx";
import { Threads } from "./threads.tsx";
import { formatTime, syncServerTime } from "./time.tsx";
import { UndeliverablePanel } from "./undeliverable.tsx";

/** `thing` is the room, thread or note that the address names, if any. */
type Tab = (props: { overview: Overview; thing: string }) => JSX.Element;

const Today: Tab = ({ overview }) => (
  <div class="columns">
    <div>
      <NeedsYou overview={overview} />
      {overview.counts.undeliverable > 0 && <UndeliverablePanel count={overview.counts.undeliverable} />}
      <UrgentTasks />
    </div>
    <div>
      <Agents overview={overview} />
      <StandupGrid />
      <ResponseTimes />
      <Schedules overview={overview} />
      <Platforms overview={overview} />
      <HostedAssistants />
    </div>
  </div>
);

const TABS: readonly { name: string; title: string; View: Tab }[] = [
  { name: "", title: "Today", View: Today },
  { name: "tasks", title: "Tasks", View: AllTasks },
  { name: "rooms", title: "Rooms", View: Rooms },
  { name: "threads", title: "Threads", View: Threads },
  { name: "notes", title: "Notes", View: Notes },
  { name: "history", title: "History", View: History },
  { name: "report", title: "Report", View: Report },
];

function LookUp(): JSX.Element {
  const [id, setId] = useState("");
  return (
    <form class="look-up" onSubmit={submitHandler(() => inspectedId.set(id.trim() || undefined))}>
      <SearchBox label="Look up an id or a name" placeholder="Find an id" value={id} onType={setId} />
    </form>
  );
}

function ConnectionError({ error, since }: { error: WatchbillError; since: string | undefined }): JSX.Element {
  const address = useAddress();
  useEffect(() => {
    if (error.status === 401) rememberAddress();
  }, [error.status, address]);
  return (
    <p class="trouble" role="alert">
      {error.status === 401 ? (
        <>
          You are signed out. What you have typed is kept. <a href="./">Sign in again</a>
        </>
      ) : (
        `Lost the server. ${error.message} ${since ? `This is how things stood at ${formatTime(since, "clock")}. ` : ""}Trying again…`
      )}
    </p>
  );
}

export function App(): JSX.Element {
  const { data: overview, error } = usePolling("overview", {});
  const { screen: name, thing } = useAddress();
  const tab = TABS.find((each) => each.name === name) ?? (TABS[0] as (typeof TABS)[number]);
  // Set while rendering, so that the first render already has the team's zone.
  useMemo(() => overview && syncServerTime(overview.now, overview.timezone), [overview]);
  const needs = overview ? overview.counts.incidents + overview.counts.stuck + overview.counts.undeliverable : 0;
  const title = `${needs ? `(${needs}) ` : ""}${overview ? `${overview.team} · ` : ""}Watchbill`;
  useEffect(() => {
    document.title = title;
  }, [title]);

  return (
    <>
      <header class="masthead">
        <h1>
          <img src={anchor} alt="" /> Watchbill <span>{overview?.team}</span>
        </h1>
        <nav aria-label="Sections">
          {TABS.map((each) => (
            <a key={each.name} href={linkTo(each.name)} aria-current={each === tab && "page"}>
              {each.title}
              {each.name === "" && needs > 0 && <span class="count">{needs}</span>}
            </a>
          ))}
        </nav>
        <LookUp />
      </header>
      {error && <ConnectionError error={error} since={overview?.now} />}
      {overview && (
        <>
          <main>
            <tab.View overview={overview} thing={thing} />
          </main>
          <footer>
            <span>
              Signed in as {overview.you}. Times are in {overview.timezone}.
            </span>
            <form method="post" action="sign-out" onSubmit={forgetDrafts}>
              <button type="submit" class="link">
                Sign out
              </button>
              <button type="submit" class="link" name="everywhere" value="1">
                Sign out everywhere
              </button>
            </form>
          </footer>
          <Journal overview={overview} />
        </>
      )}
      <Outcomes overview={overview} />
    </>
  );
}
