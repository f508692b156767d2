import type { Send } from "../../protocols/records/send.ts";
import type { OutboxTransaction } from "./transaction.ts";

export const isTodoList = ({ senders }: OutboxTransaction, platform: string): boolean =>
  senders.chats.get(platform)?.isTodoList === true;

/** Whether a platform should get this. A to-do list gets only messages for an agent on it, and a mirror's lines. */
export function shouldSendTo(tx: OutboxTransaction, { to, route }: Send, platform: string): boolean {
  if (!isTodoList(tx, platform)) return true;
  if (route.via === "reaction" || route.via === "board") return false;
  const { agents, rooms } = tx.ctx.team;
  if (route.via === "room" && rooms.get(route.room)?.mirror) return true;
  return to.some((handle) => agents.get(handle)?.accounts[platform] !== undefined);
}
