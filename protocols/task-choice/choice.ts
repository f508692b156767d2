import type { MessageContext } from "../context/message-context.ts";
import type { Statement } from "../grammar/statement.ts";
import type { Wording } from "../matching/evidence.ts";
import type { HeldStatement, TaskStatementType } from "../records/held-statement.ts";
import type { PlainRequest } from "../records/plain-request.ts";
import type { Task } from "../records/task.ts";

/** A statement, and what there is to choose from. */
export interface ChoiceInput {
  readonly incoming: MessageContext;
  readonly type: TaskStatementType;
  readonly statement: Statement;
  /** The statement's text without the ids that open it. */
  readonly text: string;
  readonly wording: Wording;
  readonly open: readonly Task[];
  readonly requests: readonly PlainRequest[];
}

/** Which tasks a statement means. Each certainty gets another answer, so that a miss never looks like a hit. */
export type Choice =
  /** Act, and react. `missing` are the ids that the statement gives and that no task has. */
  | { readonly certainty: "sure"; readonly tasks: readonly Task[]; readonly missing?: readonly string[] | undefined }
  /** Act, and echo how it was read. With `mayBePartial`, the task is certain, but a DONE may not cover all of it. */
  | { readonly certainty: "likely"; readonly tasks: readonly Task[]; readonly mayBePartial?: boolean }
  /** Change nothing, hold the statement, and ask. */
  | { readonly certainty: "doubt"; readonly tasks: readonly Task[]; readonly question: HeldStatement["question"] }
  /** It is about other work: perhaps a `request` in plain words, perhaps work like the task `near`. `newTitle` follows a `new:`. */
  | {
      readonly certainty: "none";
      readonly request?: PlainRequest | undefined;
      readonly near?: Task | undefined;
      readonly newTitle?: string;
    };

export const sureChoice = (task: Task): Choice => ({ certainty: "sure", tasks: [task] });
export const likelyChoice = (task: Task): Choice => ({ certainty: "likely", tasks: [task] });
export const doubtChoice = (tasks: readonly Task[], question: HeldStatement["question"] = "which"): Choice => ({
  certainty: "doubt",
  tasks,
  question,
});
