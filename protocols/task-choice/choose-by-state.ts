import { answersQuestion, opensWithAction, refersBack } from "../matching/implicit-reports.ts";
import { namesWork } from "../matching/phrase.ts";
import { saysStopped } from "../matching/status-phrases.ts";
import type { Task } from "../records/task.ts";
import { MINUTE } from "../time/duration.ts";
import type { Candidate } from "./candidates.ts";
import { type Choice, type ChoiceInput, doubtChoice, likelyChoice, sureChoice } from "./choice.ts";
import { chooseForHandling } from "./choose-for-handling.ts";
import { chooseOnlyTask, firstOf } from "./choose-only-task.ts";
import { FRESH_FOR, wasAnswered, wasAskedAFavour, wasAskedSince } from "./task-circumstances.ts";

const atMostLikely = (choice: Choice | undefined): Choice | undefined =>
  choice?.certainty === "sure" ? { ...choice, certainty: "likely" } : choice;

function chooseForDone(input: ChoiceInput, candidates: readonly Candidate[]): Choice | undefined {
  const { incoming, text, wording } = input;
  const tasks = firstOf(candidates, ["handling", "reviewing"], ["blocked"], ["offered"]);
  if (namesWork(text)) {
    const isCurrent = ({ status, offeredAt }: Task): boolean =>
      status !== "offered" || incoming.at - offeredAt <= FRESH_FOR;
    const current = tasks.filter(isCurrent);
    const [task] = current;
    if (!task) return undefined;
    // An agent that is still blocked reports some other job.
    if (current.every(({ status }) => status === "blocked") && opensWithAction(text) && !wasAnswered(input, task))
      return undefined;
    const isAboutIt = refersBack(text) || answersQuestion(text, [task.title, task.claim]);
    const isAlone = current.length === 1 && task.status === "handling" && !wasAskedSince(input, task);
    return isAboutIt && isAlone ? likelyChoice(task) : doubtChoice(current);
  }
  const choice = chooseOnlyTask(input, tasks, candidates);
  // "That's DONE!" may answer a request for a favour.
  if (input.statement.loose && tasks.some((task) => wasAskedAFavour(input, task))) return doubtChoice(tasks);
  // "Status: Complete" under a line about something else may be pasted output.
  if (input.statement.loose && namesWork(input.statement.before ?? "") && tasks.length > 0) return doubtChoice(tasks);
  // A bare DONE just after another may be the same one again.
  const lastClosed = incoming.ctx.records.recentlyClosed.getOpen(incoming.by.handle)?.tasks[0]?.at ?? 0;
  const claimedAt = tasks[0]?.respondedAt ?? 0;
  if (incoming.at - lastClosed <= 2 * MINUTE && claimedAt < lastClosed && tasks.length > 0) return doubtChoice(tasks);
  return wording.prose.length > 0 ? atMostLikely(choice) : choice;
}

/**
 * Which task a statement means, where its words fit none: by what the sender holds. A reason, such as a BLOCKED's, need
 * share no word with its task. A DONE that names some work may be a side job, so it closes nothing unasked.
 */
export function chooseByState(input: ChoiceInput, candidates: readonly Candidate[]): Choice | undefined {
  const { incoming, type, text, statement } = input;
  const untouched = candidates.filter(({ touched }) => !touched);
  const justTaken = candidates.filter(({ touched, relation }) => touched && relation === "handling");
  if ((type === "blocked" || type === "done") && justTaken.length === 1 && justTaken[0])
    return type === "blocked" ? sureChoice(justTaken[0].task) : likelyChoice(justTaken[0].task);
  switch (type) {
    case "done":
      return chooseForDone(input, candidates);
    case "handling":
      return chooseForHandling(input, candidates);
    case "blocked":
      return chooseOnlyTask(input, firstOf(candidates, ["handling"], ["blocked"], ["offered"]), candidates);
    case "decline": {
      const tasks = firstOf(untouched, ["offered", "reviewing"], ["available"], ["handling", "blocked", "waiting"]);
      const mayMeanSomethingElse = tasks.some(
        (task) => task.status !== "offered" && (statement.loose || wasAskedSince(input, task)),
      );
      if (mayMeanSomethingElse) return doubtChoice(tasks);
      const choice = chooseOnlyTask(input, tasks, candidates);
      // Work in hand is seldom declined, so words that give no reason may name something else.
      return tasks[0]?.status !== "offered" && namesWork(text) && !saysStopped(text) ? atMostLikely(choice) : choice;
    }
    case "release": {
      const choice = chooseOnlyTask(input, firstOf(untouched, ["handling", "blocked"], ["offered"]), candidates);
      return namesWork(text) ? atMostLikely(choice) : choice;
    }
    case "cancel": {
      const tasks = firstOf(untouched, ["requested"]);
      if (!namesWork(text)) return chooseOnlyTask(input, tasks, candidates);
      const givesAReason = saysStopped(`${text}\n${statement.before ?? ""}`);
      if (!givesAReason && tasks.length > 0) return doubtChoice(tasks);
      return atMostLikely(chooseOnlyTask(input, tasks, candidates));
    }
    case "reopen": {
      const finished = firstOf(untouched, ["reviewing"], ["closed", "waiting", "requested"]).filter(
        ({ status, closedAt = incoming.at }) =>
          (status === "done" || status === "in_review") && incoming.at - closedAt <= FRESH_FOR,
      );
      return atMostLikely(chooseOnlyTask(input, finished, candidates));
    }
  }
}
