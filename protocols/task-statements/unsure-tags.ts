import { joinList } from "../context/formatting.ts";
import type { MessageContext } from "../context/message-context.ts";
import { REFUSED } from "../core/refusal.ts";
import type { Statement } from "../grammar/statement.ts";
import { incidentGroup } from "../records/incident.ts";
import { howMeant } from "../task-choice/only-mentioned.ts";

/** Tells the sender that a tag which may be only a plan has not been applied. */
export function refuseAsUnsure(incoming: MessageContext, { type }: Statement, ...about: string[]): typeof REFUSED {
  const why = `Your ${type.toUpperCase()} may be only a plan, so nothing has changed.`;
  incoming.notify(`${why} If you mean it now, send the tag by itself.`, ...about);
  return REFUSED;
}

/** Says that a tag which may be only a plan has been applied. */
export function echoAsUnsure(incoming: MessageContext, { type }: Statement, ...about: string[]): void {
  const text = `That ${type.toUpperCase()} stood among other words, and was applied${about.length > 0 ? ` to ${joinList(about)}` : ""}. Write a tag only when you mean it.`;
  incoming.echo([text], ...about);
}

/** The rule for a tag that is about no task, with an echo where the tag may be only mentioned. */
export function echoingIfUnsure(apply: (incoming: MessageContext, statement: Statement) => unknown): typeof apply {
  return (incoming, statement) => {
    const alarms = incoming.ctx.records.incidents.listNewest(incidentGroup.raisedBy(incoming.by.handle), 3);
    const titles = [statement.subject, ...alarms.map(({ raised }) => raised?.issue ?? "")];
    const meant = howMeant(
      incoming,
      statement,
      titles.map((title) => ({ title })),
    );
    // An alarm is never held back, and never ended on weak evidence.
    if (meant === "doubt" && statement.type === "resolved" && alarms.length > 0)
      return refuseAsUnsure(incoming, statement, ...alarms.map(({ id }) => id));
    const echoed = incoming.echoes.length;
    const result = apply(incoming, statement);
    const isApplied = result !== REFUSED && (statement.type !== "resolved" || incoming.madeProgress);
    if (meant !== "sure" && isApplied && incoming.echoes.length === echoed)
      echoAsUnsure(incoming, statement, ...incoming.about);
    return result;
  };
}
