import { joinList, pluralize, timeOf } from "../context/formatting.ts";
import { idsOfKind } from "../core/ids.ts";
import { isRefusal, type Refusal, refuse } from "../core/refusal.ts";
import { isSilenced } from "../incidents/add-fault.ts";
import { findAlike } from "../incidents/alike.ts";
import { acknowledgeIncident, snoozeIncident } from "../incidents/lifecycle.ts";
import { detailsOf } from "../incidents/page-text.ts";
import { queuePageInPerson } from "../incidents/paging.ts";
import { findPage, isShownTo, revisionOf } from "../incidents/shown-pages.ts";
import { type Incident, incidentGroup } from "../records/incident.ts";
import { giveRuling, needsVerdict } from "../rulings/rulings.ts";
import { SECOND } from "../time/duration.ts";
import { rulingWarning } from "../visibility/ruling-warning.ts";
import { type CommandContext, type CommandOf, type CommandResult, type FromPage, impliedId } from "./command.ts";
import { askWhichIncident } from "./which-one.ts";

/** Some platforms give whole seconds, and their clocks differ a little from ours. */
const TIMESTAMP_PRECISION = 2 * SECOND;
/** A page without an id was sent by version 0.1, which listed at most this many incidents in a page. */
const MOST_NAMED_WITHOUT_ID = 12;

const summarizeIds = (ids: readonly string[]): string =>
  ids.length > 5 ? pluralize(ids.length, "incident") : joinList(ids);

/** A press of a page's button or link counts as a reply to that page. */
function withPage(context: CommandContext, { page }: FromPage): CommandContext {
  if (page === undefined) return context;
  const named = Object.keys(findPage(context.ctx, [page])?.revisions ?? {});
  return { ...context, implied: [...named, page], pressed: true };
}

export function findNamedIncident(
  context: CommandContext,
  given: string | undefined,
  askWhich: () => Refusal,
): Incident | Refusal {
  const id = given ?? impliedId(context, "incident");
  if (id === undefined) return askWhich();
  return context.ctx.records.incidents.get(id) ?? refuse("not-found", `There is no incident ${id}.`);
}

function findUnresolved(
  context: CommandContext,
  given: string | undefined,
  usage: string,
  fits: (incident: Incident) => boolean = ({ approval }) => !approval,
): Incident | Refusal {
  const incident = findNamedIncident(context, given, () => askWhichIncident(context, usage, fits));
  if (isRefusal(incident) || !incident.resolved) return incident;
  return refuse("conflict", `${incident.id} is already resolved: ${incident.resolved.how}.`);
}

/** Whether the page that the command answers, or else some page to its owner, showed the incident as it now stands. */
function wasShown({ ctx, by, implied, pressed, writtenAt = ctx.now }: CommandContext, incident: Incident): boolean {
  const revision = revisionOf(incident);
  const answered = findPage(ctx, implied)?.revisions[incident.id];
  if (answered !== undefined) return answered === revision;
  if (pressed) return revision === 0;
  const quotedIds = idsOfKind(implied, "incident");
  const inReply = quotedIds.includes(incident.id) && quotedIds.length <= MOST_NAMED_WITHOUT_ID;
  // A command that was delayed by an outage must not cover pages that were sent after it was written.
  const { at = 0 } = incident.shown?.[by] ?? {};
  const inTime = at <= writtenAt + TIMESTAMP_PRECISION || at > ctx.now;
  return (isShownTo(by, incident) && inTime) || (inReply && revision === 0);
}

/** Changes none of these incidents. Queues a page about each that the owner has not seen, and returns the answer. */
function leaveUnseen({ ctx, by }: CommandContext, incidents: readonly Incident[]): string {
  for (const incident of incidents) {
    const shown = incident.shown?.[by];
    if (isShownTo(by, incident) || incident.status !== "open" || incident.snoozedUntil !== undefined) continue;
    queuePageInPerson(ctx, incident, [by], shown === undefined ? undefined : "with more since your last page");
  }
  const ids = summarizeIds(incidents.map(({ id }) => id));
  const [is, it] = incidents.length > 1 ? ["are", "them"] : ["is", "it"];
  return `${ids} ${is} unchanged, since what you answered had not shown all of ${it}. Answer the newest page about ${it}.`;
}

const describeNews = ({ ctx }: CommandContext, incident: Incident): string =>
  [`${incident.id} had more than your last page showed: ${incident.summary}`, ...detailsOf(ctx, incident)].join("\n");

/** For a command that names its incidents: lines that show what was added to them since the last page. */
function unseenNews(context: CommandContext, incidents: readonly Incident[]): string[] {
  const grown = incidents.filter((incident) => revisionOf(incident) > 0 && !wasShown(context, incident));
  return grown.map((incident) => `\n${describeNews(context, incident)}`);
}

/**
 * Refuses a command that would stop the escalation of a fault that its owner has not been shown. The refusal shows the
 * fault, so the same command works when it is repeated, even for an owner whom no page reaches.
 */
