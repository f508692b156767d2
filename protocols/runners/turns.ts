import { isPaused } from "../context/availability.ts";
import { namesOf } from "../context/member-names.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { recentStarts } from "../context/runner-state.ts";
import { idsOfKind } from "../core/ids.ts";
import { isRefusal, type Refusal } from "../core/refusal.ts";
import type { Handle } from "../core/team.ts";
import { parse } from "../grammar/parse.ts";
import { markRead } from "../messages/read-receipts.ts";
import { gatewayLineOf } from "../presence/gateway-lines.ts";
import { inboxEntryId, inboxGroup } from "../records/inbox.ts";
import type { Runner, Turn } from "../records/runner.ts";
import { taskGroup } from "../records/task.ts";
import { recordUsage } from "../statistics/activity.ts";
import { startClocksOnRefill } from "../tasks/inbox-delivery.ts";
import { recordTestNews } from "../tasks/test-handoff.ts";
import { endBudgetIncident, holdForBudget } from "./budget.ts";
import { chooseMessages, listFromOwners, listWaking, type Unread } from "./choose-messages.ts";
import { endFailure, recordFailure } from "./health.ts";
import { endPermissions } from "./permissions.ts";
import { postReply } from "./replies.ts";
import { heldRunner, withTurnUnfinished } from "./reports.ts";

export interface TurnRequest {
  readonly process: string;
  /** The session that the agent's program has open. */
  readonly session: string;
  /** The fingerprint of today's brief. */
  readonly brief: string;
}

export interface TurnResult {
  readonly process: string;
  readonly turn: number;
  /** `cut-short` is a turn that the agent ended because a permission was refused. It counts as finished. */
  readonly end: "finished" | "cut-short" | "cancelled" | "failed";
  /** The reply or, for a failed turn, the cause. */
  readonly text: string;
  readonly tokens?: number | undefined;
}

/**
 * The messages that may start a turn now, or undefined if the turn must wait. After a failure, only an urgent message or
 * an owner's that came since is tried before the retry. The budget never holds an owner's message back.
 */
function admit(ctx: RuleContext, runner: Runner, waking: readonly Unread[]): readonly Unread[] | undefined {
  const { id, failure, waitUntil } = runner;
  const isUrgent = ({ entry }: Unread): boolean => entry.wakes === "urgent";
  if (failure && waitUntil !== undefined) {
    const pressing = waking.filter((each) => isUrgent(each) || each.message.role === "owner");
    if (!pressing.some(({ entry }) => entry.storedAt > failure.at)) return undefined;
  }
  if (!holdForBudget(ctx, runner, waking.some(isUrgent))) return waking;
  const fromOwners = listFromOwners(ctx, id);
  return fromOwners.length > 0 ? fromOwners : undefined;
}

/** The open tasks that a turn is for. News of work that an agent handed on is for its own task, if it holds only one. */
function tasksOf({ records }: RuleContext, handle: Handle, chosen: readonly Unread[]): string[] {
  const about = idsOfKind(
    chosen.flatMap(({ entry, message }) => (entry.wakes ? message.about : [])),
    "task",
  );
  const named = records.tasks.getAll(about).filter((task) => task !== undefined);
  const held = named.some(({ from }) => from === handle) ? records.tasks.list(taskGroup.inHand(handle), 2) : [];
  const open = named.filter(({ closedAt }) => closedAt === undefined);
  return [...new Set([...open, ...(held.length === 1 ? held : [])].map(({ id }) => id))];
}

/**
 * Starts a turn if a message needs one, and the agent is neither paused nor held back. The runner asks only between
 * turns, so a turn that is still open never reached it, and is given again.
 */
