import { fieldLines, joinList } from "../context/formatting.ts";
import type { MessageContext } from "../context/message-context.ts";
import type { Handle } from "../core/team.ts";
import { openIncident } from "../incidents/lifecycle.ts";
import { compareIds } from "../ledger/id-list.ts";
import { filesOf } from "../records/attachment.ts";
import type { LoopCount } from "../records/loop-count.ts";
import { resolveAndRelease } from "../rulings/rulings.ts";
import { HOUR, MINUTE } from "../time/duration.ts";
import { type Novelty, noveltyOf, speaksToReader } from "./novelty.ts";

/** Only this many messages in a row from one agent are counted, since a loop needs two agents. */
const LONGEST_RUN = 3;
/** A message that names nobody counts as an answer to the last speaker only within this time. */
const ANSWERS_WITHIN = 10 * MINUTE;
/** After this long without a word between two agents, their count starts again. */
const FORGOTTEN_AFTER = 4 * HOUR;
/** What a message adds to the count. New content lowers the count but does not reset it: a loop has some new words too. */
const WEIGHT: Record<Novelty, number> = { nothing: 1, little: 0.5, some: -1, much: -2 };
const ROUTINE = new Set(["standup", "report", "away", "sos"]);

const pairOf = (a: Handle, b: Handle): [Handle, Handle] => (a < b ? [a, b] : [b, a]);

function endLoop(incoming: MessageContext, loop: LoopCount, how: string): void {
  const { ctx } = incoming;
  const incident = ctx.records.incidents.getOpen(loop.incident ?? "");
  if (incident) resolveAndRelease(ctx, incident, { how }, incoming.cause);
  else ctx.records.loopCounts.remove(loop.id);
}

/** Whom a message that names nobody is for: the last other speaker in the room, unless it is a report to the room. */
function impliedListeners(incoming: MessageContext): Handle[] {
  const { ctx, by, message, parsed, at } = incoming;
  if (message.room === null) return [];
  const last = ctx.records.lastSpeakers.getOpen(message.room);
  const speakers = last && at - last.at <= ANSWERS_WITHIN ? last.speakers : [];
  const other = speakers.filter((handle) => handle !== by.handle).slice(0, 1);
  // A heartbeat has no recipient.
  if (parsed.noise === "silence") return [];
  ctx.records.lastSpeakers.put({ id: message.room, speakers: [by.handle, ...other], at });
  const speaksToOne = parsed.noise === "ack" || speaksToReader(incoming.text);
  return speaksToOne && !parsed.everyone ? other : [];
}

/**
 * Counts the message towards a loop with each agent that it is for. An owner's message or real progress resets the count.
 * Returns the agents whose loop with the sender has been stopped, and whether those are all of its recipients.
 * A message is counted only while it is `fresh`, and not again for an edit.
 */
export function detectLoops(
  incoming: MessageContext,
  named: readonly Handle[],
  fresh: boolean,
): { stopped: readonly Handle[]; all: boolean } {
  const { ctx, by, message, parsed } = incoming;
  const { loopCounts } = ctx.records;
  const none = { stopped: [], all: false };
  if (by.role === "owner") {
    const concerned = [...loopCounts.all()]
      .filter(({ room, pair }) => fresh && (room === message.room || pair.some((each) => named.includes(each))))
      .sort((a, b) => compareIds(a.id, b.id));
    for (const loop of concerned) endLoop(incoming, loop, `${by.handle} stepped in`);
    return none;
  }
  if (incoming.madeProgress) {
    for (const loop of loopCounts.list(by.handle)) endLoop(incoming, loop, `${by.handle} made progress`);
    return none;
  }
  // A gateway line is not the agent speaking.
  if (parsed.noise === "error" || parsed.noise === "busy" || parsed.noise === "progress") return none;
  // A thread has a cap of its own.
  if (message.thread !== undefined || parsed.statements.some(({ type }) => ROUTINE.has(type))) return none;
  const implied = impliedListeners(incoming);
  const peers = named.length > 0 ? named.filter((handle) => ctx.team.agents.has(handle)) : implied;
  const stopped = peers.filter((peer) =>
    fresh ? countMessage(incoming, peer) : loopCounts.getOpen(pairOf(by.handle, peer).join(" "))?.incident,
  );
  return { stopped, all: stopped.length > 0 && stopped.length === Math.max(named.length, peers.length) };
}

function countMessage(incoming: MessageContext, peer: Handle): boolean {
  const { ctx, by, message, parsed, cause, link, at } = incoming;
  const { records, team } = ctx;
  const pair = pairOf(by.handle, peer);
  const id = pair.join(" ");
  const stored = records.loopCounts.getOpen(id);
  if (stored?.incident) return true;
  const before = stored && at - (stored.at ?? at) <= FORGOTTEN_AFTER ? stored : undefined;
  const run = before?.last === by.handle ? before.run + 1 : 1;
  // Some gateways read each reply aloud, so a sound file is not news.
  const files = filesOf(message).flatMap(({ name, type, size }) =>
    type.startsWith("audio/") ? [] : `${name} ${size}`,
  );
  const { novelty, seen } = noveltyOf(parsed.noise ? "" : incoming.text, by.handle, before?.seen ?? [], files);
  const weight = run > LONGEST_RUN ? Math.min(0, WEIGHT[novelty]) : WEIGHT[novelty];
  const total = Math.max(1, (before?.count ?? 0) + weight);
  const loop = { id, pair, count: total, last: by.handle, run, room: message.room, seen, at };
  if (loop.count < team.rules.loopMessages) {
    records.loopCounts.put(loop);
    return false;
  }
  const summary = `${joinList(pair)} are in a loop: ${Math.floor(total)} messages to each other with nothing new`;
  const details = [
    ...fieldLines({ [`Last word, from ${by.handle}`]: message.text }),
    "Watchbill has stopped waking and relaying for the pair. It cannot stop them posting in the chat.",
  ];
  const report = { cause: `loop ${id}`, summary, details, parties: pair, room: message.room ?? undefined, link };
  records.loopCounts.put({ ...loop, incident: openIncident(ctx, { kind: "loop", ...report }, cause).id });
  return true;
}
