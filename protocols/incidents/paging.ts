import { signText } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import type { Handle, Owner } from "../core/team.ts";
import { toPlainText } from "../core/text.ts";
import { soonest } from "../ledger/ledger.ts";
import { writeToInboxes } from "../notifications/inbox.ts";
import type { Incident } from "../records/incident.ts";
import { type PageClass, type Paging, type PendingPage, pendingPageGroup } from "../records/paging.ts";
import { isInWindow, nextTimeOfDay } from "../time/calendar.ts";
import { MINUTE } from "../time/duration.ts";
import type { Instant } from "../time/instant.ts";
import { ownersPagedFor } from "./owners.ts";
import { buttonsOf, composePage, type PageItem } from "./page-text.ts";
import { isShownTo, recordPage, recordShown } from "./shown-pages.ts";

const pendingId = (owner: Handle, incident: string): string => `${owner}/${incident}`;

export const canBePaged = ({ hasPager, accounts }: Owner): boolean => hasPager || Object.keys(accounts).length > 0;

const sosSenderOf = ({ kind, raised, parties }: Incident): Handle | undefined =>
  kind === "sos" ? (raised?.by ?? parties[0]) : undefined;

/** As `queuePageInPerson`, but the page for an owner who has cover goes to the colleague. */
export function queuePage(
  ctx: RuleContext,
  incident: Incident,
  to: readonly Handle[],
  remark?: string,
  urgent = incident.urgent,
): Incident {
  return queuePageInPerson(ctx, incident, ownersPagedFor(ctx, to), remark, urgent);
}

/**
 * Queues a page to each of these owners. It goes when the batch ends, or when quiet hours and flood limits allow. With
 * `urgent` false, the page is a normal one though the incident is urgent.
 */
export function queuePageInPerson(
  ctx: RuleContext,
  incident: Incident,
  owners: readonly Handle[],
  remark?: string,
  urgent = incident.urgent,
): Incident {
  const sender = sosSenderOf(incident);
  const pageClass = incident.kind === "sos" ? "sos" : urgent ? "urgent" : "normal";
  for (const owner of owners) {
    const id = pendingId(owner, incident.id);
    ctx.records.pendingPages.put({ id, owner, incident: incident.id, class: pageClass, sender, note: remark });
    ctx.toNotify.add(owner);
  }
  return ctx.records.incidents.put({ ...incident, paged: [...new Set([...incident.paged, ...owners])] });
}

/** Drops the incident's pages that have not gone yet. */
export function dropPendingPages({ records }: RuleContext, incident: Incident): void {
  for (const owner of incident.paged) {
    const id = pendingId(owner, incident.id);
    if (records.pendingPages.getOpen(id)) records.pendingPages.remove(id);
  }
}

/** Drops the owner's normal page about the incident, if one has not gone yet. Only then does it give the incident. */
export function dropHeldPage({ records }: RuleContext, incident: Incident, owner: Handle): Incident | undefined {
  const id = pendingId(owner, incident.id);
  if (records.pendingPages.getOpen(id)?.class !== "normal") return undefined;
  records.pendingPages.remove(id);
  const paged = incident.paged.filter((each) => each !== owner || incident.shown?.[owner]);
  return records.incidents.put({ ...incident, paged });
}

/** An owner who has dealt with an SOS is not in a flood, so the next one need not wait. */
export function resetSosLimit(ctx: RuleContext, owner: Handle): void {
  const paging = ctx.records.paging.getOpen(owner);
  if (paging && ctx.records.pendingPages.count(pendingPageGroup.class(owner, "sos")) === 0)
    ctx.records.paging.put({ ...paging, recentSos: undefined });
}

/** Forgets the pages that hold back no further one. A page from the future means that the clock was set back. */
function recentPaging({ records, team, now }: RuleContext, id: Handle): Paging {
  const { recent = [], recentSos = [] } = records.paging.getOpen(id) ?? {};
  const within = (at: Instant, span: number): boolean => at <= now && at > now - span;
  return {
    id,
    recent: recent.filter((at) => within(at, MINUTE)),
    recentSos: recentSos.filter(({ at }) => within(at, team.rules.sosPageEvery)),
  };
}

/** When the owner's quiet hours end, if they are in them now. */
export function quietUntil({ team, now }: RuleContext, { quietHours }: Owner): Instant | undefined {
  if (!quietHours || !isInWindow(team.timezone, now, quietHours)) return undefined;
  return nextTimeOfDay(team.timezone, now, quietHours.to);
}

function notBefore(ctx: RuleContext, owner: Owner, recent: readonly Instant[], pageClass: PageClass): Instant {
  const quietEnd = pageClass === "normal" ? quietUntil(ctx, owner) : undefined;
  return quietEnd ?? (recent.at(-ctx.team.rules.pagesPerMinute) ?? Number.NEGATIVE_INFINITY) + MINUTE;
}

