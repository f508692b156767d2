import { ENGLISH_KEYWORDS, keywordOf } from "./keywords.ts";
import { type Line, lineAbove, ownText } from "./lines.ts";
import { EMOJI, matchAt, skipDecoration } from "./markup.ts";
import type { StatementType } from "./statement.ts";
import { wordsIn } from "./words.ts";

/** A keyword that has no text of its own in brackets, and the separator after it. */
const ENTRY = new RegExp(
  `[|*_\`[${EMOJI} ]{0,10}(${ENGLISH_KEYWORDS})(?:: <?(?:task|issue|reason|title|…|\\.{3})>?(?=\\]))?[?\\]*_\` ${EMOJI}]{0,8}(?:[:：=→—–|]|-{1,2}>?(?= )|(?<= )(?=is for|means|for |when )|(?<=\\] ))[*_\` ]{0,6}`,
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
  /emerg[eê]n[cz]|urgen|critical|notf[aä]ll|экстрен|紧急|緊急|\b(?:pages? (?:an?|the|your|owners?|humans?)|(?:wake|get|call)s? (?:an?|the) (?:human|owner|person))\b/i;
/** Agents often report several of these in one message, so two of them alone are no legend. */
const isReport = ({ type }: Entry): boolean => type !== "sos" && type !== "handoff" && type !== "escalate";
/** Words for what an SOS is and does. With no other word, its text names no fault. */
const ABOUT_AN_SOS = new Set(
  `emergency emergencies is are use used it this that only for in reserved strictly real true genuine actual urgent critical
  page pages paging get gets call calls wake wakes alerts notifies a an the and which human humans owner owners person people someone up at any hour time
  immediately`.split(/\s+/),
);
/** The whole text of an entry that only says its tag in other words. */
const SYNONYMS: Partial<Record<StatementType, RegExp>> = {
  done: /^(?:(?:all|task|work|it|you)(?:['’]s|['’]re| is| are)? )?(?:finished|completed?|done)(?: it)?\W{0,3}$/i,
  blocked:
    /^(?:(?:i|you)(?:['’]m|['’]re| am| are)? )?(?:stuck|waiting|can(?:no|['’])t (?:continue|proceed|go on))\W{0,3}$/i,
  handling:
    /^(?:(?:i|you)(?:['’]m|['’]re| am| are)? )?(?:(?:took|take|taking|claim(?:ed|ing)?|(?:working )?on) it|start(?:ed|ing))\W{0,3}$/i,
};
/** The top row of a table that explains tags. */
const LEGEND_HEADINGS =
  /^\W{0,4}(?:tag|keyword|marker|signal)s?\W{0,4}\|\W{0,4}(?:meaning|use|usage|purpose|when|what|description)/i;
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

const namesNoFault = (text: string): boolean =>
  EMERGENCY.test(text) && wordsIn(text.toLowerCase()).every((word) => ABOUT_AN_SOS.has(word));

/** Whether the text of an SOS only says what an SOS is for. By itself, it must speak of emergencies in general. */
export const definesSos = (text: string): boolean =>
  text.length <= LONGEST_ENTRY && /\bemergencies\b/i.test(text) && namesNoFault(text);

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
  const isLegend =
    lines.slice(0, entries[0]?.index).some((line) => LEGEND_HEADINGS.test(ownText(line))) ||
    general.some(({ type, text }) => type === "sos" && definesSos(text)) ||
    (typesIn(general) >= 3 && typesIn(general.filter(({ type, text }) => SYNONYMS[type]?.test(text))) >= 2);
  const roughly = general.filter((entry) => isLegend || defines(entry) || IN_GENERAL.test(entry.text));
  const definitions = isLegend || isAnnounced || typesIn(roughly) >= 3 ? roughly : roughly.filter(defines);
  const fewest = definitions.every(isReport) && !isAnnounced && !isLegend ? 3 : 2;
  if (typesIn(definitions) < fewest || definitions.length * 2 < entries.length) return unchanged;
  const isDoubtful = (entry: Entry): boolean =>
    entry.type === "sos" &&
    !(isLegend && namesNoFault(entry.text)) &&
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
