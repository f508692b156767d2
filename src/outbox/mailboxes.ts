import type { Send } from "../../protocols/records/send.ts";
import type { Tray } from "./tray.ts";

export const isMailbox = ({ outlets }: Tray, platform: string): boolean =>
  outlets.chats.get(platform)?.mailbox === true;

/** Whether a platform should get this. A mailbox gets only words for an agent that is there, and a mirror's lines. */
export function isWanted(tray: Tray, { to, route }: Send, platform: string): boolean {
  if (!isMailbox(tray, platform)) return true;
  if (route.via === "reaction" || route.via === "board") return false;
  const { agents, rooms } = tray.ctx.team;
  if (route.via === "room" && rooms.get(route.room)?.mirror) return true;
  return to.some((handle) => agents.get(handle)?.accounts[platform] !== undefined);
}
