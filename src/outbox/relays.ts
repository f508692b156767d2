import { RANK } from "../../protocols/delivery/ordering.ts";
import type { Route, Send } from "../../protocols/records/send.ts";
import { RELAY_COPIES, type RelayCopy } from "./copies.ts";
import { type Delivery, deliveriesOf, type Piece, type PostParcel } from "./delivery.ts";
import { isMailbox } from "./mailboxes.ts";
import { placeOf } from "./outlets.ts";
import { hasOverflow } from "./overflow.ts";
import type { Tray } from "./tray.ts";
import { authorOf, partsOf } from "./wording.ts";

type RelayRoute = Extract<Route, { via: "relay" }>;

/** What is left in a part that an edit made needless, since adapters cannot delete. */
const EMPTIED = "…";

const copyId = (platform: string, message: string): string => `${platform} ${message}`;

function copyOf(tray: Tray, platform: string, message: string): RelayCopy | undefined {
  return tray.ctx.records.table(RELAY_COPIES).get(copyId(platform, message));
}

/** Queues somebody's message, or an edit of it, for one platform. */
export function queueRelay(tray: Tray, send: Send, route: RelayRoute, platform: string): void {
  const { room, message, from, lead, replyTo } = route;
  const label = tray.labelOf(send);
  const piece: Piece = { text: send.text, relay: { message, from, lead } };
  const post = { ...label, type: "post", platform, target: { type: "room", room }, replyTo } as const;
  if (!route.edit) {
    tray.add({ ...post, pieces: [piece] });
    return;
  }

  const amend = (pieces: readonly Piece[]): Piece[] =>
    pieces.map((old) => (old.relay?.message === message ? piece : old));
  const [carrier] = tray.deliveries.list(deliveriesOf.relay(platform, message));
  if (carrier?.type === "post") {
    const others = carrier.later?.filter((old) => old.route.via !== "relay" || old.route.message !== message) ?? [];
    // Its pieces are what an owner is shown if it fails, so they change even where its parts no longer can.
    tray.deliveries.put({ ...carrier, pieces: amend(carrier.pieces), later: carrier.parts && [...others, send] });
    if (carrier.failedAt === undefined) return;
  }

  const own = copyOf(tray, platform, message);
  const copy = own?.first ? copyOf(tray, platform, own.first) : own;
  // A mailbox has no copy of a message that only now names somebody there.
  // And a message that waits in the store cannot be changed, so its new version follows it.
  const anew = { ...post, rank: RANK.usual, pieces: [piece] };
  if (!copy && !carrier && (isMailbox(tray, platform) || hasOverflow(tray.ctx.records, placeOf(anew)))) tray.add(anew);
  if (!copy) return;
  const pieces = copy.pieces ? amend(copy.pieces) : [piece];
  if (copy.pieces) tray.ctx.records.table(RELAY_COPIES).put({ ...copy, pieces });
  const parts = partsOf(tray, platform, pieces);
  copy.refs.forEach((ref, i) => {
    const text = parts[i] ?? (copy.pieces ? [EMPTIED] : [...lead, EMPTIED]);
    tray.supersede({ ...label, rank: RANK.usual, type: "edit", platform, ref, text, from: authorOf(pieces) });
  });
  if (parts.length > copy.refs.length && !carrier) tray.add({ ...post, pieces, parts, refs: copy.refs });
}

/** Remembers where a post that is now whole put the messages that it relays. */
export function rememberRelays(tray: Tray, post: Delivery<PostParcel>): void {
  const { platform, target, pieces, refs = [] } = post;
  const first = pieces[0]?.relay?.message;
  if (first === undefined || target.type !== "room") return;
  for (const { relay } of pieces) {
    if (!relay) continue;
    const shared = pieces.length === 1 ? {} : relay.message === first ? { pieces } : { first };
    const copy = { id: copyId(platform, relay.message), at: tray.ctx.now, room: target.room, refs, ...shared };
    tray.ctx.records.table(RELAY_COPIES).put(copy);
  }
}

/** The ref that a post replies to: the message itself where it was written on this platform, else its copy there. */
export function replyRefOf(tray: Tray, { platform, target, replyTo }: PostParcel): string | undefined {
  if (target.type === "beside") return target.ref;
  if (replyTo === undefined || target.type !== "room") return undefined;
  const message = tray.ctx.records.messages.get(replyTo);
  if (message?.chat?.platform === platform && message.room === target.room) return message.chat.ref;
  const copy = copyOf(tray, platform, replyTo);
  return copy?.room === target.room ? copy.refs[0] : undefined;
}
