import { joinList } from "../context/formatting.ts";
import { idsIn } from "../context/member-names.ts";
import type { MessageContext } from "../context/message-context.ts";
import { isRefusal } from "../core/refusal.ts";
import type { Message } from "../records/message.ts";
import { executeCommand, isCommand } from "./execute.ts";

const SAYS_ACK = /^\s*ack(?:nowledged?)?\W*$/i;

/** The command that a message is, if it is one of ours. Commands for other bots are just talk. */
export function commandIn({ text }: Pick<Message, "text">): string | undefined {
  return isCommand(text) ? text.trim() : undefined;
}

/** Carries out a command that was typed as a message. In a chat, a reaction is all the answer that a change needs. */
export function executeChatCommand(incoming: MessageContext, line: string): void {
  const { ctx, by, cause, message } = incoming;
  const directOn = message.chat?.direct ? message.chat.platform : undefined;
  const result = executeCommand(
    { ctx, by: by.handle, implied: incoming.repliedAbout, cause, directOn, writtenAt: incoming.at },
    line,
  );
  if (isRefusal(result)) return incoming.notify(result.message);
  if (result.changed) incoming.understood(undefined, "done");
  for (const id of result.changed ?? []) incoming.about.add(id);
  if (!result.changed || result.mustBeRead || !message.chat) incoming.notify(result.text);
}

/** An owner's reply to a page is its ruling. A bare "ok" rules on nothing, and so only acknowledges. */
export function applyPageReply(incoming: MessageContext): void {
  const { ctx, message, parsed } = incoming;
  const { text } = message;
  if (parsed.noise || SAYS_ACK.test(text)) return executeChatCommand(incoming, "/ack");
  const paged = incoming.repliedAbout.filter((id) => id.startsWith("I"));
  const open = paged.filter((id) => ctx.records.incidents.getOpen(id));
  const named = idsIn(text, "I").filter((id) => paged.includes(id));
  const meant = named.length > 0 ? named : open.length > 0 ? open : paged.slice(0, 1);
  const [id] = meant;
  if (meant.length > 1)
    return incoming.notify(
      `That page is about ${joinList(meant.slice(0, 5))}. Reply again, and name the one that you rule on.`,
    );
  executeChatCommand(incoming, `/resolve ${id} ${text.replace(/^\s*I\d+\b[\s:,]*/i, "")}`);
}
