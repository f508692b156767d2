import type { ChatAdapter, Destination, Lane } from "../../adapters/chat/port.ts";
import type { Pager } from "../../adapters/pagers/port.ts";
import type { Doorbell } from "../../adapters/wake/port.ts";
import type { Handle } from "../../protocols/core/team.ts";
import type { Config } from "../config/config.ts";
import type { Parcel, PostParcel } from "./delivery.ts";

/** Everything that the outbox can deliver through, under one config. */
export interface Outlets {
  readonly config: Config;
  readonly chats: ReadonlyMap<string, ChatAdapter>;
  readonly doorbells: ReadonlyMap<Handle, Doorbell>;
  /** Each owner's pagers, by name. */
  readonly pagers: ReadonlyMap<Handle, ReadonlyMap<string, Pager>>;
}

/** The config no longer has what a delivery was meant for. */
export class NoOutlet extends Error {
  constructor(what: string) {
    super(`The config no longer has ${what}. Put it back and retry, or dismiss this.`);
  }
}

export function chatOf({ chats }: Outlets, platform: string): ChatAdapter {
  const chat = chats.get(platform);
  if (!chat) throw new NoOutlet(`the platform ${platform}`);
  return chat;
}

export function destinationOf({ config }: Outlets, { platform, target }: PostParcel): Destination {
  if (target.type === "direct") {
    const account = config.team.owners.get(target.owner)?.accounts[platform];
    if (account === undefined) throw new NoOutlet(`an account for ${target.owner} on ${platform}`);
    return { type: "direct", account };
  }
  if (target.type === "room" && !config.platforms.get(platform)?.setup.rooms.has(target.room))
    throw new NoOutlet(`the room ${target.room} on ${platform}`);
  return target;
}

/** Where a parcel goes, in words. Deliveries of one rank to one such place keep their order. */
export function placeOf(parcel: Parcel): string {
  if (parcel.type === "ring") return `${parcel.agent}'s doorbell`;
  if (parcel.type === "alert") return `${parcel.owner}'s pager ${parcel.pager}`;
  if (parcel.type !== "post" || parcel.target.type === "beside") return `a message on ${parcel.platform}`;
  const { target, platform } = parcel;
  return target.type === "room" ? `the room ${target.room} on ${platform}` : `${target.owner} on ${platform}`;
}

/** How a parcel goes, in words that follow "paged ann". */
export function wayOf(parcel: Parcel): string {
  if (parcel.type === "ring") return "by doorbell";
  if (parcel.type === "alert") return `by pager ${parcel.pager}`;
  const room = parcel.type === "post" && parcel.target.type === "room" ? `in ${parcel.target.room} ` : "";
  return `${room}on ${parcel.platform}`;
}

export function laneOf(outlets: Outlets, parcel: Parcel): Lane {
  if (parcel.type === "ring" || parcel.type === "alert") return { key: placeOf(parcel), budgets: [] };
  try {
    const chat = chatOf(outlets, parcel.platform);
    const lane =
      parcel.type === "post"
        ? chat.lane(destinationOf(outlets, parcel), "send")
        : chat.lane({ type: "beside", ref: parcel.ref }, parcel.type === "react" ? "react" : "edit");
    return { key: `${parcel.platform} ${lane.key}`, budgets: lane.budgets };
  } catch {
    // Its turn comes at once, and then it fails with its reason.
    return { key: "nowhere", budgets: [] };
  }
}
