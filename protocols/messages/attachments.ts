import type { Command } from "../commands/command.ts";
import { truncate } from "../context/formatting.ts";
import type { MessageContext } from "../context/message-context.ts";
import type { RuleContext } from "../context/rule-context.ts";
import type { ChatFile, ChatMessage } from "../core/chat-event.ts";
import { MAX_FILES, UNKNOWN_TYPE } from "../core/files.ts";
import { idsOfKind } from "../core/ids.ts";
import { maskSecrets } from "../core/secrets.ts";
import type { Handle, Team } from "../core/team.ts";
import { type Attachment, hasFiles } from "../records/attachment.ts";
import type { Message } from "../records/message.ts";
import { keepHandoffFiles } from "../tasks/handoff-files.ts";
import { union } from "../visibility/private-messages.ts";
import { isPrivate } from "../visibility/readers.ts";
import { parseCached } from "./parse-cache.ts";
import { deliverToRecipients } from "./recipients.ts";

const LONGEST_NAME = 200;
const MEDIA_TYPE = /^[a-z]{1,20}\/[a-z0-9][a-z0-9.+_-]{0,99}$/;
/** Line breaks, other control characters, halves of a character, and the marks that make a name read backwards. */
const NOT_IN_A_NAME = /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\p{Bidi_Control}]+/gu;

/** The sender chooses a file's name and type, so neither is stored or shown as it came. */
export function describeFile(
  { secrets }: Team,
  { name = "", type = "", size }: Omit<ChatFile, "id">,
): Pick<Attachment, "name" | "type" | "size"> {
  const bareType = maskSecrets(type, secrets).replace(/;.*/s, "").trim().toLowerCase();
  return {
    name: truncate(maskSecrets(name, secrets).replace(NOT_IN_A_NAME, " ").trim(), LONGEST_NAME) || "file",
    type: MEDIA_TYPE.test(bareType) ? bareType : UNKNOWN_TYPE,
    size: Number.isSafeInteger(size) && Number(size) >= 0 ? size : undefined,
  };
}

/** A name, a type and a size prove nothing, since the sender can give another file the same. */
const isSameFile = (a: Attachment, b: Attachment): boolean =>
  a.post === b.post && (a.stableId ?? a.id) === (b.stableId ?? b.id);

/**
 * A message's list of files once a post, or a new version of one, is part of it. Gives `earlier` itself where nothing
 * changes, as for a version that says nothing of files.
 */
export function mergeFiles(team: Team, earlier: Message["attachments"], event: ChatMessage): Message["attachments"] {
  if (!event.files) return earlier;
  const given = event.files
    .slice(0, MAX_FILES)
    .map((file) => ({ id: file.id, stableId: file.stableId, post: event.ref, ...describeFile(team, file) }));
  const kept = (earlier ?? []).map((file) => {
    const isGone = file.post === event.ref && !file.removed && !given.some((each) => isSameFile(each, file));
    return isGone ? { ...file, removed: true } : file;
  });
  const added = given.filter((file) => !kept.some((each) => !each.removed && isSameFile(each, file)));
  const merged = [...kept, ...added].slice(0, MAX_FILES);
  return merged.every((file, i) => file === earlier?.[i]) ? earlier : merged;
}

/** Whether, with these files, the message has one that its recipients have not been told of. */
export function hasNewFiles(message: Message, attachments: Message["attachments"] = []): true | undefined {
  const isWaiting = message.settling !== undefined && message.chat?.newFiles === true;
  return isWaiting || attachments.length > (message.attachments?.length ?? 0) || undefined;
}

/**
 * Whom a file with no words is for, where it follows a message of the same sender: that message's recipients. A
 * platform may send an album as one message for each photo, and only one of them has the caption.
 */
export function recipientsOfBareFile(
  ctx: RuleContext,
  { text, files, replyTo }: ChatMessage,
  previous: Message | undefined,
): Handle[] | undefined {
  if (!previous || isPrivate(previous) || !files?.length || text.trim() !== "" || replyTo !== undefined)
    return undefined;
  const { mentions, everyone } = parseCached(ctx, previous.text, previous.from);
  const named = union(previous.to, previous.addressed ?? [], everyone ? [...ctx.team.agents.keys()] : mentions);
  const others = named.filter((handle) => handle !== previous.from);
  return others.length > 0 ? others : undefined;
}

/** The commands whose words are meant for an agent. */
const FOR_AGENTS: ReadonlySet<Command["type"]> = new Set(["task", "resolve", "approve", "deny"]);

/**
 * A command, or a reply to a page, reaches no inbox by itself. One with a file goes to the agents of the one task or
 * incident that it is about. Gives the message's new `to`.
 */
export function deliverOwnersFiles(incoming: MessageContext, command: Command | undefined): Message["to"] {
  const { ctx, message, about } = incoming;
  if (!hasFiles(message) || !message.chat?.newFiles || (command && !FOR_AGENTS.has(command.type))) return message.to;
  // Words that had no effect are not passed on, since an agent could take a refused "ok" for an approval.
  const ids = about.size === 0 && message.text.trim() === "" ? incoming.repliedAbout : about;
  const isTask = command?.type === "task";
  const [id, another] = isTask ? idsOfKind([...message.about, ...ids], "task") : idsOfKind(ids, "incident");
  if (id === undefined || another !== undefined) return message.to;
  const { tasks, incidents } = ctx.records;
  if (isTask) keepHandoffFiles(incoming, id);
  const agents = isTask ? [tasks.get(id)?.assignee ?? []].flat() : incidents.get(id)?.parties;
  for (const agent of agents ?? []) incoming.addRecipient(agent, "normal");
  return deliverToRecipients(incoming).to;
}
