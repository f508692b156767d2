import { quote, timeOf } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { type Refusal, refuse } from "../core/refusal.ts";
import type { Handle } from "../core/team.ts";
import { refuseOverLimit } from "../limits/admission.ts";
import { writeToInboxes } from "../notifications/inbox.ts";
import { requestWake } from "../notifications/wakes.ts";
import type { Reason } from "../records/journal.ts";
import { type Note, noteSubject, type QueueItem, type QueueTicket, readyGroupOf } from "../records/note.ts";
import type { WakeLevel } from "../records/wake-state.ts";
import { describeItem, refuseChange, refuseMissingNote } from "./access.ts";

const MOST_PASSED_OVER = 200;

export const ITEM_ACTIONS = ["draft", "ready", "claim", "renew", "release", "done"] as const;
export type ItemAction = (typeof ITEM_ACTIONS)[number];

/** An item keeps its ticket, and so its place in the queue, for as long as it is ready or claimed. */
function saveItem(ctx: RuleContext, note: Note, item: QueueItem, reason: Reason, detail: string, by?: Handle): Note {
  const { records } = ctx;
  const held = note.item?.ticket;
  const ticket = item.state === "ready" || item.state === "claimed" ? (held ?? records.nextId("Q")) : undefined;
  if (ticket) records.tickets.put({ id: ticket, path: note.id, until: item.until });
  else if (held) records.tickets.remove(held);
  ctx.journal(noteSubject(note.id), reason, detail, { by });
  return records.notes.put({ ...note, item: { ...item, ticket } });
}

/** Tells the agent that is at work on an item what somebody else has done to it. */
export function tellHolder(
  ctx: RuleContext,
  by: Handle,
  note: Note,
  verb: string,
  next: string,
  wake: WakeLevel,
): void {
  const holder = note.item?.state === "claimed" ? note.item.holder : undefined;
  if (holder === undefined || holder === by) return;
  const text = `${by} has ${verb} ${quote(note.id, 800)}, which you had claimed. ${next}`;
  const message = writeToInboxes(ctx, { to: [holder], about: [], text });
  if (message) requestWake(ctx, holder, [message], wake);
}

/** The note, after ending its claim if that has expired. An input can be applied before the deadline in the same batch. */
export function currentNote(ctx: RuleContext, path: string): Note | undefined {
  const note = ctx.records.notes.get(path);
  if (note?.item?.until === undefined || note.item.until > ctx.now) return note;
  const { holder = "" } = note.item;
  const text = `Your claim on ${quote(path, 800)} has expired, so others can claim it. To continue, claim it again.`;
  writeToInboxes(ctx, { to: [holder], about: [], text });
  return saveItem(ctx, note, { state: "ready" }, "item.expired", `ready again, since ${holder}'s claim expired`);
}

/** Ends a claim when its deadline passes. */
export function expireClaim(ctx: RuleContext, ticket: QueueTicket): void {
  if (!currentNote(ctx, ticket.path)) ctx.records.tickets.remove(ticket.id);
}

/** A write never makes a claimed or finished item ready again, since the write may be a late retry. */
export function refuseItemState(
  ctx: RuleContext,
  by: Handle,
  note: Note | undefined,
  state: "draft" | "ready",
): Refusal | undefined {
  if (note?.item?.state === "claimed")
    return refuse("conflict", `${note.id} is claimed. Ask its holder to release it first.`);
  if (note?.item?.state === "done") return refuse("conflict", `${note.id} is done. For more work, write a new item.`);
  return state === "ready" && !note?.item?.ticket ? refuseOverLimit(ctx, "items", by) : undefined;
}

export function setItemState(ctx: RuleContext, by: Handle, note: Note, state: "draft" | "ready"): Note {
  if (note.item?.state === state) return note;
  return saveItem(ctx, note, { state }, `item.${state}`, `marked ${state} by ${by}`, by);
}

function claimItem(ctx: RuleContext, by: Handle, note: Note, how: "claimed" | "renewed"): Note {
  const until = ctx.now + ctx.team.rules.queueClaim;
  const detail = `${how} by ${by}, until ${timeOf(ctx, until)}`;
  return saveItem(ctx, note, { state: "claimed", holder: by, until }, `item.${how}`, detail, by);
}

/** A report-only agent takes no orders from peers, and an item that a peer last wrote is one. */
function isBarred({ team }: RuleContext, by: Handle, note: Note): boolean {
  return team.agents.get(by)?.reportOnly === true && note.role === "peer" && note.by !== by;
}

/** Moves an item through its queue. A second claim is refused even to the holder, which may be running twice. */
export function applyItemAction(ctx: RuleContext, by: Handle, path: string, action: ItemAction): Note | Refusal {
  const note = currentNote(ctx, path);
  if (!note) return refuseMissingNote(path);
  const { state, holder } = note.item ?? {};
  const conflict = (cure: string): Refusal => refuse("conflict", `${describeItem(ctx, note)}. ${cure}`);
  if (action === "draft" || action === "ready")
    return (
      refuseChange(ctx, by, path, note) ?? refuseItemState(ctx, by, note, action) ?? setItemState(ctx, by, note, action)
    );
  if (action === "claim" && isBarred(ctx, by, note))
    return refuse("forbidden", `You are report-only, and ${path} is from the peer ${note.by}. Claim an owner's item.`);
  if (action === "claim")
    return state === "ready" ? claimItem(ctx, by, note, "claimed") : conflict("Only a ready item can be claimed.");
  if (action === "done" && state === "done" && holder === by) return note;
  if (state !== "claimed") return conflict(`You hold no claim on it${state === "ready" ? ": claim it first" : ""}.`);
  if (action === "release" && (holder === by || ctx.team.owners.has(by))) {
    tellHolder(ctx, by, note, "released", "Stop work on it, since others can claim it now.", "normal");
    return saveItem(ctx, note, { state: "ready" }, "item.released", `released by ${by}`, by);
  }
  if (holder !== by) return conflict("Only its holder can do that.");
  if (action === "renew") return claimItem(ctx, by, note, "renewed");
  return saveItem(ctx, note, { state: "done", holder }, "item.done", `finished by ${by}`, by);
}

/** Claims the item that has been ready the longest, directly in `folder`, of those that `by` may take. */
export function claimNext(ctx: RuleContext, by: Handle, folder: string): Note | Refusal {
  const picky = ctx.team.agents.get(by)?.reportOnly === true;
  const paths = ctx.records.tickets.list(readyGroupOf(folder), picky ? MOST_PASSED_OVER : 1).map(({ path }) => path);
  const next = ctx.records.notes.getAll(paths).find((note) => note && !isBarred(ctx, by, note));
  if (!next) return refuse("not-found", `No item is ready${picky ? " for you" : ""} in ${folder}/. Try again later.`);
  return applyItemAction(ctx, by, next.id, "claim");
}
