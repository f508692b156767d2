import { fieldLines, quote, taskLabel, truncate } from "../context/formatting.ts";
import { idsIn } from "../context/member-names.ts";
import type { MessageContext } from "../context/message-context.ts";
import type { Handle } from "../core/team.ts";
import { code } from "../core/text.ts";
import type { Statement } from "../grammar/statement.ts";
import { proseAbove } from "../grammar/surrounding-prose.ts";
import { evidenceFor, wordingOf } from "../matching/evidence.ts";
import { wordsKey } from "../matching/same-words.ts";
import { saysWaiting } from "../matching/status-phrases.ts";
import { isClosed, type Task } from "../records/task.ts";
import type { WakeLevel } from "../records/wake-state.ts";
import { ownTasks } from "../task-choice/candidates.ts";
import { mayClaim } from "../task-choice/find-by-title.ts";
import { findLooseBlocker, withTitlesAsIds } from "../task-choice/named-blockers.ts";
import { BEFORE_A_REASON, withoutLeadingIds } from "../task-choice/references.ts";
import { blockedPageAt } from "../tasks/deadlines.ts";
import { findBlockingAgents } from "../tasks/deadlocks.ts";
import { asAnswered, asClosed, asOffered, changeTask } from "../tasks/lifecycle.ts";
import { mirrorWork, presentOffer, wakeLevelOf } from "../tasks/offers.ts";
import { offerReview } from "../tasks/review.ts";
import { echoOwnerNotNeeded, ownersNeeded, ownersWaitedFor } from "./blocked-owners.ts";
import {
  type BlockedReason,
  blockedReasonOf,
  saysItWaitsFor,
  tasksWaitedFor,
  withoutConsequences,
} from "./blocked-reason.ts";
import { acceptBlockers, echoWait, leadsTo, withBlockers } from "./blockers.ts";
import { asTaken, startTask } from "./handling.ts";
import { mayTakeBack, takeBack } from "./take-back.ts";
import { type Effect, type OtherWork, refuseStatement, refuseWith, type TaskRule } from "./task-rule.ts";

const STILL_WAITING = /\bstill waiting\b/i;

/** The words in a statement's tag that follow the task's id or title. */
function reasonInTag({ subject, after = "" }: Statement, task: Task): string {
  const [name = "", ...rest] = subject.split(BEFORE_A_REASON);
  const isNamed =
    name !== "" && (rest.length > 0 || after !== "") && evidenceFor(wordingOf(name), task).explained >= 0.9;
  if (subject.toUpperCase().startsWith(task.id)) return withoutLeadingIds(subject);
  return isNamed ? rest.join(" - ") : subject;
}

/** The reason that a statement gives: in its tag, or else in the words that follow the tag. */
export function reasonIn(statement: Statement, task: Task): string {
  return truncate(reasonInTag(statement, task) || (statement.after ?? "").replace(/^[\s:—–-]*(?:reason: )?/i, ""), 500);
}

const because = (reason: string): string => (reason ? `: ${quote(reason, 300)}` : "");

/** Says that a statement changed no task, where its sender has one that it might have meant. */
function echoNoTask(incoming: MessageContext, what: string): void {
  const own = ownTasks(incoming).slice(0, 3);
  if (own.length === 0) return;
  const ids = own.map(({ id }) => id);
  incoming.echo(
    [`That ${what} was read as being about other work. If it is about ${ids.join(" or ")}, write it with the id.`],
    ...ids,
  );
}

/** The ids of the tasks that a BLOCKED waits for. It names them by id or else by title. */
function blockersIn(incoming: MessageContext, task: Task, { subject }: Statement, reason: string): string[] {
  // A tag that holds only ids names the tasks that are blocked, not their blockers.
  const said = withoutLeadingIds(subject) !== "" && subject.endsWith(reason) ? subject : reason;
  // The task's own title may hold an id, as "Review T1" does.
  const words = said.toLowerCase().startsWith(task.title.toLowerCase()) ? said.slice(task.title.length) : said;
  const cause = withoutConsequences(reason);
  const hasIds = idsIn(words, "T").some((id) => id !== task.id);
  const named = hasIds ? words : withTitlesAsIds(incoming, task, cause, "reason");
  const cure = "write the BLOCKED again without the other task";
  if (hasIds || idsIn(named, "T").some((id) => id !== task.id)) {
    const ids = acceptBlockers(
      incoming,
      task,
      tasksWaitedFor(named).filter((id) => id !== task.id),
    );
    if (!ids.every((id) => saysItWaitsFor(named, id))) echoWait(incoming, task, ids, cure);
    return ids;
  }
  const loose = saysWaiting(cause) ? findLooseBlocker(incoming, task, cause, "reason") : undefined;
  if (!loose || leadsTo(incoming.ctx, loose.id, task.id)) return [];
  echoWait(incoming, task, [taskLabel(loose, 60)], cure);
  return [loose.id];
}

