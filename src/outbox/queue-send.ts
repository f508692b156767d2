import type { Handle } from "../../protocols/core/team.ts";
import { toPlainText } from "../../protocols/core/text.ts";
import type { Route, Send } from "../../protocols/records/send.ts";
import { queueBoard } from "./board.ts";
import type { DeliveryLabel, PostPayload } from "./delivery.ts";
import { queuePageUpdate } from "./page-updates.ts";
import { queuePage } from "./pages.ts";
import { queueRelay } from "./relays.ts";
import { ROOM_LINES } from "./sent-records.ts";
import { shouldSendTo } from "./todo-lists.ts";
import type { OutboxTransaction } from "./transaction.ts";

/** A wake names no more ids than this. The inbox has the rest. */
const MOST_REFERENCES = 20;

type RouteVia<Via> = Extract<Route, { via: Via }>;

/** Queues the deliveries of one send. */
export function queueSend(tx: OutboxTransaction, send: Send): void {
  const { route } = send;
  const label = tx.labelOf(send);
  switch (route.via) {
    case "none":
      return;
    case "reaction": {
      const { platform, ref } = route.source;
      if (shouldSendTo(tx, send, platform)) tx.supersede({ ...label, type: "react", platform, ref, mark: route.mark });
      return;
    }
    case "room":
    case "reply":
      return queuePosts(tx, send, route, label);
    case "relay":
      for (const platform of route.platforms)
        if (shouldSendTo(tx, send, platform)) queueRelay(tx, send, route, platform);
      return;
    case "page":
      return queuePage(tx, send, route);
    case "page-update":
      return queuePageUpdate(tx, send, route);
    case "sign-in": {
      const { owner, platform } = route;
      const target = { type: "direct", owner } as const;
      return tx.add({ ...label, type: "post", platform, target, pieces: [{ text: send.text }], signIn: owner });
    }
    case "wake":
      return queueWake(tx, route, label);
    case "board":
      for (const platform of tx.ctx.team.rooms.get(route.room)?.platforms ?? [])
        if (shouldSendTo(tx, send, platform)) queueBoard(tx, send, route.room, platform);
      return;
  }
}

function queuePosts(tx: OutboxTransaction, send: Send, route: RouteVia<"room" | "reply">, label: DeliveryLabel): void {
  const { records } = tx.ctx;
  if (route.via === "room" && route.platforms.length === 0) {
    const line = { id: records.nextId("LINE"), at: send.at, room: route.room, text: toPlainText(send.text) };
    records.table(ROOM_LINES).put(line);
  }
  const words = { ...label, type: "post", pieces: [{ text: send.text }] } as const;
  const posts: (PostPayload & DeliveryLabel)[] = [];
  if (route.via === "reply") {
    posts.push({ ...words, platform: route.source.platform, target: { type: "beside", ref: route.source.ref } });
  } else {
    const { room, platforms, replyTo, buttons } = route;
    for (const platform of platforms)
      posts.push({ ...words, platform, target: { type: "room", room }, replyTo, buttons });
  }
  for (const post of posts) {
    if (!shouldSendTo(tx, send, post.platform)) continue;
    const mentioned = route.hail ? mentionedSingly(tx, post.platform, send.to) : [];
    if (mentioned.length === 0) tx.add(post);
    for (const to of mentioned) tx.add({ ...post, to, hail: { agent: to[0], room: route.room } });
  }
}

/** The agents that need a message each on this platform, with those that share an account together. */
function mentionedSingly(tx: OutboxTransaction, platform: string, handles: readonly Handle[]): [Handle, ...Handle[]][] {
  if (!tx.senders.chats.get(platform)?.mentionsSingly) return [];
  const byAccount = new Map<string, [Handle, ...Handle[]]>();
  for (const handle of handles) {
    const account = tx.ctx.team.agents.get(handle)?.accounts[platform];
    if (account === undefined) continue;
    const sharing = byAccount.get(account);
    if (sharing) sharing.push(handle);
    else byAccount.set(account, [handle]);
  }
  return [...byAccount.values()];
}

function queueWake(tx: OutboxTransaction, { agent, urgent, key }: RouteVia<"wake">, label: DeliveryLabel): void {
  const wake = { ...label, type: "ring", agent, urgent } as const;
  const last = tx.withSameKey(wake).at(-1);
  if (last?.type !== "ring" || last.sending || last.maybeSentSince !== undefined || last.failedAt !== undefined)
    return tx.add({ ...wake, ...(key && { key }) });
  const about = [...new Set([...last.about, ...wake.about])].slice(-MOST_REFERENCES);
  tx.deliveries.put({ ...last, about, urgent: last.urgent || urgent });
}
