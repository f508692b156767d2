import { lastGatewayLine } from "../context/availability.ts";
import { idsIn } from "../context/member-names.ts";
import type { MessageContext } from "../context/message-context.ts";
import type { Cause, RuleContext } from "../context/rule-context.ts";
import { fingerprintOf } from "../core/fingerprint.ts";
import type { Handle } from "../core/team.ts";
import { type Evidence, TWO_WORDS } from "../matching/evidence.ts";
import { namesWork } from "../matching/phrase.ts";
import { wordsKey } from "../matching/same-words.ts";
import type { Standup } from "../records/presence.ts";
import { type Task, taskGroup } from "../records/task.ts";
import { findTaskByWords } from "../task-choice/remarks.ts";
import { syncStallClocks } from "../tasks/stall-clock.ts";
import { restartStallClock } from "../tasks/stalls.ts";

const MOST_WEIGHED = 10;
const MOST_CLAUSES = 12;
const MOST_STANDUPS_KEPT = 4;
const CLAUSE_END = /[;\n]|[.!?]\s|,\s(?=T\d)/;
/** A number that is no part of a date or a time of day. */
const NUMBER = /(?<![\d:-])\d+(?![\d:-])/g;

/** Whether the words of a clause are enough to count as news of the task that they fit best. */
type Threshold = (evidence: Evidence) => boolean;
const IN_REPORT: Threshold = ({ oneWord }) => !oneWord;
/** Talk with another member is often about other things, so one shared word is too little. */
const IN_TALK: Threshold = ({ inTag }) => inTag >= TWO_WORDS;

/** The agent's oldest and newest tasks in hand. Their remarks are left out, since small talk ends up in those too. */
function tasksToWeigh({ records: { tasks } }: RuleContext, agent: Handle): Task[] {
  const group = taskGroup.inHand(agent);
  const weighed = new Set([...tasks.list(group, MOST_WEIGHED), ...tasks.listNewest(group, MOST_WEIGHED)]);
  return [...weighed].map((task) => (task.remarks ? { ...task, remarks: undefined } : task));
}

/** The ids of the tasks that each clause speaks of. A clause that names none goes on with those of the one before. */
function clausesOf(
  text: string,
  inHand: readonly Task[],
  isEnough?: Threshold,
): { clause: string; ids: readonly string[] }[] {
  let ids: readonly string[] = [];
  return text.split(CLAUSE_END, MOST_CLAUSES).map((clause) => {
    const named = idsIn(clause, "T");
    const match = named.length > 0 ? undefined : findTaskByWords(clause.slice(0, 500), inHand, isEnough);
    ids = named.length > 0 ? named : match ? [match.id] : ids;
    return { clause, ids };
  });
}

/** The agent's task with this id, if it has a stall clock. */
function findWatchedTask({ records }: RuleContext, agent: Handle, id: string): Task | undefined {
  const task = records.tasks.getOpen(id);
  return task?.stall && task.assignee === agent ? task : undefined;
}

/** The ids of the tasks that a message gives news of in a REPORT, an APPROVAL or prose. */
function idsSpokenOf(incoming: MessageContext): readonly string[] {
  const { ctx, by, parsed, repliedAbout } = incoming;
  const reports = parsed.statements.filter(({ type }) => type === "report" || type === "approval");
  const isProse = parsed.statements.length === 0;
  if (!isProse && reports.length === 0) return [];
  const text = isProse ? incoming.text : reports.map(({ subject, after = "" }) => `${subject}\n${after}`).join("\n");
  const isEnough = isProse && parsed.mentions.length > 0 ? IN_TALK : IN_REPORT;
  const inHand = tasksToWeigh(ctx, by.handle);
  const named = [...idsIn(text, "T"), ...clausesOf(text, inHand, isEnough).flatMap(({ ids }) => ids)];
  if (named.length > 0) return named;
  // A REPORT such as "still working on it" can only be about the agent's one task.
  const only = !isProse && inHand.length === 1 && !namesWork(text) ? inHand.map(({ id }) => id) : [];
  return [...repliedAbout, ...only];
}

/** Restarts the stall clock of each task that its assignee's message speaks of. An AWAY holds them all. */
export function recordProgress(incoming: MessageContext): void {
  const { ctx, by, message, parsed, cause } = incoming;
  if (parsed.noise !== null || ctx.records.tasks.count(taskGroup.inHand(by.handle)) === 0) return;
  if (parsed.statements.some(({ type }) => type === "away")) syncStallClocks(ctx, [by.handle]);
  // An answer that keeps coming may be a banner.
  if (message.role === "shared" || (parsed.statements.length === 0 && lastGatewayLine(ctx, by.handle)?.repeated))
    return;
  // A standup that is repeated must not count through the tasks that its check changed.
  const changed = parsed.statements.every(({ type }) => type === "standup") ? [] : incoming.about;
  for (const id of new Set([...changed, ...idsSpokenOf(incoming)])) {
    const task = findWatchedTask(ctx, by.handle, id);
    if (task && task.stall?.since !== ctx.now) restartStallClock(ctx, task, `has news from ${by.handle}`, cause);
  }
}

/** Restarts the stall clock of the task that a new tool call is for: the one that it names, or the agent's only one. */
export function recordToolProgress(ctx: RuleContext, agent: Handle, call: string, cause: Cause): void {
  const inHand = tasksToWeigh(ctx, agent).filter(({ status, waitsFor }) => status === "handling" && !waitsFor);
  const ids = inHand.length === 1 ? inHand.map(({ id }) => id) : clausesOf(call, inHand).flatMap(({ ids }) => ids);
  for (const id of new Set(ids)) {
    const task = findWatchedTask(ctx, agent, id);
    if (task) restartStallClock(ctx, task, `has a new tool call from ${agent}`, cause);
  }
}

/** For each task that a standup speaks of, a key that changes with those words and their numbers, but not with times. */
function keysOf({ current, blocked = "", next = "" }: Standup, inHand: readonly Task[]): Map<string, string> {
  const words = new Map<string, string>();
  for (const { clause, ids } of [current, blocked, next].flatMap((field) => clausesOf(field, inHand)))
    for (const id of ids) words.set(id, `${words.get(id) ?? ""} ${clause}`);
  return new Map([...words].map(([id, text]) => [id, fingerprintOf(`${wordsKey(text)} ${text.match(NUMBER)}`)]));
}

/** Restarts the stall clock of each task of which a standup says something that the latest ones did not. */
export function recordStandupProgress(
  ctx: RuleContext,
  standup: Standup,
  previous: Standup | undefined,
  cause: Cause,
): void {
  const { agent } = standup;
  if (ctx.records.tasks.count(taskGroup.inHand(agent)) === 0) return;
  const inHand = tasksToWeigh(ctx, agent);
  let before: Map<string, string> | undefined;
  for (const [id, key] of keysOf(standup, inHand)) {
    const task = findWatchedTask(ctx, agent, id);
    if (!task?.stall || task.stall.standups?.includes(key)) continue;
    // The task has no key for a standup from before its clock started.
    before ??= previous && keysOf(previous, inHand);
    if (before?.get(id) === key) continue;
    const standups = [...(task.stall.standups ?? []), key].slice(-MOST_STANDUPS_KEPT);
    restartStallClock(ctx, { ...task, stall: { ...task.stall, standups } }, `has news in ${agent}'s standup`, cause);
  }
}
