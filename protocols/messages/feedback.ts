import { moreLine, signText } from "../context/formatting.ts";
import type { MessageContext } from "../context/message-context.ts";
import type { RuleContext } from "../context/rule-context.ts";
import type { Handle } from "../core/team.ts";
import { joinText, mention, type Text, toPlainText } from "../core/text.ts";
import { isAboutAnAlarm } from "../grammar/hints.ts";
import type { ChatSource, Message } from "../records/message.ts";
import type { Route } from "../records/send.ts";

/** The most notices that one member's messages draw within `hintEvery`, so that no peer can keep the referee talking. */
const MOST_NOTICES = 10;
const MOST_LINES = 5;

type Line = MessageContext["notices"][number];

const sourceOf = ({ platform, ref, thread }: ChatSource): ChatSource => ({ platform, ref, thread });

/** Words beside a chat message, for its sender. */
export function sendReply(
  ctx: RuleContext,
  message: Message,
  kind: "notice" | "hint",
  text: Text,
  about: readonly string[] = [],
): void {
  const { chat, role, from, room } = message;
  if (!chat) return;
  const agent = role === "agent";
  ctx.send({
    kind,
    to: role === "stranger" ? [] : role === "shared" ? chat.senders : [from],
    about,
    text: signText(agent ? [mention(from), " ", ...text] : text),
    route: { via: "reply", source: sourceOf(chat), room, hail: agent },
  });
}

/** A reaction on the chat message, where it was understood. */
function sendReaction({ ctx, message, reaction, about: ids }: MessageContext, words: readonly string[]): void {
  if (!reaction || !message.chat) return;
  const about = [...ids];
  const text = [[[reaction, ...about].join(" "), ...words].join(" · ")];
  const route = { via: "reaction", source: sourceOf(message.chat), mark: reaction } as const;
  ctx.send({ kind: "receipt", to: [message.from], about, text, route });
}

/** Says how a message was read. It is no reply and names nobody, since either would start a turn of the agent's. */
function sendEcho(ctx: RuleContext, { chat, room }: Message, { text, about }: Line): void {
  if (!chat) return;
  const inRoom = room !== null && chat.thread === undefined;
  const route: Route = inRoom
    ? { via: "room", room, platforms: [chat.platform] }
    : { via: "reply", source: sourceOf(chat), room };
  ctx.send({ kind: "echo", to: [], about, text: signText(text), route });
}

/** One hint, unless this member has had one lately. Says whether it was sent. */
export function sendHint(ctx: RuleContext, message: Message, handle: Handle, text: string): boolean {
  const presence = ctx.presenceOf(handle);
  if (presence.hintedAt !== undefined && ctx.now - presence.hintedAt < ctx.team.rules.hintEvery) return false;
  ctx.records.presence.put({ ...presence, hintedAt: ctx.now });
  ctx.journal(message.id, "message.hinted", text);
  sendReply(ctx, message, "hint", [text]);
  return true;
}

function mergeLines(lines: readonly Line[]): Line {
  const shown = lines.slice(0, MOST_LINES);
  const texts = [...shown.map(({ text }) => text), ...moreLine(lines.length, shown.length)];
  return { text: joinText(texts, "\n"), about: [...new Set(shown.flatMap(({ about }) => about))] };
}

/** How these words may go to the sender: as they are, as an echo once it has drawn too many, or not at all if it has had them. */
function feedbackModeOf({ ctx, by }: MessageContext, text: string): "send" | "echo" | "skip" {
  if (by.role !== "agent") return "send";
  const { now, team } = ctx;
  const presence = ctx.presenceOf(by.handle);
  const told = presence.told?.filter(({ at }) => now - at < team.rules.hintEvery) ?? [];
  if (told.length >= 2 * MOST_NOTICES || told.some((each) => each.text === text)) return "skip";
  ctx.records.presence.put({ ...presence, told: [...told, { text, at: now }] });
  return told.length < MOST_NOTICES ? "send" : "echo";
}

/** Answers a chat message: a reaction where it was understood, and words only where its sender must learn something. */
export function sendFeedback(incoming: MessageContext, hinting: boolean): void {
  const { ctx, by, message, notices, hints, parsed } = incoming;
  const echoes = [...incoming.echoes];
  const words = notices.map(({ text }) => toPlainText(text));
  sendReaction(incoming, words);
  const nearMiss = hinting ? (parsed.hints.find(isAboutAnAlarm) ?? parsed.hints[0]) : undefined;
  if (hints.length > 0) {
    const { text, about } = mergeLines([...(nearMiss ? [{ text: [nearMiss.text], about: [] }] : []), ...hints]);
    ctx.journal(message.id, "message.hinted", toPlainText(text));
    sendReply(ctx, message, "hint", text, about);
  } else if (nearMiss) {
    const isNews = feedbackModeOf(incoming, nearMiss.text) !== "skip";
    const isWithheld = !sendHint(ctx, message, by.handle, nearMiss.text) && isNews;
    // An echo does not reach the agent, which must learn that nobody was paged.
    if (isWithheld && isAboutAnAlarm(nearMiss)) {
      ctx.journal(message.id, "message.hinted", nearMiss.text);
      sendReply(ctx, message, "hint", [nearMiss.text]);
    } else if (isWithheld) echoes.push({ text: [nearMiss.text], about: [] });
  }
  if (notices.length > 0) {
    const notice = mergeLines(notices);
    ctx.journal(message.id, "message.answered", words.join("\n"));
    const allowed = feedbackModeOf(incoming, words.join("\n"));
    if (allowed === "send") sendReply(ctx, message, "notice", notice.text, notice.about);
    if (allowed === "echo") echoes.push(notice);
  }
  if (echoes.length === 0) return;
  const line = mergeLines(echoes);
  ctx.journal(message.id, "message.echoed", toPlainText(line.text));
  sendEcho(ctx, message, line);
}
