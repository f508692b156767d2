import { heldLabel, joinList } from "../context/formatting.ts";
import { MessageContext } from "../context/message-context.ts";
import type { Statement } from "../grammar/statement.ts";
import type { Answer } from "../task-statements/answers.ts";
import { applyChoice, wordsOf } from "../task-statements/dispatch.ts";
import { askQuestion } from "../task-statements/questions.ts";
import { audienceOf, limitToAudience } from "../visibility/private-messages.ts";
import { restrictRecords, takeCheckpoint } from "../visibility/restrict-records.ts";
import { deliverToRecipients } from "./recipients.ts";

/**
 * Applies a held statement as its sender's answer directs. Those whom it concerns get the message that held the
 * statement, since a bare "yes" would tell them nothing. Clocks run from the answer.
 */
export function applyAnswer(incoming: MessageContext, { held, tasks: ids, unsure }: Answer): void {
  const { ctx, by, parsed, cause } = incoming;
  const { records } = ctx;
  if (ids === "unclear") {
    incoming.notify("That answer is not clear.");
    return askQuestion(incoming, held);
  }
  const found = records.tasks.getAll(ids);
  const missing = ids.filter((_, i) => !found[i]);
  if (missing.length > 0) {
    incoming.notify(`There is no task ${joinList(missing, "or")}.`);
    return askQuestion(incoming, held);
  }
  const original = records.messages.get(held.message);
  records.held.remove(held.id);
  const meant =
    ids.length > 0 ? `means ${joinList(ids)}` : held.question === "finished" ? "was only a part" : "means other work";
  for (const id of held.tasks)
    ctx.journal(id, "statement.answered", `${by.handle} said that its ${heldLabel(held)} ${meant}`, cause);
  const makesATask = held.question === "which" && (held.type === "done" || held.type === "handling");
  if (ids.length === 0 && !makesATask) return incoming.understood(undefined);

  const statement: Statement = { type: held.type, to: [], fields: {}, ...wordsOf(held) };
  const source = original ?? incoming.message;
  const timed = { ...source, at: incoming.at, chat: source.chat && { ...source.chat, changedAt: incoming.at } };
  const inner = new MessageContext(ctx, by, timed, { ...parsed, statements: [statement] });
  const tasks = found.filter((task) => task !== undefined);
  const before = takeCheckpoint(ctx);
  const certainty = unsure ? "likely" : "sure";
  applyChoice(inner, statement, held.type, tasks.length > 0 ? { certainty, tasks } : { certainty: "none" });
  const audience = audienceOf(inner);
  restrictRecords(inner, before, audience);
  limitToAudience(inner, audience, false);
  const delivered = deliverToRecipients(inner);
  if (original) records.messages.put({ ...original, ...delivered });
  incoming.notices.push(...inner.notices);
  incoming.echoes.push(...inner.echoes);
  for (const id of inner.about) incoming.changed(id, inner.reaction ?? "seen");
}
