import { ENGLISH_KEYWORDS, keywordOf } from "./keywords.ts";
import { type Line, lineAbove, ownText } from "./lines.ts";
import { EMOJI, matchAt, skipDecoration } from "./markup.ts";
import type { StatementType } from "./statement.ts";

/** A keyword that has no text of its own in brackets, and the separator after it. */
const ENTRY = new RegExp(
  `[\`[${EMOJI} ]{0,6}(${ENGLISH_KEYWORDS})[?\\]*_\` ${EMOJI}]{0,8}(?:[:：=→—–]|-{1,2}>?(?= )|(?<= )(?=is for|means|for |when ))[*_\` ]{0,6}`,
  "iy",
);
/** Openings that say what a tag is for. */
const PURPOSE = new RegExp(
  "^(?:(?:to|for|when|whenever|if|once|only|use[ds]?|means|is (?:for|used)|reserved|how|i use|we use|" +
    "(?:page|ask|tell|mark|signal|hand|give|offer|claim|take|close|clear|delegate|raise|indicate|request|wake|assign|say)s (?:an?|the|your|that|work|tasks?|owners?|humans?|someone)|" +
    "(?:delegat(?:e|ing)|pass(?:ing)?|hand(?:ing)?|assign(?:ing)?|claim(?:ing)?|giv(?:e|ing)) (?:off |over )?(?:an? )?(?:work|tasks?)|" +
    "para|cuando|quando|s[oó]lo|apenas|pour|quand|uniquement|für|wenn|nur|zum|um|per|voor|для|когда|только)(?!\\p{L})|用于|仅|只)",
  "iu",
);
const KIND_OF_CASE = /^(?:\w+ )?(?:emergencies|disputes|disagreements|conflicts|delegation|status updates)\b/i;
/** It speaks of work or people in general, as a definition does. */
const IN_GENERAL =
  /\b(?:an?|the|another) (?:task|work|peer|agent|human|owner|dispute|disagreement)s?\b|\bstatus (?:update|report)|\bemergency\W{0,3}$/i;
const EMERGENCY =
  /emerg[eê]n[cz]|urgen|critical|notf[aä]ll|экстрен|紧急|緊急|\bpages? (?:an?|the|your|owners?|humans?)\b/i;
/** Agents often report several of these in one message, so two of them alone are no legend. */
const isReport = ({ type }: Entry): boolean => type !== "sos" && type !== "handoff" && type !== "escalate";
/** By itself, an SOS is a definition only if it speaks of emergencies in general. */
const DEFINES_SOS =
  /^(?:(?:is|use[ds]?|it|this|only|for|in|reserved|strictly|real|true|genuine|actual) ){0,6}emergencies(?: only)?\W{0,3}$/i;
/** A name, an id or the present moment. A definition has none. */
const PARTICULAR = /@(?!name|agent)|\b[TI]\d|\b(?:now|today|tonight|please|asap)\b/i;
const ABOUT_THE_PROTOCOL =
  /\b(?:proto[ck]ol\w*|tags|keywords|conventions?|grammar|cheat ?sheet|legend|glossary|message types|etiquetas)\b|协议|プロトコル|протокол/i;
const LONGEST_ENTRY = 300;
const MOST_ENTRIES = 50;

interface Entry {
  readonly index: number;
  readonly type: StatementType;
  readonly text: string;
}

function entryAt(lines: readonly Line[], index: number): Entry | null {
  const line = ownText(lines[index]);
  const match = line.length > LONGEST_ENTRY ? null : matchAt(ENTRY, line, skipDecoration(line, 0));
  const text = match ? line.slice(match.index + match[0].length) : "";
  return match && text !== "" ? { index, type: keywordOf(match[1] ?? "").type, text } : null;
}

const defines = ({ type, text }: Entry): boolean =>
  (PURPOSE.test(text) || KIND_OF_CASE.test(text)) && (type !== "sos" || EMERGENCY.test(text));
const typesIn = (entries: readonly Entry[]): number => new Set(entries.map(({ type }) => type)).size;

/** Whether the text of an SOS only says what an SOS is for. */
export const definesSos = (text: string): boolean => DEFINES_SOS.test(text);

export interface WithoutLegend {
  readonly lines: readonly Line[];
  /** A line was left out that could also be a real SOS. */
  readonly mayHideSos: boolean;
}

/**
 * The lines of a message, where those that explain tags are no longer the sender's statements. A legend gives the
 * purpose of two different tags. Under words about the protocol, or with three, it may do so more loosely.
 */
export function withoutLegend(lines: readonly Line[]): WithoutLegend {
  const unchanged = { lines, mayHideSos: false };
  if (lines.length < 2) return unchanged;
  const entries: Entry[] = [];
  for (let index = 0; index < lines.length; index++) {
    const entry = entryAt(lines, index);
    if (entry) entries.push(entry);
  }
  if (entries.length < 2 || entries.length > MOST_ENTRIES) return unchanged;
  const general = entries.filter(({ text }) => !PARTICULAR.test(text));
  const isAnnounced = ABOUT_THE_PROTOCOL.test(lineAbove(lines, entries[0]?.index ?? 0).slice(-200));
  const roughly = general.filter((entry) => defines(entry) || IN_GENERAL.test(entry.text));
  const definitions = isAnnounced || typesIn(roughly) >= 3 ? roughly : roughly.filter(defines);
  const fewest = definitions.every(isReport) && !isAnnounced ? 3 : 2;
  if (typesIn(definitions) < fewest || definitions.length * 2 < entries.length) return unchanged;
  const isDoubtful = (entry: Entry): boolean =>
    entry.type === "sos" &&
    !(definitions.includes(entry) && (defines(entry) || isAnnounced) && EMERGENCY.test(entry.text));
  // An SOS that gives no purpose is a real one, unless it stands in an announced list or reads as a definition.
  const explained = general.filter(
    (entry) => !isDoubtful(entry) || isAnnounced || PURPOSE.test(entry.text) || definitions.includes(entry),
  );
  const left = new Set(explained.map(({ index }) => index));
  return {
    lines: lines.map((line, index) => (left.has(index) ? { kind: "other", text: "", indent: 0 } : line)),
    mayHideSos: explained.some(isDoubtful),
  };
}
