import { openIncident } from "../incidents/lifecycle.ts";
import { settle } from "../incidents/rulings.ts";
import { compareIds } from "../ledger/id-list.ts";
import type { Turn } from "../messages/turn.ts";
import { type Handle, ownersOf } from "../team.ts";
import { HOUR, MINUTE } from "../time/duration.ts";
import { labelled, listed } from "../words.ts";
import { type Novelty, noveltyOf, speaksToReader } from "./novelty.ts";
import type { Exchange } from "./talk.ts";

/** One agent's messages count only this many times running, since a monologue is no loop. */
const LONGEST_RUN = 3;
/** Talk that names nobody answers the last speaker only if it follows this soon. */
const ANSWERS_WITHIN = 10 * MINUTE;
/** After this long without a word between two agents, their count starts again. */
const FORGOTTEN_AFTER = 4 * HOUR;
/** What a message adds to the count. News lowers it and does not clear it, since a loop has some new words too. */
const WEIGHT: Record<Novelty, number> = { nothing: 1, little: 0.5, some: -1, much: -2 };
const ROUTINE = new Set(["standup", "report", "away", "sos"]);

const pairOf = (a: Handle, b: Handle): [Handle, Handle] => (a < b ? [a, b] : [b, a]);

function end(turn: Turn, exchange: Exchange, how: string): void {
  const { desk } = turn;
  const incident = desk.records.incidents.open(exchange.incident ?? "");
  if (incident) settle(desk, incident, { how }, turn.cause);
  else desk.records.exchanges.remove(exchange.id);
}

/** Whom talk that names nobody is for: the last other speaker in the room, unless it is a report to the room. */
function listener({ desk, by, message, reading, at }: Turn): Handle[] {
  if (message.room === null) return [];
  const floor = desk.records.floors.open(message.room);
  const speakers = floor && at - floor.at <= ANSWERS_WITHIN ? floor.speakers : [];
  const other = speakers.filter((handle) => handle !== by.handle).slice(0, 1);
  // Heartbeats are said to nobody.
  if (reading.noise === "silence") return [];
  desk.records.floors.put({ id: message.room, speakers: [by.handle, ...other], at });
  const speaksToOne = reading.noise === "ack" || speaksToReader(message.text);
  return speaksToOne && !reading.everyone ? other : [];
}

/**
 * Counts the message towards a loop with each agent that it is for, or clears the count where it is an owner's word or
 * real progress. Gives those of them for which the breaker has tripped, and whether that is all that it is for.
 * A message is counted only while it is `fresh`, and not again for an edit.
 */
export function watchForLoops(
  turn: Turn,
  named: readonly Handle[],
  fresh: boolean,
): { stopped: readonly Handle[]; all: boolean } {
  const { desk, by, message, reading } = turn;
  const { exchanges } = desk.records;
  const none = { stopped: [], all: false };
  if (by.role === "owner") {
    const concerned = [...exchanges.all()]
      .filter(({ room, pair }) => fresh && (room === message.room || pair.some((each) => named.includes(each))))
      .sort((a, b) => compareIds(a.id, b.id));
    for (const exchange of concerned) end(turn, exchange, `${by.handle} stepped in`);
    return none;
  }
  if (turn.progress) {
    for (const exchange of exchanges.list(by.handle)) end(turn, exchange, `${by.handle} made progress`);
    return none;
  }
  // A gateway line is not the agent speaking.
  if (reading.noise === "error" || reading.noise === "busy" || reading.noise === "progress") return none;
  // A thread has a cap of its own.
  if (message.thread !== undefined || reading.statements.some(({ type }) => ROUTINE.has(type))) return none;
  const implied = listener(turn);
  const peers = named.length > 0 ? named.filter((handle) => desk.team.agents.has(handle)) : implied;
  const stopped = peers.filter((peer) =>
    fresh ? count(turn, peer) : exchanges.open(pairOf(by.handle, peer).join(" "))?.incident,
  );
  return { stopped, all: stopped.length > 0 && stopped.length === Math.max(named.length, peers.length) };
}

function count({ desk, by, message, reading, cause, link, at }: Turn, peer: Handle): boolean {
  const { records, team } = desk;
  const pair = pairOf(by.handle, peer);
  const id = pair.join(" ");
  const stored = records.exchanges.open(id);
  if (stored?.incident) return true;
  const before = stored && at - (stored.at ?? at) <= FORGOTTEN_AFTER ? stored : undefined;
  const run = before?.last === by.handle ? before.run + 1 : 1;
  const { novelty, seen } = noveltyOf(reading.noise ? "" : message.text, before?.seen ?? []);
  const weight = run > LONGEST_RUN ? Math.min(0, WEIGHT[novelty]) : WEIGHT[novelty];
  const total = Math.max(1, (before?.count ?? 0) + weight);
  const exchange = { id, pair, count: total, last: by.handle, run, room: message.room, seen, at };
  if (exchange.count < team.rules.loopMessages) {
    records.exchanges.put(exchange);
    return false;
  }
  const summary = `${listed(pair)} are going round in circles: ${Math.floor(total)} messages to each other with nothing new`;
  const details = [
    ...labelled({ [`Last word, from ${by.handle}`]: message.text }),
    "Watchbill has stopped waking and relaying for the pair. It cannot stop them posting in the chat.",
  ];
  const report = {
    cause: `loop ${id}`,
    summary,
    details,
    parties: pair,
    owners: ownersOf(team, pair),
    room: message.room ?? undefined,
    link,
  };
  records.exchanges.put({ ...exchange, incident: openIncident(desk, { kind: "loop", ...report }, cause).id });
  return true;
}
