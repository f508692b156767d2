import { write } from "./conversations/postbox.ts";
import { type Ring, ring } from "./conversations/wakes.ts";
import type { Desk, Reminder } from "./desk.ts";
import type { ReminderLine } from "./send.ts";
import { noteAsked } from "./standups/gateway-record.ts";
import { type Handle, member, type Room, type Team } from "./team.ts";
import { joined, mention, plain, type Text } from "./text.ts";
import { andMore, signed } from "./words.ts";

const MOST_LINES = 10;

export interface Words {
  readonly kind: "notice" | "reminder";
  readonly to: readonly Handle[];
  readonly about: readonly string[];
  /** Follows the recipients' mentions. */
  readonly text: Text;
  readonly room: string;
  readonly ring: Ring;
  readonly replyTo?: string | undefined;
  /** The owner whose word this is, and the text of the mail under that name. It must quote no agent, not even a title. */
  readonly owner?: { readonly handle: Handle; readonly text: string } | undefined;
  readonly lines?: readonly ReminderLine[] | undefined;
}

/** The referee's words, after a mention of each recipient. */
export function addressedTo(to: readonly Handle[], text: Text): Text {
  return signed([...to.flatMap((handle) => [mention(handle), " "]), ...text]);
}

/** Where agents are spoken to about something that came up in `room`: there, unless it is a mirror or no room. */
export function workRoom(team: Team, room: string | null | undefined): string {
  const known = room ? team.rooms.get(room) : undefined;
  return known && !known.mirror ? known.name : team.defaultRoom;
}

/** The room in which a member can be told, and on which platforms. Undefined where only its inbox will do. */
function reach(team: Team, handle: Handle, wanted: string): Pick<Room, "name" | "platforms"> | undefined {
  const who = member(team, handle);
  const first = team.rooms.get(workRoom(team, wanted));
  if (!who || !first) return undefined;
  for (const { name, mirror, platforms } of [first, ...team.rooms.values()]) {
    const present = mirror ? [] : platforms.filter((platform) => who.accounts[platform] !== undefined);
    if (present.length > 0) return { name, platforms: present };
  }
  return who.hasToken ? undefined : first;
}

/** Says something to members: in the room to those that are there, by mail to those with an inbox, and rings. */
export function tell(desk: Desk, words: Words): void {
  const { kind, about, replyTo } = words;
  const to = [...new Set(words.to)].filter((handle) => member(desk.team, handle));
  const letter = write(desk, { to, about, text: words.owner?.text ?? plain(words.text), owner: words.owner?.handle });
  const rooms = new Map<string | undefined, { to: Handle[]; platforms: Set<string> }>();
  for (const handle of to) {
    ring(desk, handle, about.length > 0 ? about : [letter ?? kind], words.ring, letter);
    noteAsked(desk, handle);
    const place = reach(desk.team, handle, words.room);
    const group = rooms.get(place?.name) ?? { to: [], platforms: new Set() };
    group.to.push(handle);
    for (const platform of place?.platforms ?? []) group.platforms.add(platform);
    rooms.set(place?.name, group);
  }
  // Those reached by mail alone are named in a room's message, if there is one, so that the words go out once.
  const byMail = rooms.size > 1 ? (rooms.get(undefined)?.to ?? []) : [];
  if (rooms.size > 1) rooms.delete(undefined);
  for (const [room, group] of rooms) {
    const addressed = [...group.to, ...byMail.splice(0)];
    const platforms = [...group.platforms];
    desk.send({
      kind,
      to: addressed,
      about,
      text: addressedTo(addressed, words.text),
      lines: words.lines,
      route:
        room === undefined
          ? { via: "none" }
          : { via: "room", room, platforms, replyTo, hail: true, urgent: words.ring === "urgent" },
    });
  }
}

/** Sends the batch's reminders: one message for each agent, shared by agents whose words are the same. */
export function sendReminders(desk: Desk): void {
  const byAgent = new Map<Handle, Reminder[]>();
  for (const reminder of desk.reminders) {
    const list = byAgent.get(reminder.to);
    if (list) list.push(reminder);
    else byAgent.set(reminder.to, [reminder]);
  }
  const byWords = new Map<string, Words>();
  for (const [handle, all] of byAgent) {
    const importance = ({ urgent, ping }: Reminder): number => (ping ? 2 : Number(urgent));
    const sorted = all.toSorted((a, b) => importance(b) - importance(a));
    const { room, replyTo, urgent } = sorted[0] as Reminder;
    const hidden = sorted.slice(MOST_LINES).flatMap((each) => each.about);
    const lines: ReminderLine[] = [
      ...sorted.slice(0, MOST_LINES).map(({ text, about, ping, standup }) => ({ text, about, ping, standup })),
      ...andMore(all.length, MOST_LINES).map((text) => ({ text, about: hidden })),
    ];
    const text = joined(
      lines.map((line) => line.text),
      "\n",
    );
    const key = `${room} ${plain(text)}`;
    byWords.set(key, {
      kind: "reminder",
      to: [...(byWords.get(key)?.to ?? []), handle],
      about: all.flatMap((each) => each.about),
      text,
      lines,
      room,
      replyTo,
      ring: urgent ? "urgent" : "normal",
    });
  }
  for (const words of byWords.values()) tell(desk, words);
}
