import { isDeepStrictEqual } from "node:util";
import type { BlockAction, SlashCommand } from "@slack/bolt";
import type { ButtonPress, ChatMessage } from "../../../protocols/core/chat-event.ts";
import { messageText } from "./blocks.ts";
import type { Directory } from "./directory.ts";
import { readFiles } from "./files.ts";
import { isFinishedStream } from "./history.ts";
import type { MessageEvent, SlackMessage } from "./message.ts";
import { decodeTokens } from "./mrkdwn.ts";
import { formatRef, locate, toMicros } from "./ref.ts";

/** The other subtypes are Slack's own notices: joins, pins, topic changes and deletions. */
const USER_SUBTYPES = new Set(["bot_message", "thread_broadcast", "file_share", "me_message"]);

const instant = (microseconds: number): number => Math.floor(microseconds / 1000);

/** One version of a message, or nothing if it is our own or a notice. */
function readMessage(
  directory: Directory,
  channel: string,
  message: SlackMessage,
  channelType?: string,
): ChatMessage | undefined {
  if (!message.ts || (message.subtype && !USER_SUBTYPES.has(message.subtype)) || directory.isOurs(message))
    return undefined;
  const sender = directory.sender(message);
  if (!sender) return undefined;
  const location = locate(channel, message);
  const mentions: string[] = [];
  const text = messageText(message, (id, label) => {
    mentions.push(...directory.accountsOf(id));
    return directory.mentions(id, label);
  });
  // People call a bot by name before a command.
  const afterName = text.startsWith(directory.ownMention) ? text.slice(directory.ownMention.length) : "";
  return {
    type: "message",
    ref: formatRef(location),
    place: directory.place(location, channelType),
    sender,
    text: /^:?\s+[!/]\w/.test(afterName) ? afterName.slice(1).trimStart() : text,
    mentions,
    files: readFiles(message),
    at: instant(toMicros(message.ts)),
    editedAt: instant(toMicros(message.edited?.ts)) || undefined,
    streaming: message.streaming_state === "in_progress" || undefined,
    replyTo: location.root && formatRef({ channel, ts: location.root }),
    link: directory.link(location),
  };
}

/** A message from history, which was read for what changed after `since`, in microseconds. */
export function readFromHistory(
  directory: Directory,
  channel: string,
  raw: SlackMessage,
  since: number,
): ChatMessage | undefined {
  const message = readMessage(directory, channel, raw);
  if (!message) return undefined;
  // History does not say when a stream ended. With no time of edit, its final text would look like a redelivery.
  const editedAt = isFinishedStream(raw) ? Math.max(Date.now(), message.editedAt ?? 0) : message.editedAt;
  return { ...message, editedAt, missed: toMicros(raw.ts) > since, textChanged: toMicros(raw.edited?.ts) > since };
}

/** A live `message` event: a new message, or an edit. */
export function readEvent(directory: Directory, event: MessageEvent): ChatMessage | undefined {
  const { channel, channel_type, message, previous_message: previous } = event;
  if (event.subtype !== "message_changed") return readMessage(directory, channel, event, channel_type);
  if (!message) return undefined;
  const thread_ts = message.thread_ts ?? previous?.thread_ts;
  const current = readMessage(directory, channel, { ...message, thread_ts }, channel_type);
  if (!current) return undefined;
  // A link preview or a new reply also "changes" a message, which may be far older than anything we stored.
  const before = previous && readMessage(directory, channel, previous);
  const sameFiles = isDeepStrictEqual(before?.files, current.files);
  if (
    sameFiles &&
    before?.text === current.text &&
    before.streaming === current.streaming &&
    before.editedAt === current.editedAt
  )
    return undefined;
  // A stream's steps set no `edited`, and its time may be in whole seconds.
  return {
    ...current,
    previousText: before?.text,
    textChanged: before && before.text !== current.text,
    editedAt: Math.max(instant(toMicros(event.event_ts ?? event.ts)), current.editedAt ?? current.at),
  };
}

function buttonPressOf(directory: Directory, user: string, id: string, command: string): ButtonPress | undefined {
  const sender = directory.sender({ user });
  return sender && { type: "button", id, sender, command };
}

export function readAction(directory: Directory, body: BlockAction, envelope: string): ButtonPress | undefined {
  const [action] = body.actions;
  if (!action || !("value" in action) || !action.value) return undefined;
  const id = `${body.user.id}:${action.action_ts ?? body.trigger_id ?? envelope}:${action.value}`;
  return buttonPressOf(directory, body.user.id, id, action.value);
}

/** `/watchbill ack I1` is `/ack I1`. A team may also register `/ack` itself. */
export function readCommand(directory: Directory, body: SlashCommand, envelope: string): ButtonPress | undefined {
  const words = decodeTokens(body.text ?? "", directory.mentions).trim();
  const command = body.command.startsWith("/watchbill")
    ? `/${words.replace(/^[!/]/, "") || "help"}`
    : `${body.command} ${words}`.trim();
  return buttonPressOf(directory, body.user_id, `${body.user_id}:${body.trigger_id ?? envelope}`, command);
}
