import { idsIn, namesOf } from "../context/member-names.ts";
import type { MessageContext } from "../context/message-context.ts";
import { prefixOf } from "../grammar/prefix.ts";
import { ONE_WORD } from "../matching/evidence.ts";
import { sharedWeight } from "../matching/overlap.ts";
import { namesWork, phraseOf } from "../matching/phrase.ts";
import { PART, saysUnfinished } from "../matching/status-phrases.ts";
import { type HeldStatement, heldGroup } from "../records/held-statement.ts";
import type { Message } from "../records/message.ts";
import { requestsTo } from "../task-choice/plain-requests.ts";
import { MINUTE } from "../time/duration.ts";

const WORD_END = String.raw`(?![\p{L}\p{N}'’-])`;
const YES = new RegExp(
  `^(?:(?:yes|yep|yeah|yup|correct|confirmed|exactly|affirmative|that['’]?s (?:right|correct|the one|it)|sí|si|oui|ja|sim|tak|evet|да|نعم)${WORD_END}|是的?|对的?|はい|네|예)`,
  "iu",
);
const NO = new RegExp(
  `^(?:(?:no|nope|negative|neither|none|not yet|non|nein|não|nee|nie|hayır|нет|لا)${WORD_END}|不是|不对|否|いいえ|아니[요오]?)`,
  "iu",
);
/** Mentions, the referee's name and markup that may stand before an answer. */
const LEAD = /^(?:[\s*_`"“'[(>✅❌👍]|@\S+|watchbill[,:]|answer:)*/iu;
/** What may follow "no" in an answer. "No problem" and "no idea" are not one. */
const BREAK = /^[*_`"”'\])]*(?:$|\s*[\n,.;:!—–。，、！(-]|\s+(?:it|that|this|i|T\d))/i;
const ONLY_ORNAMENT = /^[^\p{L}\p{N}?？]*$/u;
const AROUND_AN_ID = /\b(?:T\d+|task|i|mean|meant|it|is|was|that|s|the|one|and|for|about|sorry|please|thanks)\b/gi;

/** Words after a yes or a no that put it in doubt. */
const HEDGE = /\b(?:but|not|no|nothing|other|another|different|side job|only|wait|yes)\b|n['’]t|[?？]/i;
const DENIED_ID = /\bnot (T\d+)/gi;
/** A bare yes or no is taken for an answer only this soon after the question, once other messages have come between. */
const BARE_ANSWER_WITHIN = 30 * MINUTE;

export interface Answer {
  readonly held: HeldStatement;
  /** The tasks that the statement means: none for `no`. `unclear` is an answer that settles nothing. */
  readonly tasks: readonly string[] | "unclear";
  /** It may have been meant for somebody else, so its effect is echoed. */
  readonly unsure?: boolean;
}

function bodyOf({ ctx, message }: MessageContext): string {
  const text = message.text.trim().slice(0, 600);
  return text.slice(prefixOf(text, namesOf(ctx))?.end ?? 0).replace(LEAD, "");
}

/** The sender's answer to one of its questions, if its message, which has no statement, is one. */
export function findAnswer(incoming: MessageContext): Answer | undefined {
  const { ctx, by, message, parsed, replied, at } = incoming;
  const waiting = ctx.records.held
    .list(heldGroup.sender(by.handle))
    .filter((held) => held.message !== message.id && held.at <= message.at);
  if (waiting.length === 0) return undefined;
  const body = bodyOf(incoming);
  const ids = idsIn(body, "T");
  const about = message.chat?.answers?.about ?? [];
  const repliedTo = waiting.filter(
    (held) => held.message === replied?.id || held.tasks.some((id) => about.includes(id)),
  );
  const pool = repliedTo.length > 0 ? repliedTo : waiting;
  // One message can draw several questions, which are answered in the order asked.
  const latest = pool.find((each) => each.message === pool.at(-1)?.message) as HeldStatement;
  const held = pool.findLast((each) => each.tasks.some((id) => ids.includes(id))) ?? latest;
  const denied = idsIn(body.match(DENIED_ID)?.join(" ") ?? "", "T");
  const meant = ids.filter((id) => !denied.includes(id));
  if (ids.length > 0 && ONLY_ORNAMENT.test(body.replace(DENIED_ID, "").replace(AROUND_AN_ID, "")))
    return { held, tasks: meant };
  if (/^both\W*$/i.test(body) && held.tasks.length === 2) return { held, tasks: held.tasks };

  const [yes, no] = [YES.exec(body), NO.exec(body)];
  const rest = body.slice((yes ?? no)?.[0].length ?? 0);
  const isForTheReferee = repliedTo.length > 0 || /\bwatchbill/i.test(message.text);
  const namesItsTask = held.tasks.some((id) => ids.includes(id));
  if (!yes && !no)
    return isForTheReferee && ids.length === 1 && !HEDGE.test(body) ? { held, tasks: ids, unsure: true } : undefined;
  const isAddressed = isForTheReferee || namesItsTask;
  const asked = requestsTo(ctx, by.handle, at).filter(({ asks }) => asks);
  const isBare = !namesWork(rest.replace(AROUND_AN_ID, ""));
  if (!isAddressed) {
    // A "yes" to a peer's or an owner's question must not close a task.
    const isForAnother = parsed.mentions.length > 0 || (replied !== undefined && replied.from !== by.handle);
    const isElsewhere = placeOf(message) !== placeOf(ctx.records.messages.get(held.message) ?? message);
    const isLate = held.passedOver && (!isBare || at - held.at > BARE_ANSWER_WITHIN);
    if (isForAnother || isElsewhere || isLate || asked.some((request) => request.at > held.at)) return undefined;
  }
  if (no) {
    if (!BREAK.test(rest) && /^[a-z]/i.test(body)) return undefined;
    // "No, T2" names the task that was meant. "No, T1 is still open" does not.
    return { held, tasks: /\byes\b/i.test(rest) ? "unclear" : isBare && !namesItsTask ? meant : [] };
  }
  const tasks = ids.length === 1 ? ids : held.tasks;
  if (tasks.length > 1 || HEDGE.test(rest) || saysUnfinished(rest) || PART.test(rest))
    return { held, tasks: "unclear" };
  if (isBare) return { held, tasks, unsure: !isAddressed && asked.some(({ text }) => /[?？]/.test(text)) };
  const titles = ctx.records.tasks.getAll(tasks).map((task) => phraseOf(task?.title ?? ""));
  const isAboutIt = sharedWeight(phraseOf(rest), [phraseOf(held.subject), ...titles]) >= ONE_WORD;
  return isAddressed || isAboutIt ? { held, tasks, unsure: true } : undefined;
}

const placeOf = ({ room, thread }: Message): string => `${room} ${thread}`;

/** Whether words open with a yes, or are only a no. */
export const isYesOrNo = (words: string): boolean => YES.test(words) || NO.exec(words)?.[0] === words;

/** Whether a message opens with a plain no. */
export function opensWithNo(incoming: MessageContext): boolean {
  const body = bodyOf(incoming);
  return NO.test(body) && BREAK.test(body.replace(NO, ""));
}
