import { namesOf } from "../context/member-names.ts";
import type { MessageContext } from "../context/message-context.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { escapeRegExp } from "../core/escapes.ts";
import type { Handle } from "../core/team.ts";
import { code } from "../core/text.ts";
import { asksForApproval } from "../grammar/approval-state.ts";
import { mentionsIn } from "../grammar/mentions.ts";
import { incidentGroup } from "../records/incident.ts";
import type { Task } from "../records/task.ts";
import { MINUTE } from "../time/duration.ts";
import { type BlockedReason, isPleasantry, splitSentences } from "./blocked-reason.ts";

// A BLOCKED may name an owner to ask for something, or only to thank, inform or quote them.

const TOLD_BEFORE =
  /\b(?:told|informed|notified|cc|cc['’]?d|fyi|per|thanks|according to|(?:agreed|discussed|arranged) with|avis[eé]i?(?: a)?|(?:requested|assigned|set|chosen|scheduled) by|(?:no \w+|nothing)(?: is)? (?:needed|required|to do) (?:from|for|by)(?: you)?|no action for|(?:no need to|do not|don['’]t) (?:page|wake|ping|bother|involve))\b[ :,]*$/i;
const TOLD_AFTER =
  /^[,:]? (?:(?:just )?(?:fyi|heads-up|keeping you|so you know)|already|knows|is aware|was told|has been told|(?:is|was|has been) (?:informed|notified)|gave|asked|requested|assigned|sent|wrote|chose|scheduled|besprochen|vereinbart|(?:has )?(?:approved|agreed|confirmed|signed off|said))\b/i;
const WAITS_UNTIL = /\b(?:until|till|once|unless) $/i;
const WAITS_FOR = /\b(?:for|on|needs?|awaiting|pending|requires?|without) $/i;
/** A mention straight after the tag calls that member, in any language. */
const CALL_AFTER_TAG = /BLOCKED[^\n]{0,500}?\][*_ ]{0,4}(@[^\n.]{1,60})/i;
const LONGEST_READ = 4000;
/** It waits for a yes, and names nothing else that is to be approved or done. */
const WAITS_FOR_APPROVAL =
  /^[^,;]{0,60}\b(?:approv(?:al|e(?: it| this)?)|sign-?off|go-ahead)(?: from \S+(?: owner)?)?\W*$/i;