export function beginTurn(ctx: RuleContext, handle: Handle, request: TurnRequest): Turn | Refusal | undefined {
  const { records, team, now } = ctx;
  const held = heldRunner(ctx, handle, request.process);
  if (isRefusal(held)) return held;
  const isSame = held.session?.id === request.session;
  const inSession = isSame
    ? held
    : records.runners.put({ ...withTurnUnfinished(held), session: { id: request.session } });
  const runner = endBudgetIncident(ctx, inSession);
  if (isPaused(ctx, handle)) {
    if (runner.turn) records.runners.put(withTurnUnfinished(runner));
    return undefined;
  }
  if (runner.turn) return runner.turn;
  const unread = listWaking(ctx, handle);
  const waking = unread.length > 0 || runner.notesPlace ? admit(ctx, runner, unread) : undefined;
  if (!waking) return undefined;

  const place = runner.notesPlace ?? waking.find((each) => each.place)?.place ?? { room: team.defaultRoom };
  const chosen = chooseMessages(ctx, handle, waking, place);
  const messages = chosen.map(({ message }) => message);
  const asking = chosen
    .filter(({ entry, message }) => entry.wakes && message.role !== "referee")
    .map(({ message }) => message);
  const turn: Turn = {
    number: runner.lastTurn + 1,
    startedAt: now,
    messages: messages.map(({ id }) => id),
    tasks: tasksOf(ctx, handle, chosen),
    place,
    replyTo: asking.at(-1)?.id,
    askers: [...new Set(asking.filter(({ applied }) => !applied?.length).map(({ from }) => from))],
    notes: runner.notes.length,
    forNotes: !chosen.some(({ entry }) => entry.wakes),
    brief: runner.session?.brief === request.brief ? undefined : request.brief,
    repeats: messages.some(({ id }) => runner.unfinished.includes(id)),
    parts: 0,
  };
  const starts = [...recentStarts(ctx, runner), now];
  records.runners.put({
    ...(records.runners.getOpen(handle) as Runner),
    turn,
    lastTurn: turn.number,
    starts,
    waitUntil: undefined,
  });
  // A retry may fail again before the model has read anything.
  if (!runner.failure) startClocksOnRefill(ctx, handle, messages);
  return turn;
}

function finishTurn(ctx: RuleContext, runner: Runner, turn: Turn, { text, end }: TurnResult): void {
  const { records, now } = ctx;
  const { id, session, notes, unfinished } = runner;
  const finished = records.runners.put({
    ...runner,
    turn: undefined,
    seenAt: now,
    succeededAt: now,
    session: session && { id: session.id, brief: turn.brief ?? session.brief },
    unfinished: unfinished.filter((each) => !turn.messages.includes(each)),
    notes: notes.slice(turn.notes),
    notesPlace: notes.length > turn.notes && !turn.forNotes ? runner.notesPlace : undefined,
  });
  endFailure(ctx, finished, "a turn has succeeded");
  postReply(ctx, id, turn, text);
  endPermissions(ctx, id, end === "cut-short");
  // A message that was edited during the turn must be read again.
  const isAsShown = (message: string): boolean =>
    (records.inbox.getOpen(inboxEntryId(id, message))?.storedAt ?? now + 1) <= turn.startedAt;
  markRead(ctx, id, turn.messages.filter(isAsShown));
  const isIdle = !records.runners.getOpen(id)?.notesPlace && records.inbox.count(inboxGroup.waking(id)) === 0;
  if (isIdle) recordTestNews(ctx, id, "test.turn-ended", turn.startedAt);
}

/**
 * Ends a turn. If it succeeded, its reply is posted and its messages are marked read in one commit, so a crash can
 * separate neither from the other. A repeat of the call changes nothing.
 */
export function endTurn(ctx: RuleContext, handle: Handle, result: TurnResult): Refusal | undefined {
  const runner = heldRunner(ctx, handle, result.process);
  if (isRefusal(runner)) return runner;
  const { turn } = runner;
  if (turn?.number !== result.turn) return undefined;
  const { end, text, tokens } = result;
  recordUsage(ctx, handle, { turns: 1, tokens });
  // Some runtimes end a turn normally, with their error as its only text.
  const isBanner = end === "finished" && gatewayLineOf(ctx.team, text, parse(text, namesOf(ctx), handle)) === "error";
  if (end === "failed" || isBanner) recordFailure(ctx, withTurnUnfinished(runner), text, "turn");
  else if (end === "cancelled") ctx.records.runners.put(withTurnUnfinished(runner));
  else finishTurn(ctx, runner, turn, result);
  return undefined;
}
