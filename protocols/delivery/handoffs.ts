import type { Desk } from "../desk.ts";
import type { Send } from "../send.ts";
import { restarted, saveTask } from "../tasks/changes.ts";
import { announceOffer } from "../tasks/offers.ts";
import type { Queued } from "./queued.ts";
import { isOn, recipients } from "./sight.ts";

/** Call when a platform has taken a message. It starts the response clock of each handoff that was waiting for that. */
export function recordHandoffsDelivered(desk: Desk, { kind, to, about }: Queued, platform: string): void {
  if (kind !== "relay" && kind !== "notice" && kind !== "reminder") return;
  for (const id of about) {
    const task = desk.records.tasks.open(id);
    if (!task?.delivery || !task.awaiting) continue;
    const reader = recipients(desk, task).find((handle) => to.includes(handle) && isOn(desk.team, handle, platform));
    if (reader === undefined) continue;
    const delivered = { ...task, delivery: undefined };
    if (task.delivery === "inbox") desk.records.tasks.put(delivered);
    else saveTask(desk, restarted(desk, delivered), "task.delivered", `reached ${reader} on ${platform}`);
  }
}

/** Ends a batch: tells the agents of each new handoff that nothing is on its way to, as when they are in another room. */
export function announceUnsentHandoffs(desk: Desk): void {
  const { records, team } = desk;
  const sendsAbout = new Map<string, Send[]>([...desk.pendingHandoffs].map((id) => [id, []]));
  for (const send of desk.sends) for (const id of send.about) sendsAbout.get(id)?.push(send);
  for (const [id, sends] of sendsAbout) {
    const task = records.tasks.open(id);
    if (task?.delivery !== "pending" || !task.awaiting || records.heldRelays.open(task.message ?? "")) continue;
    const readers = recipients(desk, task);
    const isOnItsWay = ({ kind, to, route }: Send): boolean => {
      // An edit changes a post that its readers have passed already.
      const posts = (route.via === "relay" && !route.edit) || (route.via === "room" && kind === "notice");
      return posts && readers.some((each) => to.includes(each) && route.platforms.some((on) => isOn(team, each, on)));
    };
    if (!sends.some(isOnItsWay)) announceOffer(desk, task, readers, task.passedBy ?? task.from);
  }
}
