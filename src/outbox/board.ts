import { RANK } from "../../protocols/delivery/ordering.ts";
import { roomKeyOf } from "../../protocols/records/presence.ts";
import type { Send } from "../../protocols/records/send.ts";
import { PINNED } from "./copies.ts";
import { type Delivery, deliveriesOf, type EditParcel, type PostParcel } from "./delivery.ts";
import type { Tray } from "./tray.ts";
import { partsOf } from "./wording.ts";

const LABEL = { kind: "board", to: [], about: [], rank: RANK.board } as const;

function addressOf(tray: Tray, platform: string, room: string): string {
  return JSON.stringify(tray.outlets.config.platforms.get(platform)?.setup.rooms.get(room) ?? null);
}

/** Queues a room's board for one platform: an edit of the pinned one, or else a post. A long board is cut to one message. */
export function queueBoard(tray: Tray, send: Send, room: string, platform: string): void {
  const [text = []] = partsOf(tray, platform, [{ text: send.text }]);
  const pinned = tray.ctx.records.table(PINNED).getOpen(roomKeyOf(platform, room));
  if (pinned?.address === addressOf(tray, platform, room)) {
    tray.supersede({ ...LABEL, type: "edit", platform, ref: pinned.ref, text, board: room });
    return;
  }
  const waiting = tray.deliveries.list(deliveriesOf.board(platform, room)).find((post) => post.failedAt === undefined);
  const pieces = [{ text }];
  if (waiting?.type !== "post") tray.add({ ...LABEL, type: "post", platform, target: { type: "room", room }, pieces });
  else tray.deliveries.put(waiting.parts ? { ...waiting, later: [send] } : { ...waiting, pieces });
}

export function pinBoard(tray: Tray, { platform, target, refs }: Delivery<PostParcel>): void {
  const ref = refs?.[0];
  if (ref === undefined || target.type !== "room") return;
  const { room } = target;
  tray.ctx.records.table(PINNED).put({ id: roomKeyOf(platform, room), ref, address: addressOf(tray, platform, room) });
  tray.add({ ...LABEL, type: "pin", platform, ref });
}

/** Posts the newest board afresh, after an edit found that somebody had deleted the pinned one. */
export function repostBoard(tray: Tray, edit: Delivery<EditParcel>, room: string): void {
  let { text } = edit;
  for (const rival of tray.rivals(edit)) {
    if (rival.type === "edit") text = rival.text;
    tray.deliveries.remove(rival.id);
  }
  const pinned = tray.ctx.records.table(PINNED);
  if (pinned.getOpen(roomKeyOf(edit.platform, room))?.ref !== edit.ref) return;
  pinned.remove(roomKeyOf(edit.platform, room));
  queueBoard(tray, { ...LABEL, at: tray.ctx.now, text, route: { via: "board", room } }, room, edit.platform);
}
