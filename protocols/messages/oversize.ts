import { truncate } from "../context/formatting.ts";
import { rosterNames } from "../context/member-names.ts";
import { MAX_MESSAGE_BYTES } from "../core/rule-defaults.ts";
import { maskSecrets } from "../core/secrets.ts";
import type { Handle, Team } from "../core/team.ts";
import { parse } from "../grammar/parse.ts";
import type { ParsedMessage, Statement } from "../grammar/statement.ts";

const KEPT_CHARACTERS = 2000;
const KEPT_OF_FURTHER_SOS = 300;

/** A quick test, which spares most texts the parser. */
export const mayHoldSos = (text: string): boolean => /sos|ｓｏｓ|🆘/iu.test(text);

/** An SOS in the form that the docs give, with the words that followed it. */
function formatSos({ subject, fields, after }: Statement): string {
  const values = Object.entries({ issue: subject, ...fields }).filter(([, value]) => value !== "");
  const lines = values.map(([label, value]) => `- ${label}: ${truncate(value.replaceAll("\n", " "), 400)}`);
  return ["🚨 SOS", ...lines, ...(after ? ["", after] : [])].join("\n");
}

export interface Truncated {
  readonly text: string;
  readonly hasSos: boolean;
}

/**
 * What is kept of a message that is too long: its start, or else each SOS in it, where the start does not hold them all.
 * It is masked before the cut, so that no secret is left half there.
 */
export function truncateOversize(
  text: string,
  team: Pick<Team, "agents" | "owners" | "secrets">,
  sender?: Handle,
): Truncated {
  const start = truncate(maskSecrets(text.slice(0, 2 * KEPT_CHARACTERS), team.secrets), KEPT_CHARACTERS);
  if (!mayHoldSos(text)) return { text: start, hasSos: false };
  const read = (words: string): ParsedMessage => onlySos(parse(words, rosterNames(team), sender));
  const { speaker, statements } = read(maskSecrets(text, team.secrets));
  const inStart = read(start).statements;
  const isInStart = ({ subject }: Statement, i: number): boolean =>
    inStart[i]?.subject.slice(0, KEPT_OF_FURTHER_SOS) === subject.slice(0, KEPT_OF_FURTHER_SOS);
  if (statements.every(isInStart)) return { text: start, hasSos: inStart.length > 0 };
  const blocks = statements.map((sos, i) => truncate(formatSos(sos), i === 0 ? KEPT_CHARACTERS : KEPT_OF_FURTHER_SOS));
  return { text: (speaker ? `[${speaker}]: ` : "") + blocks.join("\n\n"), hasSos: true };
}

/**
 * What is kept of an edit that is too long: the earlier text, after each SOS that the edit adds. Undefined if it adds none.
 * The SOS comes first, since the earlier text may end inside a code block.
 */
export function withAddedSos(earlier: string, edited: string, team: Team, sender: Handle): string | undefined {
  const sosIn = (text: string): readonly Statement[] => onlySos(parse(text, rosterNames(team), sender)).statements;
  const issueOf = ({ subject }: Statement): string => subject.slice(0, KEPT_OF_FURTHER_SOS);
  const known = new Set(sosIn(earlier).map(issueOf));
  const added = sosIn(truncateOversize(edited, team, sender).text).filter((sos) => !known.has(issueOf(sos)));
  if (added.length === 0) return undefined;
  return [...added.map((sos) => truncate(formatSos(sos), KEPT_CHARACTERS)), earlier].join("\n\n");
}

/** The parsed message with no statement but its SOS. */
export function onlySos(parsed: ParsedMessage): ParsedMessage {
  return { ...parsed, statements: parsed.statements.filter(({ type }) => type === "sos") };
}

export const SOS_WAS_CUT = `A message is at most ${MAX_MESSAGE_BYTES / 1024} KiB. Your SOS was raised, with at most ${KEPT_CHARACTERS} characters. The rest was dropped, and no other statement in it was applied. Put the detail in a note.`;

const encoder = new TextEncoder();

export function isTooLong(text: string): boolean {
  if (text.length * 3 <= MAX_MESSAGE_BYTES) return false;
  return text.length > MAX_MESSAGE_BYTES || encoder.encode(text).length > MAX_MESSAGE_BYTES;
}

export const TOO_LONG = `A message is at most ${MAX_MESSAGE_BYTES / 1024} KiB, so nothing in that one was applied. Shorten it, or put the detail in a note.`;

export const EDIT_TOO_LONG = `A message is at most ${MAX_MESSAGE_BYTES / 1024} KiB, so your latest edit of that one was not applied. Send what is new in a shorter message.`;
