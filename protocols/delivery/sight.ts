import type { Desk } from "../desk.ts";
import type { Message } from "../messages/message.ts";
import { audience } from "../tasks/offers.ts";
import type { Task } from "../tasks/task.ts";
import { type Handle, member, type Team } from "../team.ts";

export const isOn = (team: Team, handle: Handle, platform: string | undefined): boolean =>
  platform !== undefined && member(team, handle)?.accounts[platform] !== undefined;

export const hasInbox = (team: Team, handle: Handle): boolean => member(team, handle)?.hasToken === true;

/** Whether a member can read a message where it was written, with no help from Watchbill. */
export function seesOriginal({ team }: Desk, handle: Handle, message: Message | undefined): boolean {
  const room = message?.room ? team.rooms.get(message.room) : undefined;
  return room !== undefined && !room.mirror && isOn(team, handle, message?.chat?.platform);
}

/** Whom an offer must reach: its audience, without whoever made it if there is anybody else. */
export function recipients(desk: Desk, task: Task): readonly Handle[] {
  const all = audience(desk, task);
  const others = all.filter((handle) => handle !== (task.passedBy ?? task.from));
  return others.length > 0 ? others : all;
}
