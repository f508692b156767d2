import { joinList, taskLabel } from "../context/formatting.ts";
import { namesOf } from "../context/member-names.ts";
import type { MessageContext } from "../context/message-context.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { idsOfKind } from "../core/ids.ts";
import { type Handle, type Member, memberOf } from "../core/team.ts";
import { parseOpeningNames } from "../grammar/addressees.ts";
import { prefixOf } from "../grammar/prefix.ts";
import { sendNotice } from "../notifications/notices.ts";
import type { Message } from "../records/message.ts";
import { isPrivate } from "./readers.ts";

export const union = (...lists: readonly (readonly Handle[])[]): Handle[] => [...new Set(lists.flat())];

/** What follows a name that a sentence speaks of, as in "@vega must not know". A question is addressed to the name. */
const SPOKEN_OF =
  /^(?:['’]s|\s*(?:is|are|was|were|has|had|does|did|must|should|may|might|can|could|will|would|won|cannot|seems?|looks|keeps|knows)(?:n?['’]t)?)\b(?!\s+(?:you|we|I)\b)[^.!?\n]*(?:[.!\n]|$)/i;

/** The names that a message opens with, as in "@atlas, which issuer?". A name needs its `@`. */
export function openingNames({ ctx, message }: MessageContext): readonly Handle[] {
  const names = namesOf(ctx);
  const text = message.text.trimStart();
  const prefix = prefixOf(text, names);
  const start = prefix && !prefix.weak ? prefix.end : 0;
  const found = parseOpeningNames(text, start, names);
  if (!found?.explicit) return [];
  if (!/[,:]\s*$/.test(text.slice(start, found.end)) && SPOKEN_OF.test(text.slice(found.end))) return [];
  return found.everyone ? [...ctx.team.agents.keys()] : found.to;
}

/**
 * Whom a private message is addressed to: `to`, `next`, and the addressees of a handoff. Where it has neither `to` nor `next`, and no
 * earlier entries would come with it, the names that it opens with count too. A name elsewhere in the text never does.
 */
export function explicitRecipients(incoming: MessageContext): Handle[] {
  const { ctx, message, parsed } = incoming;
  const { addressed, next, thread } = message;
  const hasHistory = thread !== undefined && ctx.records.threads.get(thread) !== undefined;
  const opening = addressed || next !== undefined || hasHistory ? [] : openingNames(incoming);
  const handedTo = parsed.statements.flatMap(({ type, to }) => (type === "handoff" ? to : []));
  const all = union(addressed ?? [], next === undefined ? [] : [next], handedTo, opening);
  return all.filter((handle) => memberOf(ctx.team, handle) && !incoming.withheld.has(handle));
}

/** Who may read a private message, apart from owners. Undefined where it is public. */
export type Audience = readonly Handle[] | undefined;

export function audienceOf(incoming: MessageContext): Audience {
  const { ctx, by, message, replied } = incoming;
  if (!isPrivate(message)) return undefined;
  if (message.thread !== undefined)
    return union([by.handle], ctx.records.threads.get(message.thread)?.members ?? [], explicitRecipients(incoming));
  const author = replied?.role === "agent" || replied?.role === "owner" ? [replied.from] : [];
  // Outside a thread, a statement also goes to those whose work it changes, as an open offer goes to every agent.
  return union([by.handle], message.to, author, explicitRecipients(incoming), [...incoming.recipients.keys()]);
}

/** Takes everybody outside `audience` off the message's recipients, and tells both sides what they must know of that. */
export function limitToAudience(incoming: MessageContext, audience: Audience, first: boolean): void {
  if (!audience) return;
  const { ctx, by, message, parsed } = incoming;
  const isOutside = (handle: Handle): boolean => ctx.team.agents.has(handle) && !audience.includes(handle);
  const tasks = idsOfKind(incoming.about, "task").flatMap((id) => ctx.records.tasks.get(id) ?? []);
  for (const [handle, wake] of incoming.recipients) {
    if (!isOutside(handle)) continue;
    incoming.recipients.delete(handle);
    // A STATUS starts a clock on its addressee, who must know that it was asked.
    if (parsed.statements.some(({ type }) => type === "status") && ctx.presenceOf(handle).pings) {
      const text = [`${by.handle} asks for your status.`];
      sendNotice(ctx, { kind: "notice", to: [handle], about: [], text, room: incoming.room, wake });
    }
    for (const task of tasks.filter(({ from, assignee, reviewer }) => [from, assignee, reviewer].includes(handle))) {
      const status = task.status.replace("_", " ");
      const text = [`${taskLabel(task)} is ${status}, after a private message from ${by.handle}.`];
      sendNotice(ctx, { kind: "notice", to: [handle], about: [task.id], text, room: task.room, wake });
    }
  }
  const missed = (parsed.everyone ? [...ctx.team.agents.keys()] : parsed.mentions).filter(isOutside);
  if (!first || missed.length === 0) return;
  const cure = message.thread === undefined ? "open it with their @name and a comma" : "give their name in `to`";
  incoming.notify(`This message is private, so ${joinList(missed)} did not get it. To include somebody, ${cure}.`);
}

/** The recipients of a private message that can get it only in its room. An owner has the dashboard, unless it is in `to`. */
function roomOnlyReaders({ team }: RuleContext, message: Message): Member[] {
  return message.to
    .flatMap((handle) => memberOf(team, handle) ?? [])
    .filter(({ hasToken, role, handle }) => !hasToken && (role === "agent" || message.addressed?.includes(handle)));
}

/** The platforms on which a message may be shown. A private one goes only where a recipient with no inbox reads. */
export function allowedPlatforms(ctx: RuleContext, message: Message, platforms: readonly string[]): readonly string[] {
  if (!isPrivate(message)) return platforms;
  const inRoom = roomOnlyReaders(ctx, message);
  return platforms.filter((platform) => inRoom.some(({ accounts }) => accounts[platform] !== undefined));
}

/** Tells the sender of a thread's entry through the API that it was shown in a chat room. */
export function warnIfShownInRoom(incoming: MessageContext, message: Message): void {
  if (message.chat || !isPrivate(message)) return;
  const handles = roomOnlyReaders(incoming.ctx, message).map(({ handle }) => handle);
  const cause = `there is no inbox for ${joinList(handles)}`;
  incoming.notify(`This entry was also shown in the room ${message.room}, since ${cause}.`);
}
