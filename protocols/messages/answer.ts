import type { Mark } from "../chat-event.ts";
import type { Desk } from "../desk.ts";
import type { Handle } from "../team.ts";
import { joined, mention, plain, type Text } from "../text.ts";
import { andMore, signed } from "../words.ts";
import type { Message, Source } from "./message.ts";
import type { Turn } from "./turn.ts";

/** The most notices that one member's messages draw within `hintEvery`, so that no peer can keep the referee talking. */
const MOST_NOTICES = 10;
const MOST_LINES = 5;

type Line = Turn["notes"][number];

const sourceOf = ({ platform, ref, thread }: Source): Source => ({ platform, ref, thread });

/** Words beside a chat message, for its sender. */
export function reply(
  desk: Desk,
  message: Message,
  kind: "notice" | "hint",
  text: Text,
  about: readonly string[] = [],
): void {
  const { chat, role, from, room } = message;
  if (!chat) return;
  const agent = role === "agent";
  desk.send({
    kind,
    to: role === "stranger" ? [] : role === "shared" ? chat.senders : [from],
    about,
    text: signed(agent ? [mention(from), " ", ...text] : text),
    route: { via: "reply", source: sourceOf(chat), room, hail: agent },
  });
}

/** A reaction on a chat message. */
function receipt(
  desk: Desk,
  message: Message,
  mark: Mark,
  about: readonly string[],
  words: readonly string[] = [],
): void {
  if (!message.chat) return;
  const text = [[[mark, ...about].join(" "), ...words].join(" · ")];
  desk.send({
    kind: "receipt",
    to: [message.from],
    about,
    text,
    route: { via: "reaction", source: sourceOf(message.chat), mark },
  });
}

/** Says how a message was read. It is no reply and names nobody, since either would start a turn of the agent's. */
function echo(desk: Desk, { chat, room }: Message, { text, about }: Line): void {
  if (!chat) return;
  const inRoom = room !== null && chat.thread === undefined;
  desk.send({
    kind: "echo",
    to: [],
    about,
    text: signed(text),
    route: inRoom ? { via: "room", room, platforms: [chat.platform] } : { via: "reply", source: sourceOf(chat), room },
  });
}

/** One hint, unless this member has had one lately. Says whether it was sent. */
export function hint(desk: Desk, message: Message, handle: Handle, text: string): boolean {
  const presence = desk.presence(handle);
  if (presence.hintedAt !== undefined && desk.now - presence.hintedAt < desk.team.rules.hintEvery) return false;
  desk.records.presence.put({ ...presence, hintedAt: desk.now });
  desk.note(message.id, "message.hinted", text);
  reply(desk, message, "hint", [text]);
  return true;
}

function together(lines: readonly Line[]): Line {
  const shown = lines.slice(0, MOST_LINES);
  const texts = [...shown.map(({ text }) => text), ...andMore(lines.length, shown.length)];
  return { text: joined(texts, "\n"), about: [...new Set(shown.flatMap(({ about }) => about))] };
}

/** How these words may go to the sender: as they are, as an echo once it has drawn too many, or not at all if it has had them. */
function allowance({ desk, by }: Turn, text: string): "send" | "echo" | "skip" {
  if (by.role !== "agent") return "send";
  const { now, team } = desk;
  const presence = desk.presence(by.handle);
  const told = presence.told?.filter(({ at }) => now - at < team.rules.hintEvery) ?? [];
  if (told.length >= 2 * MOST_NOTICES || told.some((each) => each.text === text)) return "skip";
  desk.records.presence.put({ ...presence, told: [...told, { text, at: now }] });
  return told.length < MOST_NOTICES ? "send" : "echo";
}

/** Answers a chat message: a reaction where it was understood, and words only where its sender must learn something. */
export function answer(turn: Turn, hinting: boolean): void {
  const { desk, by, message, notes, hints, mark, reading } = turn;
  const echoes = [...turn.echoes];
  const words = notes.map(({ text }) => plain(text));
  if (mark) receipt(desk, message, mark, [...turn.about], words);
  const [nearMiss] = hinting ? reading.hints : [];
  if (hints.length > 0) {
    const { text, about } = together([...(nearMiss ? [{ text: [nearMiss.text], about: [] }] : []), ...hints]);
    desk.note(message.id, "message.hinted", plain(text));
    reply(desk, message, "hint", text, about);
  } else if (nearMiss) {
    const isNews = allowance(turn, nearMiss.text) !== "skip";
    if (!hint(desk, message, by.handle, nearMiss.text) && isNews) echoes.push({ text: [nearMiss.text], about: [] });
  }
  if (notes.length > 0) {
    const notice = together(notes);
    desk.note(message.id, "message.answered", words.join("\n"));
    const allowed = allowance(turn, words.join("\n"));
    if (allowed === "send") reply(desk, message, "notice", notice.text, notice.about);
    if (allowed === "echo") echoes.push(notice);
  }
  if (echoes.length === 0) return;
  const line = together(echoes);
  desk.note(message.id, "message.echoed", plain(line.text));
  echo(desk, message, line);
}
