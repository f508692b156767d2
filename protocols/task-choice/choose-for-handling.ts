import { beginsInquiry, OPENS_WITH_GERUND } from "../matching/implicit-reports.ts";
import { namesWork } from "../matching/phrase.ts";
import { saysAccepted, saysProgress } from "../matching/status-phrases.ts";
import type { Task } from "../records/task.ts";
import { MINUTE } from "../time/duration.ts";
import type { Candidate, Relation } from "./candidates.ts";
import { type Choice, type ChoiceInput, doubtChoice, likelyChoice } from "./choice.ts";
import { chooseOnlyTask, firstOf } from "./choose-only-task.ts";
import { FRESH_FOR, isJustOffered, mayBeTranslated, wasAnswered, wasAskedSince } from "./task-circumstances.ts";

const AT_ONCE_WITHIN = 5 * MINUTE;
/** Words beside a claim which show that the offer is other work. */
const PUTS_OFF = /\b(?:after (?:this|that)|afterwards|later|meanwhile|get to|first(?=\W*$|,))\b/i;
const RESUMES = /\b(?:unblocked|resum\w+|back on|pick\w* (?:this|it) (?:back )?up)\b|^again\b/im;
/** It says what the sender does or will do, as no title would. */
const TELLS_OF_A_STEP = /^(?:i['’ ]|(?:will|should) \w+ (?:it|this|that)\b|(?:voy|vou|estoy|estou|ich|je)\b|확인)/i;

/** The only task in hand, where the words tell of a step of it or answer what was said about its block. */
function chooseWorkInHand(input: ChoiceInput, task: Task, offers: readonly Task[]): Choice | undefined {
  const { text, statement } = input;
  const goesOn = saysProgress(text);
  // An agent that names its tasks "fixing this" and "writing that" says nothing by naming one more in that way.
  const namesAStep =
    (task.status === "blocked" && RESUMES.test(text)) ||
    (OPENS_WITH_GERUND.test(text) && !OPENS_WITH_GERUND.test(task.claim ?? task.title));
  const mayBeOtherWork = wasAskedSince(input, task) || offers.some((each) => isJustOffered(input, each));
  if (goesOn || (namesAStep && !mayBeOtherWork)) return likelyChoice(task);
  if (offers.length > 0 || !wasAnswered(input, task)) return undefined;
  return RESUMES.test(`${statement.before ?? ""}\n${text}`) ? likelyChoice(task) : doubtChoice([task]);
}

/** One of the offers that any agent may take. */
function chooseOpenOffer(input: ChoiceInput, available: readonly Task[], isIdle: boolean): Choice | undefined {
  const [only, another] = available.filter((each) => isJustOffered(input, each));
  // A step is the title of no work, so it answers the open offer.
  if (only && !another && isIdle && TELLS_OF_A_STEP.test(input.text)) return likelyChoice(only);
  const translated = available.filter((each) => mayBeTranslated(input, each));
  return translated.length > 0 ? doubtChoice(translated) : undefined;
}

/** Whether the words are likely to answer the sender's only offer. */
function answersOffer(input: ChoiceInput, offer: Task, isIdle: boolean): boolean {
  const { incoming, text, statement } = input;
  const { before = "", after = "" } = statement;
  if (wasAskedSince(input, offer) || PUTS_OFF.test(`${before}\n${after}`)) return false;
  // The mention in a handoff starts an idle agent's turn, so what it claims at once is that handoff.
  if (isIdle && incoming.at - offer.offeredAt <= AT_ONCE_WITHIN) return true;
  // Later, a P1's clock is not stopped on a guess.
  if (!isJustOffered(input, offer) || offer.priority === "P1") return false;
  return (
    (isIdle && (saysProgress(text) || TELLS_OF_A_STEP.test(text))) ||
    beginsInquiry(text, offer.title) ||
    saysAccepted(`${before}\n${text}`) ||
    mayBeTranslated(input, offer)
  );
}

/** Which task a HANDLING means, where its words fit none. */
export function chooseForHandling(input: ChoiceInput, candidates: readonly Candidate[]): Choice | undefined {
  const { incoming, text, statement } = input;
  const resumes = statement.fields.resumed !== undefined;
  const untouched = candidates.filter(({ touched }) => !touched);
  if (resumes || !namesWork(text)) {
    const order: Relation[][] =
      resumes || saysProgress(text)
        ? [["blocked"], ["handling"], ["offered"]]
        : [["offered", "reviewing"], ["blocked"], ["available"], ["handling"]];
    return chooseOnlyTask(input, firstOf(untouched, ...order), candidates);
  }
  const offers = firstOf(untouched, ["offered"]).filter(({ offeredAt }) => incoming.at - offeredAt <= FRESH_FOR);
  const [inHand, moreInHand] = firstOf(untouched, ["handling"], ["blocked"]);
  const continued = inHand && !moreInHand ? chooseWorkInHand(input, inHand, offers) : undefined;
  if (continued) return continued;
  const [offer, another] = offers;
  if (!offer) return chooseOpenOffer(input, firstOf(untouched, ["available"]), !inHand);
  return !another && answersOffer(input, offer, !inHand) ? likelyChoice(offer) : doubtChoice(offers);
}
