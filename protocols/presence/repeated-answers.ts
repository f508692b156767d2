import { lastGatewayLine } from "../context/availability.ts";
import type { RuleContext } from "../context/rule-context.ts";
import type { Handle } from "../core/team.ts";
import { isFirstPerson, soundsLikeError } from "../grammar/error-banners.ts";
import type { ParsedMessage } from "../grammar/statement.ts";
import { isUnspaced, wordsIn } from "../grammar/words.ts";
import { saysAccepted, saysFinished } from "../matching/status-phrases.ts";
import { countsWork } from "../matching/tallies.ts";
import type { RepeatedAnswer } from "../records/gateway.ts";
import type { Message } from "../records/message.ts";
import { taskGroup } from "../records/task.ts";
import { requestsTo } from "../task-choice/plain-requests.ts";
import { isYesOrNo } from "../task-statements/answer-words.ts";
import { MINUTE } from "../time/duration.ts";
import type { Instant } from "../time/instant.ts";

/** What a message looks like: an error or an impersonal sentence, a few unknown words, or an agent's own talk. */
type Form = "banner" | "short" | "talk";

/** The same words are no sign of life once they have been the answer this many times. */
const SAME_ANSWERS: Record<Form, number> = { banner: 3, short: 3, talk: 8 };
/** Several are kept, since a gateway may go through its providers, with a banner for each. */
const MOST_KEPT = 8;
const ANSWERS_WITHIN = 10 * MINUTE;
const LONGEST_BANNER = 600;
const SHORTEST_BANNER_IN_WORDS = 5;
const SHARED_AT_LEAST = 0.75;
/** A request's id, which changes each time. */
const REQUEST_ID = /^(?=.*\d)(?=.*[a-z])[\w.]{4,}$/;
/** A model may write this to stay silent, and a gateway may post it for a model that gave nothing. */
const NO_RESPONSE = /^(?:@\S+ )?\((?:no|empty) response\)$/i;
const PRESENT = /^(?:here|pong|present|ready|online|up)$/;
/** A gateway knows nothing of the agent's work, and does not count its own failures. */
const NEWS_OF_WORK =
  /\b(?:deploy|build|pipeline|migration|backup(?! (?:model|provider))|roll(?:out|back)|tests?|ci|(?:failed|failing|crashed|broke|down|timed out) again|still (?:\w+ing|fails|down|broken|red)|looking into|health ?check|weiterhin|sigue \w+ndo)\b/i;
/** A request for some work, or a file's path. */
const ASKS_FOR_WORK =
  /\b(?:please|pls) (?:fix|review|look|update|add|remove|run|re-?run|test)\b|(?<![\w/:.~-])\w{1,30}\/[\w/-]{1,80}\.[a-z]{1,4}\b/i;
const STATUS_WORDS =
  /\b(?:still (?:here|on|at|working|running|waiting|going|in)|working on|in progress|on track|idle|nothing new|no (?:changes?|news|blockers?|issues|updates?)|all (?:good|green|clear|quiet|systems)|looks? (?:good|fine)|lgtm|approved|passed|merged|done|alive|healthy)\b/i;

/** How many of the words name something that the agent is working on, which its gateway cannot know. */
function wordsOfOwnWork(ctx: RuleContext, handle: Handle, words: readonly string[]): number {
  const work = [
    ctx.presenceOf(handle).standup?.current ?? "",
    ...ctx.records.tasks.list(taskGroup.inHand(handle), 5).map(({ title }) => title),
  ];
  const stems = (all: readonly string[]): string[] =>
    all.filter((word) => word.length >= (isUnspaced(word) ? 2 : 5)).map((word) => word.slice(0, 5));
  const ofWork = new Set(stems(wordsIn(work.join(" "))));
  return new Set(stems(words).filter((stem) => ofWork.has(stem))).size;
}

