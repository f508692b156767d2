import { type Incident, incidentsOf } from "../incidents/incident.ts";
import { acknowledge, snooze } from "../incidents/lifecycle.ts";
import { detailsOf } from "../incidents/page-text.ts";
import { page } from "../incidents/paging.ts";
import { rule } from "../incidents/rulings.ts";
import { isPageId, isShownTo, pageAmong, revisionOf } from "../incidents/shown.ts";
import { idsIn } from "../names.ts";
import { isRefusal, type Refusal, refuse } from "../refusal.ts";
import { DAY, readDuration, SECOND } from "../time/duration.ts";
import { rulingWarning } from "../visibility/ruling-warning.ts";
import { counted, listed, quoted, timeOf } from "../words.ts";
import { type Order, type Outcome, targetOf } from "./order.ts";

const LONGEST_SNOOZE = 30 * DAY;
/** Some platforms give whole seconds, and their clocks differ a little from ours. */
const TIMESTAMP_PRECISION = 2 * SECOND;
/** A page that has no id is from version 0.1, which named no more than this many of its incidents. */
const MOST_NAMED_WITHOUT_ID = 12;

const inBrief = (ids: readonly string[]): string => (ids.length > 5 ? counted(ids.length, "incident") : listed(ids));

/** A command that ends in a page's id is a button's, and counts as a reply to that page. */
function withPage(order: Order): Order {
  const words = order.rest.split(" ");
  const id = words.pop() ?? "";
  if (!isPageId(id) || words.length > 1) return order;
  const named = Object.keys(pageAmong(order.desk, [id])?.revisions ?? {});
  return { ...order, rest: words.join(" "), implied: [...named, id], pressed: true };
}

function unresolved({ desk }: Order, id: string | undefined, example: string): Incident | Refusal {
  if (id === undefined) return refuse("invalid", `Say which incident, as in ${example}.`);
  const incident = desk.records.incidents.get(id);
  if (!incident) return refuse("not-found", `There is no incident ${id}.`);
  return incident.resolved ? refuse("conflict", `${id} is already resolved: ${incident.resolved.how}.`) : incident;
}

/** Whether the page that the command answers, or else some page to its owner, showed the incident as it now stands. */
function wasShown({ desk, by, implied, pressed, writtenAt = desk.now }: Order, incident: Incident): boolean {
  const revision = revisionOf(incident);
  const answered = pageAmong(desk, implied)?.revisions[incident.id];
  if (answered !== undefined) return answered === revision;
  if (pressed) return revision === 0;
  const quotedIds = implied.filter((id) => id.startsWith("I"));
  const inReply = quotedIds.includes(incident.id) && quotedIds.length <= MOST_NAMED_WITHOUT_ID;
  // A command that an outage held up must not cover the pages that came meanwhile.
  const { at = 0 } = incident.shown?.[by] ?? {};
  const inTime = at <= writtenAt + TIMESTAMP_PRECISION || at > desk.now;
  return (isShownTo(by, incident) && inTime) || (inReply && revision === 0);
}

/** Leaves the incidents as they are, sees to it that the owner is paged about them, and says so. */
function leaveUnseen({ desk, by }: Order, incidents: readonly Incident[]): string {
  for (const incident of incidents) {
    const shown = incident.shown?.[by];
    if (isShownTo(by, incident) || incident.status !== "open" || incident.snoozedUntil !== undefined) continue;
    page(desk, incident, [by], shown === undefined ? undefined : "with more since your last page");
  }
  const ids = inBrief(incidents.map(({ id }) => id));
  const [is, it] = incidents.length > 1 ? ["are", "them"] : ["is", "it"];
  return `${ids} ${is} unchanged, since what you answered had not shown all of ${it}. Answer the newest page about ${it}.`;
}

/** An owner who types an id has the last word. The answer then shows what has joined the incident since their last page. */
function unseenNews(order: Order, incidents: readonly Incident[]): string[] {
  const grown = incidents.filter((incident) => revisionOf(incident) > 0 && !wasShown(order, incident));
  return grown.map((incident) =>
    [
      `\n${incident.id} had more than your last page showed: ${incident.summary}`,
      ...detailsOf(order.desk, incident),
    ].join("\n"),
  );
}

