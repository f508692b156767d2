import type { Statement } from "../grammar/statement.ts";
import { evidenceFor, wordingOf } from "../matching/evidence.ts";
import type { Turn } from "../messages/turn.ts";
import { clipped, named, quoted } from "../words.ts";
import { ownTasks } from "./candidates.ts";
import { answered, closed, offered, saveTask } from "./changes.ts";
import { taken } from "./claims.ts";
import { blockedPageAt } from "./clocks.ts";
import { mayClaim } from "./finding.ts";
import { mirrorWork, presentOffer, ringFor } from "./offers.ts";
import { withoutLeadingIds } from "./references.ts";
import { offerReview } from "./review.ts";
import { mayTakeBack, takeBack } from "./take-back.ts";
import { isClosed, type Task } from "./task.ts";
import { type Effect, refused, type TaskRule } from "./task-rule.ts";
import { waitedOn } from "./waits.ts";

/** The reason that a statement gives: in its tag after the task's id or title, or else in the words that follow the tag. */
export function reasonIn({ subject, after = "" }: Statement, task: Task): string {
  const [name = "", ...rest] = subject.split(/\s[-—–]\s/);
  const isNamed =
    name !== "" && (rest.length > 0 || after !== "") && evidenceFor(wordingOf(name), task).explained >= 0.9;
  const inTag = subject.toUpperCase().startsWith(task.id)
    ? withoutLeadingIds(subject)
    : isNamed
      ? rest.join(" - ")
      : subject;
  return clipped(inTag || after.replace(/^[\s:—–-]+/, ""), 500);
}

const because = (reason: string): string => (reason ? `: ${quoted(reason, 300)}` : "");

/** Says that a statement changed no task, where its sender has one that it might have meant. */
function echoNoTask(turn: Turn, what: string): void {
  const own = ownTasks(turn).slice(0, 3);
  if (own.length === 0) return;
  const ids = own.map(({ id }) => id);
  turn.echo(
    [`That ${what} was read as being about other work. If it is about ${ids.join(" or ")}, write it with the id.`],
    ...ids,
  );
}

function block(turn: Turn, found: Task, statement: Statement): Effect {
  const { desk, by, at } = turn;
  const task = found.status === "done" && mayTakeBack(turn, found) ? takeBack(turn, found) : found;
  const workable = task.status === "offered" || task.status === "handling" || task.status === "blocked";
  const reason = reasonIn(statement, task);
  if (!workable || (task.assignee !== by.handle && !mayClaim(turn, task))) return refused(turn, task);
  if (task.blocked?.reason === reason) {
    turn.took(task.id, "stuck");
    return "unchanged";
  }
  const clock = task.blocked ?? { since: at, pageAt: blockedPageAt(desk, task, at) };
  const blocked = { ...clock, reason, on: waitedOn(desk, by.handle, reason) };
  const detail = `answered by ${by.handle} as blocked${because(reason)}`;
  saveTask(desk, { ...taken(turn, task), status: "blocked", blocked }, "task.blocked", detail, turn.cause);
  mirrorWork(turn, "Stuck", `${by.handle} is blocked on ${named(task)}${because(reason)}`, [task.id]);
  turn.did(task.id, "stuck");
  turn.address(task.from, ringFor(task));
  return "changed";
}

export const BLOCKED: TaskRule = {
  apply: block,
  applyToNone(turn, { subject }): undefined {
    const { desk, by } = turn;
    desk.note(by.handle, "agent.blocked", `blocked, with no open task${because(subject)}`, turn.cause);
    mirrorWork(turn, "Stuck", `${by.handle} is blocked${because(subject)}`, []);
    turn.took(undefined, "stuck");
    echoNoTask(turn, "BLOCKED");
  },
};

function decline(turn: Turn, task: Task, statement: Statement): Effect {
  const { desk, by, at } = turn;
  const reason = reasonIn(statement, task);
  const detail = `declined by ${by.handle}${because(reason)}`;
  const others = task.assignee === null ? task.offeredTo?.filter((handle) => handle !== by.handle) : undefined;
  if (task.status === "in_review" && task.reviewer === by.handle) {
    offerReview(desk, { ...task, reviewDeclinedBy: [...(task.reviewDeclinedBy ?? []), by.handle] }, turn.cause);
  } else if (mayClaim(turn, task) && !others) {
    // An offer to all stands, whoever passes it by.
    turn.took(task.id);
    return "unchanged";
  } else if (mayClaim(turn, task) && others?.length) {
    saveTask(desk, { ...task, offeredTo: others }, "task.passed-over", detail, turn.cause);
    turn.address(task.from, "none");
  } else if (mayClaim(turn, task) || (task.assignee === by.handle && !isClosed(task.status))) {
    const ended = closed({ ...answered(task, at), closedBy: by.handle }, "declined", at, reason);
    saveTask(desk, ended, "task.declined", detail, turn.cause);
    mirrorWork(turn, "Declined", `${named(task)} ${detail}`, [task.id]);
    turn.address(task.from, ringFor(task));
  } else {
    return refused(turn, task);
  }
  turn.did(task.id, "seen");
  return "changed";
}

export const DECLINE: TaskRule = {
  apply: decline,
  applyToNone(turn, _, { request }): undefined {
    // Turning down a request in plain words needs no task.
    if (request) turn.took(undefined);
    if (request || ownTasks(turn).length > 0) echoNoTask(turn, "DECLINE");
    else turn.say("You have no open task to decline.");
  },
};

function release(turn: Turn, task: Task): Effect {
  const { desk, by, at } = turn;
  if (task.assignee !== by.handle || isClosed(task.status) || task.status === "parked") return refused(turn, task);
  const returned = { ...answered(task, at), assignee: null, offeredTo: undefined, askedOf: undefined };
  const detail = `released by ${by.handle}, and open to anyone`;
  presentOffer(turn, saveTask(desk, offered(desk.team, returned, at), "task.released", detail, turn.cause));
  turn.address(task.from, ringFor(task));
  return "changed";
}

export const RELEASE: TaskRule = {
  apply: release,
  applyToNone: (turn) =>
    void turn.say("None of your open tasks matches that, so nothing is released. Say it again with the id."),
};
