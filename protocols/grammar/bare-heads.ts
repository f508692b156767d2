import type { Addressees } from "./addressees.ts";
import { LABELS } from "./field-labels.ts";
import type { Head } from "./head.ts";
import { LEVEL, namesAfter, QUESTION, SEPARATOR, TRAILER } from "./head-parts.ts";
import { isCapitals, keywordOf } from "./keywords.ts";
import { BULLET, matchAt, SIREN, skip } from "./markup.ts";
import type { Names } from "./statement.ts";

/* Heads whose keyword has no brackets, such as `@atlas HANDOFF:` and `🚨 SOS`. */

const LABEL = new RegExp(`(?:• )?[*_]{0,3}(?:${LABELS})[*_]{0,3}[:：]`, "iy");
const REMARK = /(?:\([^()]{0,60}\)|for you\b)[*_ ]{0,4}/y;
const STANDUP_TITLE =
  /(?:(?:update|report|notes?|time)\b|(?:for |at |@ ?|#|\[)?\d|@|\[)[^:]{0,40}(?::\d\d[^:]{0,20})?/iy;
const SIGNATURE = /[A-Z][\w-]{1,30}[*_:]{0,4}$/y;
const ABOUT_THE_WORD =
  /\?|-|(?:is(?! any)|was|means|tags?|format|received|acknowledged|only (?:for|when|in|if)|if (?!any|some|you)\w+|(?:raised|sent|posted)(?=\.?$|,| at)|messages? (?:are|is|go|should|must)|from(?! \S{1,40}:))\b/iy;
/** With no 🚨, these words also make SOS the subject of a sentence, or part of a longer noun. */
const AS_A_NOUN = new RegExp(
  "(?:are|were|has|had|will|would|should|must|can(?!['’]t| (?:you|some|any))|could|does|did|and|or|in|on|for|to|of|at|by|" +
    "about|that|only|always|never|still|now|just|already|I\\d+|(?!failed)\\w{2,20}ed|handling|paging|seen|sent|came|went|goes|works|looks|" +
    "(?:message|alert|page|call|signal|button|handler|rule|test|drill|protocol|incident|flow|feature|count|runbook|procedure|summary|template)s?|" +
    "von (?:gestern|heute)|de (?:ayer|anoche|ontem)|d['’]hier|di ieri|(?:не нужен|(?:был|снят)[ао]?)(?= |,)|" +
    "resolved|cleared|over)(?![a-z0-9_])",
  "iy",
);
/** A verb and the start of its object. */
const OPENS_A_TITLE =
  /(?<= )(?!(?:is|was|for|to|of|in|on|from|with|about|has|had|needs?|and)\b)[a-z]+(?<!ed|ing|[^s]s) (?:the|an?|our|all|my) /iy;
/** After `HANDOFF to @atlas`, these tell of one that was made or is planned. */
const ABOUT_A_HANDOFF = /(?:once|when|after|if|is|was|has|had|will|went|done|complete|sent|later|tomorrow)\b/y;

function statusHead(
  text: string,
  at: number,
  inCapitals: boolean,
  before: Addressees | null,
  names: Names,
): Head | null {
  const end = skip(QUESTION, text, at);
  const addressees = before ?? namesAfter(text, end, names);
  const asks = end > at || (inCapitals && before !== null && skip(TRAILER, text, at) === text.length);
  if (!asks || (!addressees && !inCapitals && end < text.length)) return null;
  return { type: "status", addressees, form: "bare", deliberate: true, end: Math.max(end, addressees?.end ?? 0) };
}

export function bareHead(
  text: string,
  start: number,
  bare: RegExpExecArray,
  before: Addressees | null,
  names: Names,
): Head | null {
  const keyword = bare[2] ?? "";
  const { type } = keywordOf(keyword);
  const inCapitals = isCapitals(keyword);
  let at = bare.index + bare[0].length;
  if (type === "status") return statusHead(text, at, inCapitals, before, names);

  const after = type === "handoff" && !before ? namesAfter(text, at, names) : null;
  const addressees = before ?? after;
  at = skip(TRAILER, text, after ? after.end + (text[after.end] === ")" ? 1 : 0) : at);
  if (type === "handoff" || type === "standup") at = skip(REMARK, text, at);
  if (type === "standup") at = skip(STANDUP_TITLE, text, at);
  if (type === "sos" && text[at] === "," && SIREN.test(text.slice(start, at))) at++;
  const end = skip(SEPARATOR, text, at);
  const setOff = end > at || at === text.length || matchAt(LABEL, text, at) !== null;
  const worded = type === "handoff" && at - bare.index > keyword.length;
  const level = worded ? LEVEL.exec(text.slice(bare.index, at))?.[1] : undefined;
  const head = (deliberate: boolean): Head => ({ type, addressees, form: "bare", deliberate, level, end });

  switch (type) {
    case "handoff":
      // "@atlas HANDOFF rotate the key" is a handoff, and "@atlas HANDOFF received" is not.
      if (!setOff && before?.explicit && inCapitals && matchAt(OPENS_A_TITLE, text, at)) return head(true);
      if (!setOff && (!after?.explicit || matchAt(ABOUT_A_HANDOFF, text, at))) return null;
      return head((setOff && addressees !== null) || (inCapitals && isCapitals(bare[1] ?? "")));
    case "standup":
      if (setOff) return head(/📊|:bar_chart:/.test(text.slice(start, end)));
      return matchAt(SIGNATURE, text, at) ? head(false) : null;
    case "escalate":
      return setOff ? head(false) : null;
    case "sos": {
      const spaced = inCapitals && text[at - 1] === " ";
      const opensLine = spaced && start === 0 && !bare[1] && !BULLET.test(text) && !matchAt(AS_A_NOUN, text, at);
      const alarmed = (opensLine || SIREN.test(text.slice(start, end))) && !matchAt(ABOUT_THE_WORD, text, at);
      if (setOff || alarmed) return head(true);
      return spaced ? head(false) : null;
    }
    default:
      return start === 0 && !bare[1] && /[:：]/.test(text.charAt(at)) ? head(true) : null;
  }
}
