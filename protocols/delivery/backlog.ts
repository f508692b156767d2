import { z } from "zod";
import { pluralize, signText } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { kindOfId } from "../core/ids.ts";
import { type Handle, memberOf } from "../core/team.ts";
import type { Text } from "../core/text.ts";
import { findIncident, openIncident, resolveIncident } from "../incidents/lifecycle.ts";
import { compareIds } from "../ledger/id-list.ts";
import type { Infer } from "../ledger/schema-fields.ts";
import { isClosed, type Task } from "../records/task.ts";
import { MINUTE } from "../time/duration.ts";
import type { QueuedMessage } from "./queued-message.ts";

/** A room has a backlog once its next message has waited this long. */
export const BACKLOG_AFTER_MS = MINUTE;
/** So few stale messages are quicker to read than to look up, and are delivered as they are. */
const MOST_STALE_DELIVERED = 5;

/** How many stale messages one line stands for, and the lowest and highest of their tasks. */
export const backlogSummarySchema = z.object({ messages: z.int(), from: z.string(), to: z.string() });
export type BacklogSummary = Infer<typeof backlogSummarySchema>;

export interface BacklogMessage extends QueuedMessage {
  /** The ids of the messages that it relays. */
  readonly relays: readonly string[];
  /** Some of it may have been posted already, so it must go out whole. */
  readonly started: boolean;
}

/**
 * The messages that wait for one room on `platform`, oldest first, and that nobody there needs: each is only about
 * closed tasks. A cancellation is needed by whoever may have seen the handoff, and a result by whoever has no inbox.
 */
function findStale<B extends BacklogMessage>(ctx: RuleContext, platform: string, backlog: readonly B[]): B[] {
  const { records, team } = ctx;
  const candidates = backlog.filter(
    ({ kind, about, started }) =>
      !started &&
      (kind === "relay" || kind === "notice" || kind === "mirror") &&
      about.length > 0 &&
      about.every((id) => kindOfId(id) === "task" && !records.tasks.getOpen(id)),
  );
  records.tasks.getAll([...new Set(candidates.flatMap(({ about }) => about))]);
  const neverHandedOver = new Set<string>();
  return candidates.filter(({ about, to, relays }) => {
    const tasks = records.tasks.getAll(about).filter((task) => task !== undefined && isClosed(task.status)) as Task[];
    const readers = to.filter((handle) => memberOf(team, handle)?.accounts[platform] !== undefined);
    const isOnlyOffer = (task: Task): boolean => task.passedBy === undefined && relays.includes(task.message ?? "");
    const canDoWithout = (reader: Handle, task: Task): boolean =>
      isOnlyOffer(task) ||
      neverHandedOver.has(`${task.id} ${reader}`) ||
      (task.status === "done" && memberOf(team, reader)?.hasToken === true);
    if (!readers.every((reader) => tasks.every((task) => canDoWithout(reader, task)))) return false;
    for (const task of tasks.filter(isOnlyOffer))
      for (const reader of readers) neverHandedOver.add(`${task.id} ${reader}`);
    return true;
  });
}

/** Which of a room's backlog to leave out, and the line that replaces them and an `earlier` line that still waits. */
export function summarizeBacklog<B extends BacklogMessage>(
  ctx: RuleContext,
  platform: string,
  backlog: readonly B[],
  earlier: BacklogSummary | undefined,
): { readonly stale: readonly B[]; readonly summary: BacklogSummary; readonly text: Text } | undefined {
  const stale = findStale(ctx, platform, backlog);
  if (stale.length <= (earlier ? 0 : MOST_STALE_DELIVERED)) return undefined;
  const ids = [...stale.flatMap(({ about }) => about), ...(earlier ? [earlier.from, earlier.to] : [])].sort(compareIds);
  const count = stale.reduce((sum, { relays }) => sum + Math.max(1, relays.length), 0);
  const summary = { messages: count + (earlier?.messages ?? 0), from: ids[0] ?? "", to: ids.at(-1) ?? "" };
  const tasks = summary.from === summary.to ? summary.from : `between ${summary.from} and ${summary.to}`;
  ctx.journal(platform, "delivery.summarised", `left out ${pluralize(count, "delayed message")} about closed tasks`);
  const text = `Left out here: ${summary.messages} delayed messages about tasks that have since closed (${tasks}). They need nothing from you, and the dashboard has them.`;
  return { stale, summary, text: signText([text]) };
}

/** Whether a message goes ahead of the rest of a backlog: it is about a handoff that awaits a response. */
export function goesFirst({ records }: RuleContext, { kind, about }: QueuedMessage): boolean {
  return (kind === "relay" || kind === "notice") && about.some((id) => records.tasks.getOpen(id)?.awaiting);
}

const OVERFLOW = "outbox overflow";

/** Pages the owners, once, that more is waiting for `place` than the outbox keeps in memory. */
export function reportOverflow(ctx: RuleContext, place: string, limit: number): void {
  if (findIncident(ctx, OVERFLOW)) return;
  openIncident(ctx, {
    kind: "platform",
    cause: OVERFLOW,
    summary: `More than ${limit} messages for ${place} have not been delivered`,
    details: ["Nothing is lost: the rest wait in the store. The list of undeliverable messages gives the cause."],
    parties: [],
  });
}

export function endOverflow(ctx: RuleContext): void {
  const incident = findIncident(ctx, OVERFLOW);
  if (incident) resolveIncident(ctx, incident, { how: "the undelivered messages are back under the limit" });
}
