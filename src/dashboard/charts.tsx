import type { JSX } from "preact";
import type { Output } from "../operations/catalogue.ts";
import { usePolling } from "./api.ts";
import { Empty, Loading, Panel, Priority } from "./components.tsx";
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

function Mark({ result, label }: { result: keyof typeof MARKS; label: string }): JSX.Element {
  const [tone, sign] = MARKS[result];
  return (
    <span class={`cell ${tone}`} role="img" aria-label={label} title={label}>
      {sign}
    </span>
  );
}

function Grid({ slots, agents }: Output<"standups">): JSX.Element {
  const shown = agents.filter(({ owes, cells }) => owes || cells.some(Boolean));
  if (shown.length === 0) return <Empty>Standups are off, and no agent has given one lately.</Empty>;
  const times = slots.map((slot) => formatTime(slot, "clock"));
  return (
    <div class="chart">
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
              <th scope="row">{handle}</th>
              {cells.map((cell, i) => (
                <td key={slots[i]}>
                  {cell ? (
                    <Mark
                      result={cell.result}
                      label={[times[i], cell.result, cell.current].filter(Boolean).join(" · ")}
                    />
                  ) : (
                    <span class="cell" />
                  )}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      <p class="meta legend" aria-hidden="true">
        {(Object.keys(MARKS) as (keyof typeof MARKS)[]).map((result) => (
          <span key={result}>
            <Mark result={result} label={result} /> {result}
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

function Track({ row }: { row: Output<"responseTimes">["priorities"][number] }): JSX.Element {
  const { priority, limitMs, answered, breached, medianMs, slowestMs, latest } = row;
  const limit = limitMs !== null ? `limit ${formatSpan(limitMs)}` : priority === "P3" ? "by midnight" : "no limit";
  const timed = latest.flatMap(({ id, tookMs, allowedMs }) =>
    allowedMs ? { id, tookMs, share: tookMs / allowedMs } : [],
  );
  return (
    <li class="response">
      <Priority of={priority} />
      <div>
        <p class="meta">
          {medianMs === null ? <span>none answered</span> : <strong>median {formatSpan(medianMs)}</strong>}
          {slowestMs !== null && <span title={`The slowest took ${formatSpan(slowestMs)}`}>of {answered}</span>}
          {breached > 0 && <span class="bad">{breached} late</span>}
          <span class="limit">{limit}</span>
        </p>
        {timed.length > 0 && (
          <div class="track" aria-hidden="true">
            {timed.map(({ id, tookMs, share }) => (
              <span
                key={id}
                class={share > 1 ? "bad" : undefined}
                title={`${id}: ${formatSpan(tookMs)}`}
                style={{ left: `${Math.min(share * LIMIT_PERCENT, 100)}%` }}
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
            <Track key={row.priority} row={row} />
          ))}
        </ul>
      ) : (
        <Loading error={error} />
      )}
    </Panel>
  );
}
