import type { Handle } from "../../protocols/core/team.ts";
import { toPlainText } from "../../protocols/core/text.ts";
import type { Route, Send } from "../../protocols/records/send.ts";
import { queueBoard } from "./board.ts";
import { ROOM_LINES } from "./copies.ts";
import type { Label, PostParcel } from "./delivery.ts";
import { isWanted } from "./mailboxes.ts";
import { queuePageUpdate } from "./page-updates.ts";
import { queuePage } from "./pages.ts";
import { queueRelay } from "./relays.ts";
import type { Tray } from "./tray.ts";

/** A ring names no more than this. The inbox has the rest. */
const MOST_REFERENCES = 20;

/** Queues the deliveries that one send comes to. */
export function expand(tray: Tray, send: Send): void {
  const { route } = send;
  const label = tray.labelOf(send);
  switch (route.via) {
    case "none":
      return;
    case "reaction": {
      const { platform, ref } = route.source;
      if (isWanted(tray, send, platform)) tray.supersede({ ...label, type: "react", platform, ref, mark: route.mark });
      return;
    }
    case "room":
    case "reply":
      queueWords(tray, send, route, label);
      return;
    case "relay":
      for (const platform of route.platforms)
        if (isWanted(tray, send, platform)) queueRelay(tray, send, route, platform);
      return;
    case "page":
      queuePage(tray, send, route);
      return;
    case "page-update":
      queuePageUpdate(tray, send, route);
      return;
    case "sign-in": {
      const { owner, platform } = route;
      const target = { type: "direct", owner } as const;
      tray.add({ ...label, type: "post", platform, target, pieces: [{ text: send.text }], signIn: owner });
      return;
    }
    case "wake":
      queueRing(tray, route, label);
      return;
    case "board":
      for (const platform of tray.ctx.team.rooms.get(route.room)?.platforms ?? [])
        if (isWanted(tray, send, platform)) queueBoard(tray, send, route.room, platform);
      return;
  }
}

function queueWords(tray: Tray, send: Send, route: Extract<Route, { via: "room" | "reply" }>, label: Label): void {
  const { records } = tray.ctx;
  if (route.via === "room" && route.platforms.length === 0)
    records
      .table(ROOM_LINES)
      .put({ id: records.nextId("LINE"), at: send.at, room: route.room, text: toPlainText(send.text) });
  const words = { ...label, type: "post", pieces: [{ text: send.text }] } as const;
  const posts: (PostParcel & Label)[] =
    route.via === "reply"
      ? [{ ...words, platform: route.source.platform, target: { type: "beside", ref: route.source.ref } }]
      : route.platforms.map((platform) => ({
          ...words,
          platform,
          target: { type: "room", room: route.room },
          replyTo: route.replyTo,
          buttons: route.buttons,
        }));
  for (const post of posts) {
    if (!isWanted(tray, send, post.platform)) continue;
    const hailed = route.hail ? hailedSingly(tray, post.platform, send.to) : [];
    if (hailed.length === 0) tray.add(post);
    for (const to of hailed) tray.add({ ...post, to, hail: { agent: to[0], room: route.room } });
  }
}

/** The agents that need a message each on this platform, with those that share an account together. */
function hailedSingly(tray: Tray, platform: string, handles: readonly Handle[]): [Handle, ...Handle[]][] {
  if (!tray.outlets.chats.get(platform)?.hailsSingly) return [];
  const byAccount = new Map<string, [Handle, ...Handle[]]>();
  for (const handle of handles) {
    const account = tray.ctx.team.agents.get(handle)?.accounts[platform];
    if (account === undefined) continue;
    const sharing = byAccount.get(account);
    if (sharing) sharing.push(handle);
    else byAccount.set(account, [handle]);
  }
  return [...byAccount.values()];
}

function queueRing(tray: Tray, { agent, urgent, key }: Extract<Route, { via: "wake" }>, label: Label): void {
  const ring = { ...label, type: "ring", agent, urgent } as const;
  const last = tray.rivals(ring).at(-1);
  if (last?.type !== "ring" || last.sending || last.maybeSentSince !== undefined || last.failedAt !== undefined) {
    tray.add({ ...ring, ...(key && { key }) });
    return;
  }
  const about = [...new Set([...last.about, ...ring.about])].slice(-MOST_REFERENCES);
  tray.deliveries.put({ ...last, about, urgent: last.urgent || urgent });
}
