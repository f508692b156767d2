import { moreLine, taskLabel } from "../context/formatting.ts";
import { type Refusal, refuse } from "../core/refusal.ts";
import { type Incident, incidentGroup } from "../records/incident.ts";
import { taskGroup } from "../records/task.ts";
import type { CommandContext } from "./command.ts";

// The answers to a command that names no incident or task. `usage` is the command, with `<id>` in the id's place.

const MOST_NAMED = 5;

function listCandidates(what: string, lines: readonly string[], total: number): Refusal {
  const head = total === 0 ? `No ${what} is waiting for that, so nothing has changed.` : `Say which ${what}:`;
  return refuse("invalid", [head, ...lines, ...moreLine(total, lines.length).flat()].join("\n"));
}

/** Lists the unresolved incidents that `fits`, urgent and new ones first. */
export function askWhichIncident(
  { ctx }: CommandContext,
  usage: string,
  fits: (incident: Incident) => boolean = () => true,
): Refusal {
  const found = ctx.records.incidents.list(incidentGroup.all).filter(fits).reverse();
  const lines = found
    .sort((a, b) => Number(b.urgent) - Number(a.urgent))
    .slice(0, MOST_NAMED)
    .map(({ id, summary }) => `• ${usage.replace("<id>", id)} · ${summary}`);
  return listCandidates("incident", lines, found.length);
}

/** Lists the newest open tasks. */
export function askWhichTask({ ctx }: CommandContext, usage: string): Refusal {
  const { tasks } = ctx.records;
  const lines = tasks
    .listNewest(taskGroup.all, MOST_NAMED)
    .map((task) => `• ${usage.replace("<id>", task.id)} · ${taskLabel(task, 60)}`);
  return listCandidates("task", lines, tasks.count(taskGroup.all));
}
