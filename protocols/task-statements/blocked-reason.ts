import { truncate } from "../context/formatting.ts";
import { idsIn } from "../context/member-names.ts";
import { saysRequest, saysWaiting } from "../matching/status-phrases.ts";

/** Punctuation or a conjunction, except inside a list of ids. */
const CLAUSE_END =
  /(?<!\bT\d+,?)(?:,| and | or )|(?:,| and | or )(?! ?(?:and |or )?#?T\d)|[;:()\n—–，；。]|[.!?](?!\w)| - | (?:but|because|since|as|so|which|while|though|although) /i;
/** Tasks that are named for comparison, or as what this one holds up. */
const OTHER_TASKS =
  /\b(?:(?:same|similar)\b[^,;.]{0,40}? (?:as|to)|as (?:in|on|with|for)|(?:un)?like|(?:nothing to do with|(?:un|not )related to|not (?:waiting (?:for|on)|blocked (?:by|on)))|not|see(?: also)?|cf\.?|blocks|blocking|holds up|holding up|delay(?:s|ing)?|affect(?:s|ing)?|(?:switch|mov)(?:ing|ed)(?: on)? to|(?:working|carrying on|continuing|starting|picking up))(?: (?:in|on|with|for))?(?: tasks?)? #?T\d+(?:(?:,| and| or) T\d+)*|\bT\d+ (?:is (?:not |un)affected|can (?:go ahead|proceed|continue))/gi;
const CONSEQUENCE = /\b(?:so|which means|meaning|therefore)\b[^.;]*/gi;

const SENTENCE_END = /\n|(?<=\D[.!?]|\w\d[.!?])\s+/;
const LIST_MARK = /^[\s:—–•*-]*(?:reason: )?/i;
const NAMES_A_NEED = /^owner:|\b(?:blockers?|blocked (?:by|on)|need(?:s|ed)?|a?wait(?:s|ing)?|requires?|depends?)\b/i;
const BLAMES_A_TASK = /^(?:\d[.)] )?T\d|\b(?:because|due to|caused by|until|once|as soon as)\b.{0,80}\bT\d/i;
const HEADING = /^#|:$/;
const LABELLED = /^[\p{L} ]{1,20}: /u;
const MENTION = /@[\w-]+/g;
/** What the sender does in the meantime, or what else there is to know. */
const ASIDE =
  /^(?:next(?: steps?)?|while (?:i|we) wait|related|see also|context|impact|(?:what i )?tried|fyi|cc)\b|\b(?:meanwhile|in the meantime)\b/i;
const PLEASANTRY = /^(?:hi|hey|hello|thanks?|sorry|apolog\w+)\b[^,]{0,40}(?:, @[\w-]+)?[.!]$/i;
const STEPS = /^\W{0,4}next steps?\b/i;
/** A field that gives a member something to do. */
const FOR_A_MEMBER = /^(?:next(?: steps?)?|action(?: \w+)?|ask|request|(?:who can |to )?unblock\w*(?: \w+)?): @/i;
const LONGEST_REASON = 400;

export interface BlockedReason {
  /** What the task waits for. Other tasks and agents count only if they are named here. */
  readonly cause: string;
  /** All of it. If it is longer than a page shows, the cause comes first. */
  readonly text: string;
}

function joinSentences(sentences: readonly string[]): string {
  return sentences
    .map((each, i) => (i === sentences.length - 1 || /[.!?:|]$/.test(each) ? each : `${each}.`))
    .join(" ");
}

export const isPleasantry = (sentence: string): boolean => PLEASANTRY.test(sentence);

/** The sentences of some prose, without the marks of a list. */
export const splitSentences = (prose: string): string[] =>
  prose.split(SENTENCE_END).map((each) => each.replace(LIST_MARK, ""));

/** Whether a sentence says that something is needed, or asks a member for it. */
const namesANeed = (sentence: string): boolean =>
  NAMES_A_NEED.test(sentence) || BLAMES_A_TASK.test(sentence) || (sentence.includes("@") && saysRequest(sentence));

/** Reads a BLOCKED's reason from the words `inTag` and those `beside` it. The cause is the first sentence, and each that names a need. */
export function blockedReasonOf(inTag: string, beside: string): BlockedReason {
  const others = splitSentences(beside);
  const sentences = [
    inTag,
    ...others.filter((each) => /[\p{L}\p{N}]/u.test(each.replace(MENTION, "")) || !each.startsWith("@")),
  ].filter(Boolean);
  const causes: string[] = [];
  const rest: string[] = [];
  let heading = "";
  for (const sentence of sentences) {
    // A heading such as "Depends on:" speaks for the lines below it.
    if (HEADING.test(sentence)) heading = sentence.replace(/^#+ /, "");
    else if (LABELLED.test(sentence)) heading = "";
    const isAside = ASIDE.test(sentence) || ASIDE.test(heading) || isPleasantry(sentence);
    const isMembersStep = (STEPS.test(heading) && /^(?:\d[.)] )?@/.test(sentence)) || FOR_A_MEMBER.test(sentence);
    const isNeed = causes.length === 0 || namesANeed(sentence) || namesANeed(heading);
    const isCause = sentence === inTag || isMembersStep || (isNeed && !isAside);
    (isCause ? causes : rest).push(sentence);
  }
  const whole = joinSentences(sentences);
  const text = whole.length <= LONGEST_REASON ? whole : joinSentences([...causes, ...rest]);
  return { cause: causes.join("\n"), text: truncate(text, 500) };
}

/** The tasks that a BLOCKED's reason waits for. A task that it only compares with, as in "same error as T1", is not one. */
export function tasksWaitedFor(reason: string): string[] {
  return idsIn(reason.replace(OTHER_TASKS, ""), "T");
}

/** A reason without what follows from the block, as in "so nobody can send invoices". */
export function withoutConsequences(reason: string): string {
  return reason.replace(CONSEQUENCE, (clause) => (saysWaiting(clause) ? clause : ""));
}

/** Whether the reason says, in a clause that holds the task's id, that it waits. */
export function saysItWaitsFor(reason: string, id: string): boolean {
  return reason.split(CLAUSE_END).some((clause) => idsIn(clause, "T").includes(id) && saysWaiting(clause));
}
