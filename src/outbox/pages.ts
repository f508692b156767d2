import { incidentsToPage, pageOtherOwners } from "../../protocols/delivery/pages.ts";
import { NO_WAY_TO_PAGE, recordUndeliveredPage } from "../../protocols/delivery/send-results.ts";
import type { Route, Send } from "../../protocols/records/send.ts";
import { type Delivery, deliveriesOf, SERIES } from "./delivery.ts";
import type { Tray } from "./tray.ts";

/** Queues a direct message to each of the owner's accounts, and an alert to each of its pagers. */
export function queuePage(tray: Tray, send: Send, route: Extract<Route, { via: "page" }>): void {
  const { ctx, outlets } = tray;
  const { owner, incidents, urgent, buttons } = route;
  const { text } = send;
  const label = tray.labelOf(send);
  const unheard = { page: String(ctx.records.lastNumber(SERIES)), owner, text, buttons };
  const platforms = Object.keys(ctx.team.owners.get(owner)?.accounts ?? {}).filter((name) => outlets.chats.has(name));
  const pagers = [...(outlets.pagers.get(owner)?.keys() ?? [])];

  const post = { ...label, type: "post", target: { type: "direct", owner }, pieces: [{ text }], buttons } as const;
  for (const platform of platforms) tray.add({ ...post, platform, unheard });
  // A pager cannot take a ruling, so it stands in for the direct message only where there can be none.
  const alert = { ...label, type: "alert", owner, action: "trigger", urgent, text } as const;
  for (const pager of pagers) tray.add({ ...alert, pager, unheard: platforms.length === 0 ? unheard : undefined });
  if (platforms.length + pagers.length === 0)
    recordUndeliveredPage(ctx, { owner, incidents, about: send.about, text, buttons, reason: NO_WAY_TO_PAGE });
}

/** Stops watching over the page that a delivery belongs to. */
export function markHeard(tray: Tray, { unheard }: Delivery): void {
  if (!unheard) return;
  for (const sibling of tray.deliveries.list(deliveriesOf.page(unheard.page)))
    tray.deliveries.put({ ...sibling, unheard: undefined });
}

/** Tells the rules, once, that a page is reaching its owner nowhere. Its deliveries go on trying. */
export function reportUnheard(tray: Tray, delivery: Delivery): void {
  const { unheard } = delivery;
  if (!unheard) return;
  const troubles = tray.deliveries.list(deliveriesOf.page(unheard.page)).flatMap(({ trouble }) => trouble ?? []);
  markHeard(tray, delivery);
  const incidents = incidentsToPage(tray.ctx, delivery);
  const { owner, text, buttons } = unheard;
  const reason = [...new Set(troubles)].join(" ") || "The platform is not answering.";
  recordUndeliveredPage(tray.ctx, { owner, incidents, about: delivery.about, text, buttons, reason });
}

/** Call after a delivery has failed for good. */
export function reportIfLast(tray: Tray, delivery: Delivery): void {
  const { unheard, to, incidents = [] } = delivery;
  if (unheard) {
    const siblings = tray.deliveries.list(deliveriesOf.page(unheard.page));
    if (siblings.every(({ failedAt }) => failedAt !== undefined)) reportUnheard(tray, delivery);
    return;
  }
  const [owner] = to;
  const isStillTried = (other: Delivery): boolean => other.to[0] === owner && other.failedAt === undefined;
  const hopeless = incidents.filter((id) => !tray.deliveries.list(deliveriesOf.incident(id)).some(isStillTried));
  if (owner !== undefined && hopeless.length > 0) pageOtherOwners(tray.ctx, owner, hopeless);
}
