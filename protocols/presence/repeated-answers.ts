import type { RuleContext } from "../context/rule-context.ts";
import type { Handle } from "../core/team.ts";
import { isFirstPerson, soundsLikeError } from "../grammar/gateway-shapes.ts";
import type { ParsedMessage } from "../grammar/statement.ts";
import { isUnspaced, wordsIn } from "../grammar/words.ts";
import type { RepeatedAnswer } from "../records/gateway.ts";
import type { Message } from "../records/message.ts";
import { taskGroup } from "../records/task.ts";
import { MINUTE } from "../time/duration.ts";
import type { Instant } from "../time/instant.ts";

/** The same words are a banner once they have answered this many different messages or pings. */
const SAME_ANSWERS = 3;
/** Two are kept, since a gateway may switch between two banners. */
const MOST_KEPT = 2;
const ANSWERS_WITHIN = 10 * MINUTE;
const LONGEST_BANNER = 600;
const SHORTEST_BANNER_IN_WORDS = 5;
const SHARED_AT_LEAST = 0.75;
/** A request's id, which changes each time. */
const REQUEST_ID = /^(?=.*\d)(?=.*[a-z])[\w.]{4,}$/;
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

/** The words by which a message is compared with earlier ones. Undefined where it is plainly the agent's own. */
function comparedWords(ctx: RuleContext, { from, text }: Message, parsed: ParsedMessage): string[] | undefined {
  if (parsed.noise || parsed.statements.length > 0 || text.length > LONGEST_BANNER || /\bT\d+\b/.test(text))
    return undefined;
  const words = wordsIn(text).filter((word) => word !== from && !REQUEST_ID.test(word));
  const ofWork = wordsOfOwnWork(ctx, from, words);
  // A banner's numbers change, as in "again in 40 seconds". In other talk a changed number is news.
  if (soundsLikeError(text) && !STATUS_WORDS.test(text) && ofWork < 2)
    return [...new Set(words.filter((word) => !/^\d/.test(word)))];
  const own =
    words.length < SHORTEST_BANNER_IN_WORDS ||
    parsed.mentions.length > 0 ||
    isFirstPerson(text) ||
    STATUS_WORDS.test(text) ||
    ofWork > 0;
  return own ? undefined : [...new Set(words)];
}

function areAlike(a: readonly string[], b: readonly string[]): boolean {
  const shared = a.filter((word) => b.includes(word)).length;
  return shared >= SHARED_AT_LEAST * Math.max(a.length, b.length);
}

const numbersOf = (words: readonly string[]): string => words.filter((word) => /^\d/.test(word)).join();

/**
 * Compares an agent's message with its last ones. Gives the repeat where the message is a banner by repetition: the same
 * or nearly the same words in answer to different messages or pings.
 */
export function trackRepeats(
  ctx: RuleContext,
  message: Message,
  parsed: ParsedMessage,
  at: Instant,
): RepeatedAnswer | undefined {
  const { gateways } = ctx.records;
  const { from, id } = message;
  const record = gateways.getOpen(from);
  // A message that only says "no reply" may be the placeholder of one that is still to come.
  if (parsed.noise === "silence") return undefined;
  const words = comparedWords(ctx, message, parsed);
  if (!words) {
    if (record) gateways.remove(from);
    return undefined;
  }
  const { aliveAt, pings } = ctx.presenceOf(from);
  const { repeats = [], askedAt = Number.NEGATIVE_INFINITY } = record ?? {};
  const earlier = repeats.find((each) => areAlike(each.words, words));
  const answers =
    pings !== undefined ||
    message.replyTo !== undefined ||
    message.chat?.answers !== undefined ||
    at - askedAt <= ANSWERS_WITHIN;
  const counts = answers && earlier?.message !== id;
  const step = earlier && numbersOf(earlier.words) !== numbersOf(words) ? 0.25 : 1;
  const repeat: RepeatedAnswer = {
    words,
    count: earlier ? earlier.count + (counts ? step : 0) : 1,
    message: id,
    at,
    aliveBefore: earlier && earlier.at === aliveAt ? earlier.aliveBefore : aliveAt,
  };
  const others = repeats.filter((each) => each !== earlier && each.message !== id);
  gateways.put({ id: from, line: record?.line, repeats: [repeat, ...others].slice(0, MOST_KEPT) });
  return repeat.count >= SAME_ANSWERS ? repeat : undefined;
}
