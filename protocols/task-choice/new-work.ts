import type { Statement } from "../grammar/statement.ts";

export const NEW_WORK = /^\(?(?:new(?: task| work| job)?|side job)(?:\)|\s*[:：]|\s+[—–-]\s)\s*/i;

/** The title of the work, where a statement opens with `new:` to say that it means no task that exists. */
export function titleOfNewWork({ type, subject }: Statement): string | undefined {
  if (!NEW_WORK.test(subject)) return undefined;
  const title = subject.replace(NEW_WORK, "");
  const needsTitle = type === "handoff" || type === "blocked";
  return type === "handling" || type === "done" || (needsTitle && title !== "") ? title : undefined;
}
