import { countsShort, PART, saysUnfinished, sentencesOf } from "../matching/cues.ts";
import { evidenceFor, wordingOf } from "../matching/evidence.ts";
import { presence } from "../matching/overlap.ts";
import { phraseOf } from "../matching/phrase.ts";
import { idsIn } from "../names.ts";
import { type Candidate, descriptionOf, isOwn, relationOf } from "./candidates.ts";
import { type Choice, doubt, likely, type Question } from "./certainty.ts";
import { isClosed, type Task } from "./task.ts";

/** The sentences in and around a DONE that speak of work that is left. */
function unfinishedSentences({ statement, text }: Question): string[] {
  return [...text.split(/[,;—]/).slice(1), ...sentencesOf(statement.before), ...sentencesOf(statement.after)].filter(
    saysUnfinished,
  );
}

function weightIn(sentence: string, task: Task): number {
  return idsIn(sentence, "T").includes(task.id) ? 3 : evidenceFor(wordingOf(sentence), descriptionOf(task)).inTag;
}

/** Whether the message says that each task in hand goes on, so that its DONE is about something else. */
export function leavesOpen(question: Question, candidates: readonly Candidate[]): boolean {
  const inHand = candidates.filter(({ relation }) => relation === "handling" || relation === "blocked");
  const sentences = unfinishedSentences(question);
  return (
    inHand.length > 0 && inHand.every(({ task }) => sentences.some((sentence) => weightIn(sentence, task) >= 0.75))
  );
}

function namesAPart({ text }: Question, task: Task): boolean {
  const part = PART.exec(text.split(/[,;—]|\b(?:which|that|was|were)\b/)[0] ?? "")?.[0].toLowerCase();
  return part !== undefined && ![task.title, task.claim].some((name) => name?.toLowerCase().includes(part));
}

/** Makes a DONE less certain where it may be about only a part of its task. */
export function withCompletenessChecked(question: Question, choice: Choice, hasId: boolean): Choice {
  const { turn, text, wording, open } = question;
  const [task] = choice.certainty === "sure" || choice.certainty === "likely" ? choice.tasks : [];
  if (!task || choice.certainty === "none" || choice.tasks.length > 1 || isClosed(task.status)) return choice;
  if (!isOwn(relationOf(turn, task, "done")) || task.status === "in_review") return choice;
  const ask = doubt([task], "finished");
  const isNamed = hasId || choice.certainty === "sure";
  if (namesAPart(question, task)) return ask;
  if (!isNamed && task.step && evidenceFor(wording, { title: task.step }).restated) return ask;

  const others = open.filter((other) => other !== task && isOwn(relationOf(turn, other, "done")));
  const { statements } = turn.reading;
  const blocksNext = statements[statements.indexOf(question.statement) + 1]?.type === "blocked";
  if (blocksNext && others.length === 0 && !isNamed) return ask;
  const left = unfinishedSentences(question).filter((sentence) => {
    const weight = weightIn(sentence, task);
    return others.every((other) => weightIn(sentence, other) < weight);
  });
  if (
    left.length === 0 &&
    !countsShort(text) &&
    (isNamed || !countsShort(sentencesOf(question.statement.after)[0] ?? ""))
  )
    return choice;
  // "Not sent yet" names the very part of "write and send" that the DONE leaves out.
  const omitted = phraseOf(task.title).terms.filter((term) => term.weight > 0.1 && presence(term, wording.whole) === 0);
  const namesWhatIsLeft = left.some((sentence) => omitted.some((term) => presence(term, phraseOf(sentence)) >= 0.8));
  return isNamed && !namesWhatIsLeft ? likely(task) : ask;
}
