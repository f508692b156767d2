import type { MessageContext } from "../context/message-context.ts";
import { fingerprintOf } from "../core/fingerprint.ts";
import type { Statement, StatementType } from "../grammar/statement.ts";
import { TASK_STATEMENTS } from "../records/held-statement.ts";
import type { Message } from "../records/message.ts";
import type { Presence, StatedEffect } from "../records/presence.ts";
import { taskGroup } from "../records/task.ts";
import { ownTasks } from "../task-choice/candidates.ts";
import { titleOfNewWork } from "../task-choice/new-work.ts";
import { MINUTE } from "../time/duration.ts";

/* A gateway or a model may send a message twice. Once the first has changed a task, the same words must not fall on another. */

const RESENT_WITHIN = 10 * MINUTE;
/** Work that is called new may really come round again. */
const NEW_WORK_RESENT_WITHIN = MINUTE;
const MOST_REMEMBERED = 20;
/** What these mean depends on what their sender holds. So does a handoff that passes a task on. */
const DEPENDS_ON_STATE = new Set<StatementType>([...TASK_STATEMENTS, "resolved"]);

const keyOf = ({ text, message }: MessageContext): string =>
  fingerprintOf(`${message.room} ${message.replyTo} ${text}`);

/** A fingerprint of how the records in `about` stand, and of the work that the sender holds or could take. */
function stateOf({ ctx, by }: MessageContext, about: readonly string[]): string {
  const { tasks, incidents } = ctx.records;
  const groups = [
    taskGroup.inHand(by.handle),
    taskGroup.offered(by.handle),
    taskGroup.reviewer(by.handle),
    taskGroup.unassigned,
  ];
  const work = groups.map((group) => `${tasks.count(group)} ${tasks.getNewest(group)?.id}`);
  const changed = about.map((id) => {
    const task = tasks.getOpen(id);
    return task ? `${task.status} ${task.assignee} ${task.message}` : incidents.getOpen(id) !== undefined;
  });
  return fingerprintOf([...work, ...changed].join());
}

/** Remembers a message that has been applied, to know its resend. An answer to a question completes the message that drew it. */
export function rememberStated(incoming: MessageContext): void {
  const { ctx, by, at, message, parsed, madeProgress } = incoming;
  const presence = ctx.presenceOf(by.handle);
  const last = presence.lastStated;
  const about = [...incoming.about].slice(0, MOST_REMEMBERED);
  const effect = (): StatedEffect => ({ at, about, state: stateOf(incoming, about) });
  const save = (lastStated: Presence["lastStated"]): void => void ctx.records.presence.put({ ...presence, lastStated });
  const passesOn = (): boolean => about.some((id) => ctx.records.tasks.getOpen(id)?.passedBy === by.handle);
  if (parsed.statements.length === 0) {
    if (madeProgress && last) save({ ...last, effect: effect() });
  } else if (parsed.statements.some(({ type }) => DEPENDS_ON_STATE.has(type) || (type === "handoff" && passesOn()))) {
    const earlier = last?.message === message.id ? last.effect : undefined;
    save({ key: keyOf(incoming), message: message.id, effect: madeProgress ? effect() : earlier });
  } else if (last) save(undefined);
}

/** The message that this one repeats, if that changed something, and everything is as it left it. */
export function findOriginal(incoming: MessageContext): Message | undefined {
  const { ctx, by, at, message, parsed } = incoming;
  const last = ctx.presenceOf(by.handle).lastStated;
  if (!last?.effect || last.message === message.id || message.applied !== undefined) return undefined;
  const { at: since, about, state } = last.effect;
  if (at - since > RESENT_WITHIN || last.key !== keyOf(incoming) || state !== stateOf(incoming, about))
    return undefined;
  const makesNewWork = (statement: Statement): boolean =>
    titleOfNewWork(statement) !== undefined && (statement.type === "handoff" || at - since > NEW_WORK_RESENT_WITHIN);
  return parsed.statements.some(makesNewWork) ? undefined : ctx.records.messages.get(last.message);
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
