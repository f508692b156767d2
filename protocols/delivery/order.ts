import type { Desk } from "../desk.ts";
import type { Send } from "../send.ts";
import type { Queued } from "./queued.ts";

/** Lower goes first. */
export const RANK = { page: 0, urgent: 1, usual: 2, board: 3 } as const;
export type Rank = (typeof RANK)[keyof typeof RANK];

export function rankOf(_desk: Desk, { route }: Send): Rank {
  if (route.via === "page" || route.via === "board") return RANK[route.via];
  // One rank for wakes, so that an urgent one does not hammer a doorbell that is backing off.
  return route.via !== "wake" && "urgent" in route && route.urgent ? RANK.urgent : RANK.usual;
}

/**
 * Messages that wait side by side for one room may go as one where this is the same. A page never does, since its
 * buttons stand for just what it shows. A reply keeps its own message, which is what makes it one.
 */
export function mergeKey({ kind, to, incidents }: Queued, isReply: boolean): string | undefined {
  if (incidents) return undefined;
  if (kind === "reminder") return `reminder ${to.join(" ")}`;
  return !isReply && (kind === "mirror" || kind === "relay") ? kind : undefined;
}
