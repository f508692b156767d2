import { compareIds } from "../ledger/id-list.ts";
import { evidenceFor, namesOfWork, ONE_WORD, type Wording, wordingOf } from "../matching/evidence.ts";
import { occurrenceOf, unsharedTerms } from "../matching/overlap.ts";
import { phraseOf } from "../matching/phrase.ts";
import { saysUnfinished } from "../matching/status-phrases.ts";
import type { Task } from "../records/task.ts";
import { type Candidate, descriptionOf, isOwn } from "./candidates.ts";
import { type Choice, type ChoiceInput, likelyChoice } from "./choice.ts";

const COUNTED: readonly (readonly [RegExp, number])[] = [
  [
    /^(?:\S+ ){0,2}(?:both|beides?|ambos|ambas|les deux|os dois|as duas|los dos|las dos|entramb[ei]|allebei|begge|båda|molemmat|ob[ae]|obydw[ae]|ambele|ikisi\p{L}*|kedua\p{L}*|pareho|cả hai|оба|обе|обидв[аі]|שתי|שני המשימות|كلا\p{L}*|दोनों)(?!\p{L})|^.{0,4}(?:两个都|两项|両方|둘 다|두 건)/iu,
    2,
  ],
  [/^(?:\S+ )?all (?:three|3)\b/i, 3],
  [/^(?:\S+ )?all (?:four|4)\b/i, 4],
];
const ONLY_A_COUNT = /^(?:both|all \w+)(?: tasks| of (?:them|these))?(?: now)?\P{L}*$/iu;
const EVERY_TASK =
  /^(?:everything|(?:all|both)(?: (?:of )?(?:my )?(?:open |current )?(?:tasks|work))?)(?:$|[:,;]| [-—–] )/i;
const ORDINALS = ["first", "second", "third"];
const BY_POSITION = /^(?:the )?(first|second|third)(?: one| task)?$/i;
const CONJUNCTION = /,? (?:and|und|et|y|e|и) |\s*[+&]\s*|[,;] /;

/** The one task that a part of a statement names. A DONE must name it more fully than a HANDLING need. */
function namedBy(part: string, own: readonly Candidate[], isDone: boolean): Task | undefined {
  const wording = wordingOf(part);
  const [best, next] = own
    .map(({ task }) => ({ task, ...evidenceFor(wording, descriptionOf(task)) }))
    .filter(({ clash }) => clash !== "certain")
    .sort((a, b) => b.inTag - a.inTag);
  if (!best || best.inTag < (next?.inTag ?? 0) + ONE_WORD || best.explained < 0.5) return undefined;
  return !isDone || (best.covered >= 0.4 && best.explained >= 0.6) ? best.task : undefined;
}

/** Whether the statement holds a word of this task's title that no other candidate's title has. */
function hasOwnWord({ whole }: Wording, { task }: Candidate, all: readonly Candidate[]): boolean {
  const others = all.filter((each) => each.task !== task).map((each) => phraseOf(each.task.title));
  const ownTerms = unsharedTerms(phraseOf(task.title), others);
  return ownTerms.some((term) => term.weight >= 1 && occurrenceOf(term, whole) >= 0.8);
}

/** A statement that picks among the sender's tasks by count ("both"), by position, or by naming each. */
export function chooseAmongSeveral(input: ChoiceInput, candidates: readonly Candidate[]): Choice | undefined {
  const { type, text, wording } = input;
  if (type === "blocked" && EVERY_TASK.test(text)) {
    const tasks = candidates.filter(({ relation }) => relation === "handling" || relation === "blocked");
    return tasks.length > 1 ? { certainty: "likely", tasks: tasks.map(({ task }) => task) } : undefined;
  }
  if (type !== "done" && type !== "handling") return undefined;
  const own = candidates.filter(({ relation }) => isOwn(relation)).sort((a, b) => compareIds(a.task.id, b.task.id));
  if (own.length < 2) return undefined;
  const weights = own.map(({ inTag }) => inTag);
  // "Both servers patched" may count the parts of one task, so the words must fit each task.
  const takesOffers = type === "handling" && own.every(({ relation }) => relation === "offered");
  const isEven = Math.max(...weights) - Math.min(...weights) < (takesOffers ? 1.1 : 0.5) || Math.min(...weights) >= 1.5;
  if (isEven && COUNTED.some(([words, count]) => count === own.length && words.test(text)))
    return {
      certainty: type === "handling" && ONLY_A_COUNT.test(text) ? "sure" : "likely",
      tasks: own.map(({ task }) => task),
    };
  const placed = own[ORDINALS.indexOf(BY_POSITION.exec(text)?.[1]?.toLowerCase() ?? "")];
  if (placed) return likelyChoice(placed.task);
  // "Export the logs of freezers A and B" says nothing but the titles of two tasks. An outcome may only mention the other.
  const isOnlyTitles = (): boolean =>
    !saysUnfinished(text) &&
    unsharedTerms(
      wording.whole,
      own.flatMap(({ task }) => namesOfWork(task)),
    ).length === 0;
  const isNamed = ({ relation, covered }: Candidate): boolean =>
    (type === "handling" && relation === "offered" && !candidates[0]?.restated) || (covered >= 0.6 && isOnlyTitles());
  const singledOut = CONJUNCTION.test(text)
    ? own.filter((each) => isNamed(each) && hasOwnWord(wording, each, own))
    : [];
  if (singledOut.length > 1) return { certainty: "likely", tasks: singledOut.map(({ task }) => task) };
  if (candidates[0]?.restated) return undefined;
  const parts = text.split(CONJUNCTION);
  if (parts.length < 2 || parts.length > 5) return undefined;
  const tasks = [...new Set(parts.flatMap((part) => namedBy(part, own, type === "done") ?? []))];
  return tasks.length === parts.length ? { certainty: "likely", tasks } : undefined;
}
