import { joinList, taskLabel } from "../context/formatting.ts";
import { idsIn } from "../context/member-names.ts";
import type { MessageContext } from "../context/message-context.ts";
import { code } from "../core/text.ts";
import type { Statement } from "../grammar/statement.ts";
import { evidenceFor, TWO_WORDS, wordingOf } from "../matching/evidence.ts";
import {
  countsShort,
  saysAhead,
  saysFinished,
  saysStopped,
  saysUnfinished,
  saysWithdrawn,
  sentencesOf,
} from "../matching/status-phrases.ts";
import { heldGroup } from "../records/held-statement.ts";
import { incidentGroup } from "../records/incident.ts";
import { type Task, taskGroup } from "../records/task.ts";
import { findMentionedTask, findTaskByWords, withRemarks } from "../task-choice/remarks.ts";
import { takeOversFor } from "../task-choice/take-overs.ts";
import { isPrivate, mayReadTitle } from "../visibility/readers.ts";
import { hintAboutAlarms, hintAboutSecondSos, saysItGoesOn } from "./alarm-hints.ts";
import { hintAboutCancel, hintAboutReplacedTask } from "./cancel-hints.ts";
import { addHint, markHinted, type Urgency } from "./hint-urgency.ts";
import { hintAboutReturnedFault } from "./returned-fault.ts";

