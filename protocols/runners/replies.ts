import { quote } from "../context/formatting.ts";
import { namesOf } from "../context/member-names.ts";
import type { MessageContext } from "../context/message-context.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { isRefusal, type Refusal, refuse } from "../core/refusal.ts";
import { maskSecrets } from "../core/secrets.ts";
import { type Handle, hasInbox, memberOf } from "../core/team.ts";
import { parse } from "../grammar/parse.ts";
import type { ParsedMessage } from "../grammar/statement.ts";
import { type PostRequest, postMessage } from "../messages/api-post.ts";
import { sendReply } from "../messages/feedback.ts";
import { heldGroup } from "../records/held-statement.ts";
import { inboxEntryId } from "../records/inbox.ts";
import type { Runner, Turn } from "../records/runner.ts";
import { isQuestion } from "../rulings/owner-questions.ts";
import { splitMarker } from "./reply-text.ts";
import { heldRunner } from "./reports.ts";

const MOST_NOTES = 20;
const GOES_ON = new Set(["handling", "report", "handoff"]);
const LEADING_MENTIONS = /^(?:@\S+\s+)+/;
const ASKS_FOR_WORDS =
  /\b(?:tell (?:me|us)|let (?:me|us) know (?:wh|how)|(?:reply|answer|respond) with|please (?:confirm|reply|answer))/i;
/** Other ways to write NO_REPLY, unlike "Empty" or "Nothing to report". */
const DECLINES = /reply|response|skip|silen|heartbeat|(?:stay|remain)\w* quiet|says|to (?:add|say)|^\P{L}*$/iu;

/** Keeps words for the agent's next prompt. With `needsTurn` they start one, unless only such words started this one. */
export function addNotes(
  ctx: RuleContext,
  handle: Handle,
  turn: Turn,
  notes: readonly string[],
  needsTurn: boolean,
): void {
  if (notes.length === 0) return;
  const runner = ctx.records.runners.getOpen(handle) as Runner;
  const notesPlace = needsTurn && !turn.forNotes ? turn.place : runner.notesPlace;
  ctx.records.runners.put({ ...runner, notes: [...runner.notes, ...notes].slice(0, MOST_NOTES), notesPlace });
}

/** Whether a member asked the agent something in this turn, so that even "OK" or "Empty" is an answer. */
function wasAsked({ records }: RuleContext, handle: Handle, turn: Turn): boolean {
  return records.messages.getAll(turn.messages).some((message) => {
    if (!message || message.role === "referee" || !records.inbox.getOpen(inboxEntryId(handle, message.id))?.wakes)
      return false;
    return isQuestion(message.text.replace(LEADING_MENTIONS, "")) || ASKS_FOR_WORDS.test(message.text);
  });
}

/** The words of a reply that are to be posted, if any. `isAnswer` is set for words that would otherwise count as noise. */
function wordsToPost(
  ctx: RuleContext,
  handle: Handle,
  turn: Turn,
  written: string,
): { text: string; parsed: ParsedMessage; isAnswer: boolean } | undefined {
  const { text, isMarked, onlyRemarks } = splitMarker(written);
  if (text === "") return undefined;
  const parsed = parse(text, namesOf(ctx), handle);
  const { noise, statements, hints } = parsed;
  // An "ok" can answer a question of the referee's.
  if (noise === "ack" && ctx.records.held.count(heldGroup.sender(handle)) > 0) return { text, parsed, isAnswer: false };
  const isBare = noise === "ack" || noise === "silence";
  const mayAnswer = noise === "ack" || (noise === "silence" && !isMarked && !DECLINES.test(text));
  if (mayAnswer && wasAsked(ctx, handle, turn)) return { text, parsed, isAnswer: true };
  if (isBare) return undefined;
  if (!onlyRemarks || statements.length + hints.length > 0) return { text, parsed, isAnswer: false };
  addNotes(ctx, handle, turn, [`${quote(text, 200)} was not posted, since it came with NO_REPLY.`], false);
  return undefined;
}

