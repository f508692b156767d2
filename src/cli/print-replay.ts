import { styleText } from "node:util";
import { fileLines } from "../../protocols/context/file-lines.ts";
import { maskSecrets } from "../../protocols/core/secrets.ts";
import type { Team } from "../../protocols/core/team.ts";
import { REFEREE_MARK } from "../../protocols/core/text.ts";
import { describeFile } from "../../protocols/messages/attachments.ts";
import type { Send, SendKind } from "../../protocols/records/send.ts";
import { formatTime } from "../../protocols/time/calendar.ts";
import type { Instant } from "../../protocols/time/instant.ts";
import { replay, type SentView, sentView } from "../replay/replay.ts";
import type { TranscriptLine } from "../replay/runner.ts";
import { formatTable, oneLine, print, stripUnprintable, toJson } from "../system/terminal.ts";

type Style = Parameters<typeof styleText>[0];

const STYLES: Partial<Record<SendKind, Style>> = {
  page: "red",
  mirror: "cyan",
  reminder: "yellow",
  hint: "yellow",
  notice: "yellow",
};

const SENDS_PER_WRITE = 200;

export interface PrintOptions {
  readonly json?: boolean | undefined;
  /** A heading for each line at these times. With headings, the output is also condensed. */
  readonly headings?: ReadonlyMap<Instant, string>;
}

interface Row {
  readonly at: Instant;
  readonly who: string;
  readonly text: string;
  readonly send?: Send;
}

/** Breaks at spaces, but not at those in a short code span or after a ✓. */
function wrapText(text: string, width: number): string[] {
  return text
    .replace(/`[^`\n]{1,30}`|✓ .{1,20}$/gu, (span) => span.replaceAll(" ", "\0"))
    .split("\n")
    .flatMap((line) => line.match(new RegExp(`\\S.{0,${width - 1}}(?=\\s|$)|\\S{${width}}`, "gu")) ?? [])
    .map((line) => line.replaceAll("\0", " "));
}

function rowOf(send: Send): Row {
  const text = stripUnprintable(sentView(send).text).replace(`${REFEREE_MARK} `, "");
  const direct = send.route.via === "page" || send.route.via === "wake";
  return { at: send.at, who: `  ${send.kind}`, text: direct ? `@${send.to[0]} ${text}` : text, send };
}

/** First lines only, with a receipt on the line that it answers, and pages with the same words as one. */
function condenseRows(rows: readonly Row[]): Row[] {
  const told: Row[] = [];
  const words = (row: Row | undefined): string | undefined => row?.text.replace(/^(?:@\S+ )+/, "");
  for (const whole of rows) {
    const row = { ...whole, text: whole.text.split("\n")[0] ?? "" };
    const { kind, to = [], about = [] } = row.send ?? {};
    const last = told.at(-1);
    if (kind === "receipt") {
      const i = told.findLastIndex(({ who }) => who === to[0]);
      const line = told[i];
      if (line) told[i] = { ...line, text: `${line.text} ✓ ${about[0] ?? ""}`.trimEnd() };
    } else if (kind === "page" && last?.at === row.at && words(last) === words(row)) {
      // The mirror's line is left out where a page repeats it.
      told[told.length - 1] = last.send?.kind === "page" ? { ...row, text: `@${to[0]} ${last.text}` } : row;
    } else told.push(row);
  }
  return told;
}

/** What is sent is printed as it goes, since a long transcript's would not fit in one string. */
function replayAsJson(team: Team, lines: readonly TranscriptLine[], until: Instant | undefined): void {
  const waiting: SentView[] = [];
  let separator = "";
  const flush = (): void => {
    if (waiting.length === 0) return;
    process.stdout.write(separator + toJson(waiting.splice(0)).slice(1, -1));
    separator = ",";
  };
  process.stdout.write('{"sent":[');
  const end = replay(team, lines, until, {
    send: (send) => waiting.push(sentView(send)) >= SENDS_PER_WRITE && flush(),
  });
  flush();
  process.stdout.write(`],${toJson(end).slice(1)}\n`);
}

/** Replays a transcript, and prints the result as JSON or as text. */
export function printReplay(
  team: Team,
  lines: readonly TranscriptLine[],
  until: Instant | undefined,
  { json, headings }: PrintOptions,
): void {
  if (json) return replayAsJson(team, lines, until);
  const rows: Row[] = [];
  const end = replay(team, lines, until, {
    line({ at, from, text, attachments = [] }) {
      const files = fileLines(attachments.map((file) => describeFile(team, file)));
      rows.push({ at, who: oneLine(from), text: [oneLine(maskSecrets(text, team.secrets)), ...files].join("\n") });
    },
    send: (send) => send.kind !== "board" && rows.push(rowOf(send)),
  });
  const whoWidth = rows.reduce((most, { who }) => Math.min(Math.max(most, who.length), 20), 0);
  const margin = " ".repeat(6 + whoWidth + 1);
  const width = Math.max(40, Math.min(process.stdout.columns || 120, 140) - margin.length - 1);
  const paint = (style: Style, text: string): string =>
    process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, text) : text;
  let day = rows[0]?.at ?? 0;
  for (const { at, who, text, send } of headings ? condenseRows(rows) : rows) {
    const time = formatTime(team.timezone, at, day);
    if (time.length > 5) process.stdout.write(`\n${time.slice(0, -6)}\n`);
    day = at;
    const heading = send ? undefined : headings?.get(at);
    if (heading) process.stdout.write(`\n${paint("underline", heading)}\n`);
    const name = paint(send ? (STYLES[send.kind] ?? "dim") : "bold", who.padEnd(whoWidth));
    process.stdout.write(`${time.slice(-5)} ${name} ${wrapText(text, width).join(`\n${margin}`)}\n`);
  }
  const tasks = end.tasks.map((task) => [
    task.id,
    task.priority,
    task.status + (task.breached ? ", late" : ""),
    task.assignee ?? "-",
    oneLine(task.title),
  ]);
  const incidents = end.incidents.map(({ id, kind, status }) => `${id} ${kind} ${status}`);
  const summary = incidents.length > 0 ? `Incidents: ${incidents.join(", ")}` : "No incidents.";
  print(`\n${formatTable(tasks) || "No tasks."}\n${summary}`);
}
