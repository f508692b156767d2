import type { Message } from "../messages/message.ts";
import type { Turn } from "../messages/turn.ts";
import { idsIn } from "../names.ts";
import { isRefusal } from "../refusal.ts";
import { listed } from "../words.ts";
import { carryOut, isCommand } from "./commands.ts";

const SAYS_ACK = /^\s*ack(?:nowledged?)?\W*$/i;

/** The command that a message is, if it is one of ours. Commands for other bots are just talk. */
export function commandIn({ text }: Pick<Message, "text">): string | undefined {
  return isCommand(text) ? text.trim() : undefined;
}

/** Carries out a command that was typed as a message. In a chat, a reaction is all the answer that a change needs. */
export function obeyIn(turn: Turn, command: string): void {
  const { desk, by, cause, message } = turn;
  const directOn = message.chat?.direct ? message.chat.platform : undefined;
  const outcome = carryOut(
    { desk, by: by.handle, implied: turn.repliedAbout, cause, directOn, writtenAt: turn.at },
    command,
  );
  if (isRefusal(outcome)) return turn.say(outcome.message);
  if (outcome.changed) turn.took(undefined, "done");
  for (const id of outcome.changed ?? []) turn.about.add(id);
  if (!outcome.changed || outcome.mustBeRead || !message.chat) turn.say(outcome.text);
}

/** An owner's reply to a page is its ruling. A bare "ok" rules on nothing, and so only acknowledges. */
export function answerPage(turn: Turn): void {
  const { desk, message, reading } = turn;
  const { text } = message;
  if (reading.noise || SAYS_ACK.test(text)) return obeyIn(turn, "/ack");
  const paged = turn.repliedAbout.filter((id) => id.startsWith("I"));
  const open = paged.filter((id) => desk.records.incidents.open(id));
  const named = idsIn(text, "I").filter((id) => paged.includes(id));
  const meant = named.length > 0 ? named : open.length > 0 ? open : paged.slice(0, 1);
  const [id] = meant;
  if (meant.length > 1)
    return turn.say(`That page is about ${listed(meant.slice(0, 5))}. Reply again, and name the one that you rule on.`);
  obeyIn(turn, `/resolve ${id} ${text.replace(/^\s*I\d+\b[\s:,]*/i, "")}`);
}
