import { EMOJI } from "./markup.ts";

const SAY =
  "post|write|say|send|reply|respond|answer|type|use|emit|print|output|put|add|include|give(?! (?:it|this|that) back)|report|see|expect|want|need";
const SAYING = "(?:post|writ|say|send|us|typ|expect)ing";
const SAID = "posted|wrote|written|said|says|sent|replied|answered|reported|used|typed|saw|seen|got";
const BEFORE_A_VERB =
  "will|shall|would|should|must|can|could|may|might|to|please|pls|then|just|only|always|never|not|you|i|we|they";
const FILLER =
  "(?: (?:with|back|out|this|that|it|me|us|you|here|now|something|exactly|just|only|earlier|already|a|an|the|following))";
const END = `[*_\` ,:：—–${EMOJI}-]{0,12}$`;

/** Words that end by promising, asking for, quoting or describing whatever comes next. */
const INTRODUCES = new RegExp(
  "(?:" +
    [
      `(?:^\\W{0,6}|[,;:.] |['’](?:ll|d) |n['’]t |\\b(?:${BEFORE_A_VERB}|and|@\\S{1,40}) )(?:\\w{2,12} )??(?:${SAY})${FILLER}{0,4}`,
      `\\b(?:by|before|after|without|from|of|be|keeps?|stop) ${SAYING}${FILLER}{0,3}`,
      `(?:\\b(?:i|you|he|she|it|we|they|who|already|never|just|earlier|has|have|had)|['’]ve|@\\S{1,40}) (?:${SAID})${FILLER}{0,3}`,
      `\\b(?:said|says|wrote|writes|reads|replied)${FILLER}{0,3}`,
      "\\b(?:form|format|syntax|tags?|template|example|reply|answer|message|line|convention) (?:is|was|(?:will|would|should|must) be)",
      "\\b(?:examples?|template|syntax|(?:this|the|that|in|in a) (?:form|format|tag)|like(?: this| so)?|such as|e\\.g\\.?|i\\.e\\.?|instead of)",
      "\\bwhat (?:(?:the|my|our|its) [\\w-]{1,20}(?: [\\w-]{1,20})?|it|they|@\\S{1,40}) (?:sent|returned|reported|posted|gave)(?: back| me| us){0,2}",
      "\\bsubject(?: line)?",
      "\\[(?:example|sample|template|draft|quote|to ?do|planned|later)\\]",
      // The same in German, Spanish, Portuguese, French, Italian and Russian.
      "(?:^| )(?:poste|schreibe?|melde|antworte|pondré|escribiré|publicaré|escribe|escreva|posterai|écris|utilisez?|utiliza|benutze|используй|scrivi|напиш[уи]|отправлю)(?: \\S{1,12}){0,2}",
    ].join("|") +
    `)${END}`,
  "i",
);
const CONDITION = /\b(?:when|once|if|unless|until|as soon as|after)\b/i;
const FUTURE = /\b(?:will|would|shall|going to|please|should)\b|['’](?:ll|d)\b/i;
/** Far enough back for the words that matter, and short enough to keep the reading of a long line linear. */
export const LOOK_BACK = 100;

/** Tests the end of a text. */
const testsEnd =
  (pattern: RegExp) =>
  (words: string): boolean =>
    pattern.test(words.slice(-LOOK_BACK));

/** Words, in several languages, which show that the next tag is about the future, the past or another member. */
const ELSEWHERE = new RegExp(
  "^\\W{0,6}(?:once|when|if|until|as soon as|cuando|si|wenn|sobald|falls|quand|dès que|quando|когда|если|как только) |" +
    "(?:\\b(?:not yet|almost|nearly|soon|later|next(?: step)?|then|eventually|goal|plan|expected|earlier|previous(?:ly| \\w+)|reminder|" +
    `tags|options|re|regarding)|^\\W{0,6}(?:from|per|according to) \\S+|\\w['’]s (?:\\w+ )?(?:message|post|reply|words|tag))${END}|` +
    "我会|会发|之后|完成后|たら|次第|예정|จะ(?:โพสต์|ส่ง|แจ้ง|เขียน)",
  "i",
);

/** Whether these words introduce a tag as something promised, asked for, quoted or described, and not as said now. */
export const introducesTag = testsEnd(INTRODUCES);
/** Whether these words show that the tag after them is about another time, or is another member's. */
export const isOfAnotherTime = testsEnd(ELSEWHERE);
/** Whether these words speak of what will or should happen. */
export const looksAhead = testsEnd(FUTURE);
/** Whether these words make what follows depend on something that has not happened yet. */
export const isConditional = (words: string): boolean => looksAhead(words) && testsEnd(CONDITION)(words);
