import { truncate } from "../context/formatting.ts";
import { idsIn } from "../context/member-names.ts";
import type { MessageContext } from "../context/message-context.ts";
import { type Evidence, evidenceFor, ONE_WORD, wordingOf } from "../matching/evidence.ts";
import { namesWork } from "../matching/phrase.ts";
import type { Task } from "../records/task.ts";
import { descriptionOf } from "./candidates.ts";

const MOST_REMARKS = 4;
const LONGEST_REMARK = 240;

/** The task with more that has been said of it. */
export function withRemarks(task: Task, ...texts: (string | undefined)[]): Task {
  const added = texts
    .filter((text): text is string => text !== undefined && namesWork(text))
    .map((text) => truncate(text, LONGEST_REMARK));
  if (added.length === 0) return task;
  return { ...task, remarks: [...new Set([...(task.remarks ?? []), ...added])].slice(-MOST_REMARKS) };
}

/** The one of these tasks that a text speaks of, by its id or by words that fit it better than any other. */
export function findMentionedTask(incoming: MessageContext, text: string, tasks: readonly Task[]): Task | undefined {
  const ids = [...idsIn(text, "T"), ...incoming.repliedAbout];
  const [named] = ids.flatMap((id) => tasks.find((task) => task.id === id) ?? []);
  return named ?? findTaskByWords(text, tasks);
}

/** The one of these tasks that a text's words fit better than any other, if they fit well enough. */
export function findTaskByWords(
  text: string,
  tasks: readonly Task[],
  isEnough: (evidence: Evidence) => boolean = () => true,
): Task | undefined {
  if (tasks.length === 0) return undefined;
  const wording = wordingOf(text);
  const [best, next] = tasks
    .map((task) => ({ task, evidence: evidenceFor(wording, descriptionOf(task)) }))
    .sort((a, b) => b.evidence.inTag - a.evidence.inTag);
  if (!best) return undefined;
  const { task, evidence } = best;
  const leads = evidence.inTag >= ONE_WORD && evidence.inTag > (next?.evidence.inTag ?? 0);
  return leads && isEnough(evidence) ? task : undefined;
}
