import type { Desk } from "../desk.ts";
import type { Handle } from "../team.ts";
import { HOUR } from "../time/duration.ts";
import { counted, timeOf } from "../words.ts";
import { mailOf } from "./mail.ts";

const MOST_NAMED = 3;

/** Says how much unread mail asks for the member's attention, if the oldest of it has waited for `age`. */
function summary(desk: Desk, handle: Handle, age: number): string | undefined {
  const { mail } = desk.records;
  const first = mail.list(mailOf.waking(handle), MOST_NAMED);
  const since = Math.min(...first.map(({ storedAt }) => storedAt));
  if (desk.now - since < age) return undefined;
  const total = mail.count(mailOf.waking(handle));
  const ids = first.map(({ message }) => message).join(", ") + (total > first.length ? ", …" : "");
  return `${counted(total, "unread message")} (${ids}), waiting since ${timeOf(desk, since)}`;
}

/** What the answer to an agent's call adds while it has mail that it should have read. */
export function unreadNotes(desk: Desk, handle: Handle): string[] {
  const waiting = desk.team.agents.has(handle) && summary(desk, handle, desk.team.rules.wakeCovers);
  return waiting ? [`You have ${waiting}. Read your inbox, and mark what you have dealt with as read.`] : [];
}

/** A line for each agent whose mail has been unread for an hour, or for longer than its own schedule allows. */
export function unreadLines(desk: Desk): string[] {
  return [...desk.team.agents.values()].flatMap(({ handle, checksInEvery = 0 }) => {
    const waiting = summary(desk, handle, Math.max(HOUR, checksInEvery));
    return waiting ? [`${handle} has ${waiting}`] : [];
  });
}