/** What the owner may be paged about now, and when the first of the rest may go. Each sender of SOS has its own limit. */
function dueNow(
  ctx: RuleContext,
  owner: Owner,
  paging: Paging,
): { due: PendingPage[]; releaseAt: Instant | undefined } {
  const { records, team, now } = ctx;
  const { pendingPages } = records;
  const { handle } = owner;
  const { recentSos = [] } = paging;
  let releaseAt: Instant | undefined;
  let held = 0;
  for (const { sender, at } of recentSos) {
    const count = pendingPages.count(pendingPageGroup.sender(handle, sender));
    if (count > 0) releaseAt = soonest(releaseAt, at + team.rules.sosPageEvery);
    held += count;
  }
  const sos = pendingPageGroup.class(handle, "sos");
  const isFree = (pending: PendingPage): boolean => !recentSos.some(({ sender }) => sender === pending.sender);
  let due = pendingPages.count(sos) > held ? pendingPages.list(sos).filter(isFree) : [];
  // Other pages go together with an SOS. Otherwise a steady stream of SOS would use up `pagesPerMinute` for ever.
  const recent = due.length > 0 ? [] : paging.recent;
  for (const pageClass of ["urgent", "normal"] as const) {
    const group = pendingPageGroup.class(handle, pageClass);
    if (pendingPages.count(group) === 0) continue;
    const at = notBefore(ctx, owner, recent, pageClass);
    if (at > now) releaseAt = soonest(releaseAt, at);
    else due = due.concat(pendingPages.list(group));
  }
  return { due, releaseAt };
}

/** Sends one page, and gives the incidents that it names. */
function sendPage(ctx: RuleContext, owner: Owner, items: readonly PageItem[]): readonly Incident[] {
  const { handle } = owner;
  const { incidents, text, pagerText } = composePage(ctx, items);
  const ids = incidents.map(({ id }) => id);
  const about = [...new Set([...ids, ...incidents.flatMap(({ tasks }) => tasks)])];
  const { id } = recordPage(ctx, incidents);
  writeToInboxes(ctx, { to: [handle], about, page: id, text: toPlainText(text) });
  // The inbox is all that such an owner has.
  if (!canBePaged(owner)) recordShown(ctx, handle, [id]);
  const urgent = incidents.some((incident) => incident.urgent);
  ctx.send({
    kind: "page",
    to: [handle],
    about: [...about, id],
    text: signText(text),
    route: {
      via: "page",
      owner: handle,
      incidents: ids,
      urgent,
      buttons: buttonsOf(id, incidents),
      pagerText: pagerText && signText(pagerText),
    },
  });
  return incidents;
}

/** Sends an owner, as one page, its pending pages that may go now. Those that do not fit stay pending. */
export function sendPages(ctx: RuleContext, handle: Handle): void {
  const { records, team, now } = ctx;
  const owner = team.owners.get(handle);
  const paging = recentPaging(ctx, handle);
  if (!owner) {
    for (const pending of [...records.pendingPages.all()])
      if (pending.owner === handle) records.pendingPages.remove(pending.id);
    records.paging.put(paging);
    return;
  }
  const { due, releaseAt } = dueNow(ctx, owner, paging);
  const items = due.flatMap((pending): PageItem[] => {
    const incident = records.incidents.getOpen(pending.incident);
    if (!incident) records.pendingPages.remove(pending.id);
    if (!incident) return [];
    const urgent = incident.urgent && pending.class !== "normal";
    const repeat = isShownTo(handle, incident);
    const shown = urgent === incident.urgent ? incident : { ...incident, urgent };
    return [{ incident: shown, remark: pending.note, repeat }];
  });
  if (items.length === 0) return void records.paging.put({ ...paging, releaseAt });

  const sent = sendPage(ctx, owner, items);
  for (const { id } of sent) records.pendingPages.remove(pendingId(handle, id));
  const senders = new Set(sent.flatMap((incident) => sosSenderOf(incident) ?? []));
  records.paging.put({
    id: handle,
    recent: [...paging.recent, now],
    recentSos: [...(paging.recentSos ?? []), ...[...senders].map((sender) => ({ sender, at: now }))],
    releaseAt: soonest(releaseAt, sent.length < items.length && now + Math.min(MINUTE, team.rules.sosPageEvery)),
  });
  // A request that was kept for a page of its own follows at once, if the limit on pages allows.
  const left = items.filter(({ incident }) => !sent.includes(incident));
  if (left.length > 0 && left.every(({ incident }) => incident.approval)) sendPages(ctx, handle);
}
