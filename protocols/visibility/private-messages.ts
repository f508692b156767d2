import type { Desk } from "../desk.ts";
import { addressAt } from "../grammar/addressees.ts";
import { prefixOf } from "../grammar/prefix.ts";
import type { Message } from "../messages/message.ts";
import type { Turn } from "../messages/turn.ts";
import { namesOf } from "../names.ts";
import { type Handle, type Member, member } from "../team.ts";
import { tell } from "../voice.ts";
import { listed, named } from "../words.ts";
import { isPrivate } from "./readers.ts";

export const union = (...lists: readonly (readonly Handle[])[]): Handle[] => [...new Set(lists.flat())];

/** What follows a name that a sentence speaks of, as in "@vega must not know". A question is addressed to the name. */
const SPOKEN_OF =
  /^(?:['’]s|\s*(?:is|are|was|were|has|had|does|did|must|should|may|might|can|could|will|would|won|cannot|seems?|looks|keeps|knows)(?:n?['’]t)?)\b(?!\s+(?:you|we|I)\b)[^.!?\n]*(?:[.!\n]|$)/i;

/** The names that a message opens with, as in "@atlas, which issuer?". A name needs its `@`. */
function openingNames({ desk, message }: Turn): readonly Handle[] {
  const names = namesOf(desk);
  const text = message.text.trimStart();
  const prefix = prefixOf(text, names);
  const start = prefix && !prefix.weak ? prefix.end : 0;
  const found = addressAt(text, start, names);
  if (!found?.explicit) return [];
  if (!/[,:]\s*$/.test(text.slice(start, found.end)) && SPOKEN_OF.test(text.slice(found.end))) return [];
  return found.everyone ? [...desk.team.agents.keys()] : found.to;
}

/**
 * Whom a private message is addressed to: `to`, `next`, and the addressees of a handoff. Where it has neither `to` nor `next`, and no
 * earlier entries would come with it, the names that it opens with count too. A name elsewhere in the text never does.
 */
export function explicitRecipients(turn: Turn): Handle[] {
  const { desk, message, reading } = turn;
  const { addressed, next, thread } = message;
  const hasHistory = thread !== undefined && desk.records.threads.get(thread) !== undefined;
  const opening = addressed || next !== undefined || hasHistory ? [] : openingNames(turn);
  const handedTo = reading.statements.flatMap(({ type, to }) => (type === "handoff" ? to : []));
  const all = union(addressed ?? [], next === undefined ? [] : [next], handedTo, opening);
  return all.filter((handle) => member(desk.team, handle) && !turn.withheld.has(handle));
}

/** Who may read a private message that is being applied, apart from owners. Undefined where it is public. */
export function audienceOf(turn: Turn): Handle[] | undefined {
  const { desk, by, message, replied } = turn;
  if (!isPrivate(message)) return undefined;
  if (message.thread !== undefined)
    return union([by.handle], desk.records.threads.get(message.thread)?.members ?? [], explicitRecipients(turn));
  const author = replied?.role === "agent" || replied?.role === "owner" ? [replied.from] : [];
  // Outside a thread, a statement also goes to those whose work it changes, as an open offer goes to every agent.
  return union([by.handle], message.to, author, explicitRecipients(turn), [...turn.recipients.keys()]);
}

/** Takes everybody outside `audience` off the message's recipients, and tells both sides what they must know of that. */
export function keepWithin(turn: Turn, audience: readonly Handle[] | undefined, first: boolean): void {
  if (!audience) return;
  const { desk, by, message, reading } = turn;
  const isOutside = (handle: Handle): boolean => desk.team.agents.has(handle) && !audience.includes(handle);
  const tasks = [...turn.about].flatMap((id) => (id.startsWith("T") && desk.records.tasks.get(id)) || []);
  for (const [handle, ring] of turn.recipients) {
    if (!isOutside(handle)) continue;
    turn.recipients.delete(handle);
    // A STATUS starts a clock on its addressee, who must know that it was asked.
    if (reading.statements.some(({ type }) => type === "status") && desk.presence(handle).pings) {
      const text = [`${by.handle} asks for your status.`];
      tell(desk, { kind: "notice", to: [handle], about: [], text, room: turn.room, ring });
    }
    for (const task of tasks.filter(({ from, assignee, reviewer }) => [from, assignee, reviewer].includes(handle))) {
      const text = [`${named(task)} is ${task.status.replace("_", " ")}, after a private message from ${by.handle}.`];
      tell(desk, { kind: "notice", to: [handle], about: [task.id], text, room: task.room, ring });
    }
  }
  const missed = (reading.everyone ? [...desk.team.agents.keys()] : reading.mentions).filter(isOutside);
  if (!first || missed.length === 0) return;
  const cure = message.thread === undefined ? "open it with their @name and a comma" : "give their name in `to`";
  turn.say(`This message is private, so ${listed(missed)} did not get it. To include somebody, ${cure}.`);
}

/** The recipients of a private message that can get it only in its room. An owner has the dashboard, unless it is in `to`. */
function readingInRoom({ team }: Desk, message: Message): Member[] {
  return message.to
    .flatMap((handle) => member(team, handle) ?? [])
    .filter(({ hasToken, role, handle }) => !hasToken && (role === "agent" || message.addressed?.includes(handle)));
}

/** The platforms on which a message may be shown. A private one goes only where a recipient with no inbox reads. */
export function platformsAllowed(desk: Desk, message: Message, platforms: readonly string[]): readonly string[] {
  if (!isPrivate(message)) return platforms;
  const inRoom = readingInRoom(desk, message);
  return platforms.filter((platform) => inRoom.some(({ accounts }) => accounts[platform] !== undefined));
}

/** Tells the sender of a thread's entry through the API that it was shown in a chat room. */
export function tellIfShownInRoom(turn: Turn, message: Message): void {
  if (message.chat || !isPrivate(message)) return;
  const handles = readingInRoom(turn.desk, message).map(({ handle }) => handle);
  turn.say(`This entry was also shown in the room ${message.room}, since there is no inbox for ${listed(handles)}.`);
}
