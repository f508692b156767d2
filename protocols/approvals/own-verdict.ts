import type { MessageContext } from "../context/message-context.ts";
import { code } from "../core/text.ts";
import type { Statement } from "../grammar/statement.ts";
import { saysApproved, saysRequest } from "../matching/status-phrases.ts";
import { taskGroup } from "../records/task.ts";

const CLAUSE_END = /[,;.!:—–(]| - /;
/** A first clause in which the sender gives its own yes. */
const VERDICT = new RegExp(
  "^\\W{0,4}(?:T\\d+ )?(?:lgtm|\\+1|ship it|approve$|(?:i|we) (?:hereby )?(?:approve|sign off)|signed off|no objections?|go ahead$|" +
    "(?:fine|good|ok|okay) (?:by|with|for) me|all good|(?:(?:this|that|it|everything|all) )?looks? (?:good|fine|great|right|correct|solid)|" +
    "me parece bien|aprobado|aprovado|approuvé|sieht gut aus|одобряю)(?!\\p{L})|\\b(?:looks?|seems?) \\w+ to me$|\\blgtm$",
  "iu",
);
/** The whole text judges some work, and names no step. */
const ONLY_PRAISE = /^[^,;.]{0,60}\b(?:looks? (?:good|fine|great|right|correct|solid)|(?:is |\d )approved)\W{0,4}$/i;
const ASKS =
  /\b(?:(?:may|can|shall|should) (?:i|we)|need|request\w*|permission|awaiting|(?:want|like|ok|okay) to)\b|[?？]/i;

/**
 * Whether an APPROVAL gives the sender's own approval, as in `[APPROVAL: looks good to me]`. If so, the sender is told
 * that no owner was asked, and what to write.
 */
export function refuseOwnVerdict(incoming: MessageContext, { subject, after = "" }: Statement): boolean {
  const text = subject.slice(0, 300);
  if (ASKS.test(`${text} ${after}`)) return false;
  const [review] = incoming.ctx.records.tasks.list(taskGroup.reviewer(incoming.by.handle), 1);
  const clauses = text.split(CLAUSE_END).map((clause) => clause.trim());
  const opening = clauses.find((clause) => !/^(?:T\d+)?$/.test(clause)) ?? "";
  const isVerdict =
    VERDICT.test(opening) || ONLY_PRAISE.test(text) || (review && saysApproved(opening) && !saysRequest(text));
  if (!isVerdict) return false;
  const instead = review
    ? ["To pass the review, write ", code(`[DONE: ${review.id}]`)]
    : ["To agree, write ", code("[AGREE: <what>]")];
  const lead = "That reads as your own approval, so no owner was asked. ";
  incoming.notify(
    [lead, ...instead, ". To ask your owner, write ", code("[APPROVAL: <the step>]")],
    ...(review ? [review.id] : []),
  );
  return true;
}
