import type { MessageContext } from "../context/message-context.ts";
import { fingerprintOf } from "../core/fingerprint.ts";
import { idsOfKind } from "../core/ids.ts";
import type { Statement, StatementType } from "../grammar/statement.ts";
import { TASK_STATEMENTS } from "../records/held-statement.ts";
import type { Message } from "../records/message.ts";
import type { Task } from "../records/task.ts";
import { ownTasks } from "../task-choice/candidates.ts";
import { titleOfNewWork } from "../task-choice/new-work.ts";
import { MINUTE } from "../time/duration.ts";

/* A gateway or a model may send a message twice. Once the first has changed a task, the same words must not fall on another. */

const RESENT_WITHIN = 10 * MINUTE;
/** Work that is called new may really come round again. */
const NEW_WORK_RESENT_WITHIN = MINUTE;
/** What these mean depends on what their sender holds. So does a handoff that passes a task on. */
const DEPENDS_ON_STATE = new Set<StatementType>([...TASK_STATEMENTS, "resolved"]);

const keyOf = ({ text, message }: MessageContext): string =>
  fingerprintOf(`${message.room} ${message.replyTo} ${text}`);

const changedAt = ({ offeredAt, respondedAt = 0, closedAt = 0, readyAt = 0, blocked }: Task): number =>
  Math.max(offeredAt, respondedAt, closedAt, readyAt, blocked?.since ?? 0);

/** Remembers a message that has been applied, to know its resend. An answer to a question completes the message that drew it. */
export function rememberStated(incoming: MessageContext): void {
  const { ctx, by, at, message, parsed, about, madeProgress } = incoming;
  const presence = ctx.presenceOf(by.handle);
  const { lastStated } = presence;
  const passesOn = (): boolean => [...about].some((id) => ctx.records.tasks.getOpen(id)?.passedBy === by.handle);
  if (parsed.statements.length === 0) {
    if (madeProgress && lastStated)
      ctx.records.presence.put({ ...presence, lastStated: { ...lastStated, changedAt: at } });
  } else if (parsed.statements.some(({ type }) => DEPENDS_ON_STATE.has(type) || (type === "handoff" && passesOn()))) {
    const earlier = lastStated?.message === message.id ? lastStated.changedAt : undefined;
    const stated = { key: keyOf(incoming), message: message.id, changedAt: madeProgress ? at : earlier };
    ctx.records.presence.put({ ...presence, lastStated: stated });
  } else if (lastStated) ctx.records.presence.put({ ...presence, lastStated: undefined });
}

/** The message that this one repeats, if that changed something, and the sender's tasks are as it left them. */
export function findOriginal(incoming: MessageContext): Message | undefined {
  const { ctx, by, at, message, parsed } = incoming;
  const last = ctx.presenceOf(by.handle).lastStated;
  const since = last?.changedAt;
  if (!last || since === undefined || at - since > RESENT_WITHIN || last.message === message.id) return undefined;
  if (message.applied !== undefined || last.key !== keyOf(incoming)) return undefined;
  const makesNewWork = (statement: Statement): boolean =>
    titleOfNewWork(statement) !== undefined && (statement.type === "handoff" || at - since > NEW_WORK_RESENT_WITHIN);
  const original = parsed.statements.some(makesNewWork) ? undefined : ctx.records.messages.get(last.message);
  if (!original) return undefined;
  // An owner may have reopened the incident that it cleared.
  const clears = parsed.statements.some(({ type }) => type === "resolved");
  if (clears && idsOfKind(original.about, "incident").some((id) => ctx.records.incidents.getOpen(id))) return undefined;
  const concerned = [...ownTasks(incoming), ...ctx.records.tasks.getAll(idsOfKind(original.about, "task"))];
  return concerned.some((task) => task && changedAt(task) > since) ? undefined : original;
}

/** Lets a resend reach those whom the original reached, without waking them. Gives the statements that are still to be applied. */
export function acceptResend(incoming: MessageContext, original: Message): Statement[] {
  const { parsed, withheld } = incoming;
  for (const id of original.about) incoming.understood(id);
  for (const handle of original.to) incoming.addRecipient(handle, "none");
  for (const handle of parsed.mentions) if (!original.to.includes(handle)) withheld.add(handle);
  const others = ownTasks(incoming).flatMap(({ id }) => (original.about.includes(id) ? [] : id));
  if (others.length > 0)
    incoming.echo(
      ["That repeats your last message, so nothing more has changed. For another task, give its id."],
      ...others.slice(0, 3),
    );
  return parsed.statements.filter(({ type }) => !DEPENDS_ON_STATE.has(type) && type !== "handoff");
}
