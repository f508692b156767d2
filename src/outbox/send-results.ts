import type { Failure } from "../../adapters/results.ts";
import type { SentMessage } from "../../protocols/delivery/send-results.ts";
import { tryCooldown } from "../../protocols/notifications/mirror.ts";
import { endWake } from "../../protocols/presence/failed-turns.ts";
import { DAY } from "../../protocols/time/duration.ts";
import { pinBoard, queueBoard, repostBoard } from "./board.ts";
import {
  CLEARED_ERRORS,
  type Delivery,
  deliveryGroups,
  INTERNAL_ERROR,
  isWorthShowing,
  type PostPayload,
} from "./delivery.ts";
import { dropIfStale } from "./drop-stale.ts";
import { storeDelivery } from "./overflow.ts";
import { rememberPage } from "./page-updates.ts";
import { markPageDelivered, reportIfLastFailed } from "./pages.ts";
import type { SendResult } from "./prepare-send.ts";
import { queueRelay, rememberRelays } from "./relays.ts";
import { describeWay } from "./senders.ts";
import { correctIfLate } from "./task-order.ts";
import type { OutboxTransaction } from "./transaction.ts";

/** A warning that an owner has dismissed is not shown again sooner than this. */
const WARN_EVERY_MS = DAY;

/** Records how a call ended. Where something reached somebody, returns what the rules must be told. */
export function recordSendResult(tx: OutboxTransaction, id: string, result: SendResult): SentMessage | undefined {
  const delivery = tx.deliveries.getOpen(id);
  if (!delivery) return undefined;
  if (delivery.type === "ring")
    endWake(tx.ctx, delivery, result.ok ? undefined : result, isRepeatable(tx, delivery.agent));
  if (!result.ok) {
    recordFailure(tx, { ...delivery, sending: undefined }, result);
    return undefined;
  }
  markPageDelivered(tx, delivery);
  removeFailedDuplicates(tx, delivery);
  tx.deliveries.remove(id);
  tx.log(delivery.kind === "page" ? "info" : "debug", "Delivered", delivery);
  const { kind, to, about, incidents, lines } = delivery;
  const sent = { kind, to, about, incidents, lines, way: describeWay(delivery) };
  if (delivery.type === "ring" || (delivery.type === "alert" && delivery.action === "trigger")) return sent;
  if (delivery.type !== "post" || result.ref === undefined) return undefined;

  const post = {
    ...delivery,
    ...CLEARED_ERRORS,
    sending: undefined,
    maybeSentSince: undefined,
    refs: [...(delivery.refs ?? []), result.ref],
    warning: result.warning ?? delivery.warning,
  };
  const partial = post.refs.length < (post.parts?.length ?? 0);
  if (partial) tx.deliveries.put(post);
  else finishPost(tx, post);
  // A reply to a merged post could mean any of its messages.
  const message = post.pieces.length === 1 ? post.pieces[0]?.relay?.message : undefined;
  const { platform } = post;
  return { ...sent, platform, partial, message, post: { platform, ref: result.ref } };
}

function finishPost(tx: OutboxTransaction, post: Delivery<PostPayload>): void {
  rememberRelays(tx, post);
  rememberPage(tx, post);
  correctIfLate(tx, post);
  if (post.kind === "board") pinBoard(tx, post);
  for (const send of (tx.senders.chats.has(post.platform) && post.later) || []) {
    if (send.route.via === "relay") queueRelay(tx, send, send.route, post.platform);
    if (send.route.via === "board") queueBoard(tx, send, send.route.room, post.platform);
  }
  const { warning } = post;
  if (warning === undefined || tx.deliveries.count(deliveryGroups.failedWith(warning)) > 0) return;
  if (!tryCooldown(tx.ctx, `warning ${warning}`, WARN_EVERY_MS)) return;
  // It went to the wrong place, so a retry is a new message, which the platform must not treat as a duplicate.
  const fresh = { key: `${post.key}w`, refs: undefined, later: undefined, warning: undefined };
  markUndeliverable(tx, { ...post, ...fresh }, warning);
}

function recordFailure(tx: OutboxTransaction, delivery: Delivery, { kind, reason, unauthorized }: Failure): void {
  if (kind === "gone" && delivery.type === "edit" && delivery.board !== undefined) {
    repostBoard(tx, delivery, delivery.board);
  } else if (kind === "gone" && delivery.type !== "post" && "ref" in delivery) {
    drop(tx, delivery, reason);
  } else if (kind === "gone" || kind === "permanent") {
    const status = "platform" in delivery ? tx.ctx.records.platformStatus.getOpen(delivery.platform) : undefined;
    const stranded = status !== undefined && reason !== INTERNAL_ERROR && (unauthorized || status.state === "down");
    markUndeliverable(tx, stranded ? { ...delivery, stranded } : delivery, reason);
  } else if (delivery.type === "ring") {
    drop(tx, delivery, reason);
  } else if (!dropIfStale(tx, delivery)) {
    // Checked now as well, since the delivery that replaced it may be sent and removed before its next try.
    const maybeSentSince = delivery.maybeSentSince ?? (kind === "unknown" ? delivery.queuedAt : undefined);
    if (reason !== delivery.trouble) tx.log("warn", "Will try a delivery again", delivery, reason);
    tx.deliveries.put({ ...delivery, maybeSentSince, trouble: reason });
  }
}

function isRepeatable({ senders }: OutboxTransaction, agent: string): boolean {
  return senders.config.wakes.get(agent)?.method.repeatable ?? true;
}

function drop(tx: OutboxTransaction, delivery: Delivery, reason: string): void {
  tx.deliveries.remove(delivery.id);
  tx.log("warn", "Dropped a delivery", delivery, reason);
}

/** One entry is enough to show that a wake or a board is broken, and none is needed once it works. */
function removeFailedDuplicates(tx: OutboxTransaction, delivery: Delivery): void {
  for (const other of tx.withSameKey(delivery)) if (other.failedAt !== undefined) tx.deliveries.remove(other.id);
}

/** Keeps a delivery that failed for good for an owner to see. */
export function markUndeliverable(tx: OutboxTransaction, delivery: Delivery, reason: string): void {
  if (!isWorthShowing(delivery)) return drop(tx, delivery, reason);
  removeFailedDuplicates(tx, delivery);
  storeDelivery(tx.ctx.records, { ...delivery, sending: undefined, trouble: reason, failedAt: tx.ctx.now });
  tx.log("error", "Undeliverable", delivery, reason);
  reportIfLastFailed(tx, delivery);
}