const needsNewOwner = ({ blocked }: Task, owners: readonly Handle[]): boolean =>
  owners.some((owner) => !blocked?.owners?.includes(owner));

/** The task as blocked, with the tasks and the owners that the reason names, and the time at which it pages. */
function asBlocked(
  incoming: MessageContext,
  task: Task,
  statement: Statement,
  { cause, text: reason }: BlockedReason,
  owners: Handle[],
): Task {
  const { ctx, by, at } = incoming;
  const earlier = task.blocked;
  const named = blockersIn(incoming, task, statement, cause);
  const waitsAsBefore = named.length + owners.length === 0 && STILL_WAITING.test(cause);
  const tasks = waitsAsBefore ? (earlier?.tasks ?? []).filter((id) => task.waitsFor?.includes(id)) : named;
  const blocked = {
    reason,
    since: earlier && !earlier.tasks ? earlier.since : at,
    on: findBlockingAgents(ctx, by.handle, cause),
    tasks: tasks.length > 0 ? tasks : undefined,
    owners: owners.length > 0 ? owners : undefined,
  };
  const fromHandoff = task.waitsFor?.filter((id) => !earlier?.tasks?.includes(id)) ?? [];
  const changed = withBlockers({ ...asTaken(incoming, task), status: "blocked", blocked }, [...fromHandoff, ...tasks]);
  // An owner was paged about another reason, and an acknowledgement of that does not cover this one.
  const isKnown = cause.split("\n").every((each) => earlier?.reason.includes(each));
  const isNews = reason !== "" && !isKnown && wordsKey(reason) !== wordsKey(earlier?.reason ?? "");
  const isCorrectWait = changed.waitsFor !== undefined && owners.length === 0;
  const repeatAt = isNews || needsNewOwner(task, owners) ? at : earlier?.pageAt;
  const pageAt = task.incidents?.blocked && !isCorrectWait ? repeatAt : blockedPageAt(ctx, changed, blocked.since);
  return { ...changed, blocked: { ...blocked, pageAt } };
}

function block(incoming: MessageContext, found: Task, statement: Statement): Effect {
  const { ctx, by } = incoming;
  const task = found.status === "done" && mayTakeBack(incoming, found) ? takeBack(incoming, found) : found;
  const workable = task.status === "offered" || task.status === "handling" || task.status === "blocked";
  if (!workable || (task.assignee !== by.handle && !mayClaim(incoming, task))) return refuseStatement(incoming, task);
  const inTag = reasonInTag(statement, task);
  const above = proseAbove(incoming.parsed.statements, statement) ?? "";
  const said = blockedReasonOf(inTag, statement.after ?? (inTag === "" ? above : ""));
  const reason = said.text;
  const prose = [above, statement.subject, statement.after].join("\n");
  const owners = ownersNeeded(incoming, task, said, prose);
  if (owners.length === 0) echoOwnerNotNeeded(incoming, task, said, prose);
  if (task.blocked?.reason === reason && !needsNewOwner(task, owners)) {
    incoming.understood(task.id, "stuck");
    return "unchanged";
  }
  const detail = `answered by ${by.handle} as blocked${because(reason)}`;
  const blocked = changeTask(incoming, asBlocked(incoming, task, statement, said, owners), "task.blocked", detail);
  // More detail pages nobody again, but the next page and the dashboard show it.
  const incident = ctx.records.incidents.getOpen(blocked.incidents?.blocked ?? "");
  if (incident && reason && blocked.blocked?.pageAt === undefined)
    ctx.records.incidents.put({ ...incident, details: fieldLines({ Reason: reason }) });
  mirrorWork(incoming, "Stuck", `${by.handle} is blocked on ${taskLabel(task)}${because(reason)}`, [task.id]);
  incoming.changed(task.id, "stuck");
  incoming.addRecipient(task.from, wakeLevelOf(blocked));
  return "changed";
}

