import type { Statement } from "../grammar/statement.ts";
import type { Answer } from "../tasks/answers.ts";
import { heldWords } from "../tasks/held.ts";
import { ask } from "../tasks/questions.ts";
import { applyChoice, wordsOf } from "../tasks/task-statements.ts";
import { audienceOf, keepWithin } from "../visibility/private-messages.ts";
import { checkpoint, restrictRecords } from "../visibility/restricting.ts";
import { listed } from "../words.ts";
import { deliverToRecipients } from "./recipients.ts";
import { Turn } from "./turn.ts";

/**
 * Applies a held statement as its sender's answer directs. Those whom it concerns get the message that held the
 * statement, since a bare "yes" would tell them nothing. Clocks run from the answer.
 */
export function applyAnswer(turn: Turn, { held, tasks: ids }: Answer): void {
  const { desk, by, reading, cause } = turn;
  const { records } = desk;
  if (ids === "unclear") {
    turn.say("A yes does not say which.");
    return ask(turn, held);
  }
  const found = records.tasks.getAll(ids);
  const missing = ids.filter((_, i) => !found[i]);
  if (missing.length > 0) {
    turn.say(`There is no task ${listed(missing, "or")}.`);
    return ask(turn, held);
  }
  const original = records.messages.get(held.message);
  records.held.remove(held.id);
  const meant =
    ids.length > 0 ? `means ${listed(ids)}` : held.question === "finished" ? "was only a part" : "means other work";
  for (const id of held.tasks)
    desk.note(id, "statement.answered", `${by.handle} said that its ${heldWords(held)} ${meant}`, cause);
  const makesATask = held.question === "which" && (held.type === "done" || held.type === "handling");
  if (ids.length === 0 && !makesATask) return turn.took(undefined);

  const statement: Statement = { type: held.type, to: [], fields: {}, ...wordsOf(held) };
  const source = original ?? turn.message;
  const timed = { ...source, at: turn.at, chat: source.chat && { ...source.chat, changedAt: turn.at } };
  const inner = new Turn(desk, by, timed, { ...reading, statements: [statement] });
  const tasks = found.filter((task) => task !== undefined);
  const before = checkpoint(desk);
  applyChoice(inner, statement, held.type, tasks.length > 0 ? { certainty: "sure", tasks } : { certainty: "none" });
  const audience = audienceOf(inner);
  restrictRecords(inner, before, audience);
  keepWithin(inner, audience, false);
  const delivered = deliverToRecipients(inner, []);
  if (original) records.messages.put({ ...original, ...delivered });
  turn.notes.push(...inner.notes);
  turn.echoes.push(...inner.echoes);
  for (const id of inner.about) turn.did(id, inner.mark ?? "seen");
}
