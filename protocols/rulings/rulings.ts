import { joinList, quote, quoteWhole, timeOf } from "../context/formatting.ts";
import { idsIn } from "../context/member-names.ts";
import type { MessageContext } from "../context/message-context.ts";
import type { Cause, RuleContext } from "../context/rule-context.ts";
import { type Handle, workRoomOf } from "../core/team.ts";
import { bold } from "../core/text.ts";
import { resolveIncident } from "../incidents/lifecycle.ts";
import { writeRulingNote } from "../notes/referee-notes.ts";
import { postToMirror } from "../notifications/mirror.ts";
import { sendNotice } from "../notifications/notices.ts";
import { type Incident, incidentGroup, type Ruling } from "../records/incident.ts";
import { addresseesOf } from "../records/task.ts";
import { threadSubject } from "../records/thread.ts";
import { topicGroup } from "../records/topic.ts";
import { saveTask } from "../tasks/lifecycle.ts";
import { asUnparked } from "../tasks/parking.ts";
import { isPrivate, readersOf } from "../visibility/readers.ts";
import { addNewsToThread } from "./thread-news.ts";
import { asRestartedThread } from "./thread-restart.ts";

type Resolution = Parameters<typeof resolveIncident>[2];

/** Resolves an incident, and releases what waited on it: parked tasks, a thread, a dispute, a stopped pair. */
export function resolveAndRelease(ctx: RuleContext, incident: Incident, end: Resolution, cause: Cause): void {
  const { records, now } = ctx;
  resolveIncident(ctx, incident, end, cause);
  for (const task of incident.tasks.flatMap((id) => records.tasks.getOpen(id) ?? [])) {
    if (!task.parked || records.incidents.count(incidentGroup.contesting(task.id)) > 0) continue;
    saveTask(ctx, asUnparked(ctx, task), "task.unparked", `unparked, since ${incident.id} is resolved`, cause);
  }
  const thread = incident.thread === undefined ? undefined : records.threads.getOpen(incident.thread);
  if (thread?.incident === incident.id) {
    records.threads.put(asRestartedThread(ctx, thread));
    ctx.journal(
      threadSubject(thread.id),
      "thread.restarted",
      `no longer waits, since ${incident.id} is resolved`,
      cause,
    );
  }
  for (const topic of records.topics.list(topicGroup.incident(incident.id)))
    records.topics.put({ ...topic, closedAt: now });
  for (const loop of records.loopCounts.list(incident.parties[0] ?? "")) {
    if (loop.incident === incident.id) records.loopCounts.remove(loop.id);
  }
}

export function saveRuling(ctx: RuleContext, ruling: Omit<Ruling, "id" | "at">, cause: Cause): Ruling {
  const stored = ctx.records.rulings.put({ id: ctx.records.nextId("R"), at: ctx.now, ...ruling });
  const detail = `given by ${ruling.by}${ruling.incident ? ` on ${ruling.incident}` : ""}`;
  ctx.journal(stored.id, "ruling.given", detail, cause);
  writeRulingNote(ctx, stored);
  return stored;
}

/** Describes an incident without quoting it. An agent's words must not appear in a message that has an owner's authority. */
function describeIncident(ctx: RuleContext, { kind, raised, parties, tasks, openedAt }: Incident): string {
  const what = kind === "sos" ? "SOS" : kind === "escalation" ? kind : `${kind} incident`;
  const who = raised ? ` from ${raised.by}` : parties.length > 0 ? ` that involves ${joinList(parties)}` : "";
  return `the ${what}${who}${tasks.length > 0 ? ` about ${joinList(tasks)}` : ""}, opened at ${timeOf(ctx, openedAt)}`;
}

/** The agents that an incident involves, and those that hold its tasks. */
export function agentsOf({ records, team }: RuleContext, { tasks, parties }: Incident): Handle[] {
  const holders = tasks.flatMap((task) => records.tasks.getOpen(task) ?? []).flatMap(addresseesOf);
  return [...new Set([...parties, ...holders])].filter((handle) => team.agents.has(handle));
}

/** What an owner is told who treats a request for approval like any other incident. */
export const needsVerdict = (id: string): string =>
  `${id} is a request for approval, and is not approved. Answer it with /approve ${id} or /deny ${id}.`;

interface RulingOptions {
  /** The owner wrote it in a thread, so it is an entry already. */
  readonly isEntry?: boolean;
  /** The entry wakes those whom it is addressed to, so the notice wakes nobody. */
  readonly isAddressed?: boolean;
}

/** An owner resolves an incident. The text, if any, is the ruling, and every party gets it in the owner's name. */
export function giveRuling(
  ctx: RuleContext,
  incident: Incident,
  by: Handle,
  text: string,
  cause: Cause,
  { isEntry, isAddressed }: RulingOptions = {},
): Ruling | undefined {
  const { records, team } = ctx;
  const { id, tasks } = incident;
  const parties = agentsOf(ctx, incident);
  const matter = readersOf(ctx, id);
  const readers = matter && [...new Set([...matter, ...parties])];
  const ruling = text ? saveRuling(ctx, { by, text, incident: id, tasks, parties, readers }, cause) : undefined;
  const parked = tasks.filter((task) => records.tasks.getOpen(task)?.parked);
  const how = ruling ? `ruling ${ruling.id} by ${by}: ${quote(text, 600)}` : `by ${by}`;
  resolveAndRelease(ctx, incident, { how, by, ruling: ruling?.id }, cause);
  // With no ruling, the parties are told only if one of them raised the incident, or it is an escalation.
  if (!ruling && !incident.raised && incident.kind !== "escalation") return undefined;
  const freed = parked.filter((task) => !records.tasks.getOpen(task)?.parked);
  const news = [
    ruling
      ? `Ruling ${ruling.id} on ${id}, from the owner ${by}: ${quoteWhole(text)}`
      : `The owner ${by} has closed ${id}, with no ruling. Continue your work.`,
    freed.length > 0 ? `\nWork on ${joinList(freed)} can go on.` : "",
    `\nIt settles ${describeIncident(ctx, incident)}.`,
  ].join("");
  const about = [id, ...tasks, ...(ruling ? [ruling.id] : [])];
  const message = sendNotice(ctx, {
    kind: "notice",
    to: parties,
    about,
    text: [news],
    room: workRoomOf(team, incident.room),
    wake: isAddressed ? "none" : incident.urgent && ruling ? "urgent" : "normal",
    owner: { handle: by, text: news },
  });
  if (!isEntry) addNewsToThread(ctx, incident, { by, text: news, about, message });
  return ruling;
}

/** Stores an owner's DECISION as a ruling that belongs to no incident. */
export function giveDecisionRuling(incoming: MessageContext, text: string, parties: readonly Handle[]): string {
  const { ctx, by } = incoming;
  const readers = isPrivate(incoming.message) ? parties : undefined;
  const { id } = saveRuling(ctx, { by: by.handle, text, tasks: idsIn(text, "T"), parties, readers }, incoming.cause);
  postToMirror(ctx, "decisions", () => ({
    text: [bold(`Ruling ${id}`), ` · from the owner ${by.handle}: ${quote(text, 600)}`],
    about: [id],
    link: incoming.link,
  }));
  for (const party of parties) incoming.addRecipient(party, "normal");
  incoming.changed(id, "done");
  return id;
}
