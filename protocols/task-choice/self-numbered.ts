import { idsIn } from "../context/member-names.ts";
import type { MessageContext } from "../context/message-context.ts";
import type { Statement } from "../grammar/statement.ts";
import { titleKey } from "../matching/titles.ts";
import { addresseesOf, taskGroup } from "../records/task.ts";
import { type Choice, doubtChoice, likelyChoice } from "./choice.ts";
import { withoutLeadingIds } from "./references.ts";

/* A requester may number its handoffs by itself, as in "T2 - Tag the release", and its numbers need not be the ids. */

const MOST_WEIGHED = 6;
const NUMBERED_TITLE = /^(T\d+)(?:\s*[:.)：]|\s+[—–-])\s*\S/i;
const OPENING_ID = /^T\d+\b/i;

/** The real id for a number in a handoff's After, where the sender numbers that handoff and its others by itself. */
export function realIdOf({ ctx, by }: MessageContext, title: string, written: string): string {
  if (!NUMBERED_TITLE.test(title)) return written;
  const requested = ctx.records.tasks.listNewest(taskGroup.requester(by.handle), MOST_WEIGHED);
  return requested.findLast((task) => NUMBERED_TITLE.exec(task.title)?.[1]?.toUpperCase() === written)?.id ?? written;
}

/** The choice where the id that opens a statement is also the number in the title of another task of the sender's. */
export function chooseSelfNumbered({ ctx, by }: MessageContext, { subject }: Statement): Choice | undefined {
  const written = OPENING_ID.exec(subject)?.[0].toUpperCase();
  if (written === undefined) return undefined;
  const { tasks } = ctx.records;
  const numbered = tasks
    .listNewest(taskGroup.assignee(by.handle), MOST_WEIGHED)
    .find(({ id, title }) => id !== written && NUMBERED_TITLE.exec(title)?.[1]?.toUpperCase() === written);
  if (!numbered || idsIn(subject, "T").length > 1) return undefined;
  const words = titleKey(withoutLeadingIds(subject));
  if (words === titleKey(withoutLeadingIds(numbered.title))) return likelyChoice(numbered);
  const real = tasks.get(written);
  if (!real || !addresseesOf(real).includes(by.handle)) return likelyChoice(numbered);
  return words === titleKey(withoutLeadingIds(real.title)) ? undefined : doubtChoice([numbered, real]);
}
