import { z } from "zod";
import { pluralize } from "../../protocols/context/formatting.ts";
import { memberOf, type Team } from "../../protocols/core/team.ts";
import type { Instant } from "../../protocols/time/instant.ts";
import { nearestMatch, quoteSafely } from "../config/suggestion.ts";
import { jsonLines } from "./json-lines.ts";
import type { TranscriptLine } from "./runner.ts";

const KEYS = ["at", "from", "text", "id", "replyTo", "room", "attachments", "mentions"];
const BY_SPELLING = new Map(KEYS.map((key) => [key.toLowerCase(), key]));
const INSTANT =
  /^(\d{4})[-/](\d\d)[-/](\d\d)[T ](\d\d?):(\d\d(?::\d\d(?:\.\d+)?)?) ?(?:Z|UTC|GMT|([+-]\d\d):?(\d\d)?)$/i;

const ATTACHMENTS = z
  .array(
    z.object({
      name: z.string(),
      type: z.string().optional(),
      size: z
        .int()
        .min(0)
        .nullish()
        .transform((size) => size ?? undefined),
    }),
  )
  .nullish();

const MENTIONS = z.array(z.string());

export const AN_INSTANT = "an ISO 8601 time with its offset, such as 2027-03-01T09:00:00Z";

/** A time with no offset could be in any zone, so it is not read. */
export function readInstant(text: string): Instant | undefined {
  const [, year, month, day, hour = "", rest, offset, minutes = "00"] = INSTANT.exec(text.trim()) ?? [];
  const zone = offset ? `${offset}:${minutes}` : "Z";
  const at = Date.parse(`${year}-${month}-${day}T${hour.padStart(2, "0")}:${rest}${zone}`);

  // Date.parse takes 31 February for 3 March.
  const real =
    Number(day) <= 28 || new Date(Date.UTC(Number(year), Number(month) - 1, Number(day))).getUTCDate() === Number(day);
  return Number.isNaN(at) || !real ? undefined : at;
}

/** The row with keys such as `From` and `reply_to` under their usual names. Other keys are its writer's own. */
function normalizeKeys(row: Record<string, unknown>): Record<string, unknown> {
  if (Object.keys(row).every((key) => KEYS.includes(key))) return row;
  const usual = (key: string): string => BY_SPELLING.get(key.toLowerCase().replace(/[\s_-]/g, "")) ?? key;
  return Object.fromEntries(Object.entries(row).map(([key, value]) => [usual(key), value]));
}

/** A transcript's messages in time order. A bad line is an error that names it. */
export function readTranscript(source: string, file: string, team: Team): TranscriptLine[] {
  const rooms = new Map([...team.rooms.keys()].map((name) => [name.toLowerCase(), name]));
  const lines: TranscriptLine[] = [];
  for (const [raw, refuse] of jsonLines(source, file)) {
    const row = normalizeKeys(raw);
    const optional = (key: string): string | undefined => {
      const value = row[key] ?? "";
      if (typeof value !== "string" && typeof value !== "number") throw refuse(`"${key}" must be a string`);
      return String(value).trim() || undefined;
    };
    const at = readInstant(optional("at") ?? "");
    if (at === undefined) throw refuse(`"at" must be ${AN_INSTANT}`);
    const from = optional("from")?.replace(/^@/, "");
    if (!from) throw refuse('"from" is missing. Give the handle of the sender');
    const files = ATTACHMENTS.safeParse(row.attachments);
    if (!files.success)
      throw refuse('"attachments" must be a list such as [{"name": "log.txt", "type": "text/plain", "size": 120}]');
    const attachments = files.data ?? undefined;
    const text = row.text ?? (attachments?.length ? "" : undefined);
    if (typeof text !== "string") throw refuse('"text" must be a string that holds the message');
    const wanted = optional("room");
    const room = wanted && rooms.get(wanted.toLowerCase());
    if (wanted && !room)
      throw refuse(`"room" names no room of the config. Use one of ${[...rooms.values()].join(", ")}`);
    // A chat's own export may use this key for something else.
    const mentions = row.mentions === undefined ? undefined : MENTIONS.safeParse(row.mentions).data;
    lines.push({ at, from, text, id: optional("id"), replyTo: optional("replyTo"), room, attachments, mentions });
  }
  return lines.sort((a, b) => a.at - b.at);
}

const MOST_STRANGERS_NAMED = 20;

/** A warning for each sender that is not on the roster. Likely misspellings come first. */
export function strangerWarnings(lines: readonly TranscriptLine[], team: Team): string[] {
  const counts = new Map<string, number>();
  for (const { from } of lines) if (!memberOf(team, from.toLowerCase())) counts.set(from, (counts.get(from) ?? 0) + 1);
  const handles = new Map([
    ...[...team.agents.values()].flatMap(({ handle, aliases }) => aliases.map((alias) => [alias, handle] as const)),
    ...[...team.agents.keys(), ...team.owners.keys()].map((handle) => [handle, handle] as const),
  ]);
  const warnings = [...counts]
    .map(([from, count]) => ({ from, count, meant: handles.get(nearestMatch(from, [...handles.keys()]) ?? "") }))
    .sort((a, b) => Number(a.meant === undefined) - Number(b.meant === undefined))
    .map(({ from, count, meant }) => {
      const effect = `${pluralize(count, "line")} from it ${count === 1 ? "is" : "are"} read as a stranger's, which changes no task and pages nobody`;
      return `"from" names ${quoteSafely(from)}, which is no handle on the roster. So ${effect}.${meant ? ` Did you mean "${meant}"?` : ""}`;
    });
  const more = warnings.splice(MOST_STRANGERS_NAMED).length;
  return more > 0 ? [...warnings, `It has ${pluralize(more, "more stranger")}.`] : warnings;
}