function addressOf(ctx: RuleContext, turn: Turn, { statements }: ParsedMessage): Omit<PostRequest, "text"> {
  const { room, thread, direct } = turn.place;
  const askers = turn.askers.filter((each) => memberOf(ctx.team, each));
  const replied = ctx.records.messages.getAll([turn.replyTo ?? direct ?? []].flat())[0];
  // A reply wakes the member whom it answers. Tags that go on with the work must cost that member no turn.
  const followsResult = replied?.applied?.every(({ type }) => type === "done");
  const goesOn = statements.length > 0 && (followsResult || statements.every(({ type }) => GOES_ON.has(type)));
  const replyTo = goesOn && askers.length === 0 && direct === undefined ? undefined : replied?.id;
  const place = { room: ctx.team.rooms.has(room ?? "") ? room : undefined, thread, direct: direct !== undefined };
  return { ...place, replyTo, to: askers.length > 1 ? askers : undefined };
}

/** A direct message from somebody with no inbox is answered in the same chat. */
function answerInChat(ctx: RuleContext, handle: Handle, direct: string, text: string): void {
  const asked = ctx.records.messages.get(direct);
  if (!asked || hasInbox(ctx.team, asked.from)) return;
  sendReply(ctx, asked, "notice", [`${handle} answers: ${quote(maskSecrets(text, ctx.team.secrets), 3000)}`]);
}

/** Posts what the model wrote where its messages came from, and keeps the referee's answer for its next prompt. */
export function postReply(ctx: RuleContext, handle: Handle, turn: Turn, written: string): void {
  const words = wordsToPost(ctx, handle, turn, written);
  if (!words) return;
  const { text, parsed, isAnswer } = words;
  let needsTurn = false;
  const onApplied = (incoming: MessageContext): void => {
    needsTurn = incoming.notices.length + incoming.hints.length + incoming.parsed.hints.length > 0;
  };
  const address = addressOf(ctx, turn, parsed);
  const receipt = postMessage(ctx, handle, { text, isAnswer, ...address }, onApplied);
  if (!isRefusal(receipt)) {
    if (turn.place.direct !== undefined) answerInChat(ctx, handle, turn.place.direct, text);
    return addNotes(ctx, handle, turn, receipt.notes, needsTurn);
  }
  ctx.journal(handle, "runner.reply-refused", `its reply was not posted (${receipt.refused})`, { by: handle });
  // A thread may have stopped. The next reply then goes to the last sender alone.
  const isBarred = address.thread !== undefined && address.replyTo !== undefined && receipt.refused !== "too-large";
  const next = isBarred ? { ...turn, place: { direct: address.replyTo } } : turn;
  addNotes(ctx, handle, next, [`Your last reply was not posted. ${receipt.message}`], true);
}

/**
 * Takes what the model wrote before a tool call, and says whether it was posted. Only a text with a tag is, so that a
 * HANDLING or an SOS is on time. A DONE waits until the turn has succeeded. A repeat of `part` posts nothing.
 */
export function postPart(
  ctx: RuleContext,
  handle: Handle,
  request: { readonly process: string; readonly turn: number; readonly part: number; readonly text: string },
): { posted: boolean } | Refusal {
  const runner = heldRunner(ctx, handle, request.process);
  if (isRefusal(runner)) return runner;
  const { turn } = runner;
  if (turn?.number !== request.turn) return refuse("stale", "That turn has ended.");
  if (request.part <= turn.parts) return { posted: true };
  const types = parse(request.text, namesOf(ctx), handle).statements.map(({ type }) => type);
  if (types.length === 0 || (types.includes("done") && !types.includes("sos"))) return { posted: false };
  ctx.records.runners.put({ ...runner, turn: { ...turn, parts: request.part } });
  postReply(ctx, handle, turn, request.text);
  return { posted: true };
}