const JUST_ASKED = 10 * MINUTE;
/** It waits for the sender's owner, or for any person. The owner of a thing, such as a domain, is somebody else. */
const OWN_OWNER =
  /\b(?:(?:my|our|mi|mein\w{0,2}|mon|meu|mio|mijn) (?:owner|human)s?\b|(?<!(?:no|not|n['’]t) )(?:needs?|needing|a?wait(?:s|ing)?|requires?|pending|from|by|on) (?:(?:for|on|an?|the) ){0,2}(?:owner|human|person)s?\b(?! (?:of|at|from)\b)|(?<![a-z] )owner (?:approval|sign-?off|decision|input|action)\b|(?<!no )human (?:approval|sign-?off|decision|input|action|intervention|verification|(?:is )?(?:needed|required))\b|a (?:human|person) (?:has to|must|needs to)\b)/i;
/** Words for a person, or for what only a person can give. They do not say which person. */
const NEEDS_A_PERSON =
  /(?<!\p{L})(?:approval|sign-?off|go-ahead|decision|manual (?:intervention|step|action)|(?:user|operator|admin(?:istrator)?|owner|some(?:one|body))(?: with \w+ \w+)? (?:(?:has|needs) )?to|human|una persona|uma pessoa|une personne|jemand|humano|humain|mensch\p{L}*|aprobación|aprovação|freigabe|владельц\p{L}*|человек\p{L}*)(?!\p{L})|人工|人間|承認|승인/iu;
/** It speaks to the member that it names. */
const ADDRESSES = /^@|, @[\w-]+\W{0,3}$|^(?:hi|hey|hello|thanks|sorry)\b/i;
const ASKS_THE_READER =
  /\?(?!\w)|？|\bplease (?!note|bear)|(?<!\b(?:no|not) |n['’]t )\b(?:need|awaiting|waiting (?:for|on)) (?:your?|a hand)\b|\buntil you\b/i;
/** It says that a member holds what is missing. */
const CAN_HELP = /\bonly \S+ (?:can|has|knows)\b|\b(?:has|holds) the (?:only|key|password|credentials|rights)\b/i;

/** The words with each owner's handle as it is spelt, where they have "ops lead" for ops-lead. */
function withHandlesJoined({ team }: RuleContext, words: string): string {
  return [...team.owners.keys()]
    .filter((handle) => handle.includes("-"))
    .reduce((text, handle) => text.replace(new RegExp(escapeRegExp(handle.replaceAll("-", " ")), "gi"), handle), words);
}

/** Whether the words on either side of an owner's name leave it as one that is needed. "In bob's runbook" needs nobody. */
function isWaitedFor(before: string, after: string): boolean {
  if (WAITS_UNTIL.test(before)) return true;
  const onlyOwns = /^['’]s\b/.test(after) && !WAITS_FOR.test(before) && !NEEDS_A_PERSON.test(after);
  const isCited = /\b(?:that|which) $/i.test(before) && /^ set\b/.test(after);
  return !TOLD_BEFORE.test(before) && !TOLD_AFTER.test(after) && !onlyOwns && !isCited;
}

/** The owners that some words wait for. An owner who has only been told is not one. */
export function ownersWaitedFor(ctx: RuleContext, written: string): Handle[] {
  const words = withHandlesJoined(ctx, written);
  const owners = mentionsIn(words, namesOf(ctx))
    .filter(({ start, end }) => isWaitedFor(words.slice(Math.max(0, start - 60), start), words.slice(end, end + 30)))
    .flatMap(({ handle }) => (handle && ctx.team.owners.has(handle) ? handle : []));
  return [...new Set(owners)];
}

/** The owners whom a message asks something as its readers: those that it addresses, or else the one who gave the task. */
function ownersAsked(ctx: RuleContext, task: Task, sentences: readonly string[]): Handle[] {
  const namedIn = (sentence: string): Handle[] =>
    mentionsIn(sentence, namesOf(ctx)).flatMap(({ handle }) => handle ?? []);
  const isOwner = (handle: Handle): boolean => ctx.team.owners.has(handle);
  if (!sentences.some((each) => ASKS_THE_READER.test(each) && namedIn(each).every(isOwner))) return [];
  const addressed = sentences.filter((each) => ADDRESSES.test(each)).flatMap(namedIn);
  return (addressed.length > 0 ? addressed : [task.from]).filter(isOwner);
}

/** The sender's owner, where some words wait for an approval that the sender has just asked for, which pages by itself. */
function approverAwaited({ ctx, by, parsed, at }: MessageContext, words: string): Handle | undefined {
  if (!WAITS_FOR_APPROVAL.test(words)) return undefined;
  const latest = ctx.records.incidents.getNewest(incidentGroup.approvalsOf(by.handle));
  const hasAsked = (latest && at - latest.openedAt <= JUST_ASKED) || parsed.statements.some(asksForApproval);
  return hasAsked ? ctx.team.agents.get(by.handle)?.owner : undefined;
}

/** Whether the sender has an SOS, an escalation or a request for approval open, which has paged by itself. */
export const hasOpenRequest = ({ ctx, by }: MessageContext): boolean =>
  [incidentGroup.approvalsOf, incidentGroup.raisedBy].some(
    (group) => ctx.records.incidents.count(group(by.handle)) > 0,
  );

/** The BLOCKED that pages an owner about a task. */
export const tagThatPages = ({ id }: Task, owner: Handle): ReturnType<typeof code> =>
  code(`[BLOCKED: ${id} need ${owner} to <what>]`);

/** The owners that a BLOCKED needs. `prose` is all of its words, above its tag and below it. */
export function ownersNeeded(incoming: MessageContext, task: Task, { cause }: BlockedReason, prose: string): Handle[] {
  const { ctx, by } = incoming;
  const sentences = splitSentences(prose);
  const call = CALL_AFTER_TAG.exec(incoming.text.slice(0, LONGEST_READ))?.[1] ?? "";
  const named = ownersWaitedFor(
    ctx,
    [cause, prose.includes(call) ? call : "", ...sentences.filter((each) => CAN_HELP.test(each))].join("\n"),
  );
  const own = OWN_OWNER.test(cause) ? ctx.team.agents.get(by.handle)?.owner : undefined;
  const owners = [...named, ...(own ? [own] : []), ...ownersAsked(ctx, task, sentences)];
  const approver = approverAwaited(incoming, cause);
  return [...new Set(owners)].filter((handle) => handle !== by.handle && handle !== approver);
}

/** Says that nobody was paged, where a BLOCKED names an owner who is not only told, or seems to need some person. */
export function echoOwnerNotNeeded(
  incoming: MessageContext,
  task: Task,
  { cause }: BlockedReason,
  prose: string,
): void {
  const { ctx, by, parsed } = incoming;
  const addressed = splitSentences(prose).filter((each) => each.includes("@") && !isPleasantry(each));
  const [named] = ownersWaitedFor(ctx, addressed.join("\n"));
  // A P1 pages in any case, and an open request has a page of its own.
  const isSeen =
    task.priority === "P1" ||
    parsed.statements.some(({ type }) => type === "approval" || type === "escalate") ||
    hasOpenRequest(incoming);
  const mayNeedOwn =
    !isSeen && !parsed.mentions.some((each) => each !== by.handle && each !== task.from) && NEEDS_A_PERSON.test(cause);
  const owner = named ?? (mayNeedOwn ? ctx.team.agents.get(by.handle)?.owner : undefined);
  if (owner === undefined || owner === approverAwaited(incoming, cause)) return;
  const cure = tagThatPages(task, owner);
  incoming.echo([`That BLOCKED was not read as waiting for ${owner}. To page them, write `, cure], task.id);
}
