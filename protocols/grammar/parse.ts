import { MAX_STATEMENTS } from "../core/rule-defaults.ts";
import type { Handle } from "../core/team.ts";
import { soundsLikeAlarm } from "./alarm-calls.ts";
import type { Block } from "./block.ts";
import { tellsOfEmergency } from "./emergency-prose.ts";
import { findBlocks } from "./find-blocks.ts";
import { withAddresseeBelow } from "./handoff-addressees.ts";
import { EXPLAINED_SOS, NOT_AN_SOS, nearMissInJson, ONLY_SOS, TOO_MANY, unclosedTagHint } from "./hints.ts";
import { withDeadlineBeside } from "./inline-deadline.ts";
import { withPriorityBeside } from "./inline-priority.ts";
import { keywordHeadingIn } from "./keyword-headings.ts";
import { type Line, linesOf, stripRuntimeText } from "./lines.ts";
import { withoutLookalikes } from "./lookalikes.ts";
import { withoutCode } from "./markup.ts";
import { mentionsIn } from "./mentions.ts";
import { noiseOf } from "./noise.ts";
import { withoutRepeats } from "./repeated-blocks.ts";
import { hintForCopiedCorrection, hintForShownForm } from "./shown-statements.ts";
import type { Hint, Names, Noise, ParsedMessage, Statement, StatementType } from "./statement.ts";
import { withSummaryMark } from "./summaries.ts";
import { withProse } from "./surrounding-prose.ts";
import { withoutLegend } from "./tag-legend.ts";
import { toStatement } from "./to-statement.ts";
import { untaggedRequestIn } from "./untagged-requests.ts";

/** Beside one of these, urgent words have already reached somebody, or tell of what is over. */
const COVERS_AN_ALARM = new Set<StatementType>(["sos", "escalate", "approval", "handoff", "resolved"]);

const LETTER = /\p{L}/u;

/** The SOS statements of a message. They are kept even when the message has too many statements. */
function alarmsIn(blocks: readonly Block[], lines: readonly Line[], names: Names): Statement[] {
  const alarms: Statement[] = [];
  for (const block of blocks) {
    const result =
      block.head.type === "sos" && alarms.length < MAX_STATEMENTS ? toStatement(block, lines, names) : null;
    if (result && "type" in result) alarms.push(result);
  }
  return alarms;
}

/** The statements that a text would make as a message of its own, unless it is written in another member's name. */
function formsIn(text: string, names: Names, sender: Handle | undefined): Statement[] {
  const { speaker, lines } = linesOf(text, names, sender);
  if (sender !== undefined && speaker !== null && speaker !== sender) return [];
  const results = findBlocks(withoutLegend(lines).lines, names).blocks.map((block) => toStatement(block, lines, names));
  return results.filter((result) => result !== null && "type" in result);
}

/** The kind of noise that a message is. Code and quotations are content, but a banner may carry its details in code. */
function noiseIn(lines: readonly Line[], names: Names): Noise | null {
  let text = "";
  let carries = false;
  for (const line of lines) {
    if (line.kind === "own") text += text === "" ? line.text : `\n${line.text}`;
    else if (line.kind !== "blank") carries = true;
  }
  let words = "";
  let from = 0;
  let turnsToAPeer = false;
  for (const { start, end } of mentionsIn(text, names)) {
    words += text.slice(from, start);
    turnsToAPeer ||= text[start] === "@" && LETTER.test(words) && LETTER.test(text.slice(end, end + 20));
    from = end;
  }
  const noise = noiseOf(from === 0 ? text : (words + text.slice(from)).trim());
  // A gateway puts the name of whom it answers before its line, and never inside it.
  if (turnsToAPeer && (noise === "error" || noise === "busy")) return null;
  // A name alone calls for that member's attention.
  if (noise === "silence" && from > 0 && !/[a-z….]/i.test(words + text.slice(from))) return null;
  return carries && (noise === "ack" || noise === "silence") ? null : noise;
}

