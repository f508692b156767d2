import { lastGatewayLine } from "../context/availability.ts";
import { truncate } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { connectedRunnerOf } from "../context/runner-state.ts";
import { fingerprintOf } from "../core/fingerprint.ts";
import type { GatewayLineKind, Handle, Team } from "../core/team.ts";
import { saysQuotaIsSpent } from "../grammar/error-banners.ts";
import { matchGatewayPatterns } from "../grammar/gateway-patterns.ts";
import type { ParsedMessage } from "../grammar/statement.ts";
import { wordsIn } from "../grammar/words.ts";
import { hasFiles } from "../records/attachment.ts";
import type { GatewayRecord } from "../records/gateway.ts";
import type { Message } from "../records/message.ts";
import { recordToolProgress } from "../task-statements/progress.ts";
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

const MOST_CALLS_KEPT = 8;

function saveLine({ records }: RuleContext, from: Handle, line: Line, calls?: readonly string[]): void {
  records.gateways.put({ id: from, repeats: records.gateways.getOpen(from)?.repeats ?? [], line, calls });
}

function recordBanner(ctx: RuleContext, { from, id, noise }: Message, line: Line): void {
  const cause = { by: from, message: id };
  const before = lastGatewayLine(ctx, from);
  saveLine(ctx, from, line);
  recordRuntimeError(ctx, from, line.at, cause);
  // A single error banner may be a temporary fault. But the placeholder that it replaces may have ended the pings.
  if (line.repeated || (before?.kind === "error" && before.message !== id))
    startPings(ctx, from, "its gateway keeps posting error banners", true, cause);
  else if (saysQuotaIsSpent(line.text) || noise === "silence")
    startPings(ctx, from, "its gateway posted an error banner", true, cause);
}

/** A new tool call shows that a run is moving. An agent cannot answer a ping, or give news, until its run ends. */
function recordToolCall(ctx: RuleContext, { from, id }: Message, line: Line): void {
  const { records, team } = ctx;
  const earlier = records.gateways.getOpen(from)?.calls ?? [];
  const call = fingerprintOf(line.text);
  saveLine(ctx, from, line, [...earlier.filter((each) => each !== call), call].slice(-MOST_CALLS_KEPT));
  if (!earlier.includes(call)) recordToolProgress(ctx, from, line.text, { by: from, message: id });
  const presence = ctx.presenceOf(from);
  const { pings } = presence;
  if (!pings || earlier.at(-1) === call) return;
  const nextAt = Math.max(pings.nextAt, line.at + team.rules.pingEvery);
  records.presence.put({ ...presence, pings: { ...pings, nextAt } });
}

/** Whether a message is only a placeholder such as "…", from a gateway whose last line was an error. */
function isPlaceholderAfterError(ctx: RuleContext, { from, text }: Message, { noise }: ParsedMessage): boolean {
  return (
    noise === "silence" && lastGatewayLine(ctx, from)?.kind === "error" && wordsIn(text).every((word) => word === from)
  );
}

/**
 * Decides whether a member wrote a message or its gateway did, and records the sign of life or the gateway's line.
 * Gives the parsed message with that decision as its `noise`.
 */
export function classifyAuthor(ctx: RuleContext, message: Message, parsed: ParsedMessage): ParsedMessage {
  const { from, role, text, id } = message;
  const at = message.chat?.changedAt ?? message.at;
  const cause = { by: from, message: id };
  // A message with a file is never noise.
  if (hasFiles(message)) {
    if (role !== "shared") recordAlive(ctx, from, at, cause);
    return { ...parsed, noise: null };
  }
  const known = gatewayLineOf(ctx.team, text, parsed);
  // A runner knows whether a turn succeeded, so its agent's repeated answers are real ones.
  const repeat =
    role === "agent" && !known && !connectedRunnerOf(ctx, from) ? trackRepeats(ctx, message, parsed, at) : undefined;
  const kind = known ?? (repeat && "error");
  if (role === "owner" || !kind) {
    if (role !== "shared" && !isPlaceholderAfterError(ctx, message, parsed)) recordAlive(ctx, from, at, cause);
    // A person has no gateway.
    return known && parsed.noise !== "ack" ? { ...parsed, noise: null } : parsed;
  }
  // The earlier copies of a repeated answer were taken for signs of life.
  if (repeat) ctx.records.presence.put({ ...ctx.presenceOf(from), aliveAt: repeat.aliveBefore });
  const shown = truncate(kind === "progress" ? text.slice(text.lastIndexOf("\n") + 1) : text, 400);
  const line = { kind, text: shown, message: id, at, repeated: !known };
  if (repeat && !repeat.isBanner) {
    // A terse agent can answer the ping in other words, and a gateway cannot.
    saveLine(ctx, from, line);
    startPings(ctx, from, "it keeps giving the same answer", true, cause);
    return parsed;
  }
  if (role === "agent") {
    if (kind === "error") recordBanner(ctx, message, line);
    else if (kind === "progress") recordToolCall(ctx, message, line);
    else saveLine(ctx, from, line, ctx.records.gateways.getOpen(from)?.calls);
  }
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
