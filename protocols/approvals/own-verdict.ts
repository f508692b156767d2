import type { MessageContext } from "../context/message-context.ts";
import { code } from "../core/text.ts";
import type { Statement } from "../grammar/statement.ts";
import { saysApproved, saysRequest } from "../matching/status-phrases.ts";
import { taskGroup } from "../records/task.ts";
import { requestsTo } from "../task-choice/plain-requests.ts";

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
const ENDS_APPROVED = /^\W*(?:\S+ ){1,6}approved$/i;
const VERDICT_AT_END =
  /[,.—–-] (?:good to (?:go|merge|ship|send)|no (?:changes|concerns)(?: \w+)?|lgtm|looks good)\W*$/i;
const OPENS_WITH_A_STEP = /^\W*(?:merge|deploy|run|send|publish|release|ship|delete|drop|refund|pay|apply|restart)\b/i;
const ASKS_FOR_AN_OPINION =
  /\b(?:review|look (?:at|over)|ok(?:ay)? with|happy with|sign off|approve|thoughts|proofread)\b/i;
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
  const wasAsked = requestsTo(incoming.ctx, incoming.by.handle, incoming.at).some(
    ({ from, text }) => incoming.ctx.team.agents.has(from) && ASKS_FOR_AN_OPINION.test(text),
  );
  const judges =
    (review && saysApproved(opening)) || (wasAsked && (ENDS_APPROVED.test(opening) || VERDICT_AT_END.test(text)));
  const isVerdict =
    VERDICT.test(opening) || ONLY_PRAISE.test(text) || (judges && !saysRequest(text) && !OPENS_WITH_A_STEP.test(text));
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
