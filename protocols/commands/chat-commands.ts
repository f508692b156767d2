import { joinList } from "../context/formatting.ts";
import { idsIn } from "../context/member-names.ts";
import type { MessageContext } from "../context/message-context.ts";
import { idsOfKind } from "../core/ids.ts";
import { isRefusal } from "../core/refusal.ts";
import { splitId } from "./arguments.ts";
import type { Command } from "./command.ts";
import { executeCommand } from "./execute.ts";

const SAYS_ACK = /^\s*ack(?:nowledged?)?\W*$/i;

/** Executes a command that came as a message, and answers its sender. Returns whether the command took effect. */
export function executeChatCommand(incoming: MessageContext, command: Command): boolean {
  const { ctx, by, cause, message } = incoming;
  const directOn = message.chat?.direct ? message.chat.platform : undefined;
  const context = { ctx, by: by.handle, implied: incoming.repliedAbout, cause, directOn, writtenAt: incoming.at };
  const result = executeCommand(context, command);
  if (isRefusal(result)) {
    incoming.notify(result.message);
    return false;
  }
  if (result.changed) incoming.understood(undefined, "done");
  for (const id of result.changed ?? []) incoming.about.add(id);
  if (!result.changed || result.mustBeRead || !message.chat) incoming.notify(result.text);
  return result.changed !== undefined;
}

/** An owner's reply to a page is its ruling. A bare "ok" only acknowledges. Returns whether it took effect. */
export function applyPageReply(incoming: MessageContext): boolean {
  const { ctx, message, parsed } = incoming;
  const text = message.text.trim();
  if (parsed.noise || SAYS_ACK.test(text)) return executeChatCommand(incoming, { type: "ack" });
  const paged = idsOfKind(incoming.repliedAbout, "incident");
  const open = paged.filter((id) => ctx.records.incidents.getOpen(id));
  const named = idsIn(text, "I").filter((id) => paged.includes(id));
  const meant = named.length > 0 ? named : open.length > 0 ? open : paged.slice(0, 1);
  const [id] = meant;
  if (meant.length > 1) {
    incoming.notify(
      `That page is about ${joinList(meant.slice(0, 5))}. Reply again, and name the one that you rule on.`,
    );
    return false;
  }
  // A leading id is left out only if it says which incident is meant. "I7 caused it" and "I1's disk" stay whole.
  const start = splitId(text, "I");
  const isLabel = start.id === id && /^I\d+(?:[\s:,]|\.?$)/i.test(text);
  return executeChatCommand(incoming, { type: "resolve", id, ruling: isLabel ? start.words : text });
}
