import { isDeepStrictEqual } from "node:util";
import type { ChatAdapter, Destination, RateLimit } from "../../adapters/chat/port.ts";
import type { Pager } from "../../adapters/pagers/port.ts";
import type { WakeSender } from "../../adapters/wake/port.ts";
import type { Handle } from "../../protocols/core/team.ts";
import type { Config } from "../config/config.ts";
import type { DeliveryPayload, PostPayload } from "./delivery.ts";

/** Everything that the outbox can deliver through, under one config. */
export interface Senders {
  readonly config: Config;
  readonly chats: ReadonlyMap<string, ChatAdapter>;
  readonly wakeSenders: ReadonlyMap<Handle, WakeSender>;
  /** Each owner's pagers, by name. */
  readonly pagers: ReadonlyMap<Handle, ReadonlyMap<string, Pager>>;
}

/** The config no longer has what a delivery was meant for. */
export class MissingDestination extends Error {
  constructor(what: string) {
    super(`The config no longer has ${what}. Put it back and retry, or dismiss this.`);
  }
}

export function chatOf({ chats }: Senders, platform: string): ChatAdapter {
  const chat = chats.get(platform);
  if (!chat) throw new MissingDestination(`the platform ${platform}`);
  return chat;
}

export function destinationOf({ config }: Senders, { platform, target }: PostPayload): Destination {
  if (target.type === "direct") {
    const account = config.team.owners.get(target.owner)?.accounts[platform];
    if (account === undefined) throw new MissingDestination(`an account for ${target.owner} on ${platform}`);
    return { type: "direct", account };
  }
  if (target.type === "room" && !config.platforms.get(platform)?.setup.rooms.has(target.room))
    throw new MissingDestination(`the room ${target.room} on ${platform}`);
  return target;
}

/** Where a delivery goes, in words. Deliveries of one rank to one such place keep their order. */
export function placeName(payload: DeliveryPayload): string {
  if (payload.type === "ring") return `${payload.agent}'s wake method`;
  if (payload.type === "alert") return `${payload.owner}'s pager ${payload.pager}`;
  if (payload.type !== "post" || payload.target.type === "beside") return `a message on ${payload.platform}`;
  const { target, platform } = payload;
  return target.type === "room" ? `the room ${target.room} on ${platform}` : `${target.owner} on ${platform}`;
}

/** How a delivery goes, in words that follow "paged ann". */
export function describeWay(payload: DeliveryPayload): string {
  if (payload.type === "ring") return "by its wake method";
  if (payload.type === "alert") return `by pager ${payload.pager}`;
  const room = payload.type === "post" && payload.target.type === "room" ? `in ${payload.target.room} ` : "";
  return `${room}on ${payload.platform}`;
}

/** Whether `rateLimitOf` is the same under both. A platform keeps its adapter only while its set-up is unchanged. */
export function haveSameQueues(a: Senders, b: Senders): boolean {
  const accountsOf = ({ config }: Senders): unknown =>
    [...config.team.owners.values()].map(({ handle, accounts }) => [handle, accounts]);
  return (
    a.chats.size === b.chats.size &&
    [...a.chats].every(([name, chat]) => b.chats.get(name) === chat) &&
    isDeepStrictEqual(accountsOf(a), accountsOf(b))
  );
}

export function rateLimitOf(senders: Senders, payload: DeliveryPayload): RateLimit {
  if (payload.type === "ring" || payload.type === "alert") return { key: placeName(payload), budgets: [] };
  try {
    const chat = chatOf(senders, payload.platform);
    const limit =
      payload.type === "post"
        ? chat.rateLimit(destinationOf(senders, payload), "send")
        : chat.rateLimit({ type: "beside", ref: payload.ref }, payload.type === "react" ? "react" : "edit");
    return { key: `${payload.platform} ${limit.key}`, budgets: limit.budgets };
  } catch {
    // It is then tried at once, and fails with its reason.
    return { key: "nowhere", budgets: [] };
  }
}
