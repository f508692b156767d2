import { parse } from "../grammar/parse.ts";
import type { Reading } from "../grammar/statement.ts";
import { rosterNames } from "../names.ts";
import { MAX_MESSAGE_BYTES } from "../rules.ts";
import { mask } from "../secrets.ts";
import type { Handle, Team } from "../team.ts";
import { clipped } from "../words.ts";

const KEPT_CHARACTERS = 2000;

/** What is kept of a message that is too long. It is masked before the cut, so that no secret is left half there. */
export function startOf(text: string, { secrets }: Team): string {
  return clipped(mask(text.slice(0, 2 * KEPT_CHARACTERS), secrets), KEPT_CHARACTERS);
}

/** The reading with no statement but its SOS. */
export function onlySos(reading: Reading): Reading {
  return { ...reading, statements: reading.statements.filter(({ type }) => type === "sos") };
}

/** Whether what would be kept of a message holds an SOS. */
export function startsWithSos(text: string, team: Team, sender: Handle): boolean {
  return onlySos(parse(startOf(text, team), rosterNames(team), sender)).statements.length > 0;
}

export const SOS_WAS_CUT = `A message is at most ${MAX_MESSAGE_BYTES / 1024} KiB. Your SOS was raised from its first ${KEPT_CHARACTERS} characters. The rest was dropped, and no other statement in it was applied. Put the detail in a note.`;
