import { write } from "../conversations/postbox.ts";
import type { Desk } from "../desk.ts";
import type { Reason } from "../journal.ts";
import { refuseOverLimit } from "../limits/admission.ts";
import { type Refusal, refuse } from "../refusal.ts";
import type { Handle } from "../team.ts";
import { quoted, timeOf } from "../words.ts";
import { missing, refuseChange, standing } from "./access.ts";
import { type Item, type Note, noteSubject, readyIn, type Ticket } from "./note.ts";

const MOST_PASSED_OVER = 200;

export const MOVES = ["draft", "ready", "claim", "renew", "release", "done"] as const;
export type Move = (typeof MOVES)[number];

/** An item keeps its ticket, and so its place in the queue, for as long as it is ready or claimed. */
function put(desk: Desk, note: Note, item: Item, reason: Reason, detail: string, by?: Handle): Note {
  const { records } = desk;
  const held = note.item?.ticket;
  const ticket = item.state === "ready" || item.state === "claimed" ? (held ?? records.nextId("Q")) : undefined;
  if (ticket) records.tickets.put({ id: ticket, path: note.id, until: item.until });
  else if (held) records.tickets.remove(held);
  desk.note(noteSubject(note.id), reason, detail, { by });
  return records.notes.put({ ...note, item: { ...item, ticket } });
}

/** The note, after ending a claim that has run out: an input may come before the clock in its batch. */
export function currentNote(desk: Desk, path: string): Note | undefined {
  const note = desk.records.notes.get(path);
  if (note?.item?.until === undefined || note.item.until > desk.now) return note;
  const { holder = "" } = note.item;
  const text = `Your claim on ${quoted(path, 800)} has expired, so others can claim it. To go on, claim it again.`;
  write(desk, { to: [holder], about: [], text });
  return put(desk, note, { state: "ready" }, "item.expired", `ready again, since ${holder}'s claim expired`);
}

/** The clock of a claim. */
export function expireClaim(desk: Desk, ticket: Ticket): void {
  if (!currentNote(desk, ticket.path)) desk.records.tickets.remove(ticket.id);
}

/** Work that is in hand or finished is never offered again by a write, which may be a late retry. */
export function refuseStaging(
  desk: Desk,
  by: Handle,
  note: Note | undefined,
  state: "draft" | "ready",
): Refusal | undefined {
  if (note?.item?.state === "claimed") return refuse("conflict", `${note.id} is claimed. Have it released first.`);
  if (note?.item?.state === "done") return refuse("conflict", `${note.id} is done. For more work, write a new item.`);
  return state === "ready" && !note?.item?.ticket ? refuseOverLimit(desk, "items", by) : undefined;
}

export function stage(desk: Desk, by: Handle, note: Note, state: "draft" | "ready"): Note {
  return note.item?.state === state
    ? note
    : put(desk, note, { state }, `item.${state}`, `marked ${state} by ${by}`, by);
}

function hold(desk: Desk, by: Handle, note: Note, how: "claimed" | "renewed"): Note {
  const until = desk.now + desk.team.rules.queueClaim;
  const detail = `${how} by ${by}, until ${timeOf(desk, until)}`;
  return put(desk, note, { state: "claimed", holder: by, until }, `item.${how}`, detail, by);
}

/** A report-only agent takes no orders from peers, and an item that a peer last wrote is one. */
function isBarred({ team }: Desk, by: Handle, note: Note): boolean {
  return team.agents.get(by)?.reportOnly === true && note.role === "peer" && note.by !== by;
}

/** Moves an item through its queue. A second claim is refused even to the holder, which may be running twice. */
export function moveItem(desk: Desk, by: Handle, path: string, move: Move): Note | Refusal {
  const note = currentNote(desk, path);
  if (!note) return missing(path);
  const { state, holder } = note.item ?? {};
  const conflict = (cure: string): Refusal => refuse("conflict", `${standing(desk, note)}. ${cure}`);
  if (move === "draft" || move === "ready")
    return refuseChange(desk, by, path, note) ?? refuseStaging(desk, by, note, move) ?? stage(desk, by, note, move);
  if (move === "claim" && isBarred(desk, by, note))
    return refuse("forbidden", `You are report-only, and ${path} is from the peer ${note.by}. Claim an owner's item.`);
  if (move === "claim")
    return state === "ready" ? hold(desk, by, note, "claimed") : conflict("Only a ready item can be claimed.");
  if (move === "done" && state === "done" && holder === by) return note;
  if (state !== "claimed") return conflict(`You hold no claim on it${state === "ready" ? ": claim it first" : ""}.`);
  if (move === "release" && (holder === by || desk.team.owners.has(by)))
    return put(desk, note, { state: "ready" }, "item.released", `released by ${by}`, by);
  if (holder !== by) return conflict("Only its holder can do that.");
  if (move === "renew") return hold(desk, by, note, "renewed");
  return put(desk, note, { state: "done", holder }, "item.done", `finished by ${by}`, by);
}

/** Claims the item that has been ready the longest, directly in `folder`, of those that `by` may take. */
export function claimNext(desk: Desk, by: Handle, folder: string): Note | Refusal {
  const picky = desk.team.agents.get(by)?.reportOnly === true;
  const paths = desk.records.tickets.list(readyIn(folder), picky ? MOST_PASSED_OVER : 1).map(({ path }) => path);
  const next = desk.records.notes.getAll(paths).find((note) => note && !isBarred(desk, by, note));
  if (!next) return refuse("not-found", `No item is ready${picky ? " for you" : ""} in ${folder}/. Try again later.`);
  return moveItem(desk, by, next.id, "claim");
}
