import type { JSX } from "preact";
import type { Measure } from "../../protocols/records/measures.ts";
import { PRIORITIES } from "../../protocols/records/task-status.ts";
import type { Output } from "../operations/catalogue.ts";
import { useParam } from "./address.ts";
import { usePolling } from "./api.ts";
import { IdLink, linkTo, type Overview, Panel, Priority, Select } from "./components.tsx";
import { type Figure, measuresOf } from "./figures.tsx";
import { AgentPicker, PAST_EVERY_MS, PastList, PastRow } from "./history.tsx";
import { usePages } from "./pages.tsx";
import { ExactPeriod, PeriodPicker, usePeriod } from "./period.tsx";
import { formatSpan } from "./time.tsx";

const PAGE = 50;

const TITLES: Readonly<Record<string, string>> = { responses: "Responses", standups: "Standups" };

const VERDICTS: Readonly<Partial<Record<Measure, string>>> = {
  done: "done",
  onTime: "on time",
  late: "late",
  breaches: "no response in time",
  stalls: "stalled",
  standupsKept: "kept",
  standupsMissed: "missed",
  pages: "paged an owner",
};

function EntryRow({
  entry,
  figure,
}: {
  entry: Output<"reportEntries">["entries"][number];
  figure: Figure;
}): JSX.Element {
  const { at, agent, measure, amount, about, title, priority, tookMs, allowedMs } = entry;
  const words = measure === "standupsMissed" ? "No standup" : title || about;
  const heading = about ? <IdLink id={about}>{words}</IdLink> : `${measure}: ${amount.toLocaleString("en")}`;
  return (
    <PastRow tag={priority && <Priority of={priority} />} title={heading} at={at}>
      {about && <span class="id">{about}</span>}
      <span>{agent ?? "anyone"}</span>
      <span class={measure === figure.bad ? "bad" : "good"}>{VERDICTS[measure]}</span>
      {tookMs !== undefined && (
        <span>
          took {formatSpan(tookMs)}
          {allowedMs !== undefined && `, of ${formatSpan(allowedMs)} allowed`}
        </span>
      )}
    </PastRow>
  );
}

/** What lies behind one of the report's figures. */
export function ReportEntries({ overview, figure }: { overview: Overview; figure: Figure }): JSX.Element {
  const period = usePeriod();
  const [agent] = useParam("agent");
  const [priority, setPriority] = useParam("priority");
  const filter = { ...period, agent, priority, measures: measuresOf(figure).join() };
  const pages = usePages<number>(JSON.stringify(filter));
  const { data, error } = usePolling("reportEntries", { ...filter, limit: PAGE, after: pages.cursor }, PAST_EVERY_MS);
  const rows = data?.entries.map((entry, i) => (
    <EntryRow key={`${entry.at} ${entry.about ?? i}`} entry={entry} figure={figure} />
  ));
  return (
    <Panel title={TITLES[figure.name] ?? figure.title} aside={<a href={linkTo("report", "", period)}>Whole report</a>}>
      <div class="actions filters past-filters">
        <AgentPicker overview={overview} />
        {["responses", "breaches", "stalls"].includes(figure.name) && (
          <Select label="Priority" none="Any priority" options={PRIORITIES} value={priority} onChoose={setPriority} />
        )}
        <PeriodPicker />
        <ExactPeriod />
      </div>
      <PastList rows={rows} error={error} pages={pages} next={data?.next}>
        There is none in this period.
      </PastList>
    </Panel>
  );
}
