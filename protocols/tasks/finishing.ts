import type { Statement } from "../grammar/statement.ts";
import type { Turn } from "../messages/turn.ts";
import { addressIn, clipped, named } from "../words.ts";
import { closed, newTask, saveTask } from "./changes.ts";
import { taken } from "./claims.ts";
import { mayClaim } from "./finding.ts";
import { mirrorWork, ringFor } from "./offers.ts";
import { withoutLeadingIds } from "./references.ts";
import { mayReview, offerReview } from "./review.ts";
import { isClosed, type Task } from "./task.ts";
import { type Effect, refused, type TaskRule, whoHas } from "./task-rule.ts";
import { titleKey } from "./titles.ts";

/** What a DONE says beyond naming its task, with the first address in its message, which is most likely where the result is. */
function outcomeOf({ message, reading }: Turn, task: Task, { subject, after }: Statement): string {
  const inTag = withoutLeadingIds(subject);
  const onlyNames = [task.title, task.claim].some((name) => name !== undefined && titleKey(name) === titleKey(inTag));
  const words = [onlyNames ? "" : inTag, after?.replace(/^[\s:—–-]+/, "")].filter(Boolean).join("\n");
  // Among several statements it could be any one's.
  const address = addressIn(reading.statements.length === 1 ? `${words} ${message.text}` : words);
  return address && !clipped(words, 500).includes(address) ? `${clipped(words, 190)} ${address}`.trim() : words;
}

function log(turn: Turn, statement: Statement): Task | undefined {
  const { desk, by, at, room, link, cause } = turn;
  if (!statement.subject) return void turn.say("You have no open task. Name the work that you have finished.");
  const start = { title: statement.subject, from: by.handle, assignee: by.handle, createdAt: at };
  const draft = newTask(desk, { ...start, room, link, message: turn.message.id, closedBy: by.handle });
  const ended = closed(draft, "done", at, outcomeOf(turn, draft, statement));
  const task = saveTask(desk, ended, "task.logged", `logged as done by ${by.handle}`, cause);
  mirrorWork(turn, "Finished", `${named(task)} by ${by.handle}`, [task.id]);
  turn.did(task.id, "done");
  return task;
}

function finish(turn: Turn, task: Task, statement: Statement): Effect {
  const { desk, by, at } = turn;
  const works = task.assignee === by.handle || mayClaim(turn, task);
  const reviews = task.status === "in_review" && mayReview(desk, task, by.handle);
  if (task.status === "done") {
    turn.took(task.id, "done");
    return "unchanged";
  }
  if (isClosed(task.status) || (by.role !== "owner" && !reviews && (!works || task.status === "in_review"))) {
    const rule = isClosed(task.status) || works ? "" : ", and only its assignee or an owner closes it";
    return refused(turn, task, `${whoHas(task)}${rule}. Nothing has changed.`);
  }
  const { failing, standup } = desk.presence(task.assignee ?? "");
  if (reviews && failing && standup?.check !== "pending") {
    const why = `${named(task)} stays in review, since ${task.assignee}'s latest check failed. Pass it again once that is mended.`;
    return refused(turn, task, why);
  }
  const responded = works ? taken(turn, task) : task;
  const outcome = outcomeOf(turn, task, statement);
  turn.did(task.id, "done");
  if (task.needsReview && !reviews && by.role !== "owner") {
    const { reviewer } = offerReview(desk, { ...responded, outcome: clipped(outcome, 500) || undefined }, turn.cause);
    mirrorWork(turn, "Finished", `${named(task)} by ${by.handle}, and in review with ${reviewer}`, [task.id]);
    turn.address(task.from, "none");
    return "changed";
  }
  const detail = reviews ? `passed review by ${by.handle}` : `done by ${by.handle}`;
  const ended = { ...responded, link: turn.link ?? task.link, closedBy: by.handle };
  // The assignee's account of the work comes before the reviewer's.
  saveTask(
    desk,
    closed(ended, "done", at, [task.outcome, outcome].filter(Boolean).join("\n")),
    "task.done",
    detail,
    turn.cause,
  );
  mirrorWork(turn, "Finished", `${named(task)} ${detail}`, [task.id]);
  turn.address(task.from, ringFor(task));
  turn.address(task.assignee, works || reviews ? "none" : "normal");
  return "changed";
}

export const DONE: TaskRule = { apply: finish, applyToNone: log };
