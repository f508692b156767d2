import { pluralize, timeOf } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { DAY } from "../time/duration.ts";
import type { Instant } from "../time/instant.ts";
import { startOfDay, wallTimeAt, weekdayOf } from "../time/zone.ts";

function mondayOf(zone: string, at: Instant): number {
  const wall = wallTimeAt(zone, at);
  return startOfDay(wall) - weekdayOf(wall) * DAY;
}

/**
 * In the first digest of a week, gives the team's figures since the last such digest, and starts them again. A week
 * with nothing but standups gets no line.
 */
export function takeWeeklyLine(ctx: RuleContext): { since: Instant; line: string } | undefined {
  const { records, team, now } = ctx;
  const latest = records.latestActivity.getOpen("team");
  if (!latest?.week || mondayOf(team.timezone, latest.week.since) === mondayOf(team.timezone, now)) return undefined;
  records.latestActivity.put({ ...latest, week: { since: now, sums: {} } });
  const { since, sums } = latest.week;
  const { done = 0, onTime = 0, late = 0, breaches = 0, stalls = 0, pages = 0, turns = 0, tokens = 0 } = sums;
  const { standupsKept = 0, standupsMissed = 0 } = sums;
  if (done + onTime + late + breaches + stalls + pages === 0) return undefined;
  const standups = standupsKept + standupsMissed;
  const figures = [
    `${pluralize(done, "task")} done`,
    onTime + late > 0 && `${onTime} of ${onTime + late} answered on time`,
    breaches > 0 && `${pluralize(breaches, "limit")} missed`,
    pluralize(stalls, "stall"),
    standups > 0 && `${standupsKept} of ${pluralize(standups, "standup")} kept`,
    pluralize(pages, "page"),
    turns > 0 && pluralize(turns, "turn"),
    tokens > 0 && `${tokens.toLocaleString("en")} tokens`,
  ];
  return { since, line: `Since ${timeOf(ctx, since)}: ${figures.filter(Boolean).join(" · ")}` };
}
