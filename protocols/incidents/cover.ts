import { coverChainOf, standInFor } from "../context/cover-chain.ts";
import { joinList, timeOf, timeSpan } from "../context/formatting.ts";
import type { Cause, RuleContext } from "../context/rule-context.ts";
import type { Handle } from "../core/team.ts";
import type { Text } from "../core/text.ts";
import { sendNotice } from "../notifications/notices.ts";
import type { Cover } from "../records/cover.ts";
import { type Incident, incidentGroup } from "../records/incident.ts";
import type { Instant } from "../time/instant.ts";
import { isSilenced } from "./add-fault.ts";
import { ownersPagedFor } from "./owners.ts";
import { dropHeldPage, queuePage } from "./paging.ts";
import { isShownTo } from "./shown-pages.ts";

const MOST_NAMED = 10;

/** The unresolved incidents of this owner, and of those for whom this owner covers. */
function incidentsOf(ctx: RuleContext, owner: Handle): Incident[] {
  const isTheirs = (each: Handle): boolean => coverChainOf(ctx, each).includes(owner);
  return ctx.records.incidents.list(incidentGroup.all).filter(({ owners }) => owners.some(isTheirs));
}

/**
 * Call after an owner's cover has changed. Pages whoever now stands in about the owner's unanswered incidents, in place
 * of `previous`. Returns a sentence that names all the unresolved ones.
 */
function moveIncidents(ctx: RuleContext, owner: Handle, previous: Handle, remark: string): string {
  const incidents = incidentsOf(ctx, owner);
  const next = standInFor(ctx, owner);
  for (const incident of incidents) {
    const isStillTheirs = ownersPagedFor(ctx, incident.owners).includes(previous);
    const held = isStillTheirs ? undefined : dropHeldPage(ctx, incident, previous);
    if (held || (!isSilenced(incident) && !isShownTo(next, incident))) queuePage(ctx, held ?? incident, [next], remark);
  }
  const ids = incidents.slice(0, MOST_NAMED).map(({ id }) => id);
  if (incidents.length > ids.length) ids.push(`${incidents.length - ids.length} more`);
  return ids.length > 0 ? ` Not yet resolved: ${joinList(ids)}.` : "";
}

function tellOwners(ctx: RuleContext, to: readonly Handle[], text: Text, { by }: Cause): void {
  const others = to.filter((handle) => handle !== by);
  sendNotice(ctx, { kind: "notice", to: others, about: [], text, room: ctx.team.defaultRoom, wake: "none" });
}

/** Starts or replaces an owner's cover, and tells the colleagues concerned. The caller has refused a cycle. */
export function startCover(ctx: RuleContext, owner: Handle, colleague: Handle, until: Instant, cause: Cause): void {
  const before = coverChainOf(ctx, owner);
  const previous = standInFor(ctx, owner);
  ctx.records.covers.put({ id: owner, colleague, since: ctx.now, until });
  ctx.records.boardStale = "pressing";
  ctx.journal(owner, "cover.started", `${colleague} covers for ${owner} until ${timeOf(ctx, until)}`, cause);
  const unresolved = moveIncidents(ctx, owner, previous, `as cover for ${owner}`);
  const after = coverChainOf(ctx, owner);
  const effect = `Pages and approvals for ${owner} now go to ${standInFor(ctx, owner)}.`;
  const text = [`${colleague} covers for ${owner} until `, timeSpan(ctx, until), `. ${effect}${unresolved}`];
  tellOwners(ctx, after, text, cause);
  const released = before.filter((handle) => !after.includes(handle));
  tellOwners(ctx, released, [`You no longer cover for ${owner}. ${colleague} does.`], cause);
}

/** Ends a cover, gives the incidents back, and tells both sides. Returns the words that they were told. */
export function endCover(ctx: RuleContext, { id: owner, colleague }: Cover, why: string, cause: Cause = {}): string {
  const before = coverChainOf(ctx, owner);
  const previous = standInFor(ctx, owner);
  ctx.records.covers.remove(owner);
  ctx.records.boardStale = "pressing";
  const ended = `${colleague} no longer covers for ${owner}: ${why}`;
  ctx.journal(owner, "cover.ended", ended, cause);
  const back = ctx.team.owners.has(owner)
    ? ` ${owner} is paged again.${moveIncidents(ctx, owner, previous, `back from ${colleague}`)}`
    : "";
  const text = `${ended}.${back}`;
  tellOwners(ctx, before, [text], cause);
  return text;
}

export function onCoverDeadline(ctx: RuleContext, cover: Cover): void {
  endCover(ctx, cover, "the time is over");
}

/** Ends each cover in which either side is no longer an owner. */
export function endCoversOfFormerOwners(ctx: RuleContext): void {
  for (const cover of [...ctx.records.covers.all()]) {
    const gone = [cover.id, cover.colleague].find((handle) => !ctx.team.owners.has(handle));
    if (gone) endCover(ctx, cover, `${gone} has left the roster`);
  }
}
