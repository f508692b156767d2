import { truncate } from "../context/formatting.ts";
import { rosterNames } from "../context/member-names.ts";
import { MAX_MESSAGE_BYTES } from "../core/rule-defaults.ts";
import { maskSecrets } from "../core/secrets.ts";
import type { Handle, Team } from "../core/team.ts";
import { parse } from "../grammar/parse.ts";
import type { ParsedMessage } from "../grammar/statement.ts";

const KEPT_CHARACTERS = 2000;

/** What is kept of a message that is too long. It is masked before the cut, so that no secret is left half there. */
export function truncateOversize(text: string, { secrets }: Team): string {
  return truncate(maskSecrets(text.slice(0, 2 * KEPT_CHARACTERS), secrets), KEPT_CHARACTERS);
}

/** The reading with no statement but its SOS. */
export function onlySos(parsed: ParsedMessage): ParsedMessage {
  return { ...parsed, statements: parsed.statements.filter(({ type }) => type === "sos") };
}

/** Whether what would be kept of a message holds an SOS. */
export function startsWithSos(text: string, team: Team, sender: Handle): boolean {
  return onlySos(parse(truncateOversize(text, team), rosterNames(team), sender)).statements.length > 0;
}

export const SOS_WAS_CUT = `A message is at most ${MAX_MESSAGE_BYTES / 1024} KiB. Your SOS was raised from its first ${KEPT_CHARACTERS} characters. The rest was dropped, and no other statement in it was applied. Put the detail in a note.`;

const encoder = new TextEncoder();

export function isTooLong(text: string): boolean {
  return (
    text.length * 3 > MAX_MESSAGE_BYTES &&
    (text.length > MAX_MESSAGE_BYTES || encoder.encode(text).length > MAX_MESSAGE_BYTES)
  );
}

export const TOO_LONG = `A message is at most ${MAX_MESSAGE_BYTES / 1024} KiB, so nothing in that one was applied. Shorten it, or put the detail in a note.`;
