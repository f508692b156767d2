import type { MessageContext } from "../context/message-context.ts";
import type { Statement } from "../grammar/statement.ts";

const REPEAT_LABEL = /^(?:repeat(?:s|ed|ing)?(?: every)?|recur(?:s|ring|rence)?|every|cron|cadence|routine)$/;
/** These labels may also hold something else, so their value must say that the task repeats. */
const SCHEDULE_LABEL = /^(?:schedule|frequency|interval|when)$/;
const REPEATS = /\b(?:every|each|hourly|daily|nightly|weekly|monthly|weekdays)\b/i;
const ONCE = /^(?:no|none|never|false|off|n\/a|(?:just |only )?once|one[ -](?:off|time))\W*$/i;

export const asksToRepeat = (label: string, value: string): boolean =>
  REPEAT_LABEL.test(label) ? !ONCE.test(value) : SCHEDULE_LABEL.test(label) && REPEATS.test(value);

/** Tells the sender of a handoff with a field such as `Repeat:` that its task runs once, and where routines are set. */
export function warnOfRepeat(incoming: MessageContext, { fields }: Statement, task: string): void {
  if (!Object.entries(fields).some(([label, value]) => asksToRepeat(label, value))) return;
  const cure = incoming.by.role === "owner" ? "add it" : "ask an owner to add it";
  incoming.notify(`${task} is recorded, but runs only once. To repeat it, ${cure} under routines in the config.`, task);
}
