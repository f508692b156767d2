import type { RuleContext } from "../context/rule-context.ts";
import { hasAccountOn, memberOf } from "../core/team.ts";
import type { Send } from "../records/send.ts";
import { saveTask, withClockRestarted } from "../tasks/lifecycle.ts";
import { announceOffer, offerRecipients } from "../tasks/offers.ts";
import type { QueuedMessage } from "./queued-message.ts";

/** Call when a platform has taken a message. It starts the response clock of each handoff that was waiting for that. */
export function recordHandoffsDelivered(ctx: RuleContext, { kind, to, about }: QueuedMessage, platform: string): void {
  if (kind !== "relay" && kind !== "notice" && kind !== "reminder") return;
  for (const id of about) {
    const task = ctx.records.tasks.getOpen(id);
    if (!task?.delivery || !task.awaiting) continue;
    const reader = offerRecipients(ctx, task).find(
      (handle) => to.includes(handle) && hasAccountOn(ctx.team, handle, platform),
    );
    if (reader === undefined) continue;
    const delivered = { ...task, delivery: undefined, obstacle: undefined };
    if (task.delivery === "inbox") ctx.records.tasks.put(delivered);
    else saveTask(ctx, withClockRestarted(ctx, delivered), "task.delivered", `reached ${reader} on ${platform}`);
  }
}

/** Ends a batch: tells the agents of each new handoff that nothing is on its way to, as when they are in another room. */
export function announceUnsentHandoffs(ctx: RuleContext): void {
  const { records, team } = ctx;
  const sendsAbout = new Map<string, Send[]>([...ctx.pendingHandoffs].map((id) => [id, []]));
  for (const send of ctx.sends) for (const id of send.about) sendsAbout.get(id)?.push(send);
  for (const [id, sends] of sendsAbout) {
    const task = records.tasks.getOpen(id);
    if (task?.delivery !== "pending" || !task.awaiting || records.heldRelays.getOpen(task.message ?? "")) continue;
    // A notice would only wait behind the handoff for an agent that has nothing but its full inbox.
    const readers = offerRecipients(ctx, task).filter(
      (handle) => !task.obstacle || Object.keys(memberOf(team, handle)?.accounts ?? {}).length > 0,
    );
    const isOnItsWay = ({ kind, to, route }: Send): boolean => {
      // An edit changes a post that its readers have passed already.
      const posts = (route.via === "relay" && !route.edit) || (route.via === "room" && kind === "notice");
      return (
        posts && readers.some((each) => to.includes(each) && route.platforms.some((on) => hasAccountOn(team, each, on)))
      );
    };
    if (readers.length > 0 && !sends.some(isOnItsWay)) announceOffer(ctx, task, readers, task.passedBy ?? task.from);
  }
}