/** The incidents that an acknowledgement means: those listed, those of the page that it answers, all, or the only one. */
function acknowledged(order: Order): Incident[] | Refusal {
  const { desk, by, rest, implied } = order;
  const mine = (): Incident[] =>
    desk.records.incidents.list(incidentsOf.all).filter(({ status, paged }) => status === "open" && paged.includes(by));
  if (/^I\d+-I?\d+$/i.test(rest))
    return refuse("invalid", "Nothing has changed: a range may hold incidents that you were not shown. Send /ack all.");
  if (rest.toLowerCase() === "all") return mine();
  const listedIds = rest
    ? idsIn(rest, "I")
    : implied.filter((id) => id.startsWith("I") && desk.records.incidents.open(id));
  if (listedIds.length === 0 && !rest && implied.some(isPageId)) return [];
  const only = listedIds.length === 0 && !rest && implied.length === 0 ? mine() : [];
  const ids = listedIds.length > 0 ? listedIds : [only.length === 1 ? only[0]?.id : targetOf(order, "I").id];
  const found = ids.map((id) => unresolved(order, id, "/ack I1"));
  return found.find(isRefusal) ?? (found as Incident[]);
}

export function ack(given: Order): Outcome {
  const order = withPage(given);
  const found = acknowledged(order);
  if (isRefusal(found)) return found;
  const open = found.filter(({ status }) => status === "open");
  const [first] = found;
  if (open.length === 0)
    return {
      text: [
        first
          ? `${first.id} was already acknowledged by ${first.acknowledged?.by}.`
          : "Nothing is waiting for you to acknowledge.",
      ],
    };
  const typed = !order.pressed && idsIn(order.rest, "I").length > 0;
  const covered = new Set(open.filter((incident) => typed || wasShown(order, incident)));
  const unseen = open.filter((incident) => !covered.has(incident));
  const more = unseen.length > 0 ? [leaveUnseen(order, unseen)] : unseenNews(order, open);
  if (covered.size === 0) return { text: more };
  for (const incident of covered) acknowledge(order.desk, incident, order.by, order.cause);
  const changed = [...covered].map(({ id }) => id);
  const text = [`Acknowledged ${inBrief(changed)}.${unseen.length > 0 ? " " : ""}`, ...more];
  return { text, changed, mustBeRead: more.length > 0 };
}

export function resolve(given: Order): Outcome {
  const order = withPage(given);
  const { id, words } = targetOf(order, "I");
  const incident = unresolved(order, id, "/resolve I1 your ruling");
  if (isRefusal(incident)) return incident;
  if (order.pressed && !wasShown(order, incident)) return { text: [leaveUnseen(order, [incident])] };
  const news = unseenNews(order, [incident]);
  const ruling = rule(order.desk, incident, order.by, words, order.cause);
  const warning = ruling && rulingWarning(order.desk, incident);
  return {
    text: [
      `Resolved ${incident.id}${ruling ? ` with ruling ${ruling.id}` : ""}.`,
      warning ? ` ${warning}` : "",
      ...news,
    ],
    changed: ruling ? [incident.id, ruling.id] : [incident.id],
    mustBeRead: news.length > 0 || warning !== undefined,
  };
}

export function snoozeFor(given: Order): Outcome {
  const order = withPage(given);
  const { desk } = order;
  const { id, words } = targetOf(order, "I");
  const incident = unresolved(order, id, "/snooze I1 1h");
  if (isRefusal(incident)) return incident;
  const span = words ? readDuration(words.replace(/^for\s+/i, "")) : desk.team.rules.snoozeByDefault;
  if (!span || span > LONGEST_SNOOZE)
    return refuse("invalid", `${quoted(words, 40)} is not a duration of up to 30 days. Write one such as 30m or 2h.`);
  if (order.pressed && !wasShown(order, incident)) return { text: [leaveUnseen(order, [incident])] };
  const news = unseenNews(order, [incident]);
  snooze(desk, incident, desk.now + span, order.by, order.cause);
  return {
    text: [`Snoozed ${incident.id} until ${timeOf(desk, desk.now + span)}.`, ...news],
    changed: [incident.id],
    mustBeRead: news.length > 0,
  };
}
