import { clashOf } from "../matching/labels.ts";
import { phraseOf } from "../matching/phrase.ts";
import { saysFinished, saysLater } from "../matching/status-phrases.ts";
import { namesTheAction } from "../matching/title-parts.ts";

/* An agent may call its work done when it has only got it ready, as a draft is for "Send the letter". */

/** Work that is finished only once something has gone out or taken effect. */
const PUTS_INTO_EFFECT =
  /^(?:send|e-?mail|reply|deploy|publish|post|merge|release|ship|roll out|launch|submit|pay|book|migrate|apply|upgrade)\b/i;
/** The result is a proposal that somebody has yet to accept. */
const ONLY_PREPARED =
  /\b(?:draft(?:ed)?|dry[ -]run only|only a dry[ -]run|ready (?:for (?:\S+ )?(?:review|approval|sign-?off)|to (?:send|go(?: out| once| when)|deploy|merge|publish|submit))|(?:PR|MR|pull request)\b.{0,20}\b(?:open|up|ready|opened|raised)|(?:opened|raised) (?:an? )?(?:PR|MR|pull request))\b/i;
/** The words open by giving the work to somebody else. */
const GIVEN_AWAY =
  /^\W*(?:i(?: have|['’]ve)? )?(?:handed|passed|delegated|reassigned)(?: (?:it|this))?(?: (?:off|on|over))? to\b/i;
const HAS_GONE_OUT =
  /\b(?:sent|went out|delivered|deployed|published|posted|merged|shipped|submitted|(?:is|are|now) live)\b/i;
const GIVES = /^(?:hand|pass|delegat|(?:re)?assign|forward|route|send|give)/i;
const NEXT_STEP = /^\W{0,4}next(?: steps?)?:/i;

const isToCome = (sentence: string): boolean => saysLater(sentence) || NEXT_STEP.test(sentence);

/** Whether a result says only that the title's work is prepared, was done somewhere else, or is now another's. */
export function stopsBefore(sentences: readonly string[], title: string): boolean {
  const [first = ""] = sentences;
  if (GIVEN_AWAY.test(first)) return !GIVES.test(title);
  if (!PUTS_INTO_EFFECT.test(title) || ONLY_PREPARED.test(title)) return false;
  const [now, later] = [sentences.filter((each) => !isToCome(each)), sentences.filter(isToCome)];
  const said = phraseOf(now.join(". "));
  const tellsOfTheWork = later.length > 0 || (namesTheAction(first, title) && !/\b(?:from|was)\b|\d/i.test(first));
  const isElsewhere = tellsOfTheWork && clashOf(said, phraseOf(first), phraseOf(title)) === "certain";
  const isPrepared = now.some((each) => ONLY_PREPARED.test(each));
  const tookEffect = now.some(
    (each) => namesTheAction(each.replace(ONLY_PREPARED, ""), title) || HAS_GONE_OUT.test(each),
  );
  return isElsewhere || (isPrepared && !tookEffect);
}

/** Such work is itself a message, or is finished once somebody has been asked. */
const IS_A_MESSAGE =
  /\b(?:ask|request|e-?mail|send|write|reply|respond|answer|invite|propose|suggest|offer|contact|reach|call(?= \w+ (?:to|about))|ping|chase|follow|remind|notify|tell|inform|message|nudge|pitch|outreach|escalate|report|submit|apply|file)\b/i;
/** The result opens with a question or an offer to somebody outside the team. */
const ASKED_SOMEBODY = new RegExp(
  "^\\W*(?:i(?: have|['’]ve)? |just )?(?:asked|requested|proposed|offered|reached out|chased|" +
    "(?:e-?mailed|messaged|called|contacted|pinged|wrote to) .{1,60}(?:to (?:ask|request|check|see|confirm|find out)|asking|requesting|for an? \\w+)|" +
    "left (?:\\w+ )?a (?:message|voicemail)|" +
    "(?:sent|opened|filed|raised|submitted|put in) .{0,40}\\b(?:slots|times|options|request|[ei]nquiry|poll|ticket|case))\\b",
  "i",
);
const GOT_AN_ANSWER =
  /(?<!(?:the|an?|be|get|it['’]s) )\b(?:confirmed|accepted|agreed|approved|granted|picked|chose|booked|replied|said|says|signed|received|got)\b/i;

/** Such a result may have delivered the work, or only asked for it. */
const WROTE_TO_SOMEBODY =
  /^\W*(?:i(?: have|['’]ve)? |just )?(?:(?:messaged|contacted|pinged|nudged)\b|(?:e-?mailed|called|wrote to) .{1,40} about\b|sent .{0,40}\b(?:calendly|booking|scheduling) link)/i;
/** The first word describes the sentence's subject, or the answer follows. */
const TELLS_MORE = /^\W*requested \w+ (?:is|are|was|were|ha(?:s|ve))\b|: \S|\bconfirmation\b/i;

/**
 * Whether a result says, `outright` or `perhaps`, that somebody was only asked, as "Sent them three slots" does for
 * "Schedule the call". With `isQuestion`, the title asks for an answer.
 */
export function onlyAsks(
  sentences: readonly string[],
  title: string,
  isQuestion: boolean,
): "outright" | "perhaps" | undefined {
  const [first = ""] = sentences;
  const asks = ASKED_SOMEBODY.test(first);
  if (!(asks || WROTE_TO_SOMEBODY.test(first)) || IS_A_MESSAGE.test(title) || TELLS_MORE.test(first)) return undefined;
  const told = sentences.filter((each) => !isToCome(each));
  // Whatever follows the question may be its answer.
  if (isQuestion && told.length > 1) return undefined;
  if (told.some((each) => GOT_AN_ANSWER.test(each) || saysFinished(each))) return undefined;
  return asks ? "outright" : "perhaps";
}
