import { RANK } from "../../protocols/delivery/ordering.ts";
import { roomKeyOf } from "../../protocols/records/presence.ts";
import type { Send } from "../../protocols/records/send.ts";
import { type Delivery, deliveryGroups, type EditPayload, type PostPayload } from "./delivery.ts";
import { splitPieces } from "./post-text.ts";
import { PINNED_BOARDS } from "./sent-records.ts";
import type { OutboxTransaction } from "./transaction.ts";

const LABEL = { kind: "board", to: [], about: [], rank: RANK.board } as const;

function addressOf(tx: OutboxTransaction, platform: string, room: string): string {
  return JSON.stringify(tx.senders.config.platforms.get(platform)?.setup.rooms.get(room) ?? null);
}

/** Queues a room's board for one platform: an edit of the pinned one, or else a post. A long board is cut to one message. */
export function queueBoard(tx: OutboxTransaction, send: Send, room: string, platform: string): void {
  const [text = []] = splitPieces(tx, platform, [{ text: send.text }]);
  const pinned = tx.ctx.records.table(PINNED_BOARDS).getOpen(roomKeyOf(platform, room));
  if (pinned?.address === addressOf(tx, platform, room)) {
    tx.supersede({ ...LABEL, type: "edit", platform, ref: pinned.ref, text, board: room });
    return;
  }
  const waiting = tx.deliveries.list(deliveryGroups.board(platform, room)).find((post) => post.failedAt === undefined);
  const pieces = [{ text }];
  if (waiting?.type !== "post") tx.add({ ...LABEL, type: "post", platform, target: { type: "room", room }, pieces });
  else tx.deliveries.put(waiting.parts ? { ...waiting, later: [send] } : { ...waiting, pieces });
}

export function pinBoard(tx: OutboxTransaction, { platform, target, refs }: Delivery<PostPayload>): void {
  const ref = refs?.[0];
  if (ref === undefined || target.type !== "room") return;
  const { room } = target;
  const id = roomKeyOf(platform, room);
  tx.ctx.records.table(PINNED_BOARDS).put({ id, ref, address: addressOf(tx, platform, room) });
  tx.add({ ...LABEL, type: "pin", platform, ref });
}

/** Posts the newest board afresh, after an edit found that somebody had deleted the pinned one. */
export function repostBoard(tx: OutboxTransaction, edit: Delivery<EditPayload>, room: string): void {
  let { text } = edit;
  for (const other of tx.withSameKey(edit)) {
    if (other.type === "edit") text = other.text;
    tx.deliveries.remove(other.id);
  }
  const pinned = tx.ctx.records.table(PINNED_BOARDS);
  if (pinned.getOpen(roomKeyOf(edit.platform, room))?.ref !== edit.ref) return;
  pinned.remove(roomKeyOf(edit.platform, room));
  queueBoard(tx, { ...LABEL, at: tx.ctx.now, text, route: { via: "board", room } }, room, edit.platform);
}
