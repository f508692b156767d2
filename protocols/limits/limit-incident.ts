import type { RuleContext } from "../context/rule-context.ts";
import type { Handle } from "../core/team.ts";
import { addFault } from "../incidents/add-fault.ts";
import { findIncident, openIncident, resolveIncident } from "../incidents/lifecycle.ts";
import { compareIds } from "../ledger/id-list.ts";
import { HOUR } from "../time/duration.ts";
import { describeLimit, LIMIT_KINDS, type Limit, settingOf, usageOf } from "./counts.ts";

const DEDUP_KEY = "limit";
/** A limit is over once its count is down to this share of it, so that a count at the edge does not page again and again. */
const OVER_AT = 0.9;
/** After an owner resolves the incident, a limit that still refuses work pages again no sooner than this. */
const PAGES_AGAIN_AFTER = HOUR;
const MOST_LINES = 10;

const idOf = ({ kind, member }: Limit): string => (member === undefined ? kind : `${kind} ${member}`);

function incidentWords(ctx: RuleContext, first: Limit): { summary: string; details: string[] } {
  const others = [...ctx.records.reachedLimits.all()]
    .filter(({ id }) => id !== idOf(first))
    .sort((a, b) => compareIds(a.id, b.id))
    .slice(0, MOST_LINES);
  return {
    summary: describeLimit(ctx, first),
    details: [
      `${LIMIT_KINDS[first.kind].cure}.`,
      ...others.map((limit) => `Also: ${describeLimit(ctx, limit)}.`),
      ...(first.kind === "tasks" ? ["To cancel many tasks, give their range, as in /cancel T10-T900."] : []),
      `Check for agents that are stuck in a loop. If the work is real, raise rules.${settingOf(first)}.`,
    ],
  };
}

/** Tells the owners that a limit has been reached. All limits share one incident. */
export function reportLimit(ctx: RuleContext, limit: Limit, sender?: Handle): void {
  const { records, now } = ctx;
  const id = idOf(limit);
  const known = records.reachedLimits.getOpen(id);
  const incident = findIncident(ctx, DEDUP_KEY);
  if (known && (incident || now - known.at < PAGES_AGAIN_AFTER)) return;
  records.reachedLimits.put({ id, ...limit, at: now });
  const words = incidentWords(ctx, limit);
  const party = limit.member ?? sender;
  const parties = party === undefined ? [] : [party];
  const fault = { parties, responsible: limit.member === undefined ? [] : parties };
  if (!incident) return void openIncident(ctx, { kind: "limit", cause: DEDUP_KEY, ...words, ...fault });
  ctx.journal(incident.id, "incident.joined", words.summary);
  addFault(ctx, { ...incident, ...words }, fault);
}

/** Reports each agent's inbox that has filled up, and ends the incident once every count is well below its limit. */
export function checkLimits(ctx: RuleContext): void {
  const { records, team } = ctx;
  const { reachedLimits } = records;
  if (records.inboxOverflows.size + reachedLimits.size === 0) return;
  for (const member of [...records.inboxOverflows.all()].map(({ id }) => id).sort()) {
    const limit = { kind: "mail", member } as const;
    const isFull = usageOf(ctx, limit) >= team.rules.unreadPerInbox;
    if (isFull && team.agents.has(member) && !reachedLimits.getOpen(idOf(limit))) reportLimit(ctx, limit);
  }
  if (reachedLimits.size === 0) return;
  const all = [...reachedLimits.all()].sort((a, b) => compareIds(a.id, b.id));
  const over = all.filter((limit) => usageOf(ctx, limit) <= OVER_AT * team.rules[settingOf(limit)]);
  if (over.length === 0) return;
  for (const { id } of over) reachedLimits.remove(id);
  const incident = findIncident(ctx, DEDUP_KEY);
  const left = all.find((limit) => !over.includes(limit));
  if (incident && left) records.incidents.put({ ...incident, ...incidentWords(ctx, left) });
  else if (incident) resolveIncident(ctx, incident, { how: "open work is below its limits again" });
}
