import { idsIn, namesOf } from "../context/member-names.ts";
import type { MessageContext } from "../context/message-context.ts";
import { prefixOf } from "../grammar/prefix.ts";
import { type HeldStatement, heldGroup } from "../records/held-statement.ts";
import { requestsTo } from "../task-choice/plain-requests.ts";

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

export interface Answer {
  readonly held: HeldStatement;
  /** The tasks that the statement means, none for `no`, or `unclear` for a `yes` to a choice of several. */
  readonly tasks: readonly string[] | "unclear";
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
  if (ids.length > 0 && ONLY_ORNAMENT.test(body.replace(AROUND_AN_ID, ""))) return { held, tasks: ids };

  const [yes, no] = [YES.exec(body), NO.exec(body)];
  const rest = body.slice((yes ?? no)?.[0].length ?? 0);
  const isForTheReferee = repliedTo.length > 0 || /\bwatchbill/i.test(message.text);
  const namesItsTask = held.tasks.some((id) => ids.includes(id));
  if (!yes && !no)
    return isForTheReferee && ids.length === 1 && !/\bnot\b|n['’]t|\?/i.test(body) ? { held, tasks: ids } : undefined;
  if (!isForTheReferee && !namesItsTask) {
    // A "yes" to a peer's or an owner's question must not close a task.
    const isForAnother = parsed.mentions.length > 0 || (replied !== undefined && replied.from !== by.handle);
    const wasAskedSince = requestsTo(ctx, by.handle, at).some((request) => request.asks && request.at > held.at);
    if (isForAnother || wasAskedSince || (held.passedOver && !ONLY_ORNAMENT.test(rest))) return undefined;
  }
  if (yes) return { held, tasks: ids.length === 1 ? ids : held.tasks.length === 1 ? held.tasks : "unclear" };
  if (!BREAK.test(rest) && /^[a-z]/i.test(body)) return undefined;
  // "No, T2" names the task that was meant. "No, T1 is still open" does not.
  const other = ids.length === 1 && !namesItsTask && ONLY_ORNAMENT.test(rest.replace(AROUND_AN_ID, ""));
  return { held, tasks: other ? ids : [] };
}
