const YES = "yes|y|yep|yeah|yup|(?:i )?approve|approved|oui|ja|sí|sim";
const POLITE = "please|thanks|thank you|go ahead|do it|proceed";
const PLAIN_YES = new RegExp(`^(?:${YES})(?:[\\s,.!]+(?:${YES}|${POLITE}))*[\\s.!]*$`, "i");
/** "No" needs punctuation after it, since "no problem" and "no idea" refuse nothing. */
const NO =
  /^(?:(?:no(?: way| thanks)?|n|non|nein|não)(?:\s*[,.:;!\n]+|\s+[–—-]\s|$|\s+(?=only|not|too|because|don['’]?t|do not))|(?:nope|deny|denied|reject|rejected)\b[\s,.:;!]*)/i;
const CONDITION =
  /[?？]|\b(?:if|only|but|unless|except|after|once|when|until|before|provided|assuming|as long as|up to|at most|max|maybe|not|don['’]?t|instead)\b/i;

/** What a reply to a request's page says. Anything but a plain yes or a no says nothing. */
export function parseYesOrNo(text: string): { type: "approve" | "deny"; reason: string } | undefined {
  if (PLAIN_YES.test(text)) return { type: "approve", reason: "" };
  const no = NO.exec(text);
  return no ? { type: "deny", reason: text.slice(no[0].length).trim() } : undefined;
}

/** Whether words beside an approval limit it. A script reads only the verdict, and would miss the limit. */
export const hasCondition = (words: string): boolean => CONDITION.test(words);

const LIKE_A_VERDICT = new RegExp(
  String.raw`^(?:\W*@?[\w-]+[,:]? )?\W*(?:${YES}|ok(?:ay)?|sure|fine|no|nope|non|nein|não|don['’]?t|do not)(?![\p{L}\p{N}])|` +
    String.raw`\b(?:go ahead|go for it|do it|ship it|proceed|approved?|lgtm|green light|denied|rejected)\b|👍|✅`,
  "iu",
);
const QUESTION_OR_COMMAND = /[?？]\s*$|^\s*[/!]/;

/** Whether talk may be meant as a yes or a no. This never decides a request. */
export const soundsLikeVerdict = (text: string): boolean =>
  LIKE_A_VERDICT.test(text) && !QUESTION_OR_COMMAND.test(text);
