import type { JSX } from "preact";
import { DAY } from "../../protocols/time/duration.ts";
import type { Output } from "../operations/catalogue.ts";
import { useParam } from "./address.ts";
import { usePolling } from "./api.ts";
import { Empty, IdLink, Loading, type Overview, Panel } from "./components.tsx";
import {
  type AgentRecord,
  FIGURES,
  type Figure,
  Figures,
  formatCount,
  formatFigure,
  linkToEntries,
  sumOf,
} from "./figures.tsx";
import { PAST_EVERY_MS } from "./history.tsx";
import { formatMoment, PeriodPicker, usePeriod } from "./period.tsx";
import { ReportEntries } from "./report-entries.tsx";
import { formatTime } from "./time.tsx";

const USUAL_PERIOD = "7d";

interface TrendProps {
  readonly report: Output<"report">;
  readonly agent: AgentRecord;
  readonly figure: Figure;
  /** The tallest bar of any agent, so that all share one scale. */
  readonly most: number;
  readonly until: string;
}

/** The bars are out of the order of Tab, since the figure beside them and the dates above reach the same lists. */
function Trend({ report, agent, figure, most, until }: TrendProps): JSX.Element {
  const { parts } = report;
  const isHourly = Date.parse(report.until) - Date.parse(report.since) <= 2 * DAY;
  const labelOf = (at: string): string => (isHourly ? formatMoment(at) : formatTime(at, "day"));
  const heightOf = (count: number): string => (count > 0 ? `max(2px, ${(100 * count) / most}%)` : "0");
  return (
    <figure class="trend" aria-label={`${figure.title} by ${agent.handle} over time`}>
      <figcaption class="meta">
        <span>{figure.title}</span>
        {most > 0 && <span>scale 0 to {formatCount(most)}</span>}
      </figcaption>
      <div class="bars">
        {agent.trend.map((counts, i) => {
          const since = parts[i] as string;
          const label = `${labelOf(since)}: ${formatFigure(figure, counts)}`;
          const href = linkToEntries(figure.name, { agent: agent.handle, since, until: parts[i + 1] ?? until });
          return (
            <a key={i} href={href} tabIndex={-1} aria-label={label} title={label}>
              {figure.bad && <span class="bad" style={{ height: heightOf(counts[figure.bad]) }} />}
              {figure.good && <span style={{ height: heightOf(counts[figure.good]) }} />}
            </a>
          );
        })}
      </div>
      <p class="meta" aria-hidden="true">
        <span>{labelOf(report.since)}</span>
        <span>{labelOf(parts.at(-1) ?? report.until)}</span>
      </p>
    </figure>
  );
}

function AgentRecords(): JSX.Element {
  const { since, until } = usePeriod(USUAL_PERIOD);
  const [trend, setTrend] = useParam("trend");
  const { data, error } = usePolling("report", { since, until }, PAST_EVERY_MS);
  const report = error ? undefined : data;
  const figure = FIGURES.find(({ name }) => name === trend) ?? FIGURES[0];
  const most = Math.max(
    0,
    ...(report?.agents.flatMap((agent) => agent.trend.map((each) => sumOf(figure, each))) ?? []),
  );
  return (
    <Panel title="Report" aside={report && `${formatMoment(report.since)} to ${formatMoment(report.until)}`}>
      <div class="actions filters past-filters">
        <PeriodPicker usual={USUAL_PERIOD} />
        <select
          class="trend-picker"
          aria-label="Trend"
          value={figure.name}
          onChange={({ currentTarget }) => setTrend(currentTarget.value)}
        >
          {FIGURES.map(({ name, title }) => (
            <option key={name} value={name}>
              Trend: {title.toLowerCase()}
            </option>
          ))}
        </select>
      </div>
      {!report && <Loading error={error} />}
      {report?.agents.map((agent) => (
        <article key={agent.handle} class="record" aria-label={agent.handle}>
          <h3>
            <IdLink id={agent.handle}>{agent.handle}</IdLink>
          </h3>
          <Figures counts={agent} scope={{ agent: agent.handle, since: since || report.since, until }} />
          <Trend report={report} agent={agent} figure={figure} most={most} until={until} />
        </article>
      ))}
      {report?.agents.length === 0 && <Empty>The config names no agent yet.</Empty>}
    </Panel>
  );
}

export function Report({ overview, thing }: { overview: Overview; thing: string }): JSX.Element {
  const figure = FIGURES.find(({ name }) => name === thing);
  return figure ? <ReportEntries key={thing} overview={overview} figure={figure} /> : <AgentRecords />;
}
