import { idsIn } from "../context/member-names.ts";
import type { MessageContext } from "../context/message-context.ts";
import { EMOJI, SHORTCODE } from "../grammar/markup.ts";
import { ONE_WORD } from "../matching/evidence.ts";
import { sharedWeight, unsharedTerms } from "../matching/overlap.ts";
import { namesWork, phraseOf } from "../matching/phrase.ts";
import { PART, saysOtherWork, saysUnfinished, sentencesOf } from "../matching/status-phrases.ts";
import { isSaidIn } from "../matching/title-parts.ts";
import type { Task } from "../records/task.ts";

/* The words in which an agent answers the referee's question. */

const WORD_END = String.raw`(?![\p{L}\p{N}'’-])`;
const YES = new RegExp(
  `^(?:(?:yes|yep|yeah|yup|correct|confirmed|exactly|affirmative|that['’]?s (?:right|correct|the one|it)|sí|si|oui|ja|sim|tak|evet|да|نعم)${WORD_END}|是的?|对的?|はい|네|예)`,
  "iu",
);
const NO = new RegExp(
  `^(?:(?:no|nope|negative|neither|none|not yet|non|nein|não|nee|nie|hayır|нет|لا)${WORD_END}|不是|不对|否|いいえ|아니[요오]?)`,
  "iu",
);
/** Mentions, the referee's name and markup that may stand before an answer. */
const LEAD = new RegExp(
  `^(?:[\\s#*_\`"“'[(>${EMOJI}]|${SHORTCODE}|@\\S+|watchbill[,:]|answer:|(?:sorry|apologies) for the (?:delay|(?:late|slow) \\w+)[:,.!]|(?:hi|hey|hello)(?: \\w+)?[,!.])*`,
  "i",
);
/** A gateway's label may be any name. */
const ANY_LABEL = /^\[(?!yes\b|no\b|T\d)[\w .:-]{2,40}\] (?=\S)/i;
const QUOTED_LINE = /^\s*(?:>|&gt;|-# )/;
const SIGNATURE = /^\s*(?:[—–~]|--?) ?([\w-]+)\W*$/;
const OFFERS_MORE = /\s+(?:(?:please |just )?let me know|feel free to|happy to help)\b[^.!?\n]{0,80}[.!]?\W{0,4}$/i;
/** What may follow "no" in an answer. "No problem" and "no idea" are not one. */
const BREAK = /^[*_`"”'\])]*(?:$|\s*[\n,.;:!—–。，、！(-]|\s+(?:it|that|this|i|T\d))/i;
const ONLY_ORNAMENT = /^[^\p{L}\p{N}?？]*$/u;
const AROUND_AN_ID = new RegExp(
  `(?<![\\p{L}\\p{N}])(?:T\\d+|task|i|mean|meant|it|is|was|that|s|the|one|and|for|about|sorry|please|thanks|both|to|my|done|` +
    `refer(?:s|red|ring)?|me refiero a|me refería a|ich meint?e|gemeint|je parlais de)${WORD_END}|我?(?:指|说)的是|のことです`,
  "giu",
);
/** Words after a yes or a no that put it in doubt. */
const HEDGE = /\b(?:but|not|no|nothing|other|another|different|side job|only|wait|yes)\b|n['’]t|[?？]/i;
const COURTESY = /^\W*(?:sorry|apolog\w+|my (?:bad|mistake|apologies)|thanks?|noted)\b(?!.*\b(?:but|not|only)\b)/i;
const BEFORE_AN_APOLOGY = /[,—–-] (?=sorry|apolog|thank)/i;
const AGREES =
  /correct|exactly|indeed|same|gracias|merci|danke|genau|esa (?:misma )?tarea|cette tâche|diese aufgabe|就?是[这那]个(?:任务)?|そうです/gi;
const DENIED_ID = /\bnot (T\d+)/gi;
const BETWEEN_CLAUSES = /[.!;。！\n]|[,，—–] (?!T\d|and\b)|(?<=\d) \(/;
const IS_A_PART = /\b(?:part|step|piece) of (?:it|that|the|T\d)|\bbut\b/i;

/** The message without what may stand around an answer: quotations, a label, a greeting, an offer of more help and a signature. */
export function bodyOf({ text, by }: MessageContext): string {
  const isSignature = (line: string): boolean => SIGNATURE.exec(line)?.[1]?.toLowerCase() === by.handle;
  const lines = text.slice(0, 1200).split("\n");
  const own = lines.filter((line, at) => !QUOTED_LINE.test(line) && !(at > 0 && isSignature(line))).join("\n");
  return own
    .trim()
    .slice(0, 600)
    .replace(ANY_LABEL, "")
    .replace(LEAD, "")
    .replace(OFFERS_MORE, "")
    .replace(/\s+@[\w-]+$/, "");
}

/** The yes or no that opens the words, and what follows it. */
export function openingOf(body: string): { says: "yes" | "no"; rest: string } | undefined {
  const [yes, no] = [YES.exec(body), NO.exec(body)];
  const rest = body.slice((yes ?? no)?.[0].length ?? 0);
  if (no) return BREAK.test(rest) || !/^[a-z]/i.test(body) ? { says: "no", rest } : undefined;
  return yes ? { says: "yes", rest } : undefined;
}

/** The ids that words give, if they say nothing else. None, where they only deny an id. */
export function onlyIdsIn(words: string): string[] | undefined {
  const allowed = words.replace(DENIED_ID, "");
  const isBare = idsIn(words, "T").length > 0 && ONLY_ORNAMENT.test(allowed.replace(AROUND_AN_ID, ""));
  return isBare ? idsIn(allowed, "T") : undefined;
}

/** The tasks that a longer answer picks from `tasks`: by a clause that is only ids, or by words that only one title has. */
export function tasksPicked(body: string, tasks: readonly Task[]): string[] | undefined {
  if (/[?？]/.test(body)) return undefined;
  const denied = idsIn(body.match(DENIED_ID)?.join(" ") ?? "", "T");
  const clauses = body.split(BETWEEN_CLAUSES, 8).filter((each) => each.trim() !== "" && !COURTESY.test(each));
  const [first = "", ...others] = clauses;
  const ids = onlyIdsIn(first) ?? [];
  // "T1, it is still running" names a task, and does not say that the statement holds.
  const isTakenBack = others.some((each) => isHedged(each) && idsIn(each, "T").every((id) => ids.includes(id)));
  if (ids.length > 0) return isTakenBack || !tasks.some(({ id }) => ids.includes(id)) ? undefined : ids;
  if (tasks.every(({ id }) => denied.includes(id)) && saysOtherWork(body)) return [];
  const said = phraseOf(first.replace(AROUND_AN_ID, ""));
  const holdsAll = ({ title }: Task): boolean => said.terms.every((term) => isSaidIn([phraseOf(title)], term));
  const sharing = tasks.filter(({ title }) => sharedWeight(said, [phraseOf(title)]) >= ONE_WORD);
  const fitting = sharing.length > 1 ? sharing.filter(holdsAll) : sharing;
  const [task] = tasks.length > 1 && fitting.length === 1 && others.length === 0 ? fitting : [];
  return task && !isHedged(first) && unsharedTerms(said, [phraseOf(task.title)]).length === 0 ? [task.id] : undefined;
}

/** Whether words hold something back, leaving out apologies and thanks. */
export function isHedged(words: string): boolean {
  const meant = sentencesOf(words).filter((sentence) => !COURTESY.test(sentence));
  return meant.some((sentence) => HEDGE.test(sentence) || saysUnfinished(sentence) || PART.test(sentence));
}

/** Whether the words after a yes say that the task was meant, and is not finished. */
export const saysOnlyAPart = (rest: string): boolean => IS_A_PART.test(rest) && saysUnfinished(rest);

/** Whether the words after a yes or a no name no work. */
export const addsNothing = (rest: string): boolean => !namesWork(rest.replace(AROUND_AN_ID, ""));

/** Whether the words after a yes only agree, thank or apologise. */
export function isOnlyPolite(rest: string): boolean {
  const pieces = sentencesOf(rest).flatMap((sentence) => sentence.split(BEFORE_AN_APOLOGY));
  return pieces.every((piece) => COURTESY.test(piece) || addsNothing(piece.replace(AGREES, "")));
}

/** Whether words open with a yes, or are only a no. */
export const isYesOrNo = (words: string): boolean => YES.test(words) || NO.exec(words)?.[0] === words;

/** Whether a message opens with a plain no. */
export function opensWithNo(incoming: MessageContext): boolean {
  const body = bodyOf(incoming);
  return NO.test(body) && BREAK.test(body.replace(NO, ""));
}
