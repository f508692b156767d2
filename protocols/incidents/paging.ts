import { write } from "../conversations/postbox.ts";
import type { Desk } from "../desk.ts";
import { soonest } from "../ledger/ledger.ts";
import type { Handle, Instant, Owner } from "../team.ts";
import { plain } from "../text.ts";
import { inWindow, nextTimeOfDay } from "../time/calendar.ts";
import { MINUTE } from "../time/duration.ts";
import { signed } from "../words.ts";
import { type Incident, type OwedPage, owedPagesOf, type PageClass, type Paging } from "./incident.ts";
import { buttonsOf, composePage, type PageItem } from "./page-text.ts";
import { isShownTo, recordPage, recordShown } from "./shown.ts";

const owedId = (owner: Handle, incident: string): string => `${owner}/${incident}`;

const sosSenderOf = ({ kind, raised, parties }: Incident): Handle | undefined =>
  kind === "sos" ? (raised?.by ?? parties[0]) : undefined;

/**
 * Queues a page to each of these owners. It goes when the batch ends, or when quiet hours and flood limits allow. With
 * `urgent` false, the page is a normal one though the incident is urgent.
 */
export function page(
  desk: Desk,
  incident: Incident,
  owners: readonly Handle[],
  note?: string,
  urgent = incident.urgent,
): Incident {
  const sender = sosSenderOf(incident);
  const pageClass = incident.kind === "sos" ? "sos" : urgent ? "urgent" : "normal";
  for (const owner of owners) {
    const id = owedId(owner, incident.id);
    desk.records.owedPages.put({ id, owner, incident: incident.id, class: pageClass, sender, note });
    desk.owed.add(owner);
  }
  return desk.records.incidents.put({ ...incident, paged: [...new Set([...incident.paged, ...owners])] });
}

/** Drops the incident's pages that have not gone yet. */
export function unpage({ records }: Desk, incident: Incident): void {
  for (const owner of incident.paged) {
    const id = owedId(owner, incident.id);
    if (records.owedPages.open(id)) records.owedPages.remove(id);
  }
}

/** An owner who has dealt with an SOS is not in a flood, so the next one need not wait. */
export function endFlood(desk: Desk, owner: Handle): void {
  const paging = desk.records.paging.open(owner);
  if (paging && desk.records.owedPages.count(owedPagesOf.class(owner, "sos")) === 0)
    desk.records.paging.put({ ...paging, recentSos: undefined });
}

/** Forgets the pages that hold back no further one. A page from the future means that the clock was set back. */
function recentPaging({ records, team, now }: Desk, id: Handle): Paging {
  const { recent = [], recentSos = [] } = records.paging.open(id) ?? {};
  const within = (at: Instant, span: number): boolean => at <= now && at > now - span;
  return {
    id,
    recent: recent.filter((at) => within(at, MINUTE)),
    recentSos: recentSos.filter(({ at }) => within(at, team.rules.sosPageEvery)),
  };
}

function notBefore(
  { team, now }: Desk,
  { quietHours }: Owner,
  recent: readonly Instant[],
  pageClass: PageClass,
): Instant {
  if (pageClass === "normal" && quietHours && inWindow(team.timezone, now, quietHours))
    return nextTimeOfDay(team.timezone, now, quietHours.to);
  return (recent.at(-team.rules.pagesPerMinute) ?? Number.NEGATIVE_INFINITY) + MINUTE;
}

/** What the owner may be paged about now, and when the first of the rest may go. Each sender of SOS has its own limit. */
function dueNow(desk: Desk, owner: Owner, paging: Paging): { due: OwedPage[]; releaseAt: Instant | undefined } {
  const { records, team, now } = desk;
  const { owedPages } = records;
  const { handle } = owner;
  const { recentSos = [] } = paging;
  let releaseAt: Instant | undefined;
  let held = 0;
  for (const { sender, at } of recentSos) {
    const count = owedPages.count(owedPagesOf.sender(handle, sender));
    if (count > 0) releaseAt = soonest(releaseAt, at + team.rules.sosPageEvery);
    held += count;
  }
  const sos = owedPagesOf.class(handle, "sos");
  const isFree = (owed: OwedPage): boolean => !recentSos.some(({ sender }) => sender === owed.sender);
  let due = owedPages.count(sos) > held ? owedPages.list(sos).filter(isFree) : [];
  // The rest goes with an SOS, or a steady stream of those would use up the pages a minute for good.
  const recent = due.length > 0 ? [] : paging.recent;
  for (const pageClass of ["urgent", "normal"] as const) {
    const group = owedPagesOf.class(handle, pageClass);
    if (owedPages.count(group) === 0) continue;
    const at = notBefore(desk, owner, recent, pageClass);
    if (at > now) releaseAt = soonest(releaseAt, at);
    else due = due.concat(owedPages.list(group));
  }
  return { due, releaseAt };
}

/** Sends one page, and gives the incidents that it names. */
function send(desk: Desk, owner: Owner, items: readonly PageItem[]): readonly Incident[] {
  const { handle } = owner;
  const { incidents, text } = composePage(desk, items);
  const ids = incidents.map(({ id }) => id);
  const about = [...new Set([...ids, ...incidents.flatMap(({ tasks }) => tasks)])];
  const { id } = recordPage(desk, incidents);
  write(desk, { to: [handle], about, text: plain(text) });
  // The inbox is all that such an owner has.
  if (!owner.hasPager && Object.keys(owner.accounts).length === 0) recordShown(desk, handle, [id]);
  const urgent = incidents.some((incident) => incident.urgent);
  desk.send({
    kind: "page",
    to: [handle],
    about: [...about, id],
    text: signed(text),
    route: { via: "page", owner: handle, incidents: ids, urgent, buttons: buttonsOf(id, incidents) },
  });
  return incidents;
}

/** Sends an owner, as one page, what it is owed and may go now. What the page has no room for stays owed. */
export function sendPages(desk: Desk, handle: Handle): void {
  const { records, team, now } = desk;
  const owner = team.owners.get(handle);
  const paging = recentPaging(desk, handle);
  if (!owner) {
    for (const owed of [...records.owedPages.all()]) if (owed.owner === handle) records.owedPages.remove(owed.id);
    records.paging.put(paging);
    return;
  }
  const { due, releaseAt } = dueNow(desk, owner, paging);
  const items = due.flatMap((owed): PageItem[] => {
    const incident = records.incidents.open(owed.incident);
    if (!incident) records.owedPages.remove(owed.id);
    if (!incident) return [];
    const urgent = incident.urgent && owed.class !== "normal";
    const repeat = isShownTo(handle, incident);
    return [{ incident: urgent === incident.urgent ? incident : { ...incident, urgent }, note: owed.note, repeat }];
  });
  if (items.length === 0) return void records.paging.put({ ...paging, releaseAt });

  const sent = send(desk, owner, items);
  for (const { id } of sent) records.owedPages.remove(owedId(handle, id));
  const senders = new Set(sent.flatMap((incident) => sosSenderOf(incident) ?? []));
  records.paging.put({
    id: handle,
    recent: [...paging.recent, now],
    recentSos: [...(paging.recentSos ?? []), ...[...senders].map((sender) => ({ sender, at: now }))],
    releaseAt: soonest(releaseAt, sent.length < items.length && now + Math.min(MINUTE, team.rules.sosPageEvery)),
  });
}
