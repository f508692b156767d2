import { idsIn } from "../context/member-names.ts";
import type { MessageContext } from "../context/message-context.ts";
import type { Statement } from "../grammar/statement.ts";
import { saysFinished, saysRequest, saysStopped, saysUnfinished } from "../matching/status-phrases.ts";
import { restates } from "../matching/titles.ts";
import { type Task, taskGroup } from "../records/task.ts";
import { HOUR } from "../time/duration.ts";
import { closedLately } from "./given-up-tasks.ts";
import { addsNothingTo, namesOtherWork } from "./handoff-title.ts";

/* Some agents deliver a result by handing the task back to its requester. */

const RESULT_WORDS = /\b(?:results?|findings)\b/gi;
const MOST_WEIGHED = 4;

const wordsAround = ({ before = "", fields, after = "" }: Statement): string =>
  `${before}\n${fields.context ?? ""}\n${after}`.trim();

function namesTask(subject: string, task: Pick<Task, "id" | "title">): boolean {
  const words = subject.replace(RESULT_WORDS, "");
  if (idsIn(words, "T").includes(task.id)) return addsNothingTo(task, words);
  return restates(task.title, words) && !namesOtherWork(words, task.title);
}

/** Whether the sender's message has a DONE for the task, before the handoff or after it. */
function hasDoneFor({ parsed, about }: MessageContext, task: Task): boolean {
  const wasApplied = about.has(task.id) && (task.status === "done" || task.status === "in_review");
  return wasApplied || parsed.statements.some(({ type, subject }) => type === "done" && namesTask(subject, task));
}

/** What the words around a handoff say of the work. Without any words it is `unfinished`, as a handoff's work usually is. */
export function progressToldIn(statement: Statement): "finished" | "unfinished" | "unknown" {
  const words = wordsAround(statement);
  if (words === "" || saysUnfinished(words) || saysStopped(words)) return "unfinished";
  return saysFinished(words) ? "finished" : "unknown";
}

/** The task that the sender has finished for `asked`, where the handoff names that task and asks for nothing more. */
export function findDelivered(incoming: MessageContext, statement: Statement, asked: string): Task | undefined {
  const { ctx, by } = incoming;
  if (asked === by.handle) return undefined;
  const { subject, fields } = statement;
  const isForAsked = ({ from, reviewer }: Task): boolean => from === asked || reviewer === asked;
  const open = ctx.records.tasks
    .listNewest(taskGroup.assignee(by.handle), MOST_WEIGHED)
    .filter((task) => isForAsked(task) && namesTask(subject, task))
    .filter((task) => task.status === "in_review" || hasDoneFor(incoming, task));
  const done = closedLately(incoming, HOUR, (entry) => namesTask(subject, entry)).filter(
    (task) => task.status === "done" && task.assignee === by.handle && isForAsked(task),
  );
  const [task] = [...open, ...done];
  if (!task) return undefined;
  // Two agents may ask each other for the same kind of work, such as "Review the PR".
  const context = fields.context ?? "";
  if (task.status === "done" && (fields.deadline || saysRequest(context))) return undefined;
  return context === "" || hasDoneFor(incoming, task) || progressToldIn(statement) === "finished" ? task : undefined;
}