/**
 * Reads a message. It never throws, and takes time in proportion to the text's length. `sender` is the authenticated
 * sender, whose own prefix ends any lines written in a peer's name.
 */
export function parse(text: string, names: Names, sender?: Handle): ParsedMessage {
  const { speaker, lines: written } = linesOf(text, names, sender);
  const { lines, mayHideSos } = withoutLegend(written);
  const { blocks: found, unclosed, misses } = findBlocks(lines, names);
  const blocks = withoutRepeats(withoutLookalikes(found, lines));
  let statements: Statement[] = [];
  const sources: Block[] = [];
  let hints: Hint[] = unclosed && unclosed.type !== "sos" ? [unclosedTagHint(unclosed.type)] : [];
  for (const block of blocks) {
    const result = hints.length > MAX_STATEMENTS ? TOO_MANY : toStatement(block, lines, names);
    if (result && "type" in result) {
      statements.push(withSummaryMark(result, block, found.length, lines));
      sources.push(block);
    } else if (result) hints.push(result);
    if (result === TOO_MANY || statements.length > MAX_STATEMENTS) {
      statements = alarmsIn(blocks, lines, names);
      sources.length = 0;
      hints = [statements.length > 0 ? ONLY_SOS : TOO_MANY];
      break;
    }
  }
  if (sources.length > 0)
    statements = withProse(statements, sources, lines).map(withPriorityBeside).map(withDeadlineBeside);
  for (const { hint, type } of misses)
    if (!statements.some((each) => each.type === (type ?? each.type))) hints.push(hint);
  if (mayHideSos && !statements.some(({ type }) => type === "sos")) hints.push(EXPLAINED_SOS);
  const inJson = statements.length === 0 && lines.find(({ text }) => text !== "")?.text[0] === "{";
  const jsonHint = inJson ? nearMissInJson(lines.map(({ text }) => text).join("")) : null;
  if (jsonHint) hints.push(jsonHint);
  const isUnread = statements.length === 0 && hints.length === 0;
  const shownHint = isUnread
    ? (hintForShownForm(text, lines, (shown) => formsIn(shown, names, sender)) ?? hintForCopiedCorrection(lines))
    : null;
  if (shownHint) hints.push(shownHint);
  const untaggedHint =
    hints.length === 0
      ? (untaggedRequestIn(text, lines, statements, found.length > 0) ?? keywordHeadingIn(lines, statements, names))
      : null;
  if (untaggedHint) hints.push(untaggedHint);
  if (hints.length > 1) hints = [...new Map(hints.map((hint) => [hint.text, hint])).values()];

  const mentions: Handle[] = [];
  let everyone = false;
  let own = "";
  for (const line of lines) if (line.kind === "own") own += `${withoutCode(line.text)} \n`;
  for (const { handle } of mentionsIn(own, names)) {
    if (handle === null) everyone = true;
    else if (!mentions.includes(handle)) mentions.push(handle);
  }
  if (!everyone) statements = statements.map((each) => withAddresseeBelow(each, names));
  for (const { to } of statements) for (const handle of to) if (!mentions.includes(handle)) mentions.push(handle);
  const noise = statements.length > 0 || hints.length > 0 ? null : noiseIn(lines, names);
  const isUnheard = noise === null && hints.length === 0 && !statements.some(({ type }) => COVERS_AN_ALARM.has(type));
  const isAtWork = statements.some(({ type }) => type === "handling" || type === "done");
  if (isUnheard && (soundsLikeAlarm(lines) || tellsOfEmergency(lines, isAtWork))) hints.push(NOT_AN_SOS);
  return { speaker, statements, hints, mentions, everyone, noise };
}

/** The member that a message's opening prefix names. */
export function speakerOf(text: string, names: Names): Handle | null {
  const opening = stripRuntimeText(text)
    .trimStart()
    .replace(/^(?:`{3,10}|~{3,10})(?:[\w+#-]{0,20}\s*\n)?\s*/, "");
  return linesOf(opening.slice(0, 200).split("\n", 1)[0] ?? "", names).speaker;
}
