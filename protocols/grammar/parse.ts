import { MAX_STATEMENTS } from "../rules.ts";
import type { Handle } from "../team.ts";
import type { Block } from "./block.ts";
import { blocksOf } from "./blocks.ts";
import { attemptInJson, ONLY_SOS, TOO_MANY, unclosedTag } from "./hints.ts";
import { type Line, linesOf, ownWords } from "./lines.ts";
import { withoutLookalikes } from "./lookalikes.ts";
import { withoutCode } from "./markup.ts";
import { mentionsIn } from "./mentions.ts";
import { noiseOf } from "./noise.ts";
import { withoutRepeats } from "./repeats.ts";
import type { Hint, Names, Noise, Reading, Statement } from "./statement.ts";
import { withProse } from "./surroundings.ts";
import { verdictOn } from "./verdict.ts";

/** No limit drops an SOS, so these are what is kept of a message with too many statements. */
function alarmsIn(blocks: readonly Block[], lines: readonly Line[], names: Names): Statement[] {
  const alarms: Statement[] = [];
  for (const block of blocks) {
    const verdict = block.head.type === "sos" && alarms.length < MAX_STATEMENTS ? verdictOn(block, lines, names) : null;
    if (verdict && "type" in verdict) alarms.push(verdict);
  }
  return alarms;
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
  for (const { start, end } of mentionsIn(text, names)) {
    words += text.slice(from, start);
    from = end;
  }
  const noise = noiseOf(from === 0 ? text : (words + text.slice(from)).trim());
  // A name alone calls for that member's attention.
  if (noise === "silence" && from > 0 && !/[a-z….]/i.test(words + text.slice(from))) return null;
  return carries && (noise === "ack" || noise === "silence") ? null : noise;
}

/**
 * Reads a message. It never throws, and takes time in proportion to the text's length. `sender` is the authenticated
 * sender, whose prefix ends a turn written for a peer.
 */
export function parse(text: string, names: Names, sender?: Handle): Reading {
  const { speaker, lines } = linesOf(text, names, sender);
  const { blocks: found, unclosed, misses } = blocksOf(lines, names);
  const blocks = withoutRepeats(withoutLookalikes(found, lines));
  let statements: Statement[] = [];
  const sources: Block[] = [];
  let hints: Hint[] = unclosed && unclosed.type !== "sos" ? [unclosedTag(unclosed.type)] : [];
  for (const block of blocks) {
    const verdict = hints.length > MAX_STATEMENTS ? TOO_MANY : verdictOn(block, lines, names);
    if (verdict && "type" in verdict) {
      statements.push(verdict);
      sources.push(block);
    } else if (verdict) hints.push(verdict);
    if (verdict === TOO_MANY || statements.length > MAX_STATEMENTS) {
      statements = alarmsIn(blocks, lines, names);
      sources.length = 0;
      hints = [statements.length > 0 ? ONLY_SOS : TOO_MANY];
      break;
    }
  }
  if (sources.length > 0) statements = withProse(statements, sources, lines);
  for (const { hint, type } of misses)
    if (!statements.some((each) => each.type === (type ?? each.type))) hints.push(hint);
  const inJson = statements.length === 0 && lines.find(({ text }) => text !== "")?.text[0] === "{";
  if (inJson) hints.push(...[attemptInJson(lines.map(({ text }) => text).join(""))].filter((hint) => hint !== null));
  if (hints.length > 1) hints = [...new Map(hints.map((hint) => [hint.text, hint])).values()];

  const mentions: Handle[] = [];
  let everyone = false;
  for (const line of lines) {
    if (line.kind !== "own") continue;
    for (const { handle } of mentionsIn(withoutCode(line.text), names)) {
      if (handle === null) everyone = true;
      else if (!mentions.includes(handle)) mentions.push(handle);
    }
  }
  for (const { to } of statements) for (const handle of to) if (!mentions.includes(handle)) mentions.push(handle);
  const noise = statements.length > 0 || hints.length > 0 ? null : noiseIn(lines, names);
  return { speaker, statements, hints, mentions, everyone, noise };
}

/** The member that a message's opening prefix names. */
export function speakerOf(text: string, names: Names): Handle | null {
  const opening = ownWords(text)
    .trimStart()
    .replace(/^(?:`{3,10}|~{3,10})(?:[\w+#-]{0,20}\s*\n)?\s*/, "");
  return linesOf(opening.slice(0, 200).split("\n", 1)[0] ?? "", names).speaker;
}