function refuseUnseenUrgent(context: CommandContext, incidents: readonly Incident[]): Refusal | undefined {
  const { ctx, by } = context;
  const isUnseen = (incident: Incident): boolean =>
    revisionOf(incident) > 0 && !wasShown(context, incident) && !wasShown({ ...context, implied: [] }, incident);
  const unseen = incidents.filter((incident) => incident.urgent && !isSilenced(incident) && isUnseen(incident));
  if (unseen.length === 0) return undefined;
  for (const incident of unseen.filter((each) => !isShownTo(by, each))) {
    const shown = { ...incident.shown, [by]: { revision: revisionOf(incident), at: ctx.now } };
    queuePageInPerson(ctx, { ...incident, shown }, [by], "with more since your last page");
  }
  const news = unseen.map((incident) => describeNews(context, incident));
  return refuse("conflict", ["Nothing has changed. Read this, and then answer again.", ...news].join("\n"));
}

/** The incidents that an acknowledgement means: those listed, those of the page that it answers, all, or the only one. */
function incidentsToAck(context: CommandContext, { incidents }: CommandOf<"ack">): Incident[] | Refusal {
  const { ctx, by, implied } = context;
  const mine = (): Incident[] =>
    ctx.records.incidents
      .list(incidentGroup.all)
      .filter(({ status, paged }) => status === "open" && paged.includes(by));
  if (isRefusal(incidents)) return incidents;
  if (incidents === "all") return mine();
  const ids = incidents ?? idsOfKind(implied, "incident").filter((id) => ctx.records.incidents.getOpen(id));
  if (!incidents && ids.length === 0 && idsOfKind(implied, "page").length > 0) return [];
  const waiting = !incidents && implied.length === 0 ? mine() : [];
  if (waiting.length === 1) return waiting;
  const isOpen = ({ status }: Incident): boolean => status === "open";
  const found = (ids.length > 0 ? ids : [undefined]).map((id) => findUnresolved(context, id, "/ack <id>", isOpen));
  return found.find(isRefusal) ?? (found as Incident[]);
}

export function ackCommand(given: CommandContext, command: CommandOf<"ack">): CommandResult {
  const context = withPage(given, command);
  const found = incidentsToAck(context, command);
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
  const typed = !context.pressed && Array.isArray(command.incidents) && command.incidents.length > 0;
  const refusal = typed ? refuseUnseenUrgent(context, open) : undefined;
  if (refusal) return refusal;
  const covered = new Set(open.filter((incident) => typed || wasShown(context, incident)));
  const unseen = open.filter((incident) => !covered.has(incident));
  const more = unseen.length > 0 ? [leaveUnseen(context, unseen)] : unseenNews(context, open);
  if (covered.size === 0) return { text: more };
  for (const incident of covered) acknowledgeIncident(context.ctx, incident, context.by, context.cause);
  const changed = [...covered].map(({ id }) => id);
  const request = [...covered].find(({ approval }) => approval);
  if (request) more.push(`\n${needsVerdict(request.id)}`);
  const text = [`Acknowledged ${summarizeIds(changed)}.${unseen.length > 0 ? " " : ""}`, ...more];
  return { text, changed, mustBeRead: more.length > 0 };
}

export function resolveCommand(given: CommandContext, command: CommandOf<"resolve">): CommandResult {
  const context = withPage(given, command);
  const incident = findUnresolved(context, command.id, "/resolve <id> your ruling");
  if (isRefusal(incident)) return incident;
  if (incident.approval) return refuse("conflict", needsVerdict(incident.id));
  if (context.pressed && !wasShown(context, incident)) return { text: [leaveUnseen(context, [incident])] };
  const refusal = refuseUnseenUrgent(context, [incident]);
  if (refusal) return refusal;
  const alike = findAlike(context.ctx, incident).map(
    ({ id, summary }) => `\n${id} looks the same, and is not resolved: ${summary}. To end it too, send /resolve ${id}`,
  );
  const news = [...unseenNews(context, [incident]), ...alike];
  const ruling = giveRuling(context.ctx, incident, context.by, command.ruling, context.cause);
  const warning = ruling && rulingWarning(context.ctx, incident);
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

export function snoozeCommand(given: CommandContext, command: CommandOf<"snooze">): CommandResult {
  const context = withPage(given, command);
  const { ctx } = context;
  const incident = findUnresolved(context, command.id, "/snooze <id> 1h");
  if (isRefusal(incident)) return incident;
  if (incident.approval) return refuse("conflict", needsVerdict(incident.id));
  const span = command.duration ?? ctx.team.rules.snoozeByDefault;
  if (isRefusal(span)) return span;
  if (context.pressed && !wasShown(context, incident)) return { text: [leaveUnseen(context, [incident])] };
  const refusal = refuseUnseenUrgent(context, [incident]);
  if (refusal) return refusal;
  const news = unseenNews(context, [incident]);
  snoozeIncident(ctx, incident, ctx.now + span, context.by, context.cause);
  return {
    text: [`Snoozed ${incident.id} until ${timeOf(ctx, ctx.now + span)}.`, ...news],
    changed: [incident.id],
    mustBeRead: news.length > 0,
  };
}
