import { kindOfId } from "../../protocols/core/ids.ts";
import type { Team } from "../../protocols/core/team.ts";
import { toPlainText } from "../../protocols/core/text.ts";
import type { Send, SendKind } from "../../protocols/records/send.ts";
import {
  type AgentView,
  agentView,
  type IncidentView,
  incidentView,
  type TaskView,
  taskView,
} from "../../protocols/reports/views.ts";
import { type Instant, toIso } from "../../protocols/time/instant.ts";
import { ReplayRunner, type TranscriptLine } from "./runner.ts";

export interface SentView {
  readonly at: string | null;
  readonly kind: SendKind;
  readonly to: readonly string[];
  readonly about: readonly string[];
  readonly text: string;
}

/** How things stand at the end, closed tasks and incidents included. */
export interface ReplayState {
  readonly tasks: TaskView[];
  readonly incidents: IncidentView[];
  readonly agents: AgentView[];
}

export function sentView({ at, kind, to, about, text, route }: Send): SentView {
  return {
    at: toIso(at),
    kind,
    to,
    about: about.filter((id) => kindOfId(id) !== "page"),
    text: toPlainText(route.via === "relay" ? [...route.lead, ...text] : text),
  };
}

export function replayStateOf(runner: ReplayRunner): ReplayState {
  const { records, team } = runner;
  const ids = (series: string): string[] =>
    Array.from({ length: records.lastNumber(series) }, (_, i) => `${series}${i + 1}`);
  return runner.runBatch((ctx) => ({
    tasks: records.tasks.getAll(ids("T")).flatMap((task) => (task ? taskView(ctx, task) : [])),
    incidents: records.incidents.getAll(ids("I")).flatMap((incident) => (incident ? incidentView(incident) : [])),
    agents: [...team.agents.values()].map((agent) => agentView(ctx, agent)),
  }));
}

export interface ReplayObserver {
  line?(line: TranscriptLine): void;
  send(send: Send): void;
}

/** Plays lines, in time order, up to `until`, or else until the last has settled. */
export function replay(
  team: Team,
  lines: readonly TranscriptLine[],
  until: Instant | undefined,
  observer: ReplayObserver,
): ReplayState {
  const end = until ?? (lines.at(-1)?.at ?? 0) + team.rules.settleAtMost;
  const runner = new ReplayRunner(team, Math.min(lines[0]?.at ?? end, end), ({ send, first }) => {
    if (first && send.kind !== "page-update") observer.send(send);
  });
  for (const line of lines) {
    if (line.at > end) break;
    if (observer.line) runner.advance(line.at - 1);
    observer.line?.(line);
    runner.receiveLine(line);
  }
  runner.advance(end);
  return replayStateOf(runner);
}
