import { idsIn } from "../context/member-names.ts";
import type { MessageContext } from "../context/message-context.ts";
import type { Statement } from "../grammar/statement.ts";
import { headsASummary } from "../grammar/summaries.ts";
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
import { closedLately } from "../task-choice/given-up-tasks.ts";
import { findMentionedTask, findTaskByWords, withRemarks } from "../task-choice/remarks.ts";
import { DAY } from "../time/duration.ts";
import { isPrivate, mayReadTitle } from "../visibility/readers.ts";
import { hintAboutCancel } from "./cancel-hints.ts";
import { hintAboutHeldWork, hintAboutOffers } from "./task-hints.ts";

/* Hints for an agent whose prose, REPORT or standup tells of its own work. */

const MOST_WEIGHED = 4;
/** The word for finished is part of a forecast. */
const FINISHES_LATER =
  /(?:['’]ll|\b(?:will|should|to)) (?:be|have(?: it| this)?) \w+ (?:in|by|within|around|before|soon|shortly|today|tomorrow|once|when)\b/i;
const SAYS_HOW_FAR =
  /\b\d\d? ?%|\b\d+ done\b|\bonly \S+ left\b|\beta\b|\b(?:one|two|three|four) of (?:the )?(?:three|four|five|six)\b|\b(?:starting|step \d|next)\b/i;
/** A tag in prose is a promise, a quotation or a count, and its keyword says nothing of how the work stands. */
const TAGS =
  /\[[^[\]]{1,200}\]|\b(?:post|write|send|say|\d+) (?:DONE|BLOCKED)\b|\b(?:DONE|BLOCKED): \d{1,3}(?= ?\||$)|\bSOS\b[^.\n]{0,60}\b(?:RESOLVED|resolved)\b/g;
/** A step that is not finished, or a DONE that is promised. */
const TELLS_OF_MORE_STEPS =
  /⏳|🔄|⬜|\[ \]|[—–:|-] (?:running|pending|not started)\b|\bcarrying on\b|(?:['’]ll|\bwill) (?:post|write|send|say) \W?DONE\b/;

const IS_AT_WORK = /\band i(?:['’]m| am) (?:now )?\w+ing\b|[,;] (?!\w*thing)\w{3,}ing (?:\w+ ){1,3}now\b/i;
const IS_A_TALLY = /^\W{0,4}[\p{L} ]{3,20}(?:[:：]| \|) ?\d{1,3}\W{0,3}$/u;
const MARKED_LINE = /^\W{0,6}(?:DONE|BLOCKED|HANDLING)\b/gm;
/** A REPORT in which the sender says that it cannot go on. */
const REPORTS_A_BLOCK =
  /(?:^|[,;:.—–-] |\b(?:i am|i['’]m|is|still|now|currently) )(?:blocked|stuck)(?:$|[,;:.\n]| (?:on|by|until|waiting|at|[—–-]))/i;

const saysItHasEnded = (sentence: string): boolean =>
  saysFinished(sentence) && !saysUnfinished(sentence) && !FINISHES_LATER.test(sentence) && !IS_A_TALLY.test(sentence);

/** The sender's words about its own work, and the tasks that they may concern. */
interface News {
  readonly text: string;
  /** If not, the words are those of a REPORT. */
  readonly isProse: boolean;
  readonly offers: readonly Task[];
  readonly inHand: readonly Task[];
  /** The one task that the words speak of. */
  readonly spoken: Task | undefined;
  /** Some sentence says that work has ended. */
  readonly ends: boolean;
  /** Some sentence says that work goes on. */
  readonly goesOn: boolean;
}

const meantAmong = (tasks: readonly Task[], spoken: Task | undefined): Task[] =>
  tasks.filter((task) => !spoken || task === spoken);

/** Keeps the words with their task, as evidence for later statements. */
function keepRemark(
  incoming: MessageContext,
  { text, isProse, offers, inHand, spoken }: News,
  isOnlyTask: boolean,
): void {
  // Words that refuse the only offer, or name a peer for it, may let its requester move it.
  const mayRefuse =
    isProse && isOnlyTask && (saysStopped(text) || incoming.parsed.mentions.some((each) => each !== offers[0]?.from));
  const remarked = spoken && inHand.includes(spoken) ? spoken : mayRefuse ? offers[0] : undefined;
  const wouldBePublic = isPrivate(incoming.message) && remarked?.readers === undefined;
  if (remarked && !wouldBePublic) incoming.ctx.records.tasks.put(withRemarks(remarked, text));
}

/** The news may answer an offer, or call it done, without the tag that would record that. */
function hintAboutNewsOfOffers(incoming: MessageContext, news: News, claimable: readonly Task[]): void {
  const { isProse, offers, spoken, ends, goesOn } = news;
  const timed = offers.filter(({ respondBy }) => respondBy !== null);
  const named = offers.filter((task) => task === spoken);
  if (isProse) hintAboutOffers(incoming, timed, "hint");
  hintAboutOffers(incoming, isProse ? meantAmong([...offers, ...claimable], spoken) : named, "echo");
  // An agent that has ignored its hint may believe that the work is closed.
  const isToldNow = [...incoming.hints, ...incoming.echoes].some(({ about }) => about.includes(spoken?.id ?? ""));
  if (ends && !goesOn && !isToldNow) hintAboutOffers(incoming, named, "echo", "called done");
}

/** The news may say that work in hand has ended, has stopped or goes on again, without the tag that would record that. */
function hintAboutNewsOfHeldWork(incoming: MessageContext, news: News): void {
  const { ctx, by, at, parsed } = incoming;
  const { text, isProse, offers, inHand, spoken, ends, goesOn } = news;
  const meant = meantAmong(inHand, spoken);
  // News of a finished step needs no other tag.
  const isUnderWay = goesOn || countsShort(text) || TELLS_OF_MORE_STEPS.test(text);
  const isStep = inHand.length === 1 && (isUnderWay || (!isProse && SAYS_HOW_FAR.test(text)));
  // A wait for approval is already recorded.
  const awaitsApproval =
    ctx.records.incidents.count(incidentGroup.approvalsOf(by.handle)) > 0 && /wait|approv/i.test(text);
  const stops = saysStopped(text.replace(TAGS, " ")) && !awaitsApproval;
  const concerned = (ends && !isStep) || stops ? (goesOn ? inHand : meant) : [];
  // A summary tells of all that has been finished, so its sender need not be woken.
  const isSummary = text.includes("\n") && headsASummary(text.slice(0, text.indexOf("\n")));
  if (isProse && ends && !isUnderWay && !isSummary && !/[?？]/.test(text) && concerned.length === 1)
    hintAboutHeldWork(incoming, concerned, "hint");
  else if (isProse || (ends && !isStep)) hintAboutHeldWork(incoming, concerned, "echo");
  if (!isProse && REPORTS_A_BLOCK.test(text)) {
    const working = meant.filter(({ status }) => status === "handling");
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
  hintAboutHeldWork(incoming, meant.filter(mayHaveChanged), "echo");
}

/** The sender's news of its own work, which may say in plain words what only a tag can record. */
export function hintAboutOwnWork(incoming: MessageContext, text: string, isProse: boolean): void {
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
  const sentences = sentencesOf(text.replace(TAGS, " "));
  const isOldNews = (sentence: string): boolean =>
    closedLately(incoming, DAY, ({ id }) => idsIn(sentence, "T").join() === id).length > 0;
  const ends = sentences.some((each) => saysItHasEnded(each) && !isOldNews(each));
  const goesOn = sentences.some((each) => saysUnfinished(each) || IS_AT_WORK.test(each));
  const news: News = { text, isProse, offers, inHand, spoken, ends, goesOn };
  keepRemark(incoming, news, possible.length === 1);
  hintAboutNewsOfOffers(incoming, news, claimable);
  hintAboutNewsOfHeldWork(incoming, news);
  hintAboutCancel(incoming, meantAmong(requested, spoken));
}

/** A standup closes and blocks nothing, though its sender may think so. */
export function hintAboutStandup(incoming: MessageContext, { subject, fields }: Statement): void {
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
