import { moreLine, pluralize, quote, signText, taskLabel } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { mirrorRooms } from "../core/team.ts";
import { bold, joinText, type Text } from "../core/text.ts";
import { currentDigest, EMPTY_DIGEST } from "../notifications/digest-counts.ts";
import { unreadLines } from "../notifications/unread-summary.ts";
import type { Digest } from "../records/report-state.ts";
import { type Task, taskGroup } from "../records/task.ts";
import { nextTimeOfDay } from "../time/calendar.ts";
import type { Instant } from "../time/instant.ts";
import { needsYouLines } from "./board.ts";

const MOST_LINES = 10;

function nextDigest({ team, now }: RuleContext): Instant | undefined {
  return team.digestAt === undefined ? undefined : nextTimeOfDay(team.timezone, now, team.digestAt);
}

/** Schedules the next digest from the config. One that was due while Watchbill was down is still sent. */
export function scheduleDigest(ctx: RuleContext): void {
  const digest = currentDigest(ctx);
  const owed = digest.nextAt !== undefined && digest.nextAt <= ctx.now && ctx.team.digestAt !== undefined;
  if (!owed) ctx.records.digest.put({ ...digest, nextAt: nextDigest(ctx) });
}

function section(title: string, lines: readonly Text[], total = lines.length): Text[] {
  return lines.length > 0 ? [[""], [bold(title)], ...lines, ...moreLine(total, lines.length)] : [];
}

function stuckLine(task: Task): Text {
  const why = task.status === "blocked" && task.blocked?.reason ? `: ${quote(task.blocked.reason, 80)}` : "";
  return [`• ${taskLabel(task, 60)} with ${task.assignee ?? "nobody"} is ${task.status}${why}`];
}

/** Sends the daily digest, unless it is empty: what needs a person, and what is blocked, finished or getting old. */
export function sendDigest(ctx: RuleContext, digest: Digest): void {
  const { records, team, now } = ctx;
  records.digest.put({ ...EMPTY_DIGEST, nextAt: nextDigest(ctx) });
  const needs = needsYouLines(ctx);
  const stuck = records.tasks.list(taskGroup.stuck, MOST_LINES);
  const stuckCount = records.tasks.count(taskGroup.stuck);
  const stale = records.tasks
    .list(taskGroup.niceToHave, MOST_LINES)
    .filter(({ createdAt }) => now - createdAt >= team.rules.staleP4);
  const unread = unreadLines(ctx).map((line) => [`• ${line}`]);
  const finished = digest.lines.map((line) => ["• ", line].flat());
  const staleLines = stale.map((task) => [`• ${taskLabel(task, 60)} with ${task.assignee ?? "nobody"}`]);
  const body = [
    ...section("Needs you", needs),
    ...section("Stuck", stuck.map(stuckLine), stuckCount),
    ...section("Unread mail", unread.slice(0, MOST_LINES), unread.length),
    ...section("Finished", finished, digest.finished),
    ...section("Nice to have, and getting old", staleLines),
  ];
  if (body.length === 0 && digest.resolved === 0) return;
  const counts = [
    needs.length > 0 ? "needs you" : "nothing needs you",
    ...(records.incidents.size > 0 ? [`${pluralize(records.incidents.size, "incident")} open`] : []),
    ...(stuckCount > 0 ? [`${pluralize(stuckCount, "task")} stuck`] : []),
    ...(unread.length > 0 ? [`${pluralize(unread.length, "agent")} with unread mail`] : []),
    ...(digest.finished > 0 ? [`${pluralize(digest.finished, "task")} finished`] : []),
    ...(digest.resolved > 0 ? [`${pluralize(digest.resolved, "incident")} resolved`] : []),
  ];
  const text = signText(joinText([[bold("Morning digest"), ` · ${counts.join(" · ")}`], ...body], "\n"));
  const about = [...records.incidents.list("all", MOST_LINES), ...stuck, ...stale].map(({ id }) => id);
  for (const { name, platforms } of mirrorRooms(team)) {
    ctx.send({ kind: "digest", to: [], about, text, route: { via: "room", room: name, platforms } });
  }
}
