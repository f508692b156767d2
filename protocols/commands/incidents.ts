import { joinList, pluralize, quote, timeOf } from "../context/formatting.ts";
import { idsIn } from "../context/member-names.ts";
import { isRefusal, type Refusal, refuse } from "../core/refusal.ts";
import { acknowledgeIncident, snoozeIncident } from "../incidents/lifecycle.ts";
import { detailsOf } from "../incidents/page-text.ts";
import { queuePage } from "../incidents/paging.ts";
import { findPage, isPageId, isShownTo, revisionOf } from "../incidents/shown-pages.ts";
import { type Incident, incidentGroup } from "../records/incident.ts";
import { giveRuling } from "../rulings/rulings.ts";
import { DAY, parseDuration, SECOND } from "../time/duration.ts";
import { rulingWarning } from "../visibility/ruling-warning.ts";
import { type Command, type CommandResult, targetOf } from "./command.ts";

const LONGEST_SNOOZE = 30 * DAY;
/** Some platforms give whole seconds, and their clocks differ a little from ours. */
const TIMESTAMP_PRECISION = 2 * SECOND;
/** A page that has no id is from version 0.1, which named no more than this many of its incidents. */
const MOST_NAMED_WITHOUT_ID = 12;

const summarizeIds = (ids: readonly string[]): string =>
  ids.length > 5 ? pluralize(ids.length, "incident") : joinList(ids);

/** A command that ends in a page's id is a button's, and counts as a reply to that page. */
function withPage(command: Command): Command {
  const words = command.rest.split(" ");
  const id = words.pop() ?? "";
  if (!isPageId(id) || words.length > 1) return command;
  const named = Object.keys(findPage(command.ctx, [id])?.revisions ?? {});
  return { ...command, rest: words.join(" "), implied: [...named, id], pressed: true };
}

function findUnresolved({ ctx }: Command, id: string | undefined, example: string): Incident | Refusal {
  if (id === undefined) return refuse("invalid", `Say which incident, as in ${example}.`);
  const incident = ctx.records.incidents.get(id);
  if (!incident) return refuse("not-found", `There is no incident ${id}.`);
  return incident.resolved ? refuse("conflict", `${id} is already resolved: ${incident.resolved.how}.`) : incident;
}

/** Whether the page that the command answers, or else some page to its owner, showed the incident as it now stands. */
function wasShown({ ctx, by, implied, pressed, writtenAt = ctx.now }: Command, incident: Incident): boolean {
  const revision = revisionOf(incident);
  const answered = findPage(ctx, implied)?.revisions[incident.id];
  if (answered !== undefined) return answered === revision;
  if (pressed) return revision === 0;
  const quotedIds = implied.filter((id) => id.startsWith("I"));
  const inReply = quotedIds.includes(incident.id) && quotedIds.length <= MOST_NAMED_WITHOUT_ID;
  // A command that an outage held up must not cover the pages that came meanwhile.
  const { at = 0 } = incident.shown?.[by] ?? {};
  const inTime = at <= writtenAt + TIMESTAMP_PRECISION || at > ctx.now;
  return (isShownTo(by, incident) && inTime) || (inReply && revision === 0);
}

/** Leaves the incidents as they are, sees to it that the owner is paged about them, and says so. */
function leaveUnseen({ ctx, by }: Command, incidents: readonly Incident[]): string {
  for (const incident of incidents) {
    const shown = incident.shown?.[by];
    if (isShownTo(by, incident) || incident.status !== "open" || incident.snoozedUntil !== undefined) continue;
    queuePage(ctx, incident, [by], shown === undefined ? undefined : "with more since your last page");
  }
  const ids = summarizeIds(incidents.map(({ id }) => id));
  const [is, it] = incidents.length > 1 ? ["are", "them"] : ["is", "it"];
  return `${ids} ${is} unchanged, since what you answered had not shown all of ${it}. Answer the newest page about ${it}.`;
}

