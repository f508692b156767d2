import { namesAFault } from "./emergency-prose.ts";
import { misplacedTagHint } from "./hints.ts";
import { keywordOf } from "./keywords.ts";
import { type Line, lineAbove, ownText } from "./lines.ts";
import type { Hint, Statement, StatementType } from "./statement.ts";
import { introducesTag, isConditional, isOfAnotherTime } from "./tag-lead-ins.ts";

// An agent may copy the brief's code fence along with its form, and mean the form.

const FORM_KEYWORD = /HANDOFF|SOS|ESCALATE/;
const FORMS = new Set<StatementType>(["handoff", "sos", "escalate"]);
/** Words that make the code an example, or a copy of something else. */
const ONLY_SHOWN =
  /\b(?:examples?|e\.g|templates?|formats?|forms?|syntax|shape|grammar|protocol|looks? like|like (?:this|so)|drafts?|samples?|would|how (?:to|you|we|i)|transcript|fixtures?|docs?|brief|earlier|yesterday|last (?:night|week|time)|original|wrote|sent|posted|received|reference|ejemplo|exemple|exemplo|beispiel)\b(?![.-]\w)|例|пример/i;
/** These may also say where the sender has found a fault. */
const MAY_BE_OUTPUT = /\b(?:logs?|output|tests?|got)\b(?![.-]\w)/i;
const MOST_LINES = 20;
const LONGEST_READ = 300;

/** The lines of the message's first code fence, unless the words beside it say that it is only shown. */
function fencedText(lines: readonly Line[]): string | undefined {
  const first = lines.findIndex(({ kind }) => kind === "code");
  if (first < 0) return undefined;
  const length = lines.slice(first, first + MOST_LINES).findIndex(({ kind }) => kind !== "code");
  const code = lines.slice(first, first + (length < 0 ? MOST_LINES : length));
  const above = lineAbove(lines, first).slice(-LONGEST_READ);
  const below = (ownText(lines[first + code.length]) || ownText(lines[first + code.length + 1])).slice(0, LONGEST_READ);
  if (isConditional(above) || isOfAnotherTime(above)) return undefined;
  const beside = `${above}\n${below}`;
  const isIntroduced = introducesTag(above) || (MAY_BE_OUTPUT.test(above) && /[:：]\W*$/.test(above));
  return (isIntroduced && !namesAFault(beside)) || ONLY_SHOWN.test(beside)
    ? undefined
    : code.map(({ text }) => text).join("\n");
}

/** The hint for a filled-in form that is in a code fence, or that is a quotation with no other words. `read` gives a text's statements. */
export function hintForShownForm(
  message: string,
  lines: readonly Line[],
  read: (text: string) => readonly Statement[],
): Hint | null {
  if (lines.every(({ kind }) => kind === "own" || kind === "blank") || !FORM_KEYWORD.test(message)) return null;
  const isAllQuoted = message.startsWith(">") && lines.every(({ kind }) => kind === "other" || kind === "blank");
  const text = isAllQuoted ? message.replace(/^> ?/gm, "") : fencedText(lines);
  const [form] = text === undefined ? [] : read(text.slice(0, MOST_LINES * LONGEST_READ));
  if (!form || !FORMS.has(form.type) || form.subject === "" || (isAllQuoted && form.type !== "sos")) return null;
  return misplacedTagHint(form.type);
}

/** The referee shows a correction as code, and an agent may copy it so. */
const CORRECTION_IN_CODE = /`\[(REOPEN|CANCEL|DECLINE|RELEASE): T\d+[^`<]{0,200}\]`/;

/** The hint for a message of one line that holds such a correction, and neither explains it nor speaks to a member. */
export function hintForCopiedCorrection(lines: readonly Line[]): Hint | null {
  const [line, another] = lines.filter(({ kind }) => kind === "own");
  const found = line && !another && line.text.length <= LONGEST_READ ? CORRECTION_IN_CODE.exec(line.text) : null;
  if (!found?.[1]) return null;
  const before = found.input.slice(0, found.index);
  const isExplained = /@|\b(?:if|you|tags?|means|to (?:undo|withdraw))\b/i.test(found.input) || ONLY_SHOWN.test(before);
  return isExplained || introducesTag(before) ? null : misplacedTagHint(keywordOf(found[1]).type);
}
