import type { Statement } from "../grammar/statement.ts";
import { phraseOf } from "../matching/phrase.ts";
import { saysLimited, sentencesOf } from "../matching/status-phrases.ts";
import { leavesOutAPart, mayHaveParts } from "../matching/title-parts.ts";

const CLAUSE_END = /[,，—–]| - /;

/** Whether a CANCEL, DECLINE or RELEASE keeps a part of its task, as "just the hotel" does of "Book flights and a hotel". */
export function keepsAPart({ subject, after }: Statement, title: string): boolean {
  if (!mayHaveParts(title)) return false;
  return [subject, ...sentencesOf(after)]
    .flatMap((sentence) => sentence.split(CLAUSE_END))
    .some((clause) => saysLimited(clause) && leavesOutAPart(title, phraseOf(clause)));
}
