import type { Desk } from "../desk.ts";
import { matchGatewayPatterns } from "../grammar/gateway-patterns.ts";
import type { GatewayLine } from "../grammar/gateway-shapes.ts";
import type { Reading } from "../grammar/statement.ts";
import type { Message } from "../messages/message.ts";
import type { Instant, Team } from "../team.ts";
import { clipped } from "../words.ts";
import { firstPing } from "./down.ts";
import { type GatewayRecord, lastGatewayLine } from "./gateway-record.ts";
import { signOfLife, signOfTrouble } from "./life.ts";
import { trackRepeats } from "./repeated-answers.ts";

type Line = NonNullable<GatewayRecord["line"]>;

/** The kind of gateway line that a text is, by its shape or by the team's patterns. A statement is never one. */
export function gatewayLineOf(team: Team, text: string, { noise, statements }: Reading): GatewayLine | undefined {
  if (statements.length > 0) return undefined;
  const byShape = noise === "error" || noise === "busy" || noise === "progress" ? noise : undefined;
  return (team.gatewayLines && matchGatewayPatterns(team.gatewayLines, text)) ?? byShape;
}

function recordLine(desk: Desk, { from, id }: Message, line: Line): void {
  const { records, team } = desk;
  const cause = { by: from, message: id };
  const before = lastGatewayLine(desk, from);
  records.gateways.put({ id: from, repeats: records.gateways.open(from)?.repeats ?? [], line });
  if (line.kind === "error") {
    signOfTrouble(desk, from, line.at, cause);
    // One banner may be a passing fault.
    if (line.repeated || (before?.kind === "error" && before.message !== id))
      firstPing(desk, from, "its gateway keeps posting error banners", true, cause);
  }
  const presence = desk.presence(from);
  const { pings } = presence;
  // A new tool call shows that a run is moving, and an agent cannot answer a ping until its run ends.
  if (line.kind === "progress" && pings && line.text !== before?.text) {
    const nextAt = Math.max(pings.nextAt, line.at + team.rules.pingEvery);
    records.presence.put({ ...presence, pings: { ...pings, nextAt } });
  }
}

/**
 * Decides whether a member wrote a message or its gateway did, and records the sign of life or the gateway's line.
 * Gives the reading with that decision as its `noise`.
 */
export function judgeAuthor(desk: Desk, message: Message, reading: Reading): Reading {
  const { from, role, text, id } = message;
  const at = message.chat?.changedAt ?? message.at;
  const known = gatewayLineOf(desk.team, text, reading);
  const repeat = role === "agent" && !known ? trackRepeats(desk, message, reading, at) : undefined;
  const kind = known ?? (repeat && "error");
  if (role === "owner" || !kind) {
    if (role !== "shared") signOfLife(desk, from, at, { by: from, message: id });
    // A person has no gateway.
    return known && reading.noise !== "ack" ? { ...reading, noise: null } : reading;
  }
  // The earlier copies of a repeated banner were taken for signs of life.
  if (repeat) desk.records.presence.put({ ...desk.presence(from), aliveAt: repeat.aliveBefore });
  const shown = clipped(kind === "progress" ? text.slice(text.lastIndexOf("\n") + 1) : text, 400);
  if (role === "agent") recordLine(desk, message, { kind, text: shown, message: id, at, repeated: !known });
  return { ...reading, noise: kind, hints: [] };
}

/** Records a sign of life for a message that is not applied, unless the member's gateway wrote it. */
export function noteUnapplied(desk: Desk, from: string, text: string, reading: Reading, at: Instant): void {
  const last = lastGatewayLine(desk, from);
  if (!gatewayLineOf(desk.team, text, reading) && last?.text !== clipped(text, 400)) signOfLife(desk, from, at);
}
