import { MAX_STATEMENTS } from "../rules.ts";
import type { Handle } from "../team.ts";
import { type Addressees, addresseesAt, nearestName } from "./addressees.ts";
import type { Block } from "./block.ts";
import { defuse } from "./defuse.ts";
import { type Line, linesOf } from "./lines.ts";
import { stripMarkup, withoutCode } from "./markup.ts";
import { mentionsIn } from "./mentions.ts";
import { noiseOf } from "./noise.ts";
import { scanLines } from "./scan.ts";
import type { Hint, Names, Noise, Reading, Statement, StatementType } from "./statement.ts";
import { withProse } from "./surroundings.ts";
import { isEmpty, isNegation, isTemplate, markedPriority, settledValue } from "./values.ts";
import { keysOf, subjectKeyOf } from "./vocabulary.ts";

const NO_TASK: Hint = {
  reason: "no-task",
  text: "That handoff names no task, so nothing was recorded: send it again with a Task line.",
};
const TOO_MANY: Hint = {
  reason: "too-many-statements",
  text: `That message holds more than ${MAX_STATEMENTS} statements, so none was recorded: send them in smaller messages.`,
};
const ONLY_SOS: Hint = {
  ...TOO_MANY,
  text: TOO_MANY.text.replace("none was recorded", "only the alarm in it was recorded"),
};

function unknownName(name: string, names: Names): Hint {
  const nearest = nearestName(name, names);
  const cure = nearest ? `did you mean ${nearest}?` : "send it again with a name from the roster.";
  return {
    reason: "unknown-name",
    text: `Nobody here is called "${defuse(name)}", so that handoff was not recorded: ${cure}`,
  };
}

function unclosedTag(type: StatementType): Hint {
  const text = `Your ${type.toUpperCase()} tag has no closing bracket, so nothing was recorded: send it again with one.`;
  return { reason: "unclosed-tag", text };
}

function handoffOf(block: Block, task: string, fields: Record<string, string>, names: Names): Statement | Hint | null {
  const { to: assignee, ...details } = fields;
  let addressees: Addressees | null = block.addressees;
  if (!addressees && assignee) {
    addressees = addresseesAt(assignee, 0, names);
    if (!addressees) return unknownName(assignee.slice(0, 40), names);
  }
  if (addressees?.unknown) return unknownName(addressees.unknown, names);
  if (task === "") return NO_TASK;
  const to = addressees && !addressees.everyone ? addressees.to : [];
  return { type: "handoff", to, subject: task, fields: block.addressees ? fields : details };
}

/** What a block amounts to: a statement, a near miss, or nothing. */
function verdictOn(block: Block, names: Names): Statement | Hint | null {
  const { type, deliberate, form } = block.head;
  const subjectKey = subjectKeyOf(type);
  const text = stripMarkup(block.words);
  const fields: Record<string, string> = {};
  let titled = "";
  let formed = false;
  for (const [key, marked] of block.values) {
    const value = stripMarkup(marked);
    formed ||= keysOf(type).includes(key);
    if (key === subjectKey) titled = value;
    if (key === subjectKey && key !== "issue") continue;
    const settled = settledValue(key, value);
    if (settled !== "") fields[key] = settled;
  }
  if (!deliberate && !formed) return null;
  const tagFirst = text !== "" && (type === "escalate" || (type === "sos" && form === "open"));
  const subject = tagFirst || titled === "" ? text : titled;
  if (isTemplate(subject)) return null;
  if (type === "handoff") {
    const marked =
      fields.priority ?? markedPriority(block.head.level ?? (text || (/^\[.*?\]/.exec(titled)?.[0] ?? "")));
    if (marked) fields.priority = marked;
    const taskless = isEmpty(subject) || (titled === "" && (isNegation(type, subject) || noiseOf(subject) !== null));
    return handoffOf(block, taskless ? "" : subject, fields, names);
  }
  if (type !== "standup" && isNegation(type, formed && type === "sos" ? text : subject)) return null;
  if (type === "status" && block.addressees?.unknown && block.addressees.to.length === 0) return null;
  if (form === "bare" && subject === "" && !subjectKey && type !== "status") return null;
  return { type, to: block.addressees?.to ?? [], subject: isEmpty(subject) ? "" : subject, fields };
}

/** No limit drops an SOS, so these are what is kept of a message with too many statements. */
function alarmsIn(blocks: readonly Block[], names: Names): Statement[] {
  const alarms: Statement[] = [];
  for (const block of blocks) {
    const verdict = block.head.type === "sos" && alarms.length < MAX_STATEMENTS ? verdictOn(block, names) : null;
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
  return carries && noise !== "error" ? null : noise;
}

/**
 * Reads a message. It never throws, and takes time in proportion to the text's length. `sender` is the authenticated
 * sender, whose prefix ends a turn written for a peer.
 */
export function parse(text: string, names: Names, sender?: Handle): Reading {
  const { speaker, lines } = linesOf(text, names, sender);
  const { blocks, unclosed } = scanLines(lines, names);
  let statements: Statement[] = [];
  const sources: Block[] = [];
  let hints: Hint[] = unclosed && unclosed.type !== "sos" ? [unclosedTag(unclosed.type)] : [];
  for (const block of blocks) {
    const verdict = hints.length > MAX_STATEMENTS ? TOO_MANY : verdictOn(block, names);
    if (verdict && "type" in verdict) {
      statements.push(verdict);
      sources.push(block);
    } else if (verdict) hints.push(verdict);
    if (verdict === TOO_MANY || statements.length > MAX_STATEMENTS) {
      statements = alarmsIn(blocks, names);
      sources.length = 0;
      hints = [statements.length > 0 ? ONLY_SOS : TOO_MANY];
      break;
    }
  }
  if (sources.length > 0) statements = withProse(statements, sources, lines);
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
  const opening = text.trimStart().replace(/^(?:`{3,10}|~{3,10})(?:[\w+#-]{0,20}\s*\n)?\s*/, "");
  return linesOf(opening.slice(0, 200).split("\n", 1)[0] ?? "", names).speaker;
}
