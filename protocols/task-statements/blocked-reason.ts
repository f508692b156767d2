import { truncate } from "../context/formatting.ts";
import { idsIn, namesOf } from "../context/member-names.ts";
import type { RuleContext } from "../context/rule-context.ts";
import type { Handle } from "../core/team.ts";
import { mentionsIn } from "../grammar/mentions.ts";
import { saysRequest, saysWaiting } from "../matching/status-phrases.ts";

/** Punctuation or a conjunction, except inside a list of ids. */
const CLAUSE_END =
  /(?<!\bT\d+,?)(?:,| and | or )|(?:,| and | or )(?! ?(?:and |or )?#?T\d)|[;:()\n—–，；。]|[.!?](?!\w)| - | (?:but|because|since|as|so|which|while|though|although) /i;
/** Tasks that are named for comparison, or as what this one holds up. */
const OTHER_TASKS =
  /\b(?:(?:same|similar)\b[^,;.]{0,40}? (?:as|to)|as (?:in|on|with|for)|(?:un)?like|(?:nothing to do with|(?:un|not )related to|not (?:waiting (?:for|on)|blocked (?:by|on)))|not|see(?: also)?|cf\.?|blocks|blocking|holds up|holding up)(?: (?:in|on|with|for))?(?: tasks?)? #?T\d+(?:(?:,| and| or) T\d+)*/gi;
const TOLD_BEFORE =
  /\b(?:told|informed|notified|cc|cc['’]?d|fyi|per|thanks|according to|(?:no \w+|nothing)(?: is)? (?:needed|required|to do) (?:from|for|by)|no action for|(?:no need to|do not|don['’]t) (?:page|wake|ping|bother|involve))\b[ :,]*$/i;
const CONSEQUENCE = /\b(?:so|which means|meaning|therefore)\b[^.;]*/gi;
const TOLD_AFTER = /^ (?:knows|is aware|was told|has been told|(?:is|was|has been) (?:informed|notified))\b/i;

const SENTENCE_END = /\n|(?<=[.!?])\s+/;
const LIST_MARK = /^[\s:—–•*-]*(?:reason: )?/i;
const NAMES_A_NEED = /^owner:|\b(?:blockers?|blocked (?:by|on)|need(?:s|ed)?|a?wait(?:s|ing)?|requires?|depends?)\b/i;
const HEADING = /^#|:$/;
const LABELLED = /^[\p{L} ]{1,20}: /u;
const MENTION = /@[\w-]+/g;
/** What the sender does in the meantime, or what else there is to know. */
const ASIDE =
  /^(?:next(?: steps?)?|meanwhile|in the meantime|related|see also|context|impact|(?:what i )?tried|fyi|cc)\b|\b(?:meanwhile|in the meantime)\b/i;
const LONGEST_REASON = 400;

export interface BlockedReason {
  /** What the task waits for. Other tasks, agents and owners count only if they are named here. */
  readonly cause: string;
  /** All of it. If it is longer than a page shows, the cause comes first. */
  readonly text: string;
}

function joinSentences(sentences: readonly string[]): string {
  return sentences
    .map((each, i) => (i === sentences.length - 1 || /[.!?:|]$/.test(each) ? each : `${each}.`))
    .join(" ");
}

/** Whether a sentence says that something is needed, or names who can help. A name that opens it may only address it. */
function namesANeed(sentence: string): boolean {
  return (
    NAMES_A_NEED.test(sentence) || sentence.includes("@", 1) || (sentence.startsWith("@") && saysRequest(sentence))
  );
}

/** Reads a BLOCKED's reason from the words `inTag` and those `beside` it. The cause is the first sentence, and each that names a need. */
export function blockedReasonOf(inTag: string, beside: string): BlockedReason {
  const others = beside.split(SENTENCE_END).map((each) => each.replace(LIST_MARK, ""));
  const sentences = [
    inTag,
    ...others.filter((each) => /[\p{L}\p{N}]/u.test(each.replace(MENTION, "")) || !each.startsWith("@")),
  ].filter(Boolean);
  const causes: string[] = [];
  const rest: string[] = [];
  let heading = "";
  for (const [i, sentence] of sentences.entries()) {
    // A heading such as "Depends on:" speaks for the lines below it.
    if (HEADING.test(sentence)) heading = sentence.replace(/^#+ /, "");
    else if (LABELLED.test(sentence)) heading = "";
    // An aside may still ask a member for something.
    const isAside =
      (ASIDE.test(sentence) || ASIDE.test(heading)) && !(sentence.includes("@") && NAMES_A_NEED.test(sentence));
    const isCause = sentence === inTag || (!isAside && (i === 0 || namesANeed(sentence) || namesANeed(heading)));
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

/** The owners that a BLOCKED's reason waits for. An owner who has only been told is not one. */
export function ownersWaitedFor(ctx: RuleContext, reason: string): Handle[] {
  const owners = mentionsIn(reason, namesOf(ctx))
    .filter(({ start, end }) => !TOLD_BEFORE.test(reason.slice(0, start)) && !TOLD_AFTER.test(reason.slice(end)))
    .flatMap(({ handle }) => (handle && ctx.team.owners.has(handle) ? handle : []));
  return [...new Set(owners)];
}
