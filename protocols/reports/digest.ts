import { moreLine, pluralize, quote, signText, taskLabel } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { type DashboardAddress, dashboardLink } from "../core/dashboard-address.ts";
import { mirrorRooms } from "../core/team.ts";
import { bold, joinText, type Text } from "../core/text.ts";
import { currentDigest, EMPTY_DIGEST } from "../notifications/digest-counts.ts";
import { unreadLines } from "../notifications/unread-summary.ts";
import type { Digest } from "../records/report-state.ts";
import { type Task, taskGroup } from "../records/task.ts";
import { nextTimeOfDay } from "../time/calendar.ts";
import { type Instant, toIso } from "../time/instant.ts";
import { needsYouLines } from "./board.ts";
import { takeWeeklyLine } from "./weekly-line.ts";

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

function section(title: string, lines: readonly Text[], more: readonly Text[] = []): Text[] {
  return lines.length > 0 ? [[""], [bold(title)], ...lines, ...more] : [];
}

/** Leads to a screen of the dashboard: with a link if the team has a public address, and otherwise by its name. */
function pointTo({ team }: RuleContext, name: string, address: Partial<DashboardAddress>): Text {
  if (!team.dashboardUrl) return [` · see ${name} on the dashboard`];
  return [" · ", { type: "link", text: name, url: dashboardLink(team.dashboardUrl, address) }];
}

function weeklyLines(ctx: RuleContext): Text[] {
  const week = takeWeeklyLine(ctx);
  if (!week) return [];
  const params = { since: toIso(week.since), until: toIso(ctx.now) };
  return [[week.line, ...pointTo(ctx, "Report", { screen: "report", params })]];
}

function stuckLine(task: Task): Text {
  const why = task.status === "blocked" && task.blocked?.reason ? `: ${quote(task.blocked.reason, 80)}` : "";
  return [`• ${taskLabel(task, 60)} with ${task.assignee ?? "nobody"} is ${task.status}${why}`];
}

/** Sends the daily digest, unless it is empty: what needs a person, and what is blocked, finished or getting old. */
export function sendDigest(ctx: RuleContext, digest: Digest): void {
  const { records, team, now } = ctx;
  records.digest.put({ ...EMPTY_DIGEST, since: now, nextAt: nextDigest(ctx) });
  const needs = needsYouLines(ctx);
  const stuck = records.tasks.list(taskGroup.stuck, MOST_LINES);
  const stuckCount = records.tasks.count(taskGroup.stuck);
  const stale = records.tasks
    .list(taskGroup.niceToHave, MOST_LINES)
    .filter(({ createdAt }) => now - createdAt >= team.rules.staleP4);
  const unread = unreadLines(ctx).map((line) => [`• ${line}`]);
  const finished = digest.lines.map((line) => ["• ", line].flat());
  const staleLines = stale.map((task) => [`• ${taskLabel(task, 60)} with ${task.assignee ?? "nobody"}`]);
  const more = (total: number, shown: number, name: string, address: Partial<DashboardAddress>): Text[] =>
    moreLine(total, shown).map((line) => [...line, ...pointTo(ctx, name, address)]);
  const params = { status: "done", since: digest.since === undefined ? "" : toIso(digest.since), until: toIso(now) };
  const body = [
    ...section("Needs you", needs),
    ...section("Stuck", stuck.map(stuckLine), more(stuckCount, stuck.length, "Tasks", { screen: "tasks" })),
    ...section("Unread mail", unread.slice(0, MOST_LINES), more(unread.length, MOST_LINES, "Today", {})),
    ...section("Finished", finished, more(digest.finished, finished.length, "History", { screen: "history", params })),
    ...section("Nice to have, and getting old", staleLines),
    ...section("The week", weeklyLines(ctx)),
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
