import type { Desk } from "../desk.ts";
import { addFault } from "../incidents/joining.ts";
import { incidentFor, openIncident, resolveIncident } from "../incidents/lifecycle.ts";
import { compareIds } from "../ledger/id-list.ts";
import { type Handle, ownersOf } from "../team.ts";
import { HOUR } from "../time/duration.ts";
import { countOf, KINDS, type Limit, limitWords, settingOf } from "./counts.ts";

const CAUSE = "limit";
/** A limit is over once its count is down to this share of it, so that a count at the edge does not page again and again. */
const OVER_AT = 0.9;
/** After an owner resolves the incident, a limit that still refuses work pages again no sooner than this. */
const PAGES_AGAIN_AFTER = HOUR;
const MOST_LINES = 10;

const idOf = ({ kind, member }: Limit): string => (member === undefined ? kind : `${kind} ${member}`);

function incidentWords(desk: Desk, first: Limit): { summary: string; details: string[] } {
  const others = [...desk.records.reachedLimits.all()]
    .filter(({ id }) => id !== idOf(first))
    .sort((a, b) => compareIds(a.id, b.id))
    .slice(0, MOST_LINES);
  return {
    summary: limitWords(desk, first),
    details: [
      `${KINDS[first.kind].cure}.`,
      ...others.map((limit) => `Also: ${limitWords(desk, limit)}.`),
      ...(first.kind === "tasks" ? ["To cancel many tasks, give their range, as in /cancel T10-T900."] : []),
      `Check for agents that are stuck in a loop. If the work is real, raise rules.${settingOf(first)}.`,
    ],
  };
}

/** Tells the owners that a limit has been reached. All limits share one incident. */
export function reportLimit(desk: Desk, limit: Limit, sender?: Handle): void {
  const { records, team, now } = desk;
  const id = idOf(limit);
  const known = records.reachedLimits.open(id);
  const incident = incidentFor(desk, CAUSE);
  if (known && (incident || now - known.at < PAGES_AGAIN_AFTER)) return;
  records.reachedLimits.put({ id, ...limit, at: now });
  const words = incidentWords(desk, limit);
  const party = limit.member ?? sender;
  const parties = party === undefined ? [] : [party];
  const owners = ownersOf(team, limit.member === undefined ? [] : parties);
  if (!incident) return void openIncident(desk, { kind: "limit", cause: CAUSE, ...words, parties, owners });
  desk.note(incident.id, "incident.joined", words.summary);
  addFault(desk, { ...incident, ...words }, { parties, owners });
}

/** Reports each agent's inbox that has filled up, and ends the incident once every count is well below its limit. */
export function reviewLimits(desk: Desk): void {
  const { records, team } = desk;
  const { reachedLimits } = records;
  for (const member of [...records.mailQueues.all()].map(({ id }) => id).sort()) {
    const limit = { kind: "mail", member } as const;
    const isFull = countOf(desk, limit) >= team.rules.unreadPerInbox;
    if (isFull && team.agents.has(member) && !reachedLimits.open(idOf(limit))) reportLimit(desk, limit);
  }
  if (reachedLimits.size === 0) return;
  const all = [...reachedLimits.all()].sort((a, b) => compareIds(a.id, b.id));
  const over = all.filter((limit) => countOf(desk, limit) <= OVER_AT * team.rules[settingOf(limit)]);
  if (over.length === 0) return;
  for (const { id } of over) reachedLimits.remove(id);
  const incident = incidentFor(desk, CAUSE);
  const left = all.find((limit) => !over.includes(limit));
  if (incident && left) records.incidents.put({ ...incident, ...incidentWords(desk, left) });
  else if (incident) resolveIncident(desk, incident, { how: "open work is below its limits again" });
}
