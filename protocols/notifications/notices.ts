import { recordAsked } from "../context/availability.ts";
import { moreLine, signText } from "../context/formatting.ts";
import type { Reminder, RuleContext } from "../context/rule-context.ts";
import { type Handle, memberOf, type Room, type Team, workRoomOf } from "../core/team.ts";
import { joinText, mention, type Text, toPlainText } from "../core/text.ts";
import { inboxEntryId } from "../records/inbox.ts";
import type { ReminderLine, Route } from "../records/send.ts";
import type { WakeLevel } from "../records/wake-state.ts";
import { canMentionInstead, offersTo, planFallback } from "./fallbacks.ts";
import { writeToInboxes } from "./inbox.ts";
import { requestWake } from "./wakes.ts";

const MOST_LINES = 10;

export interface Notice {
  readonly kind: "notice" | "reminder";
  readonly to: readonly Handle[];
  readonly about: readonly string[];
  /** Follows the recipients' mentions. */
  readonly text: Text;
  readonly room: string;
  readonly wake: WakeLevel;
  readonly replyTo?: string | undefined;
  /** Set if it is sent in an owner's name, with the text for inboxes. That must quote no agent, not even a title. */
  readonly owner?: { readonly handle: Handle; readonly text: string } | undefined;
  readonly lines?: readonly ReminderLine[] | undefined;
}

/** The referee's words, after a mention of each recipient. */
export function withMentions(to: readonly Handle[], text: Text): Text {
  return signText([...to.flatMap((handle) => [mention(handle), " "]), ...text]);
}

/** The room in which a member can be told, and on which platforms. Undefined where only its inbox will do. */
function findRoomFor(team: Team, handle: Handle, wanted: string): Pick<Room, "name" | "platforms"> | undefined {
  const who = memberOf(team, handle);
  const first = team.rooms.get(workRoomOf(team, wanted));
  if (!who || !first) return undefined;
  for (const { name, mirror, platforms } of [first, ...team.rooms.values()]) {
    const present = mirror ? [] : platforms.filter((platform) => who.accounts[platform] !== undefined);
    if (present.length > 0) return { name, platforms: present };
  }
  return who.hasToken ? undefined : first;
}

/** Requests the member's wake, unless the notice brings a handoff and its mention on `platforms` starts the turn. */
function wakeForNotice(
  ctx: RuleContext,
  { kind, about, wake }: Notice,
  agent: Handle,
  message: string | undefined,
  platforms: readonly string[],
): void {
  const mayWait = kind === "notice" && wake !== "none" && canMentionInstead(ctx, agent, platforms);
  const offers = mayWait ? offersTo(ctx, agent, about).filter((task) => task.delivery || task.testUntil) : [];
  if (offers.length > 0) planFallback(ctx, offers, { agent, message, first: "mention", urgent: wake === "urgent" });
  else requestWake(ctx, agent, about.length > 0 ? about : [message ?? kind], wake, message);
}

/**
 * Sends a notice to members: in the room to those who are there, and to each inbox. Then requests their wakes.
 * Gives the id of the message in the inboxes, if there is one.
 */
export function sendNotice(ctx: RuleContext, notice: Notice): string | undefined {
  const { kind, about, replyTo, owner, lines } = notice;
  const to = [...new Set(notice.to)].filter((handle) => memberOf(ctx.team, handle));
  const text = owner?.text ?? toPlainText(notice.text);
  const messageId = writeToInboxes(ctx, { to, about, text, owner: owner?.handle });
  const rooms = new Map<string | undefined, { to: Handle[]; platforms: Set<string> }>();
  for (const handle of to) {
    const place = findRoomFor(ctx.team, handle, notice.room);
    wakeForNotice(ctx, notice, handle, messageId, place?.platforms ?? []);
    const entry = kind === "reminder" && messageId && ctx.records.inbox.getOpen(inboxEntryId(handle, messageId));
    if (entry) ctx.records.inbox.put({ ...entry, reminder: true });
    recordAsked(ctx, handle, kind === "reminder");
    const group = rooms.get(place?.name) ?? { to: [], platforms: new Set() };
    group.to.push(handle);
    for (const platform of place?.platforms ?? []) group.platforms.add(platform);
    rooms.set(place?.name, group);
  }
  // Members who have only an inbox are added to a room's message, if there is one, so that the text is sent once.
  const inboxOnly = rooms.size > 1 ? (rooms.get(undefined)?.to ?? []) : [];
  if (rooms.size > 1) rooms.delete(undefined);
  for (const [room, group] of rooms) {
    const addressed = [...group.to, ...inboxOnly.splice(0)];
    const platforms = [...group.platforms];
    const urgent = notice.wake === "urgent";
    const route: Route =
      room === undefined ? { via: "none" } : { via: "room", room, platforms, replyTo, hail: true, urgent };
    ctx.send({ kind, to: addressed, about, text: withMentions(addressed, notice.text), lines, route });
  }
  return messageId;
}

/** Sends the batch's reminders: one message for each agent, shared by agents whose words are the same. */
export function sendReminders(ctx: RuleContext): void {
  const byAgent = new Map<Handle, Reminder[]>();
  for (const reminder of ctx.reminders) {
    const list = byAgent.get(reminder.to);
    if (list) list.push(reminder);
    else byAgent.set(reminder.to, [reminder]);
  }
  const byWords = new Map<string, Notice>();
  for (const [handle, all] of byAgent) {
    const importance = ({ urgent, ping }: Reminder): number => (ping ? 2 : Number(urgent));
    const sorted = all.toSorted((a, b) => importance(b) - importance(a));
    const { room, replyTo, urgent } = sorted[0] as Reminder;
    const hidden = sorted.slice(MOST_LINES).flatMap((each) => each.about);
    const lines: ReminderLine[] = [
      ...sorted.slice(0, MOST_LINES).map(({ text, about, ping, standup }) => ({ text, about, ping, standup })),
      ...moreLine(all.length, MOST_LINES).map((text) => ({ text, about: hidden })),
    ];
    const texts = lines.map((line) => line.text);
    const text = joinText(texts, "\n");
    const key = `${room} ${toPlainText(text)}`;
    const to = [...(byWords.get(key)?.to ?? []), handle];
    const about = all.flatMap((each) => each.about);
    byWords.set(key, { kind: "reminder", to, about, text, lines, room, replyTo, wake: urgent ? "urgent" : "normal" });
  }
  for (const notice of byWords.values()) sendNotice(ctx, notice);
}
