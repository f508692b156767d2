import type { Output } from "../operations/catalogue.ts";
import { formatTable, printResult } from "../system/terminal.ts";
import { type StatusOptions, withReadAccess } from "./status-commands.ts";

type Report = Output<"report">;

const HEADING = [
  "AGENT",
  "DONE",
  "ON TIME",
  "LATE",
  "LIMITS MISSED",
  "STALLS",
  "STANDUPS",
  "PAGES",
  "TURNS",
  "TOKENS",
  "TREND OF DONE",
];
const BARS = "▁▂▃▄▅▆▇█";

const formatCount = (count: number): string => count.toLocaleString("en");
const formatShare = (part: number, whole: number): string =>
  whole > 0 ? `${formatCount(part)}/${formatCount(whole)}` : "-";

function formatReport({ since, until, timezone, agents }: Report): string {
  const most = Math.max(1, ...agents.flatMap(({ trend }) => trend.map(({ done }) => done)));
  const barOf = ({ done }: { done: number }): string => BARS[Math.ceil((done / most) * BARS.length) - 1] ?? "·";
  const rows = agents.map((agent) => [
    agent.handle,
    formatCount(agent.done),
    formatShare(agent.onTime, agent.answered),
    formatCount(agent.late),
    formatCount(agent.breaches),
    formatCount(agent.stalls),
    formatShare(agent.standupsKept, agent.standupsKept + agent.standupsMissed),
    formatCount(agent.pages),
    ...[agent.turns, agent.tokens].map((spent) => (spent > 0 ? formatCount(spent) : "-")),
    agent.trend.map(barOf).join(""),
  ]);
  const times = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short", timeZone: timezone });
  const period = `From ${times.format(new Date(since))} to ${times.format(new Date(until))} (${timezone})`;
  return `${period}\n${formatTable([HEADING, ...rows])}`;
}

export async function reportCommand(options: StatusOptions & { since?: string; until?: string }): Promise<void> {
  const { since, until, json } = options;
  printResult(await withReadAccess(options, (call) => call("report", { since, until }), true), json, formatReport);
}
