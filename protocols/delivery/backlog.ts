import { z } from "zod";
import type { Desk } from "../desk.ts";
import { incidentFor, openIncident, resolveIncident } from "../incidents/lifecycle.ts";
import type { Infer } from "../ledger/fields.ts";
import { compareIds } from "../ledger/id-list.ts";
import { isClosed, type Task } from "../tasks/task.ts";
import { type Handle, member } from "../team.ts";
import type { Text } from "../text.ts";
import { MINUTE } from "../time/duration.ts";
import { counted, signed } from "../words.ts";
import { isTaskId } from "./order.ts";
import type { Queued } from "./queued.ts";

/** A room has a backlog once its next message has waited this long. */
export const BACKLOG_AFTER_MS = MINUTE;
/** So few stale messages are quicker to read than to look up, and are delivered as they are. */
const MOST_STALE_DELIVERED = 5;

/** How many stale messages one line stands for, and the lowest and highest of their tasks. */
export const summarySchema = z.object({ messages: z.int(), from: z.string(), to: z.string() });
export type Summary = Infer<typeof summarySchema>;

export interface Backlogged extends Queued {
  /** The ids of the messages that it relays. */
  readonly relays: readonly string[];
  /** Some of it may have been posted already, so it must go out whole. */
  readonly started: boolean;
}

/**
 * The messages that wait for one room on `platform`, oldest first, and that nobody there needs: each is only about
 * closed tasks. A cancellation is needed by whoever may have seen the handoff, and a result by whoever has no inbox.
 */
function staleAmong<B extends Backlogged>(desk: Desk, platform: string, backlog: readonly B[]): B[] {
  const { records, team } = desk;
  const candidates = backlog.filter(
    ({ kind, about, started }) =>
      !started &&
      (kind === "relay" || kind === "notice" || kind === "mirror") &&
      about.length > 0 &&
      about.every((id) => isTaskId(id) && !records.tasks.open(id)),
  );
  records.tasks.getAll([...new Set(candidates.flatMap(({ about }) => about))]);
  const neverHandedOver = new Set<string>();
  return candidates.filter(({ about, to, relays }) => {
    const tasks = records.tasks.getAll(about).filter((task) => task !== undefined && isClosed(task.status)) as Task[];
    const readers = to.filter((handle) => member(team, handle)?.accounts[platform] !== undefined);
    const isOnlyOffer = (task: Task): boolean => task.passedBy === undefined && relays.includes(task.message ?? "");
    const canDoWithout = (reader: Handle, task: Task): boolean =>
      isOnlyOffer(task) ||
      neverHandedOver.has(`${task.id} ${reader}`) ||
      (task.status === "done" && member(team, reader)?.hasToken === true);
    if (!readers.every((reader) => tasks.every((task) => canDoWithout(reader, task)))) return false;
    for (const task of tasks.filter(isOnlyOffer))
      for (const reader of readers) neverHandedOver.add(`${task.id} ${reader}`);
    return true;
  });
}

/** Which of a room's backlog to leave out, and the line that replaces them and an `earlier` line that still waits. */
export function summarise<B extends Backlogged>(
  desk: Desk,
  platform: string,
  backlog: readonly B[],
  earlier: Summary | undefined,
): { readonly stale: readonly B[]; readonly summary: Summary; readonly text: Text } | undefined {
  const stale = staleAmong(desk, platform, backlog);
  if (stale.length <= (earlier ? 0 : MOST_STALE_DELIVERED)) return undefined;
  const ids = [...stale.flatMap(({ about }) => about), ...(earlier ? [earlier.from, earlier.to] : [])].sort(compareIds);
  const count = stale.reduce((sum, { relays }) => sum + Math.max(1, relays.length), 0);
  const summary = { messages: count + (earlier?.messages ?? 0), from: ids[0] ?? "", to: ids.at(-1) ?? "" };
  const tasks = summary.from === summary.to ? summary.from : `between ${summary.from} and ${summary.to}`;
  desk.note(platform, "delivery.summarised", `left out ${counted(count, "delayed message")} about closed tasks`);
  const text = `Left out here: ${summary.messages} delayed messages about tasks that have since closed (${tasks}). They need nothing from you, and the dashboard has them.`;
  return { stale, summary, text: signed([text]) };
}

/** Whether a message goes ahead of the rest of a backlog: it is about a handoff that awaits a response. */
export function goesFirst({ records }: Desk, { kind, about }: Queued): boolean {
  return (kind === "relay" || kind === "notice") && about.some((id) => records.tasks.open(id)?.awaiting);
}

const OVERFLOW = "outbox overflow";

/** Pages the owners, once, that more is waiting for `place` than the outbox keeps in memory. */
export function reportOverflow(desk: Desk, place: string, limit: number): void {
  if (incidentFor(desk, OVERFLOW)) return;
  openIncident(desk, {
    kind: "platform",
    cause: OVERFLOW,
    summary: `More than ${limit} messages for ${place} have not been delivered`,
    details: ["Nothing is lost: the rest wait in the store. The list of undeliverable messages gives the cause."],
    parties: [],
    owners: [...desk.team.owners.keys()],
  });
}

export function endOverflow(desk: Desk): void {
  const incident = incidentFor(desk, OVERFLOW);
  if (incident) resolveIncident(desk, incident, { how: "the undelivered messages are back under the limit" });
}
