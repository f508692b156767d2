import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Output } from "../operations/catalogue.ts";
import { sendCommand, useAction, usePolling } from "./api.ts";
import { Badge, Button, IdLink, type Overview, Panel, submitHandler } from "./components.tsx";
import { Timestamp } from "./time.tsx";

type Roster = Output<"roster">;

function Routines({ routines }: Roster): JSX.Element {
  return (
    <Panel title="Routines" count={routines.length}>
      <ul>
        {routines.map(({ name, cron, to, task, priority, nextAt, lastTask, open, skips, held }) => (
          <li key={name} class="row">
            <span class={`dot ${skips > 0 || held ? "warn" : "good"}`} />
            <div>
              <h3>
                <IdLink id={`routine:${name}`}>{name}</IdLink> {skips > 0 && <Badge tone="warn">{skips} skipped</Badge>}{" "}
                {held && <Badge tone="warn">held by a pause</Badge>}
              </h3>
              <p class="detail clamped">{task}</p>
              <p class="meta">
                <span>
                  {priority} for {to}
                </span>
                {nextAt && (
                  <span title={cron}>
                    next <Timestamp at={nextAt} />
                  </span>
                )}
                {lastTask && (
                  <span>
                    <IdLink id={lastTask} /> is {open ? "open" : "closed"}
                  </span>
                )}
              </p>
            </div>
          </li>
        ))}
      </ul>
    </Panel>
  );
}

function CoverForm({ colleagues }: { colleagues: readonly string[] }): JSX.Element {
  const act = useAction();
  const [colleague, setColleague] = useState(colleagues[0]);
  const [length, setLength] = useState("7d");
  const submit = submitHandler(() => act(() => sendCommand(`/cover ${colleague} ${length}`)));
  return (
    <form class="actions cover-form" onSubmit={submit}>
      <label>
        Colleague
        <select value={colleague} onChange={(event) => setColleague(event.currentTarget.value)}>
          {colleagues.map((handle) => (
            <option key={handle}>{handle}</option>
          ))}
        </select>
      </label>
      <label>
        How long
        <input
          required
          placeholder="until Friday"
          value={length}
          onInput={(event) => setLength(event.currentTarget.value)}
        />
      </label>
      <button type="submit">Cover for me</button>
    </form>
  );
}

function Cover({ roster: { covers, owners }, you }: { roster: Roster; you: string }): JSX.Element {
  const act = useAction();
  return (
    <Panel title="Cover">
      <ul>
        {covers.map(({ owner, colleague, until }) => (
          <li key={owner} class="row">
            <span class="dot warn" />
            <div>
              {colleague} covers for {owner} until <Timestamp at={until} />
            </div>
            {owner === you && <Button label="End cover" onClick={() => act(() => sendCommand("/cover off"))} />}
          </li>
        ))}
      </ul>
      <CoverForm colleagues={owners.filter((owner) => owner !== you)} />
    </Panel>
  );
}

/** The routines, if there are any, and cover, if there is a colleague. */
export function Schedules({ overview: { you } }: { overview: Overview }): JSX.Element {
  const { data: roster } = usePolling("roster", {});
  return (
    <>
      {roster && roster.routines.length > 0 && <Routines {...roster} />}
      {roster && roster.owners.length > 1 && <Cover roster={roster} you={you} />}
    </>
  );
}
