import { idsIn, namesOf } from "../context/member-names.ts";
import type { RuleContext } from "../context/rule-context.ts";
import type { Handle } from "../core/team.ts";
import { mentionsIn } from "../grammar/mentions.ts";
import { saysWaiting } from "../matching/status-phrases.ts";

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
