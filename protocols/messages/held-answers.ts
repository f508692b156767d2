import { heldLabel, joinList } from "../context/formatting.ts";
import { MessageContext } from "../context/message-context.ts";
import type { Statement } from "../grammar/statement.ts";
import type { Answer } from "../task-statements/answers.ts";
import { applyChoice, wordsOf } from "../task-statements/dispatch.ts";
import { askQuestion } from "../task-statements/questions.ts";
import { reviewAskedAbout } from "../tasks/held-statements.ts";
import { audienceOf, limitToAudience } from "../visibility/private-messages.ts";
import { restrictRecords, takeCheckpoint } from "../visibility/restrict-records.ts";
import { deliverToRecipients } from "./recipients.ts";

/**
 * Applies a held statement as its sender's answer directs. Those whom it concerns get the message that held the
 * statement, since a bare "yes" would tell them nothing. Clocks run from the answer.
 */
export function applyAnswer(incoming: MessageContext, { held, tasks: answer, unsure }: Answer): void {
  const { ctx, by, parsed, cause } = incoming;
  const { records } = ctx;
  if (answer === "unclear") {
    incoming.notify("That answer is not clear.");
    return askQuestion(incoming, held);
  }
  const ids = answer === "part" ? [] : answer;
  const found = records.tasks.getAll(ids);
  const missing = ids.filter((_, i) => !found[i]);
  if (missing.length > 0) {
    incoming.notify(`There is no task ${joinList(missing, "or")}.`);
    return askQuestion(incoming, held);
  }
  const original = records.messages.get(held.message);
  records.held.remove(held.id);
  const isPart = answer === "part" || held.question === "finished";
  const meant = ids.length > 0 ? `means ${joinList(ids)}` : isPart ? "was only a part" : "means other work";
  for (const id of held.tasks)
    ctx.journal(id, "statement.answered", `${by.handle} said that its ${heldLabel(held)} ${meant}`, cause);
  if (answer === "part")
    incoming.echo([`${joinList(held.tasks)} stays open. Write DONE once all of it is finished.`], ...held.tasks);
  const sentBack = ids.length === 0 && isPart ? reviewAskedAbout(ctx, held) : undefined;
  const makesATask = !isPart && (held.type === "done" || held.type === "handling");
  if (ids.length === 0 && !makesATask && !sentBack) return incoming.understood(undefined);

  const type = sentBack ? "reopen" : held.type;
  const statement: Statement = { type, to: [], fields: {}, ...wordsOf(held) };
  const source = original ?? incoming.message;
  const timed = { ...source, at: incoming.at, chat: source.chat && { ...source.chat, changedAt: incoming.at } };
  const inner = new MessageContext(ctx, by, timed, { ...parsed, statements: [statement] });
  const tasks = sentBack ? [sentBack] : found.filter((task) => task !== undefined);
  const before = takeCheckpoint(ctx);
  const certainty = unsure ? "likely" : "sure";
  applyChoice(inner, statement, type, tasks.length > 0 ? { certainty, tasks } : { certainty: "none" });
  const audience = audienceOf(inner);
  restrictRecords(inner, before, audience);
  limitToAudience(inner, audience, false);
  const delivered = deliverToRecipients(inner);
  if (original) records.messages.put({ ...original, ...delivered });
  incoming.notices.push(...inner.notices);
  incoming.echoes.push(...inner.echoes);
  for (const id of inner.about) incoming.changed(id, inner.reaction ?? "seen");
}