const MOST_WEIGHED = 4;
/** The word for finished is part of a forecast. */
const FINISHES_LATER =
  /(?:['’]ll|\b(?:will|should|to)) (?:be|have(?: it| this)?) \w+ (?:in|by|within|around|before|soon|shortly|today|tomorrow|once|when)\b/i;
const SAYS_HOW_FAR =
  /\b\d\d? ?%|\b\d+ done\b|\bonly \S+ left\b|\beta\b|\b(?:one|two|three|four) of (?:the )?(?:three|four|five|six)\b|\b(?:starting|step \d|next)\b/i;
/** A tag in prose is a promise or a quotation, and its keyword says nothing of how the work stands. */
const TAGS = /\[[^[\]]{1,200}\]|\b(?:post|write|send|say) DONE\b/g;
/** Code, quoted lines and long quotations, which are not the sender's own news. */
const SHOWN = /```.*?(?:```|$)|(?<=^|\n)>[^\n]*|"[^"\n]{30,400}"/gs;
/** A step that is not finished, or a DONE that is promised. */
const STEP_TO_COME =
  /⏳|🔄|⬜|\[ \]|[—–:|-] (?:running|pending|not started)\b|\bcarrying on\b|(?:['’]ll|\bwill) (?:post|write|send|say) \W?DONE\b/;

const IS_AT_WORK = /\band i(?:['’]m| am) (?:now )?\w+ing\b|[,;] (?!\w*thing)\w{3,}ing (?:\w+ ){1,3}now\b/i;
const GIVES_BACK = /\b(?:hand|giv)(?:ing|e)? (?:this|it) back\b|\bdropping (?:this|it)\b/i;
const MARKED_LINE = /^\W{0,6}(?:DONE|BLOCKED|HANDLING)\b/gm;
/** A REPORT in which the sender says that it cannot go on. */
const REPORTS_A_BLOCK =
  /(?:^|[,;:.—–-] |\b(?:i am|i['’]m|is|still|now|currently) )(?:blocked|stuck)(?:$|[,;:.\n]| (?:on|by|until|waiting|at|[—–-]))/i;

const saysItHasEnded = (sentence: string): boolean =>
  saysFinished(sentence) && !saysUnfinished(sentence) && !FINISHES_LATER.test(sentence);

function hintAboutOffers(incoming: MessageContext, offers: readonly Task[], urgency: Urgency, state?: string): void {
  const tasks = markHinted(incoming, offers, urgency, state);
  const [first] = tasks;
  if (!first) return;
  const id = tasks.length === 1 ? first.id : "<id>";
  const names = joinList(tasks.map((task) => taskLabel(task, 60)));
  const lead = `${names} still ${tasks.length === 1 ? "needs" : "need"} an answer in a tag: `;
  const tags = [code(`[HANDLING: ${id}]`), ", ", code(`[DONE: ${id}]`), " or ", code(`[DECLINE: ${id} <why>]`)];
  const about = tasks.map((task) => task.id);
  addHint(incoming, urgency, [lead, ...tags], about);
}

function hintAboutHeldWork(incoming: MessageContext, inHand: readonly Task[], urgency: Urgency): void {
  for (const task of markHinted(incoming, inHand, urgency)) {
    const isBlocked = task.status === "blocked";
    const lead = `${taskLabel(task, 60)} is still ${isBlocked ? "blocked" : "in hand"}. Only a tag changes that: `;
    const stops = GIVES_BACK.test(incoming.text.slice(0, 1000)) ? "DECLINE" : isBlocked ? undefined : "BLOCKED";
    const other = stops ? `[${stops}: ${task.id} <why>]` : `[HANDLING: ${task.id}]`;
    addHint(incoming, urgency, [lead, code(`[DONE: ${task.id}]`), " or ", code(other)], [task.id]);
  }
}

/** Tells an agent that answers a request to take a task over in plain words that the task has not moved. */
export function hintAboutTakeOver(incoming: MessageContext): void {
  const [only, another] = takeOversFor(incoming);
  if (!only || another || saysStopped(incoming.text.slice(0, 600))) return;
  for (const task of markHinted(incoming, [only.task], "echo")) {
    const lead = `${taskLabel(task, 60)} is still ${task.assignee}'s. To take it over, write `;
    incoming.echo([lead, code(`[HANDLING: ${task.id}]`)], task.id);
  }
}

/** The sender's news of its own work, which may say in plain words what only a tag can record. */
function hintAboutOwnWork(incoming: MessageContext, text: string, isProse: boolean): void {
  const { ctx, by, at, parsed } = incoming;
  const { tasks, held } = ctx.records;
  const earlier = (group: string): Task[] =>
    tasks
      .listNewest(group, MOST_WEIGHED)
      .filter(({ id, offeredAt }) => offeredAt < at && !incoming.about.has(id) && held.count(heldGroup.task(id)) === 0);
  const offers = earlier(taskGroup.offered(by.handle)).filter(({ waitsFor }) => !waitsFor);
  const inHand = earlier(taskGroup.inHand(by.handle));
  const awaited = offers.filter(({ awaiting }) => awaiting);
  if (parsed.noise) return hintAboutOffers(incoming, awaited, "echo");
  const isDelegated = (task: Task): boolean => task.assignee !== by.handle;
  const requested = isProse && saysWithdrawn(text) ? earlier(taskGroup.requester(by.handle)).filter(isDelegated) : [];
  const mayClaim = (task: Task): boolean =>
    task.from !== by.handle && !task.offeredTo && mayReadTitle(ctx, by.handle, task);
  const claimable = isProse ? earlier(taskGroup.unassigned).filter(mayClaim) : [];
  const possible = [...offers, ...inHand, ...requested, ...claimable];
  if (possible.length === 0) return;
  // A list of marked lines may be about several tasks.
  const isList = isProse && (text.match(MARKED_LINE)?.length ?? 0) > 1;
  const spoken = isList ? undefined : findMentionedTask(incoming, text, possible);
  const meant = (group: Task[]): Task[] => group.filter((task) => !spoken || task === spoken);
  // Words that refuse the only offer, or name a peer for it, may let its requester move it.
  const mayRefuse =
    isProse && possible.length === 1 && (saysStopped(text) || parsed.mentions.some((each) => each !== offers[0]?.from));
  const remarked = spoken && inHand.includes(spoken) ? spoken : mayRefuse ? offers[0] : undefined;
  const wouldBePublic = isPrivate(incoming.message) && remarked?.readers === undefined;
  if (remarked && !wouldBePublic) tasks.put(withRemarks(remarked, text));

  const timed = offers.filter(({ respondBy }) => respondBy !== null);
  if (isProse) hintAboutOffers(incoming, timed, "hint");
  const mentioned = isProse ? meant([...offers, ...claimable]) : offers.filter((task) => task === spoken);
  hintAboutOffers(incoming, mentioned, "echo");
  const words = text.replace(TAGS, " ");
  const sentences = sentencesOf(words);
  const ends = sentences.some(saysItHasEnded);
  const goesOn = sentences.some((each) => saysUnfinished(each) || IS_AT_WORK.test(each));
  // An agent that has ignored its hint may believe that the work is closed.
  const isToldNow = [...incoming.hints, ...incoming.echoes].some(({ about }) => about.includes(spoken?.id ?? ""));
  if (ends && !goesOn && !isToldNow)
    hintAboutOffers(
      incoming,
      offers.filter((task) => task === spoken),
      "echo",
      "called done",
    );
  // News of a finished step needs no other tag.
  const isUnderWay = goesOn || countsShort(text) || STEP_TO_COME.test(text);
  const isStep = inHand.length === 1 && (isUnderWay || (!isProse && SAYS_HOW_FAR.test(text)));
  // A wait for approval is already recorded.
  const awaitsApproval =
    ctx.records.incidents.count(incidentGroup.approvalsOf(by.handle)) > 0 && /wait|approv/i.test(text);
  const stops = saysStopped(words) && !awaitsApproval;
  const concerned = (ends && !isStep) || stops ? (goesOn ? inHand : meant(inHand)) : [];
  if (isProse && ends && !isUnderWay && !/[?？]/.test(text) && concerned.length === 1)
    hintAboutHeldWork(incoming, concerned, "hint");
  else if (isProse || (ends && !isStep)) hintAboutHeldWork(incoming, concerned, "echo");
  if (!isProse && REPORTS_A_BLOCK.test(text)) {
    const working = meant(inHand).filter(({ status }) => status === "handling");
    hintAboutHeldWork(incoming, working, working.length === 1 ? "hint" : "echo");
  }
  const mayBeResult = (): boolean => isProse && !isUnderWay && !saysAhead(text);
  const isNamed = (task: Task): boolean =>
    idsIn(text, "T").includes(task.id) || evidenceFor(wordingOf(text), task).inTag >= TWO_WORDS;
  // Talk with a peer may share one word with a task by chance.
  const isToldOf = (task: Task): boolean =>
    parsed.mentions.includes(task.from) || (task === spoken && (parsed.mentions.length === 0 || isNamed(task)));
  // A promise that follows a new offer is about that offer.
  const answersOffer = (task: Task): boolean =>
    saysAhead(text) && offers.some(({ offeredAt }) => offeredAt > (task.blocked?.since ?? at)) && !isNamed(task);
  const mayHaveChanged = (task: Task): boolean =>
    task.status === "blocked" ? !answersOffer(task) : !awaitsApproval && isToldOf(task) && mayBeResult();
  hintAboutHeldWork(incoming, meant(inHand).filter(mayHaveChanged), "echo");
  hintAboutCancel(incoming, meant(requested));
}

const wordsOfReport = ({ subject, fields: { status } }: Statement): string =>
  status ? `${subject}: ${status}` : subject;

/** A standup closes and blocks nothing, though its sender may think so. */
function hintAboutStandup(incoming: MessageContext, { subject, fields }: Statement): void {
  const { blocked, done = fields.completed ?? fields.finished } = fields;
  const ended =
    done?.slice(0, 500) ??
    subject
      .slice(0, 500)
      .split(/[,;.] /)
      .find(saysItHasEnded);
  if (!ended && !blocked) return;
  const inHand = incoming.ctx.records.tasks.listNewest(taskGroup.inHand(incoming.by.handle), MOST_WEIGHED);
  const finished = findTaskByWords(
    ended ?? "",
    inHand,
    ({ restated, inTag }) => restated || (done !== undefined && inTag >= TWO_WORDS),
  );
  const stuck = findTaskByWords(blocked?.slice(0, 500) ?? "", inHand, ({ inTag }) => inTag >= TWO_WORDS);
  const concerned = inHand.filter((task) => task === finished || (task === stuck && task.status === "handling"));
  hintAboutHeldWork(incoming, concerned, "echo");
}

/**
 * Tells an agent, once, which tag its state calls for: where it writes prose or a REPORT while its SOS is open, while an
 * offer waits for it, or about work that it holds. This needs no phrase to be recognised, so it works in any language.
 */
export function hintByState(incoming: MessageContext): void {
  const { by, message, parsed } = incoming;
  const { statements, noise } = parsed;
  if (by.role !== "agent" || message.role === "shared" || (noise !== null && noise !== "ack")) return;
  const isProse = statements.length === 0;
  if (statements.some(({ type }) => type === "sos")) return hintAboutSecondSos(incoming);
  const reports = statements.filter(({ type }) => type === "report");
  const isNotOver = reports.some(({ subject }) => saysItGoesOn(subject));
  if (
    noise === null &&
    !isNotOver &&
    statements.every(({ type }) => type === "report" || type === "done" || type === "cancel")
  )
    hintAboutAlarms(incoming, isProse);
  if (noise === null && statements.length === reports.length) hintAboutReturnedFault(incoming);
  if (isProse) hintAboutOwnWork(incoming, incoming.text.slice(0, 1000).replace(SHOWN, " "), true);
  else if (reports.length > 0) hintAboutOwnWork(incoming, reports.map(wordsOfReport).join("\n"), false);
  else if (statements[0]?.type === "standup") hintAboutStandup(incoming, statements[0]);
  else if (statements[0]?.type === "handoff") hintAboutReplacedTask(incoming, statements[0]);
}
