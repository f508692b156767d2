import { Counter, collectDefaultMetrics, Gauge, Registry } from "prom-client";
import type { RuleContext } from "../../protocols/context/rule-context.ts";
import { INCIDENT_KINDS } from "../../protocols/records/incident-kinds.ts";
import { isClosed, PRIORITIES, TASK_STATUSES } from "../../protocols/records/task.ts";
import { type AgentView, agentView } from "../../protocols/reports/views.ts";
import type { Engine } from "../engine/engine.ts";
import { Unavailable } from "../store/unavailable.ts";
import { VERSION } from "../system/version.ts";

type Labels = Record<string, string>;
type Sample = readonly [labels: Labels, value: number];

/** Adds a metric. One whose name ends in `_total` is a counter. */
type Report = (name: string, help: string, samples: number | readonly Sample[]) => void;

const PROCESS = new Registry();
collectDefaultMetrics({ register: PROCESS });

export const METRICS_TYPE: string = PROCESS.contentType;

const AGENT_METRICS: readonly (readonly [name: string, help: string, value: (agent: AgentView) => number])[] = [
  ["agent_paused", "1 while the agent is paused.", (agent) => Number(agent.paused)],
  ["agent_last_seen_timestamp_seconds", "0 if never.", ({ lastSeen }) => (lastSeen ? Date.parse(lastSeen) / 1000 : 0)],
  ["agent_unread_messages", "Unread mail.", (agent) => agent.unread],
  ["agent_wakes_last_hour", "Wakes spent in the last hour.", (agent) => agent.wakesLastHour],
  ["agent_missed_standups_total", "Missed standups.", (agent) => agent.missedStandups],
];

/** A sample for every pair of values, zeros included, so that a series does not vanish when it empties. */
function countByLabels<R>(
  records: Iterable<R>,
  ...axes: [[keyof R & string, readonly string[]], [keyof R & string, readonly string[]]]
): Sample[] {
  const [[row, rows], [column, columns]] = axes;
  const counts = new Map<string, number>();
  for (const record of records) {
    const key = `${record[row]} ${record[column]}`;
    counts.set(key, (counts.get(key) ?? 0) + 1);
  }
  return rows.flatMap((a) => columns.map((b): Sample => [{ [row]: a, [column]: b }, counts.get(`${a} ${b}`) ?? 0]));
}

function reportTeam(report: Report, ctx: RuleContext): void {
  const { tasks, incidents } = ctx.records;
  const open = TASK_STATUSES.filter((status) => !isClosed(status));
  const unresolved = ["open", "acknowledged"];
  report("tasks_open", "Open tasks.", countByLabels(tasks.all(), ["priority", PRIORITIES], ["status", open]));
  const breached = [...tasks.all()].filter((task) => task.breached);
  report("tasks_breached", "Open tasks whose response was late.", breached.length);
  const byKind = countByLabels(incidents.all(), ["kind", INCIDENT_KINDS], ["status", unresolved]);
  report("incidents_unresolved", "Unresolved incidents.", byKind);
  for (const [name, series] of Object.entries({ tasks: "T", incidents: "I", messages: "M" }))
    report(`${name}_total`, `All the ${name} that the store has ever had.`, ctx.records.issuedCount(series));

  const agents = [...ctx.team.agents.values()].map((agent) => agentView(ctx, agent));
  const states = agents.flatMap(({ handle, state: actual }) =>
    ["up", "away", "down"].map((state): Sample => [{ agent: handle, state }, Number(state === actual)]),
  );
  report("agent_state", "1 for the state that the agent is in.", states);
  for (const [name, help, valueFor] of AGENT_METRICS) {
    const samples = agents.map((agent): Sample => [{ agent: agent.handle }, valueFor(agent)]);
    report(name, help, samples);
  }
}

function reportNode(report: Report, engine: Engine): void {
  const { ready, role, platforms, outbox } = engine.health();
  const { counters } = engine;
  report("info", "Always 1.", [[{ version: VERSION, team: engine.config.team.name }, 1]]);
  report("ready", "1 while this node can take a post.", Number(ready));
  report("leader", "1 while this node leads.", Number(role === "leader"));
  const up = Object.entries(platforms).map(([platform, { state }]): Sample => [{ platform }, Number(state === "up")]);
  report("platform_up", "1 while the platform is connected and caught up.", up);
  report("outbox_waiting", "Deliveries that are yet to be made.", outbox.waiting);
  report("outbox_undeliverable", "Deliveries that have failed for good.", outbox.undeliverable);
  report("commits_total", "Commits to the store.", counters.commits);
  report("commit_seconds_total", "Time spent in those commits.", counters.commitMs / 1000);
  report("deadlines_total", "Deadlines that have fired.", counters.deadlines);
  report("deadline_lateness_seconds_total", "The sum of how late they fired.", counters.latenessMs / 1000);
  report("deadlines_late_total", "Deadlines that fired over a second late.", counters.lateDeadlines);
}

/** Everything is read at the time of asking. A node that does not lead reports only on itself. */
export async function renderMetrics(engine: Engine): Promise<string> {
  const registry = new Registry();
  const report: Report = (short, help, given) => {
    const samples: readonly Sample[] = typeof given === "number" ? [[{}, given]] : given;
    if (!samples[0]) return;
    const setup = { name: `watchbill_${short}`, help, labelNames: Object.keys(samples[0][0]), registers: [registry] };
    const metric = short.endsWith("_total") ? new Counter(setup) : new Gauge(setup);
    for (const [labels, value] of samples) metric.inc(labels, value);
  };
  try {
    await engine.read((ctx) => reportTeam(report, ctx));
  } catch (error) {
    if (!(error instanceof Unavailable)) throw error;
  }
  reportNode(report, engine);
  return Registry.merge([registry, PROCESS]).metrics();
}
