import { answerPage, commandIn, obeyIn } from "../commands/spoken.ts";
import { watchForLoops } from "../conversations/loops.ts";
import { relay } from "../conversations/relay.ts";
import { enterThread } from "../conversations/threads.ts";
import type { Desk } from "../desk.ts";
import type { Reading, Statement } from "../grammar/statement.ts";
import { hasSos } from "../incidents/sos.ts";
import { withinLimits } from "../limits/admission.ts";
import type { Refusal } from "../refusal.ts";
import { judgeAuthor } from "../standups/gateway-lines.ts";
import { type Handle, type Member, member } from "../team.ts";
import { audienceOf, explicitRecipients, keepWithin, tellIfShownInRoom } from "../visibility/private-messages.ts";
import { checkpoint, restrictRecords } from "../visibility/restricting.ts";
import { followUp } from "./follow-up.ts";
import type { Message } from "./message.ts";
import { deliverToRecipients } from "./recipients.ts";
import { applyStatements } from "./statements.ts";
import { Turn } from "./turn.ts";

/** Whether a statement asks nothing of those whom it only mentions. */
function isQuiet({ type, fields }: Statement): boolean {
  return (
    type === "report" ||
    type === "standup" ||
    type === "away" ||
    (type === "handoff" && (fields.priority === "P4" || fields.priority === "P5"))
  );
}

/** Whom the message names: beside its text, in it, or by replying to them. */
function namedBy({ desk, by, message, reading, replied }: Turn): Handle[] {
  const author = replied?.role === "agent" || replied?.role === "owner" ? [replied.from] : [];
  const next = message.next === undefined ? [] : [message.next];
  const named = new Set([...(message.addressed ?? []), ...next, ...reading.mentions, ...author]);
  return [...named].filter((handle) => handle !== by.handle && member(desk.team, handle));
}

/**
 * Applies a member's message, or a new version of one, and stores it: its statements, then its delivery to inboxes,
 * doorbells and the room's other platforms. The caller answers the sender from the turn.
 */
export function applyMessage(
  desk: Desk,
  by: Member,
  message: Message,
  parsed: Reading,
  first: boolean,
): { turn: Turn; stored: Message; refusal?: Refusal } {
  const reading = judgeAuthor(desk, message, parsed);
  const turn = new Turn(desk, by, message, reading);
  const { noise, statements } = reading;

  const sos = hasSos(reading);
  const command = sos && by.role !== "owner" ? undefined : commandIn(message);
  if (command || (message.chat?.answers?.page && by.role === "owner")) {
    // A command is carried out once, though one that was refused may be mended by an edit.
    if (!message.obeyed && command) obeyIn(turn, command);
    else if (!message.obeyed) answerPage(turn);
    const obeyed = message.obeyed || turn.mark !== undefined || undefined;
    return {
      turn,
      stored: desk.records.messages.put({ ...message, obeyed, about: [...message.about, ...turn.about] }),
    };
  }

  const before = checkpoint(desk);
  const applied = statements.length > 0 ? applyStatements(turn, withinLimits(turn, statements)) : message.applied;
  // A message that a limit refuses whole reaches nobody. One that is already in a chat is kept, so that an edit can mend it.
  if (turn.overLimit && !turn.mark) {
    const stored = message.chat ? desk.records.messages.put({ ...message, applied }) : message;
    return { turn, stored, refusal: turn.overLimit };
  }
  const audience = audienceOf(turn);
  const named = namedBy(turn).filter((handle) => audience?.includes(handle) ?? true);
  if (first && message.thread !== undefined) enterThread(turn, message.thread, explicitRecipients(turn));
  // A streamed message often starts as a placeholder, so its first real words count as its arrival.
  const wasNoise = message.noise !== undefined;
  followUp(turn, named, first || wasNoise);
  const loop = watchForLoops(turn, named, first || (wasNoise && message.noise !== "ack" && noise !== message.noise));

  const quiet = noise !== null || (statements.length > 0 && statements.every(isQuiet));
  const everyone = reading.everyone && !statements.some(({ type }) => type === "handoff");
  for (const handle of everyone ? [...named, ...desk.team.agents.keys()] : named) {
    // An edit rings only those whom it newly names, or to whom it changed something.
    if (!turn.recipients.has(handle))
      turn.address(handle, quiet || (!wasNoise && message.to.includes(handle)) ? "none" : sos ? "urgent" : "normal");
  }
  restrictRecords(turn, before, audience);
  keepWithin(turn, audience, first);
  const settled: Message = {
    ...message,
    ...deliverToRecipients(turn, loop.stopped),
    applied,
    noise: noise ?? undefined,
  };
  const relayed = noise === null && !loop.all && relay(desk, settled, sos);
  if (relayed) tellIfShownInRoom(turn, settled);
  return { turn, stored: desk.records.messages.put(relayed ? { ...settled, relayed } : settled) };
}