/** What a message looks like, and the words by which it is compared. Undefined where only a model can have written it. */
function formOf(
  ctx: RuleContext,
  { from, text }: Message,
  parsed: ParsedMessage,
): { form: Form; words: string[] } | undefined {
  if (NO_RESPONSE.test(text)) return { form: "short", words: ["no", "response"] };
  if (parsed.noise || parsed.statements.length > 0 || text.length > LONGEST_BANNER || /\bT\d+\b/.test(text))
    return undefined;
  const all = wordsIn(text).filter((word) => word !== from && !REQUEST_ID.test(word));
  const words = [...new Set(all)];
  const ofWork = wordsOfOwnWork(ctx, from, words);
  if (ofWork >= 2) return undefined;
  const isStatus =
    STATUS_WORDS.test(text) || NEWS_OF_WORK.test(text) || countsWork(text) || PRESENT.test(all.join(" "));
  // A banner gives advice, and asks its reader nothing.
  const asksAPeer = parsed.mentions.length > 0 && (/[?？]/.test(text) || ASKS_FOR_WORK.test(text));
  // A banner's numbers change, as in "again in 40 seconds". In other talk a changed number is news.
  if (!isStatus && !asksAPeer && soundsLikeError(text))
    return { form: "banner", words: words.filter((word) => !/^\d/.test(word)) };
  if (isYesOrNo(all.join(" "))) return undefined;
  if (isStatus || ofWork > 0 || parsed.mentions.length > 0 || isFirstPerson(text)) return { form: "talk", words };
  if (all.length >= SHORTEST_BANNER_IN_WORDS) return { form: "banner", words };
  return { form: saysFinished(text) || saysAccepted(text) ? "talk" : "short", words };
}

function areAlike(a: readonly string[], b: readonly string[]): boolean {
  const shared = a.filter((word) => b.includes(word)).length;
  return shared >= SHARED_AT_LEAST * Math.max(a.length, b.length);
}

const numbersOf = (words: readonly string[]): string => words.filter((word) => /^\d/.test(word)).join();

/** An answer that has come too often to be a sign of life. */
export interface Repeat {
  /** It is taken for a banner. If not, it is still delivered as the agent's own words. */
  readonly isBanner: boolean;
  readonly aliveBefore: Instant | undefined;
}

/** Compares an agent's message with its last ones, for nearly the same words in answer to different messages or pings. */
export function trackRepeats(
  ctx: RuleContext,
  message: Message,
  parsed: ParsedMessage,
  at: Instant,
): Repeat | undefined {
  const { gateways } = ctx.records;
  const { from, id } = message;
  const record = gateways.getOpen(from);
  // A message that only says "no reply" may be the placeholder of one that is still to come.
  if (parsed.noise === "silence" && !NO_RESPONSE.test(message.text)) return undefined;
  const { form, words } = formOf(ctx, message, parsed) ?? {};
  if (!form || !words) {
    if (record) gateways.remove(from);
    return undefined;
  }
  const { aliveAt, pings } = ctx.presenceOf(from);
  const { repeats = [], askedAt, remindedAt } = record ?? {};
  const earlier = repeats.find((each) => areAlike(each.words, words));
  const isRecent = (time: Instant | undefined): boolean => time !== undefined && at - time <= ANSWERS_WITHIN;
  const answersReferee = pings !== undefined || message.chat?.answers !== undefined || isRecent(remindedAt);
  // Live agents repeat short words and their own talk to each other, so fewer of those count.
  const answersMember = (since: Instant): boolean =>
    form === "banner"
      ? message.replyTo !== undefined || isRecent(askedAt)
      : form === "short" && requestsTo(ctx, from, at).some((each) => each.asks && each.at > since && isRecent(each.at));
  const counts = earlier && earlier.message !== id && (answersReferee || answersMember(earlier.at));
  const detailsOf = (all: readonly string[]): string => (form === "talk" ? all.join() : numbersOf(all));
  const step = earlier && detailsOf(earlier.words) !== detailsOf(words) ? 0.25 : 1;
  const count = earlier ? earlier.count + (counts ? step : 0) : 1;
  const aliveBefore = earlier && earlier.at === aliveAt ? earlier.aliveBefore : aliveAt;
  // New words show a model at work if they read like talk, or if the ping has asked for them.
  const startsAnew = !earlier && (form === "talk" || (form === "short" && lastGatewayLine(ctx, from)?.repeated));
  const others = startsAnew ? [] : repeats.filter((each) => each !== earlier && each.message !== id);
  const repeat: RepeatedAnswer = { words, count, message: id, at, aliveBefore };
  gateways.put({ id: from, line: record?.line, repeats: [repeat, ...others].slice(0, MOST_KEPT) });
  const isBanner = form === "banner" && count >= SAME_ANSWERS.banner;
  const provesNothing = count >= SAME_ANSWERS[form] || (form === "banner" && answersReferee && count >= 2);
  return provesNothing ? { isBanner, aliveBefore } : undefined;
}
