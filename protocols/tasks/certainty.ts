import type { Statement } from "../grammar/statement.ts";
import type { Wording } from "../matching/evidence.ts";
import type { Turn } from "../messages/turn.ts";
import type { Held, TaskStatementType } from "./held.ts";
import type { Request } from "./requests.ts";
import type { Task } from "./task.ts";

/** A statement, and what there is to choose from. */
export interface Question {
  readonly turn: Turn;
  readonly type: TaskStatementType;
  readonly statement: Statement;
  /** The statement's text without the ids that open it. */
  readonly text: string;
  readonly wording: Wording;
  readonly open: readonly Task[];
  readonly requests: readonly Request[];
}

/** Which tasks a statement means. Each certainty gets another answer, so that a miss never looks like a hit. */
export type Choice =
  /** Act, and react. */
  | { readonly certainty: "sure"; readonly tasks: readonly Task[] }
  /** Act, and echo how it was read. */
  | { readonly certainty: "likely"; readonly tasks: readonly Task[] }
  /** Change nothing, hold the statement, and ask. */
  | { readonly certainty: "doubt"; readonly tasks: readonly Task[]; readonly question: Held["question"] }
  /** It is about other work: perhaps a `request` in plain words, perhaps work like the task `near`. */
  | { readonly certainty: "none"; readonly request?: Request | undefined; readonly near?: Task | undefined };

export const sure = (task: Task): Choice => ({ certainty: "sure", tasks: [task] });
export const likely = (task: Task): Choice => ({ certainty: "likely", tasks: [task] });
export const doubt = (tasks: readonly Task[], question: Held["question"] = "which"): Choice => ({
  certainty: "doubt",
  tasks,
  question,
});
