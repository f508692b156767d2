import { namesWork } from "../matching/phrase.ts";
import { saysApproved, saysRejected } from "../matching/status-phrases.ts";
import { titleKey } from "../matching/titles.ts";
import type { Task } from "../records/task.ts";
import { type Choice, type ChoiceInput, doubtChoice, likelyChoice } from "./choice.ts";

/** Makes a reviewer's DONE less certain where it may mean that the review is over, and not that the task has passed. */
export function checkVerdict({ statement, text }: ChoiceInput, choice: Choice, task: Task): Choice {
  const inTag = titleKey(text) === titleKey(task.title) ? "" : text;
  const words = [statement.before, inTag, statement.after].filter(Boolean).join("\n");
  if (saysRejected(words)) return doubtChoice([task], "finished");
  return choice.certainty === "sure" && namesWork(words) && !saysApproved(words) ? likelyChoice(task) : choice;
}
