import { fieldLines, joinList, quote } from "../context/formatting.ts";
import type { MessageContext } from "../context/message-context.ts";
import type { Cause, RuleContext } from "../context/rule-context.ts";
import { type Refusal, refuse } from "../core/refusal.ts";
import type { Handle, Member } from "../core/team.ts";
import { openEscalation } from "../incidents/escalation.ts";
import { refuseOverLimit } from "../limits/admission.ts";
import { writeToInboxes } from "../notifications/inbox.ts";
import { sendNotice } from "../notifications/notices.ts";
import { requestWake } from "../notifications/wakes.ts";
import type { Message } from "../records/message.ts";
import { type Thread, threadSubject } from "../records/thread.ts";
import type { WakeLevel } from "../records/wake-state.ts";
import { giveRuling, resolveAndRelease } from "../rulings/rulings.ts";
import { asRestartedThread, nextTurn } from "../rulings/thread-restart.ts";
import { mayReadThread } from "../visibility/readers.ts";
import { shareRecords } from "../visibility/restrict-records.ts";
import { addressedAgents } from "./thread-turns.ts";

/** The value of `next` that asks for an owner. */
export const AN_OWNER = "owner";

const NAME = /^[^\p{C}/]{1,100}$/u;

const refuseOutsider = (id: string): Refusal =>
  refuse(
    "forbidden",
    `Thread ${quote(id)} belongs to other members. Ask one of them to add you, or pick another name.`,
  );

/** Why this member cannot add an entry to the thread, if it cannot. */
export function threadRefusal(ctx: RuleContext, id: string, by: Member): Refusal | undefined {
  if (!NAME.test(id)) return refuse("invalid", "A thread's name has 1 to 100 characters, and no slash.");
  const thread = ctx.records.threads.get(id);
  if (!thread) return refuseOverLimit(ctx, "threads", by.handle);
  if (by.role === "owner") return undefined;
  if (!mayReadThread(ctx, by.handle, thread)) return refuseOutsider(id);
  if (thread.state === "closed")
    return refuse("conflict", `Thread ${quote(id)} is closed. Open another under a new name.`);
  if (thread.state === "open") return undefined;
  const why = `Thread ${quote(id)} waits for an owner (${thread.incident}). You will get the ruling. Do other work until then.`;
  return refuse("conflict", why);
}

/** Adds the message to its thread, opening it if need be, and passes the turn. `named` are its explicit recipients, who join. */
export function addToThread(incoming: MessageContext, id: string, named: readonly Handle[]): void {
  const { ctx, by, message, parsed } = incoming;
  const { records, now } = ctx;
  const asksOwner = message.next === AN_OWNER || ctx.team.owners.has(message.next ?? "");
  const next = asksOwner ? undefined : message.next;
  const before = records.threads.get(id);
  const stopped = before?.incident === undefined ? undefined : records.incidents.getOpen(before.incident);
  const members = [...new Set([...(before?.members ?? []), by.handle, ...named, ...(next ? [next] : [])])];
  const addressed = addressedAgents(incoming, members);
  const asked = members.filter((handle) => addressed.includes(handle));
  if (stopped && by.role === "owner") {
    const options = { isEntry: true, isAddressed: asked.length > 0 };
    incoming.about.add(giveRuling(ctx, stopped, by.handle, message.text, incoming.cause, options)?.id ?? stopped.id);
  }
  if (before?.state === "closed") {
    announceReopening(ctx, before, incoming.cause);
    incoming.notify(`Thread ${quote(id)} was closed. Your message has reopened it, and its members are told.`);
  }
  if (!before) ctx.journal(threadSubject(id), "thread.opened", `opened by ${by.handle}`, incoming.cause);

  const fresh = {
    id,
    state: "open",
    room: incoming.room,
    members: [],
    turn: null,
    openedAt: now,
    lastAt: now,
    length: 0,
    rounds: 0,
    replies: {},
  } as const;
  const base: Thread = before && by.role === "owner" ? asRestartedThread(ctx, before) : (before ?? fresh);
  if (before && members.length > before.members.length) shareRecords(ctx, entriesOf(ctx, before), members);
  const substantive = parsed.noise === null && by.role === "agent" && before !== undefined;
  // An owner who writes only to somebody outside the thread asks nothing of its members.
  const isForOutsider = by.role === "owner" && addressed.length > 0 && asked.length === 0;
  const passedTo = nextTurn(ctx, asked.length > 0 ? asked : members, by.handle);
  // An owner's "@atlas ok" still names who is to go on.
  const isNoise = parsed.noise !== null && (by.role !== "owner" || asked.length === 0);
  const thread: Thread = {
    ...base,
    beforeClose: undefined,
    members,
    turn: next ?? (isForOutsider ? (before?.turn ?? passedTo) : isNoise && before ? base.turn : passedTo),
    lastAt: now,
    length: base.length + 1,
    rounds: base.rounds + (by.role === "agent" ? 1 : 0),
    replies: substantive ? { ...base.replies, [by.handle]: replyCount(base, by.handle) + 1 } : base.replies,
  };
  records.threadEntries.put({ id: `${id}/${thread.length}`, message: message.id, at: now });
  const why = by.role === "agent" ? stopReason(ctx, thread, by.handle, asksOwner) : undefined;
  records.threads.put(why ? stopThread(incoming, thread, why) : thread);
  const woken = why || isNoise || isForOutsider ? [] : [thread.turn, ...(by.role === "owner" ? asked : [])];
  for (const handle of members) incoming.addRecipient(handle, woken.includes(handle) ? "normal" : "none");
}

