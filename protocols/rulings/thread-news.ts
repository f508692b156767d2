import type { RuleContext } from "../context/rule-context.ts";
import type { Handle } from "../core/team.ts";
import type { Incident } from "../records/incident.ts";
import type { Thread } from "../records/thread.ts";
import { mayReadIncident } from "../visibility/readers.ts";

/** An incident's first entry names the message that raised it. One with more entries than this is rare. */
const MOST_ENTRIES = 500;

/** The open thread that the incident stopped or was raised in, if all its members may read the incident. */
function findThread(ctx: RuleContext, incident: Incident): Thread | undefined {
  const { threads, journal, messages } = ctx.records;
  if (incident.thread !== undefined) return threads.getOpen(incident.thread);
  const raisedIn = incident.readers && journal.lastClosed(`${incident.id}/`, MOST_ENTRIES)[0]?.message;
  const thread = threads.getOpen((raisedIn && messages.get(raisedIn)?.thread) ?? "");
  return thread?.members.every((member) => mayReadIncident(ctx, member, incident)) ? thread : undefined;
}

interface OwnerNews {
  readonly by: Handle;
  readonly text: string;
  readonly about: string[];
  /** The message that brought it to inboxes, if any did. */
  readonly message: string | undefined;
}

/** Makes an owner's word on an incident the next entry of the incident's thread, if it has one. */
export function addNewsToThread(ctx: RuleContext, incident: Incident, { by, text, about, message }: OwnerNews): void {
  const { records, now } = ctx;
  const thread = findThread(ctx, incident);
  if (!thread) return;
  const id = message ?? records.nextId("M");
  const entry = message === undefined ? undefined : records.messages.get(id);
  const unsent = { id, from: by, role: "owner", room: null, at: now, to: [], about, text } as const;
  records.messages.put({ ...(entry ?? unsent), thread: thread.id });
  const { length } = records.threads.put({ ...thread, length: thread.length + 1, lastAt: now });
  records.threadEntries.put({ id: `${thread.id}/${length}`, message: id, at: now });
}
