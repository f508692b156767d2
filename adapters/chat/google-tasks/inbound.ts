import type { ChatMessage, ChatSender, ReadMark } from "../../../protocols/core/chat-event.ts";
import type { GoogleTask } from "./client.ts";
import type { Members } from "./platform.ts";
import { formatRef } from "./ref.ts";
import type { TaskMessage } from "./task-message.ts";

const EVERYONE = /^(?:all|everyone|\*)$/;

/** One room's list, and who writes in it. */
export interface RoomList {
  readonly room: string;
  readonly list: string;
  readonly members: Members;
}

/** A name without its decoration, or the remark or address after it. */
function bareName(typed: string): string {
  const name = typed.replace(/(?<=\S)\s?[(<].*$/s, "").replace(/^[\s@"'`[*]+(?=.)/, "");
  return (name.match(/^[^"'`\]*]+/)?.[0] ?? name).trim().normalize("NFC").toLowerCase();
}

/** The members that a name means: by label, else by handle, else by the initial of just one label. */
function membersNamed(name: string, members: Members): Members {
  const labelled = members.filter(({ account }) => bareName(account) === name);
  if (labelled.length > 0) return labelled;
  const handled = members.filter(({ handle }) => handle === name);
  if (handled.length > 0 || [...name].length !== 1) return handled;
  const initialled = members.filter(({ account }) => bareName(account).startsWith(name));
  return new Set(initialled.map(({ account }) => account)).size === 1 ? initialled : [];
}

export function senderOf({ from, marker }: TaskMessage, members: Members): ChatSender | undefined {
  const name = bareName((from || marker?.from || "").slice(0, 200));
  if (!name) return undefined;
  const [first, ...others] = membersNamed(name, members);
  if (!first) return { account: name, name, bot: true };
  return {
    account: first.account,
    name: first.account,
    bot: true,
    presumed: others.length === 0 ? first.handle : undefined,
    // Anybody on the account can write any label.
    unverified: first.role === "owner" || undefined,
  };
}

function recipientsOf({ to, marker }: TaskMessage, sender: ChatSender, members: Members): string[] {
  const names = (to || marker?.to || "").slice(0, 1000).split(/[,;&+/]|\sand\s|\s(?=@)/i);
  return names.map(bareName).flatMap((name) => {
    const others = members.filter(({ account }) => account !== sender.account);
    const found = EVERYONE.test(name) ? others : membersNamed(name, members);
    return found.length > 0 ? found.map(({ handle }) => handle) : name || [];
  });
}

/** The message in somebody else's task. There is none in a task that names no sender, or that has no words yet. */
export function messageOf(task: GoogleTask, parsed: TaskMessage, where: RoomList, at: number): ChatMessage | undefined {
  const { room, list, members } = where;
  const sender = senderOf(parsed, members);
  const text = parsed.body || parsed.subject;
  if (!sender || !text || parsed.key !== undefined) return undefined;
  return {
    type: "message",
    ref: formatRef({ list, id: task.id }),
    // Each task is its own thread, so that none is read as the continuation of another.
    place: { room, direct: false, thread: task.id, address: { list } },
    sender,
    text,
    at,
    // Google does not tell a new task from a changed one. The referee does, by the ref.
    editedAt: task.updated,
    missed: true,
    replyTo: parsed.replyTo ? formatRef({ list, id: parsed.replyTo }) : undefined,
    link: task.webViewLink,
    to: recipientsOf(parsed, sender, members),
    thread: parsed.thread || null,
  };
}

export function readMarkOf(list: string, { id, status, completed, updated }: GoogleTask): ReadMark | undefined {
  return status === "completed" ? { type: "read", ref: formatRef({ list, id }), at: completed ?? updated } : undefined;
}

/** Oldest first, and each before its replies: completing a task moves its only timestamp past theirs. */
export function sortMessages(messages: readonly ChatMessage[]): ChatMessage[] {
  const byRef = new Map(messages.map((message) => [message.ref, message]));
  const placed = new Map<string, ChatMessage>();
  for (const message of messages.toSorted((a, b) => a.at - b.at)) {
    const chain: ChatMessage[] = [];
    for (let each = byRef.get(message.ref); each; each = byRef.get(each.replyTo ?? "")) {
      byRef.delete(each.ref);
      chain.push(each);
    }
    for (const each of chain.reverse()) placed.set(each.ref, { ...each, at: Math.min(each.at, message.at) });
  }
  return [...placed.values()];
}
