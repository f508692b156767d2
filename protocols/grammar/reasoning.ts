import { EMOJI, matchAt, SHORTCODE } from "./markup.ts";

const TAG_NAME =
  "(?:\\w{1,10}:)?(?:think(?:ing)?|thoughts?|antthinking|reasoning|reflection|scratchpad|inner_monologue)";
/** The marks that models and their runtimes put around reasoning: an opening one, a closing one, or code to skip. */
const MARK = new RegExp(
  `((?:<|&lt;|◁)${TAG_NAME}(?:>|&gt;|▷)|\\[THINK\\]|<\\|begin_of_thought\\|>|<\\|channel\\|>analysis)|` +
    `((?:<|&lt;|◁)/${TAG_NAME}(?:>|&gt;|▷)|\\[/THINK\\]|<\\|end_of_thought\\|>|<\\|channel\\|>final<\\|message\\|>|` +
    "^\\.{3}done thinking\\.)|(</?(?:final|answer)>)|`[^`\\n]{1,200}`",
  "gim",
);
const STARTS_LINE = /(?<=(?:^|\n|[\]:]) {0,3})/y;
const WHOLE_SOS = /^\n\n.{0,30}SOS\W{0,4}\n\W{0,6}Issue/;
const ENDS_LINE = / *(?:\n|$|\[)/y;

/** The text without what lies between think tags. Either tag may be missing, where the other opens or ends a line. */
function withoutThinkTags(text: string): string {
  let kept = "";
  let from = 0;
  let opening = -1;
  let closed = false;
  for (const { 0: mark, 1: opens, 2: closes, 3: wrapper, index } of text.matchAll(MARK)) {
    const end = index + mark.length;
    if (opens) {
      if (opening < 0) opening = index;
    } else if (closes && opening >= 0) {
      kept += text.slice(from, opening);
      [from, opening, closed] = [end, -1, true];
    } else if (closes && !closed && (matchAt(STARTS_LINE, text, index) || matchAt(ENDS_LINE, text, end))) {
      [kept, from, closed] = ["", end, true];
    } else if (wrapper && opening < 0) {
      kept += text.slice(from, index);
      from = end;
    }
  }
  if (opening < 0 || !matchAt(STARTS_LINE, text, opening)) return kept + text.slice(from);
  // A model that forgets its closing tag must still be able to raise an SOS.
  const ending = text.slice(Math.max(opening, text.trimEnd().lastIndexOf("\n\n")));
  return kept + text.slice(from, opening) + (WHOLE_SOS.test(ending) ? ending : "");
}

const NAME = "thinking|reasoning|thoughts?|thought process|thought for \\d{1,4} ?\\w{1,7}|思考(?:过程|中)?";
const DECORATION = `(?:[-#>*_ ${EMOJI}]|${SHORTCODE}){0,12}`;
/** A line that names what follows as reasoning. It may open with the sender's prefix, which is the first group. */
const HEADING = new RegExp(`^((?:\\[[^\\]\\n]{1,60}\\]:? ){0,2})${DECORATION}(?:${NAME})[*_:：.… ]{0,8}$`, "i");
/** A heading with its reasoning on the same line, all of it or all but the heading in italics. */
const ONE_LINER = new RegExp(
  `^(?:\\[[^\\]\\n]{1,60}\\]:? )?[ ${EMOJI}]{0,4}(?:([_*])[ ${EMOJI}]{0,4}(?:${NAME})[:.…](?!\\1).*\\1|[*_]{0,2}(?:${NAME}):[*_]{0,2} ([_*])(?!\\2).*\\2|\\((?:${NAME}):.*\\))$`,
  "i",
);
const FENCE = /^(?:`{3,}|~{3,})/;
/** How gateways mark each line of reasoning: italics, a quotation or small print. */
const STYLES = [/^_(?!_[^_]*__$).*_$/, /^\*(?!\*[^*]*\*\*$)\S.*\*$/, /^(?:>|&gt;)/, /^-#(?: |$)/];

/** The index after the marked lines that start at `first`, or `first` if there are none. */
function endOfBlock(lines: readonly string[], first: number): number {
  const opening = lines[first] ?? "";
  const fence = FENCE.exec(opening)?.[0];
  const style = STYLES.find((each) => each.test(opening));
  if (!style && !fence && !/^_[^_]*$/.test(opening)) return first;
  let end = first + 1;
  if (style) {
    while (end < lines.length && (lines[end] === "" || style.test(lines[end] as string))) end++;
    return end;
  }
  // A fence, or one pair of italic marks, around several lines.
  while (end < lines.length && !lines[end]?.endsWith(fence ?? "_")) end++;
  return end + 1;
}

/** The text without each "Thinking" or "Reasoning" heading and the italic, quoted, small or fenced lines below it. */
function withoutHeadedBlocks(text: string): string {
  const written = text.split("\n");
  const lines = written.map((line) => line.trim());
  const kept: string[] = [];
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] as string;
    const heading = HEADING.exec(line);
    let first = index + 1;
    while (heading && lines[first] === "") first++;
    const end = heading ? endOfBlock(lines, first) : first;
    if (end > first) {
      kept.push(heading?.[1] ?? "");
      index = end - 1;
    } else if (!ONE_LINER.test(line)) kept.push(written[index] as string);
  }
  return kept.join("\n");
}

const MAY_HAVE_REASONING = /<[^@#]|◁|&lt;|hinking|easoning|hought|HINK|EASONING|HOUGHT|思考/;
const MAY_HAVE_ITALICS = /^[*_][A-Za-z]/m;
/** One pair of italic marks around several lines that open with prose. If it ends on a field, it is a statement in italics. */
const ITALIC_BLOCK =
  /^([_*])(?!.{0,40}(?:HANDOFF|STANDUP|SOS|\[))[A-Za-z][a-z'’]*,? [^_*\n]{1,400}(?:\n[^_*\n]{1,400}){0,12}\n(?!\W{0,3}(?:\w+ )?\w+: |.{0,6}SOS)[^_*\n]{0,400}[^\s_*]\1$/gm;

/** A message without the reasoning that its model or its gateway shows. Reasoning is not something that the sender said. */
export function withoutReasoning(text: string): string {
  const rest = MAY_HAVE_REASONING.test(text) ? withoutHeadedBlocks(withoutThinkTags(text)) : text;
  return rest.includes("\n") && MAY_HAVE_ITALICS.test(rest) ? rest.replace(ITALIC_BLOCK, "") : rest;
}
