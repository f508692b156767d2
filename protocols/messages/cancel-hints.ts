import { taskLabel } from "../context/formatting.ts";
import type { MessageContext } from "../context/message-context.ts";
import { code } from "../core/text.ts";
import type { Statement } from "../grammar/statement.ts";
import { saysWithdrawn, sentencesOf } from "../matching/status-phrases.ts";
import { namesTheAction } from "../matching/title-parts.ts";
import { type Task, taskGroup } from "../records/task.ts";
import { findMentionedTask, findTaskByWords } from "../task-choice/remarks.ts";
import { markHinted } from "./hint-urgency.ts";

/* Echoes for a requester or an owner that calls a task off in plain words. */

const MOST_WEIGHED = 4;
/** The step that somebody need not take, which may be only a detail of a task. */
const NO_NEED_TO = /\b(?:no need|don['’]t need) to (?!do|bother|continue|finish|go on|work)(\w+)/i;

export function hintAboutCancel(incoming: MessageContext, calledOff: readonly Task[]): void {
  if (calledOff.length === 0) return;
  const text = incoming.text.slice(0, 1000);
  const step = NO_NEED_TO.exec(text)?.[1];
  const isOnlyADetail = step !== undefined && !saysWithdrawn(text.replace(NO_NEED_TO, ""));
  // "Cancel the subscription" may be the task itself.
  const isMeant = ({ title }: Task): boolean =>
    !saysWithdrawn(title) && (!isOnlyADetail || namesTheAction(step, title));
  for (const task of markHinted(incoming, calledOff.filter(isMeant), "echo")) {
    const lead = `${taskLabel(task, 60)} is still open. To withdraw it, write `;
    incoming.echo([lead, code(`[CANCEL: ${task.id}]`)], task.id);
  }
}

/** Tells a requester that calls a task off in the words above a new handoff that the task is still open. */
export function hintAboutReplacedTask(incoming: MessageContext, { before = "" }: Statement): void {
  const words = sentencesOf(before).filter(saysWithdrawn).join("\n");
  if (words === "") return;
  const requested = incoming.ctx.records.tasks.listNewest(taskGroup.requester(incoming.by.handle), MOST_WEIGHED);
  const task = findTaskByWords(
    words,
    requested.filter(({ id }) => !incoming.about.has(id)),
  );
  if (task) hintAboutCancel(incoming, [task]);
}

/** Tells an owner who calls a task off in plain words that it is still open. */
export function hintAboutOwnersCancel(incoming: MessageContext): void {
  const words = sentencesOf(incoming.text.slice(0, 600)).filter((each) => saysWithdrawn(each) && !/[?？]/.test(each));
  const open = words.length > 0 ? incoming.ctx.records.tasks.listNewest(taskGroup.all, 2 * MOST_WEIGHED) : [];
  const task = findMentionedTask(
    incoming,
    words.join("\n"),
    open.filter(({ readers }) => !readers),
  );
  if (task) hintAboutCancel(incoming, [task]);
}
