import { quote, truncate } from "../context/formatting.ts";
import type { Statement } from "../grammar/statement.ts";
import { evidenceFor, wordingOf } from "../matching/evidence.ts";
import type { Task } from "../records/task.ts";
import { BEFORE_A_REASON, withoutLeadingIds } from "../task-choice/references.ts";

/** The words in a statement's tag that follow the task's id or title. */
export function reasonInTag({ subject, after = "" }: Statement, task: Task): string {
  const [name = "", ...rest] = subject.split(BEFORE_A_REASON);
  const isNamed =
    name !== "" && (rest.length > 0 || after !== "") && evidenceFor(wordingOf(name), task).explained >= 0.9;
  if (subject.toUpperCase().startsWith(task.id)) return withoutLeadingIds(subject);
  return isNamed ? rest.join(" - ") : subject;
}

/** The reason that a statement gives: in its tag, or else in the words that follow the tag. */
export function reasonIn(statement: Statement, task: Task): string {
  return truncate(reasonInTag(statement, task) || (statement.after ?? "").replace(/^[\s:—–-]*(?:reason: )?/i, ""), 500);
}

export const because = (reason: string): string => (reason ? `: ${quote(reason, 300)}` : "");
