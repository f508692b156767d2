import { findUrl, taskLabel, truncate } from "../context/formatting.ts";
import type { MessageContext } from "../context/message-context.ts";
import type { Statement } from "../grammar/statement.ts";
import { proseAbove } from "../grammar/surrounding-prose.ts";
import { namesWork } from "../matching/phrase.ts";
import { titleKey } from "../matching/titles.ts";
import { isClosed, type Task } from "../records/task.ts";
import { ownTasks } from "../task-choice/candidates.ts";
import { mayClaim } from "../task-choice/find-by-title.ts";
import { mayPickUp } from "../task-choice/given-up-tasks.ts";
import { withoutLeadingIds } from "../task-choice/references.ts";
import { asClosed, changeTask, newTask } from "../tasks/lifecycle.ts";
import { mirrorWork, wakeLevelOf } from "../tasks/offers.ts";
import { mayReview, offerReview } from "../tasks/review.ts";
import { asTaken } from "./handling.ts";
import { pickUp } from "./take-back.ts";
import { takeOver } from "./take-over.ts";
import { describeHolder, type Effect, refuseStatement, refuseWith, type TaskRule } from "./task-rule.ts";

/** What a DONE says beyond naming its task, with the first address in its message, which is most likely where the result is. */
export function outcomeOf({ message, parsed }: MessageContext, task: Task, statement: Statement): string {
  const { subject, after, shown } = statement;
  const inTag = withoutLeadingIds(subject);
  const onlyNames = [task.title, task.claim].some((name) => name !== undefined && titleKey(name) === titleKey(inTag));
  const [name = "", ...rest] = inTag.split(/ [-—–] /);
  const titled = titleKey(name) === titleKey(task.title);
  const told = [onlyNames ? "" : titled ? rest.join(" - ") : inTag, after?.replace(/^[\s:—–-]+/, "")].filter(Boolean);
  // A DONE that only names its task may close the report above it.
  const above = told.length === 0 ? (proseAbove(parsed.statements, statement) ?? "") : "";
  const words = [...told, namesWork(above) ? above : "", shown].filter(Boolean).join("\n");
  // Among several statements it could be any one's.
  const address = findUrl(parsed.statements.length === 1 ? `${words} ${message.text}` : words);
  return address && !truncate(words, 500).includes(address) ? `${truncate(words, 190)} ${address}`.trim() : words;
}

function logFinishedWork(incoming: MessageContext, statement: Statement): Task | "refused" {
  const { ctx, by, at, room, link } = incoming;
  if (!statement.subject) {
    const why =
      ownTasks(incoming).length === 0
        ? "You have no open task."
        : "That DONE may be about other work, so nothing has changed.";
    return refuseWith(incoming, `${why} Name the work that you have finished.`);
  }
  const start = { title: statement.subject, from: by.handle, assignee: by.handle, createdAt: at };
  const draft = newTask(ctx, { ...start, room, link, message: incoming.message.id, closedBy: by.handle });
  const ended = asClosed(draft, "done", at, outcomeOf(incoming, draft, statement));
  const task = changeTask(incoming, ended, "task.logged", `logged as done by ${by.handle}`);
  mirrorWork(incoming, "Finished", `${taskLabel(task)} by ${by.handle}`, [task.id]);
  incoming.changed(task.id, "done");
  return task;
}

function finish(incoming: MessageContext, found: Task, statement: Statement): Effect {
  const { ctx, by, at } = incoming;
  const task = mayPickUp(incoming, found) ? pickUp(incoming, found) : (takeOver(incoming, found) ?? found);
  if (!task) return "refused";
  const works = task.assignee === by.handle || mayClaim(incoming, task);
  const reviews = task.status === "in_review" && mayReview(ctx, task, by.handle);
  if (task.status === "done") {
    incoming.understood(task.id, "done");
    return "unchanged";
  }
  if (isClosed(task.status) || (by.role !== "owner" && !reviews && (!works || task.status === "in_review"))) {
    const rule = isClosed(task.status) || works ? "" : ", and only its assignee or an owner closes it";
    return refuseStatement(incoming, task, `${describeHolder(task)}${rule}. Nothing has changed.`);
  }
  const { failing, standup } = ctx.presenceOf(task.assignee ?? "");
  if (reviews && failing && standup?.check !== "pending") {
    const why = `${taskLabel(task)} stays in review, since ${task.assignee}'s latest check failed. Pass it again once that is mended.`;
    return refuseStatement(incoming, task, why);
  }
  const responded = works ? asTaken(incoming, task) : task;
  const outcome = outcomeOf(incoming, task, statement);
  incoming.changed(task.id, "done");
  if (task.needsReview && !reviews && by.role !== "owner") {
    const { reviewer } = offerReview(
      ctx,
      { ...responded, outcome: truncate(outcome, 500) || undefined },
      incoming.cause,
    );
    mirrorWork(incoming, "Finished", `${taskLabel(task)} by ${by.handle}, and in review with ${reviewer}`, [task.id]);
    incoming.addRecipient(task.from, "none");
    return "changed";
  }
  const detail = reviews ? `passed review by ${by.handle}` : `done by ${by.handle}`;
  const ended = { ...responded, link: incoming.link ?? task.link, closedBy: by.handle };
  // The assignee's account of the work comes before the reviewer's.
  changeTask(
    incoming,
    asClosed(ended, "done", at, [task.outcome, outcome].filter(Boolean).join("\n")),
    "task.done",
    detail,
  );
  mirrorWork(incoming, "Finished", `${taskLabel(task)} ${detail}`, [task.id]);
  incoming.addRecipient(task.from, wakeLevelOf({ ...task, waitsFor: undefined }));
  incoming.addRecipient(task.assignee, works || reviews ? "none" : "normal");
  return "changed";
}

export const DONE: TaskRule = { apply: finish, applyToNone: logFinishedWork };
