import type { MessageContext } from "../context/message-context.ts";
import { evidenceFor, ONE_WORD, type Wording, wordingOf } from "../matching/evidence.ts";
import type { Task } from "../records/task.ts";
import { type Choice, type ChoiceInput, likelyChoice } from "./choice.ts";

/* A HANDLING may take a task on a guess. A DONE that repeats its words is then no surer than that guess. */

/** Whether words fit what the task's requester wrote. */
function fitsHandoff(wording: Wording, { title, context }: Task): boolean {
  return evidenceFor(wording, { title, background: context === undefined ? [] : [context] }).weight >= ONE_WORD;
}

/** Records whether a HANDLING, which has been applied to `before`, took it on a guess. A sure one confirms a guess. */
export function markGuess({ ctx }: MessageContext, before: Task, isLikely: boolean): void {
  if (!isLikely && !before.claimIsGuess) return;
  const task = ctx.records.tasks.getOpen(before.id);
  if (task?.claim === undefined || (isLikely && task.claim === before.claim)) return;
  const claimIsGuess = (isLikely && !fitsHandoff(wordingOf(task.claim), task)) || undefined;
  if (claimIsGuess !== task.claimIsGuess) ctx.records.tasks.put({ ...task, claimIsGuess });
}

/** Makes a sure DONE likely, where only a guessed claim ties it to its task. */
export function checkGuessedClaim({ type, wording }: ChoiceInput, choice: Choice): Choice {
  const [task, another] = type === "done" && choice.certainty === "sure" ? choice.tasks : [];
  const restsOnGuess = task?.claimIsGuess && task.status !== "done" && !another && !fitsHandoff(wording, task);
  return restsOnGuess ? likelyChoice(task) : choice;
}
