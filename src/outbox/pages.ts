import { RANK } from "../../protocols/delivery/ordering.ts";
import { incidentsToPage, pageOtherOwners } from "../../protocols/delivery/pages.ts";
import { NO_WAY_TO_PAGE, recordUndeliveredPage } from "../../protocols/delivery/send-results.ts";
import type { Route, Send } from "../../protocols/records/send.ts";
import { DELIVERY_SERIES, type Delivery, deliveryGroups } from "./delivery.ts";
import { PAGED_INCIDENTS } from "./sent-records.ts";
import type { OutboxTransaction } from "./transaction.ts";

/** Queues a direct message to each of the owner's accounts, and an alert to each of its pagers. */
export function queuePage(tx: OutboxTransaction, send: Send, route: Extract<Route, { via: "page" }>): void {
  const { ctx, senders } = tx;
  const { owner, incidents, urgent, buttons, pagerText = send.text } = route;
  const { text } = send;
  const label = tx.labelOf(send);
  const unheard = { page: String(ctx.records.lastNumber(DELIVERY_SERIES)), owner, text, buttons };
  const platforms = Object.keys(ctx.team.owners.get(owner)?.accounts ?? {}).filter((name) => senders.chats.has(name));
  const pagers = [...(senders.pagers.get(owner)?.keys() ?? [])];

  const post = { ...label, type: "post", target: { type: "direct", owner }, pieces: [{ text }], buttons } as const;
  for (const platform of platforms) tx.add({ ...post, platform, unheard });
  // An acknowledgement may be waiting for a pager that knows the incident. If it came later, it would silence this page.
  const paged = pagers.length > 0 ? ctx.records.table(PAGED_INCIDENTS).getAll(incidents) : [];
  const rank = paged.some((each) => each?.pagers.length) ? RANK.page : label.rank;
  // A pager cannot take a ruling, so it stands in for the direct message only where there can be none.
  const alert = { ...label, rank, type: "alert", owner, action: "trigger", urgent, text: pagerText } as const;
  for (const pager of pagers) tx.add({ ...alert, pager, unheard: platforms.length === 0 ? unheard : undefined });
  if (platforms.length + pagers.length === 0)
    recordUndeliveredPage(ctx, { owner, incidents, about: send.about, text, buttons, reason: NO_WAY_TO_PAGE });
}

/** Clears `unheard` on every delivery of the page, so that it is not reported as undelivered. */
export function markPageDelivered(tx: OutboxTransaction, { unheard }: Delivery): void {
  if (!unheard) return;
  for (const sibling of tx.deliveries.list(deliveryGroups.page(unheard.page)))
    tx.deliveries.put({ ...sibling, unheard: undefined });
}

/** Tells the rules, once, that a page is reaching its owner nowhere. Its deliveries go on trying. */
export function reportUndeliveredPage(tx: OutboxTransaction, delivery: Delivery): void {
  const { unheard } = delivery;
  if (!unheard) return;
  const reasons = tx.deliveries.list(deliveryGroups.page(unheard.page)).flatMap(({ trouble }) => trouble ?? []);
  markPageDelivered(tx, delivery);
  const incidents = incidentsToPage(tx.ctx, delivery);
  const { owner, text, buttons } = unheard;
  const reason = [...new Set(reasons)].join(" ") || "The platform is not answering.";
  recordUndeliveredPage(tx.ctx, { owner, incidents, about: delivery.about, text, buttons, reason });
}

/** Call after a delivery has failed for good. */
export function reportIfLastFailed(tx: OutboxTransaction, delivery: Delivery): void {
  const { unheard, to, incidents = [] } = delivery;
  if (unheard) {
    const siblings = tx.deliveries.list(deliveryGroups.page(unheard.page));
    if (siblings.every(({ failedAt }) => failedAt !== undefined)) reportUndeliveredPage(tx, delivery);
    return;
  }
  const [owner] = to;
  const isStillTried = (other: Delivery): boolean => other.to[0] === owner && other.failedAt === undefined;
  const unreachable = incidents.filter((id) => !tx.deliveries.list(deliveryGroups.incident(id)).some(isStillTried));
  if (owner !== undefined && unreachable.length > 0) pageOtherOwners(tx.ctx, owner, unreachable);
}
