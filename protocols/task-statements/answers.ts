import { idsIn } from "../context/member-names.ts";
import type { MessageContext } from "../context/message-context.ts";
import type { Handle } from "../core/team.ts";
import { ONE_WORD } from "../matching/evidence.ts";
import { sharedWeight } from "../matching/overlap.ts";
import { phraseOf } from "../matching/phrase.ts";
import { saysRequest } from "../matching/status-phrases.ts";
import { type HeldStatement, heldGroup } from "../records/held-statement.ts";
import type { Message } from "../records/message.ts";
import type { PlainRequest } from "../records/plain-request.ts";
import { requestsTo } from "../task-choice/plain-requests.ts";
import { MINUTE } from "../time/duration.ts";
import {
  addsNothing,
  bodyOf,
  isHedged,
  isOnlyPolite,
  onlyIdsIn,
  openingOf,
  saysOnlyAPart,
  tasksPicked,
} from "./answer-words.ts";

/** A bare yes or no is taken for an answer only this soon after the question, once other messages have come between. */
const BARE_ANSWER_WITHIN = 30 * MINUTE;
/** A name after these words is not that of the reader. */
const SPEAKS_OF_A_MEMBER = /\b(?:job|task|fix|favou?r|request|thing|work|one|was) (?:for|from) @?[\w-]+/gi;

export interface Answer {
  readonly held: HeldStatement;
  /** The tasks that the statement means: none for `no`. `part` keeps a DONE's task open, and `unclear` settles nothing. */
  readonly tasks: readonly string[] | "part" | "unclear";
  /** It may have been meant for somebody else, so its effect is echoed. */
  readonly unsure?: boolean;
}

const placeOf = ({ room, thread }: Message): string => `${room} ${thread}`;

/** The held statement that a message with these ids would answer, and whether it replies to that statement's question. */
function findQuestion(
  { ctx, by, message, replied }: MessageContext,
  ids: readonly string[],
): { held: HeldStatement; isReply: boolean } | undefined {
  const waiting = ctx.records.held
    .list(heldGroup.sender(by.handle))
    .filter((held) => held.message !== message.id && held.at <= message.at);
  const about = message.chat?.answers?.about ?? [];
  const repliedTo = waiting.filter(
    (held) => held.message === replied?.id || held.tasks.some((id) => about.includes(id)),
  );
  const pool = repliedTo.length > 0 ? repliedTo : waiting;
  // One message can draw several questions, which are answered in the order asked.
  const latest = pool.find((each) => each.message === pool.at(-1)?.message);
  const held = pool.findLast((each) => each.tasks.some((id) => ids.includes(id))) ?? latest;
  return held && { held, isReply: repliedTo.length > 0 };
}

/** Whether a message may be for a peer or an owner. A "yes" to their question must not close a task. */
function mayBeForAnother(incoming: MessageContext, held: HeldStatement): boolean {
  const { ctx, by, message, parsed, replied, at } = incoming;
  const { tasks, messages, requests } = ctx.records;
  const heard = requestsTo(ctx, by.handle, at);
  // Agents go on addressing the member who asked for the work, even if that member has said nothing to answer.
  const requesters = tasks.getAll(held.tasks).map((task) => task?.from);
  const mayBeAnswered = (handle: Handle): boolean =>
    handle !== by.handle && (!requesters.includes(handle) || heard.some(({ from }) => from === handle));
  const spokenOf = incoming.text.slice(0, 600).match(SPEAKS_OF_A_MEMBER)?.length ?? 0;
  // An owner's remark to the whole room needs no answer.
  const awaitsAnswer = (request: PlainRequest): boolean =>
    request.asks && (saysRequest(request.text) || requests.getOpen(by.handle)?.latest.includes(request) === true);
  return (
    parsed.mentions.filter(mayBeAnswered).length > spokenOf ||
    (replied !== undefined && replied.from !== by.handle) ||
    placeOf(message) !== placeOf(messages.get(held.message) ?? message) ||
    heard.some((request) => request.at > held.at && awaitsAnswer(request))
  );
}

/** The sender's answers to its questions, if its message has no statement. Ids may answer several questions at once. */
export function findAnswers(incoming: MessageContext): Answer[] {
  const answer = findAnswer(incoming);
  if (!answer || typeof answer.tasks === "string") return answer ? [answer] : [];
  const waiting = incoming.ctx.records.held.list(heldGroup.sender(incoming.by.handle));
  const questionFor = (id: string): HeldStatement =>
    answer.held.tasks.includes(id) ? answer.held : (waiting.findLast(({ tasks }) => tasks.includes(id)) ?? answer.held);
  const ids = answer.tasks;
  const answered = waiting.filter((held) => held === answer.held || ids.some((id) => questionFor(id) === held));
  return answered.map((held) => ({ ...answer, held, tasks: ids.filter((id) => questionFor(id) === held) }));
}

function findAnswer(incoming: MessageContext): Answer | undefined {
  const { ctx, by, at } = incoming;
  const body = bodyOf(incoming);
  const ids = idsIn(body, "T");
  const question = findQuestion(incoming, ids);
  if (!question) return undefined;
  const { held } = question;
  const onlyIds = onlyIdsIn(body);
  if (onlyIds) return { held, tasks: onlyIds };
  if (/^both\W*$/i.test(body) && held.tasks.length === 2) return { held, tasks: held.tasks };

  const isForTheReferee = question.isReply || /\bwatchbill/i.test(incoming.text);
  const isUndisturbed = !mayBeForAnother(incoming, held);
  const opening = openingOf(body);
  if (!opening) {
    if (isForTheReferee && ids.length === 1 && !isHedged(body)) return { held, tasks: ids, unsure: true };
    if (!isForTheReferee && (!isUndisturbed || held.passedOver)) return undefined;
    const named = ctx.records.tasks.getAll(held.tasks).filter((task) => task !== undefined);
    const tasks = tasksPicked(body, named);
    return tasks && { held, tasks, unsure: true };
  }
  const { says, rest } = opening;
  const namesItsTask = held.tasks.some((id) => ids.includes(id));
  const isAddressed = isForTheReferee || namesItsTask;
  const isBare = addsNothing(rest);
  const isLate = held.passedOver && (!isBare || at - held.at > BARE_ANSWER_WITHIN);
  if (!isAddressed && (!isUndisturbed || isLate)) return undefined;
  // "No, T2" names the task that was meant. "No, T1 is still open" does not.
  if (says === "no") return { held, tasks: /\byes\b/i.test(rest) ? "unclear" : isBare && !namesItsTask ? ids : [] };

  const tasks = ids.length === 1 ? ids : held.tasks;
  if (tasks.length === 1 && held.type === "done" && saysOnlyAPart(rest)) return { held, tasks: "part" };
  if (tasks.length > 1 || isHedged(rest)) return { held, tasks: "unclear" };
  const owesAnotherAnswer = requestsTo(ctx, by.handle, at).some(({ asks, text }) => asks && /[?？]/.test(text));
  const mayBeForAMember = owesAnotherAnswer || incoming.parsed.mentions.length > 0;
  if (isBare) return { held, tasks, unsure: !isAddressed && mayBeForAMember };
  const titles = ctx.records.tasks.getAll(tasks).map((task) => phraseOf(task?.title ?? ""));
  const isAboutIt = sharedWeight(phraseOf(rest), [phraseOf(held.subject), ...titles]) >= ONE_WORD;
  if (isAddressed || isAboutIt) return { held, tasks, unsure: true };
  if (owesAnotherAnswer) return undefined;
  return isOnlyPolite(rest) ? { held, tasks, unsure: true } : { held, tasks: "unclear" };
}
