import { seesOriginal } from "../context/availability.ts";
import type { MessageContext } from "../context/message-context.ts";
import { escapeRegExp } from "../core/escapes.ts";
import type { Agent, Handle } from "../core/team.ts";
import {
  canMentionInstead,
  listeningOn,
  longWait,
  offersTo,
  planFallback,
  SHORT_WAIT,
  waitUntil,
} from "../notifications/fallbacks.ts";
import type { Fallback } from "../records/fallback.ts";
import { inboxEntryId } from "../records/inbox.ts";
import type { Task } from "../records/task.ts";
import { saveTask, withClockRestarted } from "../tasks/lifecycle.ts";
import { markRead } from "./read-receipts.ts";

/** Whether the chat message itself starts a turn of the agent's. An edit starts none. */
function startsTurn({ message, replied }: MessageContext, { handle, hearsHandle }: Agent, isEdit: boolean): boolean {
  if (isEdit) return false;
  if (message.chat?.mentioned?.includes(handle) || replied?.from === handle) return true;
  return hearsHandle === true && new RegExp(`@${escapeRegExp(handle)}(?![\\w-])`, "i").test(message.text);
}

/** Whether this batch posts a mention of the agent about these tasks, or will do so when it ends. */
function isMentionOnItsWay({ ctx }: MessageContext, agent: Agent, tasks: readonly Task[]): boolean {
  const { handle, hasToken, accounts } = agent;
  if (!hasToken && tasks.every(({ delivery }) => delivery === "pending"))
    return canMentionInstead(ctx, handle, Object.keys(accounts));
  const send = ctx.sends.at(-1);
  if (send?.route.via !== "relay" || send.route.edit || send.route.message !== tasks[0]?.message) return false;
  const isMentioned = send.text.some(
    (span) => typeof span !== "string" && span.type === "mention" && span.handle === handle,
  );
  return isMentioned && canMentionInstead(ctx, handle, send.route.platforms);
}

/** How the agent is told of the message's handoffs. Undefined where there is no second way, or no way to choose. */
function firstWayOf(
  incoming: MessageContext,
  agent: Agent,
  tasks: readonly Task[],
  isEdit: boolean,
): Fallback["first"] | undefined {
  const { ctx, message } = incoming;
  const { handle, wakesPerHour } = agent;
  if (isMentionOnItsWay(incoming, agent, tasks)) return "mention";
  const { chat } = message;
  if (!chat?.mentioned || !seesOriginal(ctx, handle, message)) return undefined;
  if (listeningOn(ctx, handle, [chat.platform]).length === 0) return undefined;
  if (startsTurn(incoming, agent, isEdit)) return wakesPerHour === undefined ? undefined : "mention";
  return wakesPerHour === undefined ? "text" : "wake";
}

/**
 * Chooses the one way in which an agent is told of the handoffs that this message newly gives it, and plans the other
 * way. Says whether a mention takes the place of its wake. Call it just after the message is relayed.
 */
export function chooseHandoffWay(incoming: MessageContext, handle: Handle, isEdit: boolean): boolean {
  const { ctx, message, recipients, cause } = incoming;
  const agent = ctx.team.agents.get(handle);
  const level = recipients.get(handle);
  if (!agent || level === "none" || incoming.about.size === 0) return false;
  if (Object.keys(agent.accounts).length === 0) return false;
  const isNew = (task: Task): boolean =>
    task.message === message.id && !(message.about.includes(task.id) && message.to.includes(handle));
  const offers = offersTo(ctx, handle, incoming.about).filter(isNew);
  const first = offers.length > 0 && firstWayOf(incoming, agent, offers, isEdit);
  if (!first) return false;
  // The message may have waited, as when Watchbill was stopped, and until now nothing told the agent of it.
  const tasks = offers.map((task) =>
    first !== "mention" && ctx.now - task.offeredAt > SHORT_WAIT
      ? saveTask(ctx, withClockRestarted(ctx, task), "task.clock-restarted", `it did not mention ${handle}`, cause)
      : task,
  );
  const mayHaveMissed = first === "text" && !ctx.presenceOf(handle).hearsText;
  planFallback(ctx, tasks, { agent: handle, message: message.id, first, urgent: level === "urgent" }, mayHaveMissed);
  return first === "mention";
}

/** The agent has answered, so it needs no fallback. What it heard in the chat must not wait in its inbox as new. */
function endFallback({ ctx, message: answer }: MessageContext, { id, agent, message, first, since }: Fallback): void {
  const { records } = ctx;
  records.fallbacks.remove(id);
  const presence = ctx.presenceOf(agent);
  if (first === "text" && answer.chat && !presence.hearsText) records.presence.put({ ...presence, hearsText: true });
  const entry = message === undefined ? undefined : records.inbox.getOpen(inboxEntryId(agent, message));
  // An entry that was stored later holds an edit, which the agent has not seen.
  if (entry && entry.storedAt <= since && (first === "mention" || answer.chat)) markRead(ctx, agent, [entry.message]);
}

/**
 * Ends the fallbacks that an agent's message answers. An error banner shows that its turn failed, so they are due at
 * once. Any other message of its in a chat gives it more time.
 */
export function recordHandoffsHeard(incoming: MessageContext): void {
  const { ctx, by, message, about, parsed } = incoming;
  const { fallbacks } = ctx.records;
  if (fallbacks.size === 0) return;
  const isWorking = parsed.noise === "busy" || parsed.noise === "progress";
  for (const fallback of fallbacks.list(by.handle)) {
    const { tasks, urgent, since, answerBy } = fallback;
    const isReply = message.replyTo !== undefined && message.replyTo === fallback.message;
    if (parsed.noise === "error") fallbacks.put({ ...fallback, at: ctx.now, answerBy: ctx.now });
    else if (!isWorking && (isReply || tasks.some((id) => about.has(id)))) endFallback(incoming, fallback);
    else if (message.chat) {
      const wait = longWait(urgent) - (isWorking ? 0 : ctx.now - since);
      const until = waitUntil(ctx, offersTo(ctx, by.handle, tasks), wait);
      if (until > answerBy) fallbacks.put({ ...fallback, answerBy: until });
    }
  }
}
