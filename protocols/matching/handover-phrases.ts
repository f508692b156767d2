import { phraseTest, sentencesOf } from "./status-phrases.ts";

/* Turns of phrase that give work to another agent, or ask it to take some. */

/** The sender gives work to somebody else. */
export const saysPassedOn = phraseTest(
  "(?:pass|hand|(?<!(?:will|['’]ll|can|then) )(?:giv|send|rout|mov))(?:ing|e)? (?:this|it|that)|over to you|all yours|re-?assign\\w*|re-?rout\\w*|instead|" +
    "meant (?:(?:that|this|it) )?for|wrong (?:agent|person|name|bot)|take (?:this |it )?over|better (?:suited|placed|fit)|not my",
  "转交|引き継",
);

/** What follows is denied, or is something that the sender will do itself. */
const NOT_OF_THE_READER = "(?<!(?:no need to|n['’]t|not) (?:\\w+ )?|\\b(?:i|we)(?:['’]\\w+| \\w+)? |let me )";

/** The sender asks the reader to do a task that somebody already has. */
export const saysTakeOver = phraseTest(
  `${NOT_OF_THE_READER}(?:(?:you|please|pls) (?:take|handle|pick up|finish) (?:this|it|that|T\\d+)|` +
    "(?:take (?:this |it |that |T\\d+ )?(?:one )?over|pick (?:this|it|that|T\\d+) (?:one )?up)(?! (?:the|my|our|an?) ))|" +
    "instead of me|over to you|(?:all|it['’]s) yours|(?:passing|handing|giving) (?:this|it|that|T\\d+)(?: one)?(?: over| on)? to|" +
    "(?:das|es) (?:bitte )?übernehmen|übernimm(?:st)?|t['’]en (?:occuper|charger)|prendre le relais|encargarte|encárgate",
  "接手|引き継いで",
);

const ASKS_TO_TAKE = new RegExp(
  `${NOT_OF_THE_READER}\\b(?:take over|pick up|finish|(?<=(?:you|please|pls|,|@\\S{1,40}) )(?:take|handle|do)) ` +
    "(?:(?:the|my|our|\\S{1,40}['’]s) |(?=T\\d))(.{1,80}?)(?=$|[.,;?!\\n]| (?:for|of|about|on|from|instead|while|please)\\b)",
  "i",
);

/** The work that the sender asks the reader to take, as "export" in "can you take over the export for me?". */
export const workToTakeIn = (text: string): string | undefined => ASKS_TO_TAKE.exec(text)?.[1];

const GIVES_CONSENT =
  /\b(?:(?:all|it['’]s|is) yours|go (?:ahead|for it)|be my guest|please do|feel free|over to you|todo tuyo|adelante|vas-y|mach (?:du|ruhig))\b|(?:^|[,.!—–-] ?|(?:please|you|can) )take (?:it|this|that|over)\b/i;
const QUALIFIES = /\b(?:if|unless|but|once|after|when|with the|and (?:do|take|start))\b|[?？]/i;
const DENIES = /\b(?:no|not)\b|n['’]t\b/i;

/** The sender lets the reader have what the reader has asked for, with no condition. */
export function saysGoAhead(text: string): boolean {
  const clauses = sentencesOf(text).flatMap((each) => (QUALIFIES.test(each) ? [] : each.split(/, | [—–-] /)));
  return clauses.some((each) => GIVES_CONSENT.test(each) && !DENIES.test(each));
}
