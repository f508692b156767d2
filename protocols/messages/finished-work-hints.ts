import { taskLabel } from "../context/formatting.ts";
import { idsIn } from "../context/member-names.ts";
import type { MessageContext } from "../context/message-context.ts";
import { code } from "../core/text.ts";
import { evidenceFor, wordingOf } from "../matching/evidence.ts";
import {
  saysApproved,
  saysCorrection,
  saysRejected,
  saysTooSoon,
  saysUnfinished,
  sentencesOf,
} from "../matching/status-phrases.ts";
import { heldGroup } from "../records/held-statement.ts";
import { taskGroup } from "../records/task.ts";
import { ownTasks } from "../task-choice/candidates.ts";
import { findMentionedTask } from "../task-choice/remarks.ts";
import { opensWithNo } from "../task-statements/answer-words.ts";
import { mayTakeBack } from "../task-statements/take-back.ts";
import { MINUTE } from "../time/duration.ts";
import { markHinted } from "./hint-urgency.ts";

/* Hints for an agent that judges, in plain words, work that counts as finished. */

const DISPUTED_WITHIN = 30 * MINUTE;
const DISPUTED = "disputed";
const MOST_WEIGHED = 4;

/** Tells an assignee or a requester that objects to a task that has just closed how to open it again. */
export function hintAboutDisputedDone(incoming: MessageContext): void {
  const { ctx, by, at, parsed, repliedAbout } = incoming;
  const latest = ctx.records.recentlyClosed.getOpen(by.handle)?.tasks[0];
  if (!latest || at - latest.at > DISPUTED_WITHIN) return;
  const text = incoming.text.slice(0, 600);
  const isTakenBack = saysTooSoon(text);
  // A REPORT often tells of what follows from finished work.
  if (parsed.statements.length > 0 && !isTakenBack) return;
  const isAboutIt = (words: string): boolean =>
    [...repliedAbout, ...idsIn(words, "T")].includes(latest.id) || evidenceFor(wordingOf(words), latest).inTag >= 1;
  const unfinished = sentencesOf(text).filter(saysUnfinished);
  const isDenied = opensWithNo(incoming) && (isAboutIt(text) || text.length < 30);
  const isRejected = saysRejected(text) || /\b(?:not|isn['’]t) (?:done|finished|complete)\b|\bre-?open/i.test(text);
  const task =
    isDenied || isRejected || isTakenBack || unfinished.length > 0 ? ctx.records.tasks.get(latest.id) : undefined;
  if (task?.status !== "done" || task.hinted?.includes(DISPUTED)) return;
  // What is left may belong to other work that the message speaks of.
  const isOfOtherWork = findMentionedTask(incoming, text, ownTasks(incoming)) !== undefined;
  const passages = isOfOtherWork
    ? unfinished.flatMap((each) => each.split(/, (?=still )/).filter(saysUnfinished))
    : [text];
  const objects = mayTakeBack(incoming, task)
    ? isDenied ||
      (isTakenBack && (!isOfOtherWork || isAboutIt(text))) ||
      (unfinished.length > 0 && (passages.some(isAboutIt) || saysCorrection(text)))
    : task.from === by.handle && isRejected && (isAboutIt(text) || parsed.mentions.includes(task.assignee ?? ""));
  if (!objects) return;
  ctx.records.tasks.put({ ...task, hinted: [DISPUTED] });
  const lead = `${taskLabel(task, 60)} is closed as done. If it is not finished, write `;
  incoming.hints.push({ text: [lead, code(`[REOPEN: ${task.id}]`)], about: [task.id] });
}

/** Tells a reviewer that only a tag ends its review. Words that are known to be a verdict draw a hint, and others an echo. */
export function hintAboutReview(incoming: MessageContext): void {
  const { ctx, by, parsed } = incoming;
  const { tasks, held } = ctx.records;
  const waiting = tasks
    .listNewest(taskGroup.reviewer(by.handle), MOST_WEIGHED)
    .filter(({ id }) => held.count(heldGroup.task(id)) === 0);
  if (waiting.length === 0) return;
  const text = incoming.text.slice(0, 1000);
  const isVerdict = saysApproved(text) || saysRejected(text);
  const spoken = findMentionedTask(incoming, text, waiting);
  const addressed = waiting.filter(({ assignee }) => parsed.mentions.includes(assignee ?? ""));
  const meant = spoken
    ? [spoken]
    : addressed.length > 0 || !isVerdict || parsed.mentions.length > 0
      ? addressed
      : waiting;
  const urgency = isVerdict && meant.length === 1 ? "hint" : "echo";
  for (const task of markHinted(incoming, meant, urgency)) {
    const lead = `${taskLabel(task, 60)} is still in review. Pass it with `;
    const words = [lead, code(`[DONE: ${task.id}]`), " or send it back with ", code(`[REOPEN: ${task.id} why]`)];
    (urgency === "hint" ? incoming.hints : incoming.echoes).push({ text: words, about: [task.id] });
  }
}
