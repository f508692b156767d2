import { unreadLines } from "../conversations/unread-mail.ts";
import type { Desk } from "../desk.ts";
import { type Task, tasksOf } from "../tasks/task.ts";
import { type Instant, mirrorRooms } from "../team.ts";
import { bold, joined, type Text } from "../text.ts";
import { nextTimeOfDay } from "../time/calendar.ts";
import { andMore, counted, named, quoted, signed } from "../words.ts";
import { needsYou } from "./board.ts";
import type { Digest } from "./bulletin.ts";
import { EMPTY_DIGEST, tally } from "./tally.ts";

const MOST_LINES = 10;

function nextDigest({ team, now }: Desk): Instant | undefined {
  return team.digestAt === undefined ? undefined : nextTimeOfDay(team.timezone, now, team.digestAt);
}

/** Sets the digest's clock by the config. One that fell due while Watchbill was down still goes out. */
export function scheduleDigest(desk: Desk): void {
  const digest = tally(desk);
  const owed = digest.nextAt !== undefined && digest.nextAt <= desk.now && desk.team.digestAt !== undefined;
  if (!owed) desk.records.digest.put({ ...digest, nextAt: nextDigest(desk) });
}

function section(title: string, lines: readonly Text[], total = lines.length): Text[] {
  return lines.length > 0 ? [[""], [bold(title)], ...lines, ...andMore(total, lines.length)] : [];
}

function stuckLine(task: Task): Text {
  const why = task.status === "blocked" && task.blocked?.reason ? `: ${quoted(task.blocked.reason, 80)}` : "";
  return [`• ${named(task, 60)} with ${task.assignee ?? "nobody"} is ${task.status}${why}`];
}

/** The morning's news, if there is any: what needs a person, what is stuck, what finished and what has gone stale. */
export function sendDigest(desk: Desk, digest: Digest): void {
  const { records, team, now } = desk;
  records.digest.put({ ...EMPTY_DIGEST, nextAt: nextDigest(desk) });
  const needs = needsYou(desk);
  const stuck = records.tasks.list(tasksOf.stuck, MOST_LINES);
  const stuckCount = records.tasks.count(tasksOf.stuck);
  const stale = records.tasks
    .list(tasksOf.niceToHave, MOST_LINES)
    .filter(({ createdAt }) => now - createdAt >= team.rules.staleP4);
  const unread = unreadLines(desk).map((line) => [`• ${line}`]);
  const body = [
    ...section("Needs you", needs),
    ...section("Stuck", stuck.map(stuckLine), stuckCount),
    ...section("Unread mail", unread.slice(0, MOST_LINES), unread.length),
    ...section(
      "Finished",
      digest.lines.map((line) => ["• ", line].flat()),
      digest.finished,
    ),
    ...section(
      "Nice to have, and getting old",
      stale.map((task) => [`• ${named(task, 60)} with ${task.assignee ?? "nobody"}`]),
    ),
  ];
  if (body.length === 0 && digest.resolved === 0) return;
  const counts = [
    needs.length > 0 ? "needs you" : "nothing needs you",
    ...(records.incidents.size > 0 ? [`${counted(records.incidents.size, "incident")} open`] : []),
    ...(stuckCount > 0 ? [`${counted(stuckCount, "task")} stuck`] : []),
    ...(unread.length > 0 ? [`${counted(unread.length, "agent")} with unread mail`] : []),
    ...(digest.finished > 0 ? [`${counted(digest.finished, "task")} finished`] : []),
    ...(digest.resolved > 0 ? [`${counted(digest.resolved, "incident")} resolved`] : []),
  ];
  const text = signed(joined([[bold("Morning digest"), ` · ${counts.join(" · ")}`], ...body], "\n"));
  const about = [...records.incidents.list("all", MOST_LINES), ...stuck, ...stale].map(({ id }) => id);
  for (const { name, platforms } of mirrorRooms(team)) {
    desk.send({ kind: "digest", to: [], about, text, route: { via: "room", room: name, platforms } });
  }
}
