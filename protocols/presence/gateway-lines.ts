import { lastGatewayLine } from "../context/availability.ts";
import { truncate } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import type { GatewayLineKind, Team } from "../core/team.ts";
import { matchGatewayPatterns } from "../grammar/gateway-patterns.ts";
import type { ParsedMessage } from "../grammar/statement.ts";
import { hasFiles } from "../records/attachment.ts";
import type { GatewayRecord } from "../records/gateway.ts";
import type { Message } from "../records/message.ts";
import type { Instant } from "../time/instant.ts";
import { startPings } from "./pings.ts";
import { trackRepeats } from "./repeated-answers.ts";
import { recordAlive, recordRuntimeError } from "./signs-of-life.ts";

type Line = NonNullable<GatewayRecord["line"]>;

/** The kind of gateway line that a text is, by its shape or by the team's patterns. A statement is never one. */
export function gatewayLineOf(team: Team, text: string, parsed: ParsedMessage): GatewayLineKind | undefined {
  const { noise, statements } = parsed;
  if (statements.length > 0) return undefined;
  const byShape = noise === "error" || noise === "busy" || noise === "progress" ? noise : undefined;
  return (team.gatewayLines && matchGatewayPatterns(team.gatewayLines, text)) ?? byShape;
}

function recordLine(ctx: RuleContext, { from, id }: Message, line: Line): void {
  const { records, team } = ctx;
  const cause = { by: from, message: id };
  const before = lastGatewayLine(ctx, from);
  records.gateways.put({ id: from, repeats: records.gateways.getOpen(from)?.repeats ?? [], line });
  if (line.kind === "error") {
    recordRuntimeError(ctx, from, line.at, cause);
    // A single error banner may be a temporary fault.
    if (line.repeated || (before?.kind === "error" && before.message !== id))
      startPings(ctx, from, "its gateway keeps posting error banners", true, cause);
  }
  const presence = ctx.presenceOf(from);
  const { pings } = presence;
  // A new tool call shows that a run is moving, and an agent cannot answer a ping until its run ends.
  if (line.kind === "progress" && pings && line.text !== before?.text) {
    const nextAt = Math.max(pings.nextAt, line.at + team.rules.pingEvery);
    records.presence.put({ ...presence, pings: { ...pings, nextAt } });
  }
}

/**
 * Decides whether a member wrote a message or its gateway did, and records the sign of life or the gateway's line.
 * Gives the parsed message with that decision as its `noise`.
 */
export function classifyAuthor(ctx: RuleContext, message: Message, parsed: ParsedMessage): ParsedMessage {
  const { from, role, text, id } = message;
  const at = message.chat?.changedAt ?? message.at;
  // A message with a file is never noise.
  if (hasFiles(message)) {
    if (role !== "shared") recordAlive(ctx, from, at, { by: from, message: id });
    return { ...parsed, noise: null };
  }
  const known = gatewayLineOf(ctx.team, text, parsed);
  const repeat = role === "agent" && !known ? trackRepeats(ctx, message, parsed, at) : undefined;
  const kind = known ?? (repeat && "error");
  if (role === "owner" || !kind) {
    if (role !== "shared") recordAlive(ctx, from, at, { by: from, message: id });
    // A person has no gateway.
    return known && parsed.noise !== "ack" ? { ...parsed, noise: null } : parsed;
  }
  // The earlier copies of a repeated banner were taken for signs of life.
  if (repeat) ctx.records.presence.put({ ...ctx.presenceOf(from), aliveAt: repeat.aliveBefore });
  const shown = truncate(kind === "progress" ? text.slice(text.lastIndexOf("\n") + 1) : text, 400);
  if (role === "agent") recordLine(ctx, message, { kind, text: shown, message: id, at, repeated: !known });
  return { ...parsed, noise: kind, hints: [] };
}

/** Records a sign of life for a message that is not applied, unless the member's gateway wrote it. */
export function recordUnapplied(
  ctx: RuleContext,
  from: string,
  text: string,
  parsed: ParsedMessage,
  at: Instant,
): void {
  const last = lastGatewayLine(ctx, from);
  if (!gatewayLineOf(ctx.team, text, parsed) && last?.text !== truncate(text, 400)) recordAlive(ctx, from, at);
}
