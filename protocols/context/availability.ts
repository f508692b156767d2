import { type Handle, hasAccountOn, memberOf } from "../core/team.ts";
import type { PlatformStatus } from "../records/connectivity.ts";
import type { GatewayRecord } from "../records/gateway.ts";
import { type Message, messageGroup } from "../records/message.ts";
import { WHOLE_TEAM } from "../records/pause.ts";
import { MINUTE } from "../time/duration.ts";
import type { Instant } from "../time/instant.ts";
import type { RuleContext } from "./rule-context.ts";

/** The status of each configured platform on which the member has an account. */
export function platformsOf({ team, records }: RuleContext, handle: Handle): PlatformStatus[] {
  const accounts = memberOf(team, handle)?.accounts ?? {};
  return [...records.platformStatus.all()].filter((status) => accounts[status.id] !== undefined);
}

/** Whether the agent speaks only on platforms that are unreachable. */
export function isUnreachable(ctx: RuleContext, handle: Handle): boolean {
  if (ctx.records.platformStatus.size === 0 || ctx.team.agents.get(handle)?.hasToken !== false) return false;
  const platforms = platformsOf(ctx, handle);
  return platforms.length > 0 && platforms.every((status) => status.state === "down");
}

/** Whether one of these members may have said something by `at` that is yet to be applied. */
export function mayHavePendingInput(ctx: RuleContext, handles: Iterable<Handle>, at: Instant): boolean {
  for (const handle of handles) {
    if (platformsOf(ctx, handle).some((status) => status.state === "catching-up")) return true;
    const [first] = ctx.records.messages.list(messageGroup.sender(handle), 1);
    if (first && first.at <= at) return true;
  }
  return false;
}

export function agentStateOf(ctx: RuleContext, handle: Handle): "up" | "away" | "down" {
  const { down, away } = ctx.presenceOf(handle);
  return down ? "down" : away && away.until > ctx.now ? "away" : "up";
}

/**
 * Whether a deadline that passed a while ago must wait until the platforms have caught up. All such deadlines wait
 * together, so that each person gets one message for them.
 */
export function isCatchingUp({ records, team, now }: RuleContext, due: Instant): boolean {
  if (now - due <= 2 * team.rules.settleAtMost) return false;
  const platforms = [...records.platformStatus.all()];
  if (platforms.some(({ state }) => state === "catching-up")) return true;
  const heardFrom = Math.max(
    records.standupSchedule.getOpen("team")?.upSince ?? due,
    ...platforms.map(({ state, since }) => (state === "up" ? since : now)),
  );
  const [late] = records.messages.list(messageGroup.late, 1);
  return late !== undefined && late.at <= heardFrom;
}

/** Somebody has spoken to the agent, so its next message is an answer. */
export function recordAsked({ records, now }: RuleContext, handle: Handle, isReminder = false): void {
  const record = records.gateways.getOpen(handle);
  const key = isReminder ? "remindedAt" : "askedAt";
  if (record?.repeats.length && now - (record[key] ?? 0) > MINUTE) records.gateways.put({ ...record, [key]: now });
}

/** The gateway's latest line, unless the agent has given a sign of life since. */
export function lastGatewayLine(ctx: RuleContext, handle: Handle): GatewayRecord["line"] {
  const line = ctx.records.gateways.getOpen(handle)?.line;
  return line && line.at >= (ctx.presenceOf(handle).aliveAt ?? 0) ? line : undefined;
}

export function isPaused({ records }: RuleContext, handle: string): boolean {
  return records.pauses.size > 0 && Boolean(records.pauses.getOpen(WHOLE_TEAM) ?? records.pauses.getOpen(handle));
}

/** Whether a member can read a message where it was written, with no help from Watchbill. */
export function seesOriginal({ team }: RuleContext, handle: Handle, message: Message | undefined): boolean {
  const room = message?.room ? team.rooms.get(message.room) : undefined;
  return room !== undefined && !room.mirror && hasAccountOn(team, handle, message?.chat?.platform);
}
