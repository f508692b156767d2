import type { IncidentAlert } from "../../adapters/pagers/port.ts";
import { parseCommand } from "../../protocols/commands/execute.ts";
import { type Button, joinText, toPlainText } from "../../protocols/core/text.ts";
import { RANK } from "../../protocols/delivery/ordering.ts";
import { headlineOf } from "../../protocols/incidents/page-text.ts";
import type { Route, Send } from "../../protocols/records/send.ts";
import { type AlertPayload, type Delivery, deliveryGroups, type PostPayload } from "./delivery.ts";
import { dropIfStale } from "./drop-stale.ts";
import { splitPieces } from "./post-text.ts";
import { PAGE_COPIES, PAGED_INCIDENTS, type PageCopy, type PagedIncident } from "./sent-records.ts";
import type { OutboxTransaction } from "./transaction.ts";

type UpdateRoute = Extract<Route, { via: "page-update" }>;

/** Drops the pages that are no longer needed, and brings each copy and pager up to date. */
export function queuePageUpdate(tx: OutboxTransaction, send: Send, route: UpdateRoute): void {
  const { records } = tx.ctx;
  for (const page of tx.deliveries.list(deliveryGroups.incident(route.incident))) {
    if (page.failedAt !== undefined || (!page.sending && dropIfStale(tx, page))) continue;
    if (page.type === "post") tx.deliveries.put({ ...page, later: [...(page.later ?? []), send] });
  }
  const paged = records.table(PAGED_INCIDENTS).get(route.incident);
  if (!paged) return;
  for (const copy of records.table(PAGE_COPIES).getAll(paged.copies)) if (copy) updateCopy(tx, copy, send, route);
  const action = route.status === "resolved" ? "resolve" : "acknowledge";
  // No trigger has a worse rank, so they arrive after theirs.
  const { kind, text } = send;
  const alert = { kind, about: [route.incident], rank: RANK.page, type: "alert", action, text } as const;
  for (const { owner, pager, urgent } of paged.pagers) tx.add({ ...alert, owner, pager, urgent, to: [owner] });
}

function isButtonUseful(tx: OutboxTransaction, button: Button, incidents: readonly string[]): boolean {
  const command = parseCommand(button.command);
  const listed = command?.type === "ack" ? command.incidents : command && "id" in command && [command.id];
  const named = incidents.filter((id) => Array.isArray(listed) && listed.includes(id));
  // These only stop the paging, which an acknowledgement has already done.
  const onlySilences = command?.type === "ack" || command?.type === "snooze";
  return (named.length > 0 ? named : incidents).some((id) => {
    const status = tx.ctx.records.incidents.getOpen(id)?.status;
    return status === "open" || (status === "acknowledged" && !onlySilences);
  });
}

function updateCopy(tx: OutboxTransaction, old: PageCopy, send: Send, route: UpdateRoute): PageCopy {
  const copy = { ...old, updates: { ...old.updates, [route.incident]: send.text } };
  const { platform, ref, incidents } = tx.ctx.records.table(PAGE_COPIES).put(copy);
  if (!tx.senders.chats.has(platform)) return copy;
  const news = joinText(Object.values(copy.updates), "\n");
  const below = splitPieces(tx, platform, [{ text: [...copy.text, "\n", ...news] }]);
  // If both do not fit, the end of the page is cut.
  const [text = news] =
    below.length === 1 ? below : splitPieces(tx, platform, [{ text: [...news, "\n", ...copy.text] }]);
  const buttons = copy.buttons.filter((button) => isButtonUseful(tx, button, incidents));
  const label = { kind: send.kind, to: [], about: incidents, rank: RANK.usual };
  tx.supersede({ ...label, type: "edit", platform, ref, text, buttons });
  return copy;
}

function pagedOf(tx: OutboxTransaction, incident: string): PagedIncident {
  const { records, now } = tx.ctx;
  return { copies: [], pagers: [], ...records.table(PAGED_INCIDENTS).get(incident), id: incident, at: now };
}

/** Remembers the last part of a page that is now posted, and applies the updates that came meanwhile. */
export function rememberPage(tx: OutboxTransaction, post: Delivery<PostPayload>): void {
  const { platform, incidents = [], buttons = [] } = post;
  const ref = post.refs?.at(-1);
  const text = post.parts?.at(-1);
  if (incidents.length === 0 || ref === undefined || !text) return;
  const { records, now } = tx.ctx;
  const id = `${platform} ${ref}`;
  let copy = records.table(PAGE_COPIES).put({ id, at: now, platform, ref, incidents, text, buttons, updates: {} });
  for (const incident of incidents) {
    const paged = pagedOf(tx, incident);
    records.table(PAGED_INCIDENTS).put({ ...paged, copies: [...paged.copies, id] });
  }
  for (const send of post.later ?? [])
    if (send.route.via === "page-update") copy = updateCopy(tx, copy, send, send.route);
}

/** Call before a trigger is tried: even one that seems to fail may have reached the pager. */
export function rememberPager(tx: OutboxTransaction, alert: Delivery<AlertPayload>, ids: readonly string[]): void {
  const { owner, pager, urgent, key } = alert;
  for (const incident of ids) {
    const paged = pagedOf(tx, incident);
    const known = paged.pagers.find((each) => each.owner === owner && each.pager === pager);
    if (known?.tried?.key === key) continue;
    const tried = { pages: known ? (known.tried?.pages ?? 1) + 1 : 1, key };
    const pagers = [...paged.pagers.filter((each) => each !== known), { owner, pager, urgent, tried }];
    tx.ctx.records.table(PAGED_INCIDENTS).put({ ...paged, pagers });
  }
}

/** What a pager is told of one incident of an alert. */
export function incidentAlert(tx: OutboxTransaction, { owner, pager }: AlertPayload, id: string): IncidentAlert {
  const known = pagedOf(tx, id).pagers.find((each) => each.owner === owner && each.pager === pager);
  const incident = tx.ctx.records.incidents.getOpen(id);
  return {
    pages: known?.tried?.pages ?? 1,
    headline: incident && toPlainText(headlineOf(incident)),
    urgent: incident?.urgent,
  };
}