function replyCount({ replies }: Thread, handle: Handle): number {
  return Object.hasOwn(replies, handle) ? (replies[handle] ?? 0) : 0;
}

function stopReason({ team }: RuleContext, thread: Thread, handle: Handle, asked: boolean): string | undefined {
  const ceiling = team.agents.get(handle)?.maxReplies ?? Number.POSITIVE_INFINITY;
  if (asked) return `${handle} asked for an owner`;
  if (thread.rounds >= team.rules.roundCap) return `it has reached its limit of ${team.rules.roundCap} entries`;
  return replyCount(thread, handle) >= ceiling ? `${handle} has reached its limit of ${ceiling} replies` : undefined;
}

function stopThread(incoming: MessageContext, thread: Thread, why: string): Thread {
  const { ctx, by, message } = incoming;
  const summary = `Thread ${quote(thread.id)} between ${joinList(thread.members)} needs an owner: ${why}`;
  const details = fieldLines({ [`Last word, from ${by.handle}`]: message.text });
  // A stopped thread holds no task, so there is nothing to park, and it pages once.
  const { id: name, members: parties, room } = thread;
  const report = { cause: `thread ${name}`, summary, details, parties, room, thread: name, parkAt: undefined };
  const { id } = openEscalation(ctx, report, incoming.cause);
  ctx.journal(threadSubject(thread.id), "thread.needs-owner", `${why}: ${id}`, incoming.cause);
  incoming.understood(id);
  incoming.notify(`This thread now waits for an owner (${id}): ${why}.`, id);
  return { ...thread, state: "needs-owner", turn: null, incident: id };
}

function threadFor(ctx: RuleContext, caller: Handle, id: string): Thread | Refusal {
  const thread = NAME.test(id) ? ctx.records.threads.get(id) : undefined;
  if (!thread) return refuse("not-found", `There is no thread ${quote(id)}.`);
  return mayReadThread(ctx, caller, thread) ? thread : refuseOutsider(id);
}

/** A thread, and its entries beyond the first `after`, for a member or an owner. */
export function readThread(
  ctx: RuleContext,
  caller: Handle,
  id: string,
  page: { readonly limit: number; readonly after?: number | undefined },
): { thread: Thread; messages: Message[] } | Refusal {
  const thread = threadFor(ctx, caller, id);
  if ("refused" in thread) return thread;
  return { thread, messages: entriesOf(ctx, thread, page.limit, page.after) };
}

function entriesOf({ records }: RuleContext, { id, length }: Thread, limit = length, after = 0): Message[] {
  const ids = Array.from({ length: Math.max(0, Math.min(limit, length - after)) }, (_, i) => `${id}/${after + i + 1}`);
  const entries = records.threadEntries.getAll(ids).flatMap((entry) => entry?.message ?? []);
  return records.messages.getAll(entries).filter((message) => message !== undefined);
}

/** A thread is private, so a member with an inbox is told there alone. */
function tellMembers(ctx: RuleContext, thread: Thread, { by }: Cause, text: string, wake: WakeLevel): void {
  const to = thread.members.filter((handle) => handle !== by);
  const message = writeToInboxes(ctx, { to, about: [], text });
  const inRoom = to.filter((handle) => ctx.team.agents.get(handle)?.hasToken === false);
  if (message) for (const handle of to) if (!inRoom.includes(handle)) requestWake(ctx, handle, [message], wake);
  sendNotice(ctx, { kind: "notice", to: inRoom, about: [], text: [text], room: thread.room, wake });
}

export function announceReopening(ctx: RuleContext, thread: Thread, cause: Cause, remark = ""): void {
  ctx.journal(threadSubject(thread.id), "thread.reopened", `reopened by ${cause.by}`, cause);
  tellMembers(ctx, thread, cause, `${cause.by} has reopened the thread ${quote(thread.id)}.${remark}`, "none");
}

/** Closes a thread and tells its other members. They are woken only if they were waiting for a ruling. */
export function closeThread(ctx: RuleContext, caller: Handle, id: string): Thread | Refusal {
  const thread = threadFor(ctx, caller, id);
  if ("refused" in thread || thread.state === "closed") return thread;
  const cause = { by: caller };
  const incident = ctx.records.incidents.getOpen(thread.incident ?? "");
  if (incident) resolveAndRelease(ctx, incident, { how: `${caller} closed the thread` }, cause);
  ctx.journal(threadSubject(id), "thread.closed", `closed by ${caller}`, cause);
  const rest = incident ? ` There is no ruling on ${incident.id}, so do not wait for one.` : "";
  tellMembers(ctx, thread, cause, `${caller} has closed the thread ${quote(id)}.${rest}`, incident ? "normal" : "none");
  const beforeClose = { turn: thread.turn, incident: incident?.id };
  return ctx.records.threads.put({
    ...thread,
    state: "closed",
    turn: null,
    incident: undefined,
    beforeClose,
    lastAt: ctx.now,
  });
}
