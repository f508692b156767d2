import { namesAFault } from "../grammar/emergency-prose.ts";
import type { Statement } from "../grammar/statement.ts";
import { TWO_WORDS } from "../matching/evidence.ts";
import { namesSomeLabels } from "../matching/labels.ts";
import { sharedWeight, unsharedTerms } from "../matching/overlap.ts";
import { type Phrase, phraseOf } from "../matching/phrase.ts";
import { currentSentences, endsInError, listsFaultLeft, listsWorkLeft } from "../matching/result-layout.ts";
import {
  countsShort,
  saysAll,
  saysBut,
  saysException,
  saysFaultRemains,
  saysOtherWork,
  saysStillFaulty,
  saysUnable,
  saysUnfinished,
} from "../matching/status-phrases.ts";
import { isSaidIn, leavesOutAPart, partsOf } from "../matching/title-parts.ts";
import type { Incident } from "../records/incident.ts";

/** Words that only point at an alarm, and so may stand among its own. */
const POINTING = new Set(
  "the a an my our that is are was were and sos escalation issue incident alarm alert re fixed resolved".split(" "),
);
const ID = /^i\d+$/;
const ONLY_AN_ID = /^\W{0,3}(?:I\d+\W{0,3})?$/i;
const PIECE = /[\p{L}\p{N}\p{M}]+/gu;
const LONGEST_READ = 1000;
/** After an alarm's own words, these say that they are still true. */
const STILL_TRUE =
  /^\W{0,3}(?:again|still|right now)\b|\b(?:working on (?:it|a fix)|looking into|still (?:investigating|trying|working on))\b|^\W{0,3}investigating/i;

/** The sender's next work, or what it leaves to the reader. */
const TURNS_TO =
  /\b(?:working on|looking (?:into|at)|moving (?:on )?to|on to|(?:you|we|i) still (?:need|have) to) (.+)/i;
/** Work that follows the end of any alarm. */
const FOLLOW_UP =
  /\b(?:root cause|cause|why|post-?mortem|write-?up|report|prevent\w*|permanent|long-term|monitor\w*)\b/i;

const BEFORE_ITS_VERB = /^(.{1,120}?) (?:are|were|have|went|keep|both|all|down|offline)\b/i;

const RESERVATIONS = [saysBut, saysException, saysUnfinished, saysUnable, saysStillFaulty];

const soundsOpen = (text: string): boolean => countsShort(text) || saysStillFaulty(text) || saysOtherWork(text);

/** How many characters at the start of a text use only the words in which the alarm was raised. */
function restatedLength(text: string, { raised, details }: Incident): number {
  const said = [raised?.issue ?? "", ...details.filter((line) => /^(?:Issue|Impact):/.test(line))].join(" ");
  const own = new Set(said.toLowerCase().match(PIECE));
  let length = 0;
  for (const { 0: piece, index } of text.slice(0, LONGEST_READ).matchAll(PIECE)) {
    const word = piece.toLowerCase();
    if (!own.has(word) && !POINTING.has(word) && !ID.test(word)) break;
    length = index + piece.length;
  }
  return length;
}

/** The work that a sentence turns to, unless it only follows from the alarm's end. */
function nextWorkIn(sentence: string): string | undefined {
  const work = TURNS_TO.exec(sentence)?.[1];
  return work === undefined || FOLLOW_UP.test(work) ? undefined : work;
}

/** Whether the words after a RESOLVED, in any of the known languages, make a reservation or tell of work that is left. */
export const hasReservation = ({ after, shown }: Statement): boolean =>
  listsWorkLeft(after) ||
  endsInError(shown) ||
  currentSentences(after).some((each) => RESERVATIONS.some((says) => says(each)) || nextWorkIn(each) !== undefined);

/** The things of which an issue says the same, as "checkout and login" in "checkout and login are down", or else "". */
function thingsListedIn(issue: string): string {
  const things = BEFORE_ITS_VERB.exec(issue)?.[1] ?? "";
  // In "the disk is full and logins are failing", one fault causes the other.
  if (partsOf(things).length > 1 && !namesAFault(things) && !/ (?:is|was|has)\b/i.test(things)) return things;
  // In any language, a list of hosts or regions is such a list.
  return partsOf(issue).length > 1 && partsOf(issue).some((part) => namesSomeLabels(phraseOf(part), phraseOf(issue)))
    ? issue
    : "";
}

/** Whether a RESOLVED names only some of the things that its SOS lists, or its sender turns next to another of them. */
function leavesAPart(subject: string, sentences: readonly string[], { kind, raised, details }: Incident): boolean {
  if (kind !== "sos") return false;
  const issue = raised?.issue ?? "";
  const all = [subject, ...sentences].join(". ");
  const things = thingsListedIn(issue);
  const omits = (said: Phrase): boolean =>
    things !== "" && (namesSomeLabels(said, phraseOf(things)) || leavesOutAPart(things, said));
  if (omits(phraseOf(all)) && !saysAll(all)) return true;
  const left = sentences.find((each) => saysUnfinished(each) && !FOLLOW_UP.test(each));
  if (omits(phraseOf(subject)) && left !== undefined && omits(phraseOf(left))) return true;
  const told = [issue, ...details].map(phraseOf);
  const next = phraseOf(sentences.flatMap((each) => nextWorkIn(each) ?? []).join(". "));
  const isTurnedTo = unsharedTerms(next, [phraseOf(subject)]).some((term) => isSaidIn(told, term));
  return isTurnedTo || omits(next);
}

/**
 * Whether the words of a RESOLVED say that its alarm may not be over. Opening with the alarm's own words only names
 * the alarm, so then the words after them are judged. `byId` is set where the tag gives the alarm's id.
 */
export function saysNotOver(subject: string, after: string | undefined, alarm: Incident, byId: boolean): boolean {
  if (listsFaultLeft(after)) return true;
  const [next = "", ...later] = currentSentences(after);
  const issue = phraseOf(alarm.raised?.issue ?? "");
  if (leavesAPart(subject, [next, ...later], alarm)) return true;
  const isOfThisAlarm = (sentence: string): boolean =>
    saysBut(sentence) || sharedWeight(issue, [phraseOf(sentence)]) >= TWO_WORDS;
  if (later.some((each) => saysFaultRemains(each) || (saysStillFaulty(each) && isOfThisAlarm(each)))) return true;
  const name = ONLY_AN_ID.test(subject) ? next : subject;
  const length = restatedLength(name, alarm);
  const restates = soundsOpen(name.slice(0, length));
  const rest = restates ? name.slice(length) : name;
  const words = name === subject ? `${rest}\n${next}` : rest;
  if (restates && STILL_TRUE.test(words)) return true;
  return (name === subject && countsShort(rest)) || saysStillFaulty(words) || (saysOtherWork(words) && !byId);
}
