import { isRefusal, refuse } from "../core/refusal.ts";
import { workRoomOf } from "../core/team.ts";
import { bold } from "../core/text.ts";
import { findIncident, startPaging } from "../incidents/lifecycle.ts";
import { writeRulingNote } from "../notes/referee-notes.ts";
import { postToMirror } from "../notifications/mirror.ts";
import { sendNotice } from "../notifications/notices.ts";
import { agentsOf } from "../rulings/rulings.ts";
import { splitId } from "./arguments.ts";
import type { CommandContext, CommandOf, CommandResult } from "./command.ts";
import { findNamedIncident } from "./incidents.ts";

export function parseReopen(text: string): CommandOf<"reopen"> {
  return { type: "reopen", id: splitId(text, "I").id, task: splitId(text, "T").id };
}

/** Takes back a resolution. The incident pages again, and its ruling is withdrawn. */
export function reopenCommand(context: CommandContext, command: CommandOf<"reopen">): CommandResult {
  const { ctx, by, cause } = context;
  if (command.task)
    return refuse("invalid", `/reopen is for incidents. For a task, write a REOPEN tag with ${command.task}.`);
  const incident = findNamedIncident(context, command.id, "/reopen I1");
  if (isRefusal(incident)) return incident;
  const { id, resolved, approval, raised, tasks, link } = incident;
  if (!resolved) return refuse("conflict", `${id} is not resolved, so there is nothing to take back.`);
  if (approval)
    return refuse(
      "conflict",
      `The verdict on ${id} stands, since ${approval.agent} may have acted on it. Write to ${approval.agent}.`,
    );
  if (!resolved.by && !raised) return refuse("conflict", `${id} ended by itself: ${resolved.how}.`);
  const newer = findIncident(ctx, incident.cause);
  if (newer) return refuse("conflict", `The same problem is already open as ${newer.id}.`);

  const ruling = resolved.ruling === undefined ? undefined : ctx.records.rulings.get(resolved.ruling);
  if (ruling) {
    writeRulingNote(ctx, ctx.records.rulings.put({ ...ruling, withdrawnBy: by }));
    ctx.journal(ruling.id, "ruling.withdrawn", `withdrawn by ${by}`, cause);
  }
  const withdrawn = ruling ? ` Ruling ${ruling.id} is withdrawn.` : "";
  const about = [id, ...tasks, ...(ruling ? [ruling.id] : [])];
  ctx.journal(id, "incident.reopened", `reopened by ${by}`, cause);
  startPaging(ctx, { ...incident, resolved: undefined }, `reopened by ${by}`);
  postToMirror(ctx, "decisions", () => ({ text: [bold(`${id} reopened`), ` · by ${by}.${withdrawn}`], about, link }));
  // The agents are told only if they were told of the resolution.
  if (ruling || raised || incident.kind === "escalation") {
    const news = `The owner ${by} has reopened ${id}.${withdrawn} Do not act on its resolution.`;
    sendNotice(ctx, {
      kind: "notice",
      to: agentsOf(ctx, incident),
      about,
      text: [news],
      room: workRoomOf(ctx.team, incident.room),
      wake: incident.urgent ? "urgent" : "normal",
      owner: { handle: by, text: news },
    });
  }
  return { text: [`Reopened ${id}.${withdrawn}`], changed: [id] };
}
