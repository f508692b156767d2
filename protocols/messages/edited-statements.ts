import { truncate } from "../context/formatting.ts";
import { idsIn } from "../context/member-names.ts";
import type { Statement } from "../grammar/statement.ts";
import { areSimilar } from "../matching/titles.ts";
import type { AppliedStatement } from "../records/message.ts";

export const shortSubject = (subject: string): string => truncate(subject, 200);

/** For each statement, the earlier one of which it is a new version: the same words, else like words about the same tasks, else the same place. */
export function matchEarlierVersions(
  statements: readonly Statement[],
  earlier: readonly AppliedStatement[],
): (AppliedStatement | undefined)[] {
  const free = new Set(earlier);
  const pairs: (AppliedStatement | undefined)[] = [];
  const likenesses = [
    (old: AppliedStatement, subject: string): boolean => old.subject === subject,
    (old: AppliedStatement, subject: string): boolean =>
      (subject.startsWith(old.subject) || areSimilar(old.subject, subject)) &&
      idsIn(subject, "T").every((id) => idsIn(old.subject, "T").includes(id)),
    (old: AppliedStatement): boolean => old.made !== undefined,
  ];
  for (const alike of likenesses) {
    statements.forEach(({ type, subject }, i) => {
      pairs[i] ??= [...free].find((old) => old.type === type && alike(old, shortSubject(subject)));
      free.delete(pairs[i] as AppliedStatement);
    });
  }
  return pairs;
}
