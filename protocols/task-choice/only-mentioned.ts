import { idsIn } from "../context/member-names.ts";
import type { MessageContext } from "../context/message-context.ts";
import type { Statement, StatementType } from "../grammar/statement.ts";
import { looksAhead } from "../grammar/tag-lead-ins.ts";
import { wordsIn } from "../grammar/words.ts";
import { evidenceFor, ONE_WORD, type WorkDescription, wordingOf } from "../matching/evidence.ts";
import { saysAccepted, saysFinished, saysStopped, saysUnfinished, sentencesOf } from "../matching/status-phrases.ts";

/*
 * A tag may be only promised, or thought about. Its position raises the doubt, in any language. Known words can only
 * lower the doubt, so a language that is not known costs an echo or a question, and never a silent mistake.
 */

/** How certain it is that the sender states a tag now. */
export type Meant = "sure" | "likely" | "doubt";

/** The grammar knows how English promises a tag, so English that it has let through is more likely a statement. */
const ENGLISH =
  /\b(?:the|all|are|it|and|now|with|has|have|this|that|from|out|above|back|looks|everything|good|green|pass(?:es)?|\w{3,}ed)\b|^\W*\w{3,}ing\b/i;
const LOOKS_AHEAD =
  /\b(?:when|once(?! more| again)|if|unless|until|after|before|soon|later|tomorrow|tonight|then|will|would|could|should|might|may(?:be)?|perhaps|going to|plan\w*|think\w*|wants?|needs?)\b|['’](?:ll|d)\b/i;
/** An English past form, or an ending that marks a completed act in Chinese, Japanese or Korean. */
const HAS_HAPPENED = /\b[a-z]{2,}[^e\W]ed\b|^[^后後]*已|(?:了|ました|済み?|습니다)[\s:：]*$/i;
const OPENS_IN_THE_PAST = /^\W*(?!planned|expected|scheduled)[a-z]{2,}[^e\W]ed\b/i;
/** An English word that says how the finished work now stands, as in "valid until May". */
const OPENS_WITH_RESULT =
  /^\W*(?:valid|live|ready|available|online|healthy|stable|faster|smaller|works|loads|runs|expires|see|details|no (?:errors|issues|problems))\b(?! (?:when|once|if|after|soon|later|tomorrow|tonight|by)\b)/i;
const NEGATES = /\bnot\b|n['’]t\b/i;
/** A number that is no part of an id or a name. A result often has one, and a promise seldom does. */
const NUMBER = /(?<![\w-])\p{Nd}/u;
const CLAUSE_END = /[,，、;；]/;
const ENDS_IN_A_DASH = /(?:[—–;]| -{1,2})$/;
/** A particle or an ending that makes the tag a noun of a Japanese or Korean sentence. */
const PARTICLE = /^(?: ?[はをとがもっ]|[\uac00-\ud7af]| [은는을를] )/;
const KNOWN_LABEL = /^\W*(?:\w+ )?(?:update|status|results?|outcome|summary|correction|fyi|task|[TI]\d+)\W*$/i;
const ANY_LABEL = /^[^\s,，]{1,20}[:：]$/;
const SHORTEST_CLAUSE = 3;
/** This many characters of prose may be reasoning. */
const LONG_PROSE = 120;
const QUESTION = /[?？]/;
const ENDS_THE_WORK = new Set<StatementType>(["done", "decline", "release"]);
const ABOUT_OWN_WORK = new Set<StatementType>([...ENDS_THE_WORK, "handling", "blocked"]);

/** Whether words say that something has happened, and promise nothing. */
function tellsAFact(words: string): boolean {
  if (LOOKS_AHEAD.test(words)) return OPENS_IN_THE_PAST.test(words) && !looksAhead(words);
  if (NEGATES.test(words)) return false;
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

function meantInSentence({ type, subject, sentence }: Statement, works: readonly WorkDescription[]): Meant {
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
  if (isMild) return "likely";
  const clauses = before.split(CLAUSE_END).filter(Boolean);
  return !continues && (isAbout(clauses.at(-1) ?? "", works) || NUMBER.test(before)) ? "likely" : "doubt";
}

const nameOf = ({ subject }: Statement): string => idsIn(subject, "T")[0] ?? subject.toLowerCase();

/** Reasoning that is not marked as such asks itself questions, goes on long after a tag, and changes its mind. */
function meantInProse(statement: Statement, all: readonly Statement[]): Meant {
  const { type, before = "", after = "" } = statement;
  const contradicts = (other: Statement): boolean =>
    other.type !== type && ABOUT_OWN_WORK.has(other.type) && nameOf(other) === nameOf(statement);
  const at = all.indexOf(statement);
  const deliberates = QUESTION.test(before + after) || before.length + after.length >= LONG_PROSE;
  if (deliberates && ENDS_THE_WORK.has(type) && at >= 0) {
    if (all.slice(at + 1).some(contradicts)) return "doubt";
    if (all.slice(0, at).some((other) => other.type !== "handling" && contradicts(other))) return "likely";
  }
  if (after === "") return "sure";
  // A bare marker between other lines may be part of pasted output or of a checklist.
  if (type === "done" && statement.subject === "" && before !== "" && !tellsAFact(before)) return "likely";
  if (QUESTION.test(before)) return saysUnfinished(after) ? "doubt" : "likely";
  const above = sentencesOf(before);
  const isBuried = ENDS_THE_WORK.has(type)
    ? above.length > 1 || before.length >= LONG_PROSE
    : before.length >= LONG_PROSE;
  const beside = [above.at(-1), sentencesOf(after)[0]];
  const hasResult = OPENS_IN_THE_PAST.test(before) || beside.some((sentence = "") => tellsAFact(sentence));
  return isBuried && !hasResult ? "likely" : "sure";
}

/** How certain it is that a tag is stated, and not only promised or thought about. `works` are what it may be about. */
export function howMeant({ parsed }: MessageContext, statement: Statement, works: readonly WorkDescription[]): Meant {
  if (statement.before === undefined && statement.after === undefined) return "sure";
  const readings = [meantInSentence(statement, works), meantInProse(statement, parsed.statements)];
  return readings.includes("doubt") ? "doubt" : readings.includes("likely") ? "likely" : "sure";
}
