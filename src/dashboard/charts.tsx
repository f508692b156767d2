import type { JSX } from "preact";
import type { Output } from "../operations/catalogue.ts";
import { usePolling } from "./api.ts";
import { Empty, inspectedId, Loading, Panel, Priority } from "./components.tsx";
import { linkToEntries } from "./figures.tsx";
import { formatSpan, formatTime } from "./time.tsx";

/** These read history from the store, and change slowly. */
const EVERY_MS = 10_000;

/** A mark as well as a colour, for those who cannot tell the colours apart. */
const MARKS = {
  given: ["good", ""],
  blocked: ["warn", "–"],
  failing: ["bad", "!"],
  missed: ["hollow", "×"],
} as const;

type Cell = NonNullable<Output<"standups">["agents"][number]["cells"][number]>;

/** Cells and dots are out of the order of Tab. The link in their row lists the same things for the keyboard. */
function StandupCell({ cell: { id, slot, result, current } }: { cell: Cell }): JSX.Element {
  const [tone, sign] = MARKS[result];
  const label = [formatTime(slot, "clock"), result, current].filter(Boolean).join(" · ");
  return (
    <button
      type="button"
      class={`cell ${tone}`}
      tabIndex={-1}
      aria-label={label}
      title={label}
      onClick={() => inspectedId.set(id)}
    >
      {sign}
    </button>
  );
}

function Grid({ slots, agents }: Output<"standups">): JSX.Element {
  const shown = agents.filter(({ owes, cells }) => owes || cells.some(Boolean));
  if (shown.length === 0) return <Empty>Standups are off, and no agent has given one lately.</Empty>;
  const times = slots.map((slot) => formatTime(slot, "clock"));
  return (
    <div class="chart">
      <div class="slots">
        <table class="grid">
          <thead>
            <tr>
              <td />
              {slots.map((slot, i) =>
                i % 4 ? null : (
                  <th key={slot} colSpan={Math.min(4, slots.length - i)}>
                    {times[i]}
                  </th>
                ),
              )}
            </tr>
          </thead>
          <tbody>
            {shown.map(({ handle, cells }) => (
              <tr key={handle}>
                <th scope="row">
                  <a href={linkToEntries("standups", { agent: handle })}>{handle}</a>
                </th>
                {cells.map((cell, i) => (
                  <td key={slots[i]}>{cell ? <StandupCell cell={cell} /> : <span class="cell" />}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <p class="meta legend" aria-hidden="true">
        {Object.entries(MARKS).map(([result, [tone, sign]]) => (
          <span key={result}>
            <span class={`cell ${tone}`}>{sign}</span> {result}
          </span>
        ))}
      </p>
    </div>
  );
}

export function StandupGrid(): JSX.Element {
  const { data, error } = usePolling("standups", {}, EVERY_MS);
  return <Panel title="Standups">{data ? <Grid {...data} /> : <Loading error={error} />}</Panel>;
}

/** Where on the track the limit is drawn, as in the style sheet. */
const LIMIT_PERCENT = 75;

function Track({ row, since }: { row: Output<"responseTimes">["priorities"][number]; since: string }): JSX.Element {
  const { priority, limitMs, answered, breached, medianMs, slowestMs, latest } = row;
  const limit = limitMs !== null ? `limit ${formatSpan(limitMs)}` : priority === "P3" ? "by midnight" : "no limit";
  const timed = latest.flatMap(({ id, tookMs, allowedMs }) =>
    allowedMs ? { id, label: `${id}: ${formatSpan(tookMs)}`, share: tookMs / allowedMs } : [],
  );
  return (
    <li class="response">
      <Priority of={priority} />
      <div>
        <p class="meta">
          {medianMs === null ? <span>none answered</span> : <strong>median {formatSpan(medianMs)}</strong>}
          {slowestMs !== null && (
            <a
              class="tally"
              href={linkToEntries("responses", { priority, since })}
              title={`The slowest took ${formatSpan(slowestMs)}`}
            >
              of {answered}
            </a>
          )}
          {breached > 0 && (
            <a class="tally bad" href={linkToEntries("breaches", { priority, since })}>
              {breached} {breached === 1 ? "limit" : "limits"} missed
            </a>
          )}
          <span class="limit">{limit}</span>
        </p>
        {timed.length > 0 && (
          <div class="track">
            {timed.reverse().map(({ id, label, share }, i) => (
              <button
                key={`${id} ${i}`}
                type="button"
                class={share > 1 ? "bad" : undefined}
                tabIndex={-1}
                aria-label={label}
                title={label}
                style={{ left: `${Math.min(share * LIMIT_PERCENT, 100)}%` }}
                onClick={() => inspectedId.set(id)}
              />
            ))}
          </div>
        )}
      </div>
    </li>
  );
}

export function ResponseTimes(): JSX.Element {
  const { data, error } = usePolling("responseTimes", {}, EVERY_MS);
  const rows = data?.priorities.filter(({ priority, answered }) => answered > 0 || priority <= "P3");
  return (
    <Panel title="Response times" aside="The line is the limit">
      {rows ? (
        <ul class="chart">
          {rows.map((row) => (
            <Track key={row.priority} row={row} since={data?.since ?? ""} />
          ))}
        </ul>
      ) : (
        <Loading error={error} />
      )}
    </Panel>
  );
}