/** An owner who types an id has the last word. The answer then shows what has joined the incident since their last page. */
function unseenNews(command: Command, incidents: readonly Incident[]): string[] {
  const grown = incidents.filter((incident) => revisionOf(incident) > 0 && !wasShown(command, incident));
  return grown.map((incident) =>
    [
      `\n${incident.id} had more than your last page showed: ${incident.summary}`,
      ...detailsOf(command.ctx, incident),
    ].join("\n"),
  );
}

/** The incidents that an acknowledgement means: those listed, those of the page that it answers, all, or the only one. */
function incidentsToAck(command: Command): Incident[] | Refusal {
  const { ctx, by, rest, implied } = command;
  const mine = (): Incident[] =>
    ctx.records.incidents
      .list(incidentGroup.all)
      .filter(({ status, paged }) => status === "open" && paged.includes(by));
  if (/^I\d+-I?\d+$/i.test(rest))
    return refuse("invalid", "Nothing has changed: a range may hold incidents that you were not shown. Send /ack all.");
  if (rest.toLowerCase() === "all") return mine();
  const listedIds = rest
    ? idsIn(rest, "I")
    : implied.filter((id) => id.startsWith("I") && ctx.records.incidents.getOpen(id));
  if (listedIds.length === 0 && !rest && implied.some(isPageId)) return [];
  const only = listedIds.length === 0 && !rest && implied.length === 0 ? mine() : [];
  const ids = listedIds.length > 0 ? listedIds : [only.length === 1 ? only[0]?.id : targetOf(command, "I").id];
  const found = ids.map((id) => findUnresolved(command, id, "/ack I1"));
  return found.find(isRefusal) ?? (found as Incident[]);
}

export function ackCommand(given: Command): CommandResult {
  const command = withPage(given);
  const found = incidentsToAck(command);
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
  const typed = !command.pressed && idsIn(command.rest, "I").length > 0;
  const covered = new Set(open.filter((incident) => typed || wasShown(command, incident)));
  const unseen = open.filter((incident) => !covered.has(incident));
  const more = unseen.length > 0 ? [leaveUnseen(command, unseen)] : unseenNews(command, open);
  if (covered.size === 0) return { text: more };
  for (const incident of covered) acknowledgeIncident(command.ctx, incident, command.by, command.cause);
  const changed = [...covered].map(({ id }) => id);
  const text = [`Acknowledged ${summarizeIds(changed)}.${unseen.length > 0 ? " " : ""}`, ...more];
  return { text, changed, mustBeRead: more.length > 0 };
}

export function resolveCommand(given: Command): CommandResult {
  const command = withPage(given);
  const { id, words } = targetOf(command, "I");
  const incident = findUnresolved(command, id, "/resolve I1 your ruling");
  if (isRefusal(incident)) return incident;
  if (command.pressed && !wasShown(command, incident)) return { text: [leaveUnseen(command, [incident])] };
  const news = unseenNews(command, [incident]);
  const ruling = giveRuling(command.ctx, incident, command.by, words, command.cause);
  const warning = ruling && rulingWarning(command.ctx, incident);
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

export function snoozeCommand(given: Command): CommandResult {
  const command = withPage(given);
  const { ctx } = command;
  const { id, words } = targetOf(command, "I");
  const incident = findUnresolved(command, id, "/snooze I1 1h");
  if (isRefusal(incident)) return incident;
  const span = words ? parseDuration(words.replace(/^for\s+/i, "")) : ctx.team.rules.snoozeByDefault;
  if (!span || span > LONGEST_SNOOZE)
    return refuse("invalid", `${quote(words, 40)} is not a duration of up to 30 days. Write one such as 30m or 2h.`);
  if (command.pressed && !wasShown(command, incident)) return { text: [leaveUnseen(command, [incident])] };
  const news = unseenNews(command, [incident]);
  snoozeIncident(ctx, incident, ctx.now + span, command.by, command.cause);
  return {
    text: [`Snoozed ${incident.id} until ${timeOf(ctx, ctx.now + span)}.`, ...news],
    changed: [incident.id],
    mustBeRead: news.length > 0,
  };
}
