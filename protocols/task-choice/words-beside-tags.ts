import { saysTroubleEnded } from "../grammar/emergency-prose.ts";
import type { Statement, StatementType } from "../grammar/statement.ts";
import { introducesTag, isOfAnotherTime, looksAhead } from "../grammar/tag-lead-ins.ts";
import { wordsIn } from "../grammar/words.ts";
import { evidenceFor, ONE_WORD, type WorkDescription, wordingOf } from "../matching/evidence.ts";
import { saysAccepted, saysFinished, saysStopped } from "../matching/status-phrases.ts";

/* Whether the words beside a tag report something, or may only promise the tag. */

/** How certain it is that the sender states a tag now. */
export type Meant = "sure" | "likely" | "doubt";

/** The grammar knows how English promises a tag, so English that it has let through is more likely a statement. */
const ENGLISH =
  /\b(?:the|all|are|it|and|now|what|where|you|y?our|another|i['’](?:m|ve)|with|has|have|this|that|from|out|above|back|looks|is live|everything|good|green|pass(?:es)?|\w{3,}ed)\b|^\W*\w{3,}ing\b/i;
const LOOKS_AHEAD =
  /\b(?:when|once(?! more| again)|if|unless|until|after|before|soon|later|tomorrow|tonight|then|will|would|could|should|might|may(?:be)?|perhaps|going to|plan\w*|think\w*|wants?|needs?)\b|['’](?:ll|d)\b/i;
/** An English past form, or an ending that marks a completed act in Chinese, Japanese or Korean. */
const HAS_HAPPENED =
  /\b[a-z]{2,}[^e\W]ed\b|^[^后後]*已|(?:(?<![快就要].{0,3})了|ました|済み?|(?<![겠있없않])습니다)[\s:：.!]*$/i;
export const OPENS_IN_THE_PAST = /^\W*(?!planned|expected|scheduled)[a-z]{2,}[^e\W]ed\b/i;
/** An English word that says how the finished work now stands, as in "valid until May". */
const OPENS_WITH_RESULT =
  /^\W*(?:valid|live|ready|available|online|healthy|stable|faster|smaller|works|loads|runs|expires|see|details|no (?:errors|issues|problems))\b(?! (?:when|once|if|after|soon|later|tomorrow|tonight|by)\b)/i;
const NEGATES = /(?<!\p{L})(?:not|nicht|niet|pas|não|non|не)(?!\p{L})|n['’]t\b|[未没沒]完/iu;
/** A number that is no part of an id or a name. A result often has one, and a promise seldom does. */
const NUMBER = /(?<![\w-])\p{Nd}/u;
const CLAUSE_END = /[,，、;；]/;
const ENDS_IN_A_DASH = /(?:[—–;]| -{1,2})$/;
/** A particle or an ending that makes the tag a noun of a Japanese or Korean sentence. */
const PARTICLE = /^(?: ?[はをとがもっ]|[\uac00-\ud7af]| [은는을를] )/;
const KNOWN_LABEL =
  /^\W*(?:\w+ )?(?:updates?|status|results?|outcomes?|summary|correction|fyi|tasks?|things|items|jobs|meanwhile|separately|[TI]\d+)\W*$/i;
const ANY_LABEL = /^[^\s,，]{1,20}[:：]$/;
const SHORTEST_CLAUSE = 3;
const COURTESY =
  /^[^\p{L}]*(?:thanks?|hi|hello|hey|good morning|sorry|apologies|noted|great|perfect|danke|gracias|merci|grazie|obrigad[oa]|спасибо)(?!\p{L})|谢谢|ありがとう|감사/iu;
const OFFERS_HELP = /^\W*(?:(?:please |just )?let me know|feel free|happy to|(?:ping|tell) me if|shout if)\b/i;
const TICKED_OR_A_CELL = /[✅✔|]\ufe0f?\s*$/;
const SENTENCE_END = /(?<=[.!?])\s+|[\n。！？]+/;
const MENTIONS = /@\S+/g;
const LETTER = /\p{L}/u;

/** Whether words say that something has happened, and promise nothing. */
export function tellsAFact(words: string): boolean {
  if (LOOKS_AHEAD.test(words)) return OPENS_IN_THE_PAST.test(words) && !looksAhead(words);
  if (NEGATES.test(words) || isOfAnotherTime(words)) return false;
  // A longer clause in an unknown language, or one that ends in a comma, may be a condition: "if all is done,".
  const isShort = wordsIn(words).length <= (/[,，]$/.test(words) ? 1 : 2);
  return HAS_HAPPENED.test(words) || ((isShort || ENGLISH.test(words)) && saysFinished(words));
}

function isAbout(words: string, works: readonly WorkDescription[]): boolean {
  return works.some((work) => evidenceFor(wordingOf(words), work).inTag >= ONE_WORD);
}

/** Whether the words before a tag may make it part of their sentence. A label, as in `Update:`, does not. */
function leadsIn(words: string, type: StatementType): boolean {
  if (words === "" || tellsAFact(words)) return false;
  if (LOOKS_AHEAD.test(words)) return true;
  const count = wordsIn(words).length;
  const isSetOff = /[:：,，]$/.test(words) || ENDS_IN_A_DASH.test(words);
  if (isSetOff && ENGLISH.test(words) && !NEGATES.test(words)) return false;
  if (KNOWN_LABEL.test(words)) return false;
  const gives = type === "handling" ? saysAccepted : type === "blocked" ? saysStopped : undefined;
  return !(count <= SHORTEST_CLAUSE && gives?.(words)) && !/^(?:and|also|now|so)$/i.test(words);
}

/** Whether the words after a tag may continue its sentence, and are not its result. */
function runsOn(words: string, works: readonly WorkDescription[]): boolean {
  if (words === "" || OPENS_WITH_RESULT.test(words)) return false;
  const [clause = ""] = words.trim().split(CLAUSE_END);
  if (ENGLISH.test(words)) return !OPENS_IN_THE_PAST.test(words) && LOOKS_AHEAD.test(words.split(/\W+/, 4).join(" "));
  if (clause === "") return !tellsAFact(words);
  return (
    wordsIn(words).length >= SHORTEST_CLAUSE && !NUMBER.test(clause) && !tellsAFact(clause) && !isAbout(clause, works)
  );
}

/** How certain a tag is, by the other words of its own sentence. */
export function meantInSentence({ type, subject, sentence }: Statement, works: readonly WorkDescription[]): Meant {
  if (!sentence) return "sure";
  const { before, after } = sentence;
  if (PARTICLE.test(after)) return "doubt";
  const isLedIn = leadsIn(before, type);
  // Any words may follow the other tags, as a reason or a plan.
  const needsResult = (type === "done" || type === "resolved") && !NUMBER.test(subject);
  const continues = (isLedIn || needsResult) && runsOn(after, works);
  if (!isLedIn) return continues ? "likely" : "sure";
  const isMild =
    ENDS_IN_A_DASH.test(before) || ((ANY_LABEL.test(before) || ENGLISH.test(before)) && !LOOKS_AHEAD.test(before));
  if (isMild && !isOfAnotherTime(before)) return "likely";
  const clauses = before.split(CLAUSE_END).filter(Boolean);
  return !continues && (isAbout(clauses.at(-1) ?? "", works) || NUMBER.test(before)) ? "likely" : "doubt";
}

/** Whether a sentence may announce the tag below it, as "This comes afterwards." does. Only known words rule that out. */
function mayAnnounce(sentence: string, type: StatementType): boolean {
  if (looksAhead(sentence) && introducesTag(sentence)) return true;
  const isGivenUp = type !== "done" && type !== "resolved" && type !== "handling";
  if (
    tellsAFact(sentence) ||
    KNOWN_LABEL.test(sentence) ||
    TICKED_OR_A_CELL.test(sentence) ||
    (isGivenUp && saysStopped(sentence)) ||
    (type === "resolved" && saysTroubleEnded(sentence) && !LOOKS_AHEAD.test(sentence))
  )
    return false;
  // An agent that takes a task, or is blocked, often says what it will do next.
  if (LOOKS_AHEAD.test(sentence)) return type !== "handling" && type !== "blocked";
  return !ENGLISH.test(sentence);
}

/** How certain a tag is that opens a sentence, by the last sentence above it that is more than a courtesy. */
export function meantBelowProse({ type, before, sentence }: Statement): Meant {
  if (before === undefined || sentence?.before) return "sure";
  // A few words before a claim are a greeting. Its task keeps a clock in any case.
  const greets =
    wordsIn(before).length <= (before.includes("!") ? 4 : 2) ||
    (saysAccepted(before) && !SENTENCE_END.test(before.slice(0, -1)));
  if (type === "handling" && greets) return "sure";
  const isCourtesy = (words: string): boolean =>
    OFFERS_HELP.test(words) ||
    (wordsIn(words).length <= SHORTEST_CLAUSE && (COURTESY.test(words) || saysAccepted(words)));
  const last = before
    .replace(MENTIONS, "")
    .split(SENTENCE_END)
    .findLast((words) => LETTER.test(words) && !isCourtesy(words));
  if (last === undefined || !mayAnnounce(last, type)) return "sure";
  // The sentence breaks off at the end of its line: "Once it is fixed I'll send".
  return LETTER.test(last.at(-1) ?? "") && looksAhead(last) && introducesTag(last) ? "doubt" : "likely";
}
