import type { Failure } from "../../adapters/outcome.ts";
import type { SentMessage } from "../../protocols/delivery/send-results.ts";
import { tryCooldown } from "../../protocols/notifications/mirror.ts";
import { recordWakeEnd } from "../../protocols/notifications/wake-attempts.ts";
import { DAY } from "../../protocols/time/duration.ts";
import { pinBoard, queueBoard, repostBoard } from "./board.ts";
import type { Result } from "./calls.ts";
import { BUG, type Delivery, deliveriesOf, isWorthShowing, type PostParcel, UNTROUBLED } from "./delivery.ts";
import { wayOf } from "./outlets.ts";
import { keep } from "./overflow.ts";
import { rememberPage } from "./page-updates.ts";
import { markHeard, reportIfLast } from "./pages.ts";
import { queueRelay, rememberRelays } from "./relays.ts";
import { dropIfNeedless } from "./relevance.ts";
import { correctIfLate } from "./task-order.ts";
import type { Tray } from "./tray.ts";

/** A warning that an owner has dismissed is not shown again sooner than this. */
const WARN_EVERY_MS = DAY;

/** Records how a call ended. Returns what the rules should hear of, where something reached somebody. */
export function settle(tray: Tray, id: string, result: Result): SentMessage | undefined {
  const flown = tray.deliveries.getOpen(id);
  if (!flown) return undefined;
  if (flown.type === "ring")
    recordWakeEnd(tray.ctx, flown, result.ok ? undefined : result, isRepeatable(tray, flown.agent));
  if (!result.ok) {
    settleFailure(tray, { ...flown, sending: undefined }, result);
    return undefined;
  }
  markHeard(tray, flown);
  forgetFailedRivals(tray, flown);
  tray.deliveries.remove(id);
  tray.remark(flown.kind === "page" ? "info" : "debug", "Delivered", flown);
  const { kind, to, about, incidents, lines } = flown;
  const sent = { kind, to, about, incidents, lines, way: wayOf(flown) };
  if (flown.type === "ring" || (flown.type === "alert" && flown.action === "trigger")) return sent;
  if (flown.type !== "post" || result.ref === undefined) return undefined;

  const post = {
    ...flown,
    ...UNTROUBLED,
    sending: undefined,
    maybeSentSince: undefined,
    refs: [...(flown.refs ?? []), result.ref],
    warning: result.warning ?? flown.warning,
  };
  const partial = post.refs.length < (post.parts?.length ?? 0);
  if (partial) tray.deliveries.put(post);
  else finishPost(tray, post);
  // A reply to a merged post could mean any of its messages.
  const message = post.pieces.length === 1 ? post.pieces[0]?.relay?.message : undefined;
  const { platform } = post;
  return { ...sent, platform, partial, message, post: { platform, ref: result.ref } };
}

function finishPost(tray: Tray, post: Delivery<PostParcel>): void {
  rememberRelays(tray, post);
  rememberPage(tray, post);
  correctIfLate(tray, post);
  if (post.kind === "board") pinBoard(tray, post);
  for (const send of (tray.outlets.chats.has(post.platform) && post.later) || []) {
    if (send.route.via === "relay") queueRelay(tray, send, send.route, post.platform);
    if (send.route.via === "board") queueBoard(tray, send, send.route.room, post.platform);
  }
  const { warning } = post;
  if (warning === undefined || tray.deliveries.count(deliveriesOf.failedWith(warning)) > 0) return;
  if (!tryCooldown(tray.ctx, `warning ${warning}`, WARN_EVERY_MS)) return;
  // It went astray, so a retry is a new message, which the platform must not take for a repeat.
  const fresh = { key: `${post.key}w`, refs: undefined, later: undefined, warning: undefined };
  giveUp(tray, { ...post, ...fresh }, warning);
}

function settleFailure(tray: Tray, delivery: Delivery, { kind, reason, unauthorized }: Failure): void {
  if (kind === "gone" && delivery.type === "edit" && delivery.board !== undefined) {
    repostBoard(tray, delivery, delivery.board);
  } else if (kind === "gone" && delivery.type !== "post" && "ref" in delivery) {
    drop(tray, delivery, reason);
  } else if (kind === "gone" || kind === "permanent") {
    const hearing = "platform" in delivery ? tray.ctx.records.platformStatus.getOpen(delivery.platform) : undefined;
    const stranded = hearing !== undefined && reason !== BUG && (unauthorized || hearing.state === "down");
    giveUp(tray, stranded ? { ...delivery, stranded } : delivery, reason);
  } else if (delivery.type === "ring") {
    drop(tray, delivery, reason);
  } else if (!dropIfNeedless(tray, delivery)) {
    // That is asked now as well, since what replaced it may go first and leave no trace by its next turn.
    const maybeSentSince = delivery.maybeSentSince ?? (kind === "unknown" ? delivery.queuedAt : undefined);
    keepTrying(tray, { ...delivery, maybeSentSince }, reason);
  }
}

function keepTrying(tray: Tray, delivery: Delivery, reason: string): void {
  if (reason !== delivery.trouble) tray.remark("warn", "Will try a delivery again", delivery, reason);
  tray.deliveries.put({ ...delivery, trouble: reason });
}

function isRepeatable({ outlets }: Tray, agent: string): boolean {
  return outlets.config.wakes.get(agent)?.method.repeatable ?? true;
}

function drop(tray: Tray, delivery: Delivery, reason: string): void {
  tray.deliveries.remove(delivery.id);
  tray.remark("warn", "Dropped a delivery", delivery, reason);
}

/** One entry says that a doorbell or a board is broken, and none is needed once it works. */
function forgetFailedRivals(tray: Tray, delivery: Delivery): void {
  for (const rival of tray.rivals(delivery)) if (rival.failedAt !== undefined) tray.deliveries.remove(rival.id);
}

/** Keeps a delivery that failed for good for an owner to see. */
export function giveUp(tray: Tray, delivery: Delivery, reason: string): void {
  if (!isWorthShowing(delivery)) {
    drop(tray, delivery, reason);
    return;
  }
  forgetFailedRivals(tray, delivery);
  keep(tray.ctx.records, { ...delivery, sending: undefined, trouble: reason, failedAt: tray.ctx.now });
  tray.remark("error", "Undeliverable", delivery, reason);
  reportIfLast(tray, delivery);
}
