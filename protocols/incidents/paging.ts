import { write } from "../conversations/postbox.ts";
import type { Desk } from "../desk.ts";
import { soonest } from "../ledger/ledger.ts";
import type { Handle, Instant, Owner } from "../team.ts";
import { type Button, bold, code, joined, plain, type Text } from "../text.ts";
import { inWindow, nextTimeOfDay } from "../time/calendar.ts";
import { MINUTE } from "../time/duration.ts";
import { andMore, listed, signed, sourceLink } from "../words.ts";
import type { Incident, OwedPage, PageClass, Paging } from "./incident.ts";

const MOST_LINES = 12;
const MOST_BUTTONS = 3;
const CLASSES: readonly PageClass[] = ["sos", "urgent", "normal"];

const owedId = (owner: Handle, incident: string): string => `${owner}/${incident}`;

/** Queues a page to each of these owners. It goes when the batch ends, or when quiet hours and flood limits allow. */
export function page(desk: Desk, incident: Incident, owners: readonly Handle[], note?: string): Incident {
  const pageClass = incident.kind === "sos" ? "sos" : incident.urgent ? "urgent" : "normal";
  for (const owner of owners) {
    desk.records.owedPages.put({
      id: owedId(owner, incident.id),
      owner,
      incident: incident.id,
      class: pageClass,
      note,
    });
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
  if (paging && desk.records.owedPages.count(`${owner} sos`) === 0)
    desk.records.paging.put({ ...paging, lastSosAt: undefined });
}

function notBefore({ team, now }: Desk, owner: Owner, paging: Paging, pageClass: PageClass): Instant {
  if (pageClass === "sos") return paging.lastSosAt === undefined ? now : paging.lastSosAt + team.rules.sosPageEvery;
  const { quietHours } = owner;
  if (pageClass === "normal" && quietHours && inWindow(team.timezone, now, quietHours)) {
    return nextTimeOfDay(team.timezone, now, quietHours.to);
  }
  return (paging.recent.at(-team.rules.pagesPerMinute) ?? Number.NEGATIVE_INFINITY) + MINUTE;
}

/** Sends an owner, as one page, all that it is owed and that may go now. */
export function sendPages(desk: Desk, handle: Handle): void {
  const { records, now } = desk;
  const owner = desk.team.owners.get(handle);
  const paging = records.paging.open(handle) ?? { id: handle, recent: [] };
  let going: OwedPage[] = [];
  let releaseAt: Instant | undefined;
  for (const pageClass of CLASSES) {
    const group = `${handle} ${pageClass}`;
    if (records.owedPages.count(group) === 0) continue;
    const at = owner ? notBefore(desk, owner, paging, pageClass) : now;
    if (at > now) releaseAt = soonest(releaseAt, at);
    else going = going.concat(records.owedPages.list(group));
  }
  for (const { id } of going) records.owedPages.remove(id);
  const pages = going.flatMap(({ incident: id, note }) => {
    const incident = records.incidents.open(id);
    return owner && incident ? [{ incident, note }] : [];
  });
  records.paging.put({
    id: handle,
    releaseAt,
    recent: pages.length > 0 ? [...paging.recent.filter((at) => at > now - MINUTE), now] : paging.recent,
    lastSosAt: going[0]?.class === "sos" ? now : paging.lastSosAt,
  });
  if (pages.length === 0) return;

  const incidents = pages.map(({ incident }) => incident);
  const ids = incidents.map(({ id }) => id);
  const about = [...new Set([...ids, ...incidents.flatMap(({ tasks }) => tasks)])];
  const text = pages.length === 1 && pages[0] ? single(desk, pages[0]) : merged(pages);
  write(desk, { to: [handle], about, text: plain(text) });
  const urgent = incidents.some((incident) => incident.urgent);
  desk.send({
    kind: "page",
    to: [handle],
    about,
    text: signed(text),
    route: { via: "page", owner: handle, incidents: ids, urgent, buttons: buttons(ids) },
  });
}

/** `note` leads, since a phone's preview shows only the start, and a second page must not read like the first. */
export function headline({ id, urgent, summary }: Incident, note?: string): Text {
  return [bold(`${urgent ? "Urgent " : ""}${id}${note ? `, ${note}` : ""}`), ` · ${summary}`];
}

interface Going {
  readonly incident: Incident;
  readonly note: string | undefined;
}

function single({ team }: Desk, { incident, note }: Going): Text {
  const hearers = incident.parties.filter((party) => team.agents.has(party));
  const goes = hearers.length > 0 ? `, and goes to ${listed(hearers)}` : "";
  const howTo = `${incident.kind === "escalation" ? "Reply with your ruling. It" : "A reply"} resolves this${goes}`;
  const details = incident.details.map((line) => [line]);
  return joined([headline(incident, note), ...details, [howTo, ...sourceLink(incident.link)]], "\n");
}

function merged(pages: readonly Going[]): Text {
  const incidents = pages.map(({ incident }) => incident);
  const urgent = incidents.filter((incident) => incident.urgent).length;
  const shown = pages.slice(0, MOST_LINES);
  // A few incidents still fit with their details, which are what an owner rules on.
  const detail = (incident: Incident): Text[] =>
    shown.length > MOST_BUTTONS ? [] : incident.details.map((line) => [`  ${line}`]);
  return joined(
    [
      [bold(`${incidents.length} incidents need you${urgent > 0 ? `, ${urgent} urgent` : ""}`)],
      ...shown.flatMap(({ incident, note }) => [headline(incident, note), ...detail(incident)]),
      ...andMore(incidents.length, shown.length),
      ["Rule on one with ", code(`/resolve ${incidents[0]?.id} your ruling`)],
    ],
    "\n",
  );
}

function buttons(ids: readonly string[]): Button[] {
  if (ids.length === 1) {
    return [
      { label: "Acknowledge", command: `/ack ${ids[0]}` },
      { label: "Snooze", command: `/snooze ${ids[0]}` },
      { label: "Resolve", command: `/resolve ${ids[0]}` },
    ];
  }
  if (ids.length <= MOST_BUTTONS) return ids.map((id) => ({ label: `Acknowledge ${id}`, command: `/ack ${id}` }));
  const numbers = ids.map((id) => Number(id.slice(1))).sort((a, b) => a - b);
  return [{ label: `Acknowledge all ${ids.length}`, command: `/ack I${numbers[0]}-I${numbers.at(-1)}` }];
}
