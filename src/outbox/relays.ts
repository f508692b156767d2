import { RANK } from "../../protocols/delivery/ordering.ts";
import type { Route, Send } from "../../protocols/records/send.ts";
import { type Delivery, deliveryGroups, type PostPayload, type PostPiece } from "./delivery.ts";
import { hasOverflow } from "./overflow.ts";
import { authorOf, splitPieces } from "./post-text.ts";
import { placeName } from "./senders.ts";
import { RELAY_COPIES, type RelayCopy } from "./sent-records.ts";
import { isTodoList } from "./todo-lists.ts";
import type { OutboxTransaction } from "./transaction.ts";

type RelayRoute = Extract<Route, { via: "relay" }>;

/** What is left in a part that an edit made needless, since adapters cannot delete. */
const EMPTIED = "…";

const copyId = (platform: string, message: string): string => `${platform} ${message}`;

function copyOf(tx: OutboxTransaction, platform: string, message: string): RelayCopy | undefined {
  return tx.ctx.records.table(RELAY_COPIES).get(copyId(platform, message));
}

/** Queues somebody's message, or an edit of it, for one platform. */
export function queueRelay(tx: OutboxTransaction, send: Send, route: RelayRoute, platform: string): void {
  const { room, message, from, lead, replyTo } = route;
  const label = tx.labelOf(send);
  const piece: PostPiece = { text: send.text, relay: { message, from, lead } };
  const post = { ...label, type: "post", platform, target: { type: "room", room }, replyTo } as const;
  if (!route.edit) return tx.add({ ...post, pieces: [piece] });

  const amend = (pieces: readonly PostPiece[]): PostPiece[] =>
    pieces.map((old) => (old.relay?.message === message ? piece : old));
  const [carrier] = tx.deliveries.list(deliveryGroups.relay(platform, message));
  if (carrier?.type === "post") {
    const others = carrier.later?.filter((old) => old.route.via !== "relay" || old.route.message !== message) ?? [];
    // Its pieces are what an owner is shown if it fails, so they change even where its parts no longer can.
    tx.deliveries.put({ ...carrier, pieces: amend(carrier.pieces), later: carrier.parts && [...others, send] });
    if (carrier.failedAt === undefined) return;
  }

  const own = copyOf(tx, platform, message);
  const copy = own?.first ? copyOf(tx, platform, own.first) : own;
  // A to-do list has no copy of a message that only now names somebody there.
  // And a message that waits in the store cannot be changed, so its new version follows it.
  const anew = { ...post, rank: RANK.usual, pieces: [piece] };
  if (!copy && !carrier && (isTodoList(tx, platform) || hasOverflow(tx.ctx.records, placeName(anew)))) tx.add(anew);
  if (!copy) return;
  const pieces = copy.pieces ? amend(copy.pieces) : [piece];
  if (copy.pieces) tx.ctx.records.table(RELAY_COPIES).put({ ...copy, pieces });
  const parts = splitPieces(tx, platform, pieces);
  copy.refs.forEach((ref, i) => {
    const text = parts[i] ?? (copy.pieces ? [EMPTIED] : [...lead, EMPTIED]);
    tx.supersede({ ...label, rank: RANK.usual, type: "edit", platform, ref, text, from: authorOf(pieces) });
  });
  if (parts.length > copy.refs.length && !carrier) tx.add({ ...post, pieces, parts, refs: copy.refs });
}

/** Remembers where a post that is now whole put the messages that it relays. */
export function rememberRelays(tx: OutboxTransaction, post: Delivery<PostPayload>): void {
  const { platform, target, pieces, refs = [] } = post;
  const first = pieces[0]?.relay?.message;
  if (first === undefined || target.type !== "room") return;
  for (const { relay } of pieces) {
    if (!relay) continue;
    const shared = pieces.length === 1 ? {} : relay.message === first ? { pieces } : { first };
    const copy = { id: copyId(platform, relay.message), at: tx.ctx.now, room: target.room, refs, ...shared };
    tx.ctx.records.table(RELAY_COPIES).put(copy);
  }
}

/** The ref that a post replies to: the message itself where it was written on this platform, else its copy there. */
export function replyRefOf(tx: OutboxTransaction, { platform, target, replyTo }: PostPayload): string | undefined {
  if (target.type === "beside") return target.ref;
  if (replyTo === undefined || target.type !== "room") return undefined;
  const message = tx.ctx.records.messages.get(replyTo);
  if (message?.chat?.platform === platform && message.room === target.room) return message.chat.ref;
  const copy = copyOf(tx, platform, replyTo);
  return copy?.room === target.room ? copy.refs[0] : undefined;
}
