import type { Cause, RuleContext } from "../context/rule-context.ts";
import { announceReopening, readThread } from "../conversations/threads.ts";
import { isRefusal, type Refusal, refuse } from "../core/refusal.ts";
import { type Handle, workRoomOf } from "../core/team.ts";
import { bold } from "../core/text.ts";
import { findIncident, startPaging } from "../incidents/lifecycle.ts";
import { writeRulingNote } from "../notes/referee-notes.ts";
import { postToMirror } from "../notifications/mirror.ts";
import { sendNotice } from "../notifications/notices.ts";
import type { Incident } from "../records/incident.ts";
import { type Thread, threadSubject } from "../records/thread.ts";
import { agentsOf } from "../rulings/rulings.ts";
import { addNewsToThread } from "../rulings/thread-news.ts";
import { asRestartedThread } from "../rulings/thread-restart.ts";
import { splitId } from "./arguments.ts";
import type { CommandContext, CommandOf, CommandResult } from "./command.ts";
import { findNamedIncident } from "./incidents.ts";
import { reopenTask } from "./reopen-task.ts";

export function parseReopen(text: string): CommandOf<"reopen"> {
  const { id, words } = splitId(text, "T");
  const task =
    id && /^[-–\s]*T\d/i.test(words) ? refuse("invalid", "Nothing has changed. Reopen one task at a time.") : id;
  return { type: "reopen", id: splitId(text, "I").id, task };
}

/** Stops again the thread or the dispute that the incident's resolution let go on. */
function holdAgain(ctx: RuleContext, { id, thread: name, cause: dedupKey }: Incident, cause: Cause): void {
  const { threads, topics } = ctx.records;
  const thread = threads.getOpen(name ?? "");
  if (thread) {
    threads.put({ ...thread, state: "needs-owner", turn: null, incident: id });
    ctx.journal(threadSubject(thread.id), "thread.needs-owner", `${cause.by} reopened ${id}`, cause);
  }
  const topic = dedupKey.startsWith("topic ") ? topics.get(dedupKey.slice("topic ".length)) : undefined;
  if (!topic) return;
  topics.put({ ...topic, closedAt: undefined });
  ctx.journal(topic.id, "topic.reopened", `${cause.by} reopened ${id}`, cause);
}

/** Opens a closed thread again. One that was waiting for an owner waits again, under the same incident. */
export function reopenThread(ctx: RuleContext, by: Handle, id: string): Thread | Refusal {
  const read = readThread(ctx, by, id, { limit: 0 });
  if (isRefusal(read)) return read;
  if (read.thread.state !== "closed") return read.thread;
  const { turn = null, incident: stoppedBy } = read.thread.beforeClose ?? {};
  const incident = stoppedBy === undefined ? undefined : ctx.records.incidents.get(stoppedBy);
  const open = { ...read.thread, state: "open", turn, beforeClose: undefined, lastAt: ctx.now } as const;
  ctx.records.threads.put(turn || incident ? open : asRestartedThread(ctx, open));
  announceReopening(ctx, open, { by }, incident ? ` It waits for an owner again (${incident.id}).` : "");
  if (incident) pageAgain(ctx, incident, { by }, [incident.id], "");
  return ctx.records.threads.getOpen(id) as Thread;
}

/** Opens a resolved incident again, and pages for it. `remark` is added to the line in the mirror. */
export function pageAgain(ctx: RuleContext, incident: Incident, cause: Cause, about: string[], remark: string): void {
  const { id, kind, tasks, link } = incident;
  const reopened = `reopened by ${cause.by}`;
  ctx.journal(id, "incident.reopened", reopened, cause);
  const parkAt = kind === "escalation" && tasks.length > 0 ? ctx.now + ctx.team.rules.parkAfter : undefined;
  startPaging(ctx, { ...incident, resolved: undefined, parkAt }, reopened);
  postToMirror(ctx, "decisions", () => ({
    text: [bold(`${id} reopened`), ` · by ${cause.by}.${remark}`],
    about,
    link,
  }));
  holdAgain(ctx, incident, cause);
}

/** Takes back the closing of a task, or a resolution. The incident pages again, and its ruling is withdrawn. */
export function reopenCommand(context: CommandContext, command: CommandOf<"reopen">): CommandResult {
  const { ctx, by, cause } = context;
  if (command.task) return isRefusal(command.task) ? command.task : reopenTask(context, command.task);
  const incident = findNamedIncident(context, command.id, () =>
    refuse("invalid", "Say which incident or task: put its id after /reopen."),
  );
  if (isRefusal(incident)) return incident;
  const { id, resolved, approval, raised, tasks } = incident;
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
  pageAgain(ctx, incident, cause, about, withdrawn);
  // The agents are told only if they were told of the resolution.
  if (ruling || raised || incident.kind === "escalation") {
    const news = `The owner ${by} has reopened ${id}.${withdrawn} Do not act on its resolution.`;
    const message = sendNotice(ctx, {
      kind: "notice",
      to: agentsOf(ctx, incident),
      about,
      text: [news],
      room: workRoomOf(ctx.team, incident.room),
      wake: incident.urgent ? "urgent" : "normal",
      owner: { handle: by, text: news },
    });
    addNewsToThread(ctx, incident, { by, text: news, about, message });
  }
  return { text: [`Reopened ${id}.${withdrawn}`], changed: [id] };
}
