import { commandIn } from "../commands/spoken.ts";
import { relay } from "../conversations/relay.ts";
import { threadRefusal } from "../conversations/threads.ts";
import type { Desk } from "../desk.ts";
import type { Reading } from "../grammar/statement.ts";
import { mirrorStrangerSos } from "../incidents/sos.ts";
import { rationed } from "../mirror/mirror.ts";
import { noteUnapplied } from "../standups/gateway-lines.ts";
import { type Instant, member } from "../team.ts";
import { code } from "../text.ts";
import { listed } from "../words.ts";
import { answer, hint, reply } from "./answer.ts";
import { applyMessage } from "./apply.ts";
import { type ChatOrigin, type Message, settlingOf } from "./message.ts";
import { SOS_WAS_CUT } from "./oversize.ts";
import { readingOf } from "./readings.ts";
import { earlierReply, replyKey } from "./retries.ts";

/** The message set to be applied once its text, changed at `changedAt`, has been still for a while. */
export function unsettled({ team, now }: Desk, message: Message, changedAt: Instant, streaming = false): Message {
  const { settle, settleAtMost } = team.rules;
  const latest = message.settling?.latest ?? now + settleAtMost;
  const settling = {
    at: streaming ? latest : Math.min(now + settle, latest),
    latest,
    late: now - changedAt > settle + 1000,
  };
  return message.settling || message.chat?.changedAt === changedAt
    ? { ...message, settling }
    : { ...message, settling, chat: { ...(message.chat as ChatOrigin), changedAt } };
}

/** Applies a message whose wait is over. In a catch-up, one that was written earlier but arrived later goes first. */
export function fireMessage(desk: Desk, message: Message): void {
  const written = (each: Message): Instant => each.chat?.changedAt ?? each.at;
  // Looking a little way is enough: what lies further on is in order, or is fetched when its own turn comes.
  const late = desk.records.messages.list(settlingOf.late, 500);
  settleMessage(
    desk,
    late.reduce((first, each) => (written(each) < written(first) ? each : first), message),
  );
}

export function settleMessage(desk: Desk, waiting: Message): void {
  const { records, team, now } = desk;
  const chat = waiting.chat as ChatOrigin;
  const message = { ...waiting, settling: undefined, chat: { ...chat, applied: true } };
  const by = message.role === "stranger" ? undefined : member(team, message.from);
  const reading = readingOf(desk, message.text, by?.handle);
  // Deadlines that wait on a backlog are looked at again once, after the last of it.
  const [next] = records.messages.list(settlingOf.late, 2).filter(({ id }) => id !== waiting.id);
  if (!next?.settling || next.settling.at > now) records.recall();
  if (!by) return settleStranger(desk, message, reading);

  const first = !chat.applied;
  const key = first && message.replyTo !== undefined ? replyKey(by.handle, message.replyTo, message.text) : undefined;
  if (key && earlierReply(desk, key)) {
    desk.note(message.id, "message.retry", "the same reply as an earlier one, so nothing more was done");
    if (message.role !== "shared") noteUnapplied(desk, by.handle, message.text, reading, chat.changedAt);
    return void records.messages.put(message);
  }
  if (key) records.once.put({ id: key, at: now });

  const unlisted = message.room === null && !chat.direct;
  const unsure = message.role === "shared";
  const statements =
    unlisted || unsure || chat.cut ? reading.statements.filter(({ type }) => type === "sos") : reading.statements;
  if (unsure && statements.length < reading.statements.length) {
    hint(
      desk,
      message,
      by.handle,
      `Nothing has changed: ${listed(chat.senders)} share this account, so open each message with your name in square brackets.`,
    );
  }
  // What has been written in a chat cannot be refused, so it counts outside a thread that takes no entry from it.
  const barred = first && message.thread !== undefined ? threadRefusal(desk, message.thread, by) : undefined;
  const placed = barred ? { ...message, thread: undefined } : message;
  const { turn } = applyMessage(desk, by, placed, { ...reading, statements }, first);
  if (chat.cut) turn.say(SOS_WAS_CUT);
  if (barred) turn.say(`Your message was delivered outside its thread. ${barred.message}`);
  // A message that ran out of time is still being written, and its loose ends are no mistake.
  answer(turn, waiting.settling?.at !== waiting.settling?.latest);
}

function settleStranger(desk: Desk, message: Message, { statements, noise }: Reading): void {
  const sos = statements.find(({ type }) => type === "sos");
  const command = commandIn(message);
  if (sos && message.room !== null) mirrorStrangerSos(desk, message, sos);
  // Somebody who is setting Watchbill up needs their id, and has no other easy way to get it.
  if (message.chat?.direct && /^\/(?:whoami|start)\b/i.test(command ?? "") && rationed(desk, "stranger-whoami", 5000)) {
    reply(desk, message, "notice", [
      "You are not on the roster. Your account is ",
      code(`${message.chat.platform}: ${message.chat.account}`),
      ".",
    ]);
  }
  const relayed = noise === null && !command && relay(desk, message, false);
  desk.records.messages.put(relayed ? { ...message, relayed } : message);
}