/** Starts the work that a BLOCKED calls new, so that it is on the board and can wait or page as any other. */
function blockNewTask(incoming: MessageContext, statement: Statement, other: OtherWork): Task | "refused" {
  const [title = ""] = statement.subject.split(BEFORE_A_REASON, 1);
  const task = startTask(incoming, { ...statement, subject: title }, other);
  if (task !== "refused") block(incoming, task, statement);
  return task;
}

export const BLOCKED: TaskRule = {
  apply: block,
  applyToNone(incoming, statement, other): Task | "refused" | undefined {
    if (other.isNew) return blockNewTask(incoming, statement, other);
    const { ctx, by } = incoming;
    const { subject } = statement;
    ctx.journal(by.handle, "agent.blocked", `blocked, with no open task${because(subject)}`, incoming.cause);
    mirrorWork(incoming, "Stuck", `${by.handle} is blocked${because(subject)}`, []);
    incoming.understood(undefined, "stuck");
    echoNoTask(incoming, "BLOCKED");
    if (ownersWaitedFor(ctx, subject).length > 0)
      incoming.notify([
        "That BLOCKED is about no open task of yours, so nobody is paged. To ask an owner, write ",
        code("[ESCALATE: <issue>]"),
      ]);
    return undefined;
  },
};

/** The agent that passed a task on may think that a DECLINE gives it back. */
function tellWhoPassedIt(incoming: MessageContext, task: Task, wake: WakeLevel): void {
  const { id, passedBy } = task;
  if (!passedBy || passedBy === incoming.by.handle || !incoming.ctx.team.agents.has(passedBy)) return;
  incoming.addRecipient(passedBy, wake);
  const lead = `${taskLabel(task, 60)} is declined, and does not go back to ${passedBy}, who can take it again with `;
  incoming.echo([lead, code(`[HANDLING: ${id}]`)], id);
}

function decline(incoming: MessageContext, task: Task, statement: Statement): Effect {
  const { ctx, by, at } = incoming;
  const reason = reasonIn(statement, task);
  const detail = `declined by ${by.handle}${because(reason)}`;
  const others = task.assignee === null ? task.offeredTo?.filter((handle) => handle !== by.handle) : undefined;
  if (task.status === "in_review" && task.reviewer === by.handle) {
    offerReview(ctx, { ...task, reviewDeclinedBy: [...(task.reviewDeclinedBy ?? []), by.handle] }, incoming.cause);
  } else if (mayClaim(incoming, task) && !others) {
    // An offer to all stands, whoever passes it by.
    incoming.understood(task.id);
    return "unchanged";
  } else if (mayClaim(incoming, task) && others?.length) {
    changeTask(incoming, { ...task, offeredTo: others }, "task.passed-over", detail);
    incoming.addRecipient(task.from, "none");
  } else if (mayClaim(incoming, task) || (task.assignee === by.handle && !isClosed(task.status))) {
    const ended = asClosed({ ...asAnswered(task, at), closedBy: by.handle }, "declined", at, reason);
    changeTask(incoming, ended, "task.declined", detail);
    mirrorWork(incoming, "Declined", `${taskLabel(task)} ${detail}`, [task.id]);
    const wake = wakeLevelOf({ ...task, waitsFor: undefined });
    incoming.addRecipient(task.from, wake);
    if (task.passedBy !== task.from) tellWhoPassedIt(incoming, task, wake);
  } else {
    return refuseStatement(incoming, task);
  }
  incoming.changed(task.id, "seen");
  return "changed";
}

export const DECLINE: TaskRule = {
  apply: decline,
  applyToNone(incoming, _, { request }): "refused" | undefined {
    // Turning down a request in plain words needs no task.
    if (request) incoming.understood(undefined);
    else if (ownTasks(incoming).length === 0) return refuseWith(incoming, "You have no open task to decline.");
    return void echoNoTask(incoming, "DECLINE");
  },
};

function release(incoming: MessageContext, task: Task): Effect {
  const { ctx, by, at } = incoming;
  if (task.assignee !== by.handle || isClosed(task.status) || task.status === "parked")
    return refuseStatement(incoming, task);
  const returned = { ...asAnswered(task, at), assignee: null, offeredTo: undefined, askedOf: undefined };
  const detail = `released by ${by.handle}, and open to anyone`;
  presentOffer(incoming, changeTask(incoming, asOffered(ctx.team, returned, at), "task.released", detail));
  incoming.addRecipient(task.from, wakeLevelOf(task));
  return "changed";
}

export const RELEASE: TaskRule = {
  apply: release,
  applyToNone: (incoming) =>
    refuseWith(incoming, "None of your open tasks matches that, so nothing is released. Say it again with the id."),
};
