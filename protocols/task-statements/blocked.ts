import { fieldLines, taskLabel } from "../context/formatting.ts";
import { idsIn } from "../context/member-names.ts";
import type { MessageContext } from "../context/message-context.ts";
import type { Handle } from "../core/team.ts";
import { code } from "../core/text.ts";
import type { Statement } from "../grammar/statement.ts";
import { proseAbove } from "../grammar/surrounding-prose.ts";
import { wordsKey } from "../matching/same-words.ts";
import { saysWaiting } from "../matching/status-phrases.ts";
import type { Task } from "../records/task.ts";
import { mayClaim } from "../task-choice/find-by-title.ts";
import { findLooseBlocker, withTitlesAsIds } from "../task-choice/named-blockers.ts";
import { BEFORE_A_REASON, withoutLeadingIds } from "../task-choice/references.ts";
import { blockedPageAt } from "../tasks/deadlines.ts";
import { findBlockingAgents } from "../tasks/deadlocks.ts";
import { changeTask } from "../tasks/lifecycle.ts";
import { mirrorWork, wakeLevelOf } from "../tasks/offers.ts";
import { echoOwnerNotNeeded, ownersNeeded, ownersWaitedFor } from "./blocked-owners.ts";
import {
  type BlockedReason,
  blockedReasonOf,
  saysItWaitsFor,
  tasksWaitedFor,
  withoutConsequences,
} from "./blocked-reason.ts";
import { acceptBlockers, ENDS_BLOCKED_WAIT, echoWait, leadsTo, withBlockers } from "./blockers.ts";
import { echoNoTask } from "./echoes.ts";
import { asTaken, startTask } from "./handling.ts";
import { because, reasonInTag } from "./reasons.ts";
import { mayTakeBack, takeBack } from "./take-back.ts";
import { type Effect, type OtherWork, refuseStatement, type TaskRule } from "./task-rule.ts";

const STILL_WAITING = /\bstill waiting\b/i;

/** The ids of the tasks that a BLOCKED waits for. It names them by id or else by title. */
function blockersIn(incoming: MessageContext, task: Task, { subject }: Statement, reason: string): string[] {
  // A tag that holds only ids names the tasks that are blocked, not their blockers.
  const said = withoutLeadingIds(subject) !== "" && subject.endsWith(reason) ? subject : reason;
  // The task's own title may hold an id, as "Review T1" does.
  const words = said.toLowerCase().startsWith(task.title.toLowerCase()) ? said.slice(task.title.length) : said;
  const cause = withoutConsequences(reason);
  const hasIds = idsIn(words, "T").some((id) => id !== task.id);
  const named = hasIds ? words : withTitlesAsIds(incoming, task, cause, "reason");
  if (hasIds || idsIn(named, "T").some((id) => id !== task.id)) {
    const ids = acceptBlockers(
      incoming,
      task,
      tasksWaitedFor(named).filter((id) => id !== task.id),
    );
    if (!ids.every((id) => saysItWaitsFor(named, id))) echoWait(incoming, task, ids, ENDS_BLOCKED_WAIT);
    return ids;
  }
  const loose = saysWaiting(cause) ? findLooseBlocker(incoming, task, cause, "reason") : undefined;
  if (!loose || leadsTo(incoming.ctx, loose.id, task.id)) return [];
  echoWait(incoming, task, [taskLabel(loose, 60)], ENDS_BLOCKED_WAIT);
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
    if (other.newTitle !== undefined) return blockNewTask(incoming, statement, other);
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
