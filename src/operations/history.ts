import { z } from "zod";
import { joinList, quote, truncate } from "../../protocols/context/formatting.ts";
import { refuse } from "../../protocols/core/refusal.ts";
import { REFEREE, type Team } from "../../protocols/core/team.ts";
import { isEmptyValue } from "../../protocols/grammar/values.ts";
import type { Standup } from "../../protocols/records/presence.ts";
import { PRIORITIES } from "../../protocols/records/task.ts";
import { slotKeptAt } from "../../protocols/standups/kept-slot.ts";
import { standupWindowOf } from "../../protocols/standups/window.ts";
import { nextSlot } from "../../protocols/time/calendar.ts";
import { HOUR } from "../../protocols/time/duration.ts";
import { toIso, toIsoOrNull } from "../../protocols/time/instant.ts";
import { ROOM_LINES } from "../outbox/sent-records.ts";
import { findEntries } from "./activity-reader.ts";
import { arrayOf, nameField, pageSize, timeField } from "./field-schemas.ts";
import { MESSAGE_VIEW, messageView } from "./message-view.ts";
import { defineOperation, type ReadServices } from "./operation.ts";
import { findLatest } from "./pagination.ts";

const SLOTS = 16;
const RESPONSES_MEASURED = 500;
const MOST_SAMPLES = 40;
const MOST_CHARACTERS = 4000;

const CELL = z.object({
  result: z.enum(["given", "blocked", "failing", "missed"]),
  id: z.string(),
  slot: timeField,
  current: z.string().optional(),
});

/** The slot that a record is the verdict on. An agent that owes no standups has no slots, so its own time stands in. */
function slotOf(team: Team, { agent, at, slot, missed }: Standup): number | undefined {
  if (missed) return at;
  // Format 1 recorded no slot, and the report counts its standups whenever they were given.
  if (slot === undefined) return slotKeptAt(team, agent, at) ?? at;
  return slot ?? (team.agents.get(agent)?.standups ? undefined : at);
}

function cellOf({ id, missed, check, blocked = "", current }: Standup, slot: number): z.output<typeof CELL> {
  if (missed) return { id, result: "missed", slot: toIso(slot) };
  const result = check === "fail" ? "failing" : isEmptyValue(blocked.trim()) ? "given" : "blocked";
  return { id, result, slot: toIso(slot), current: truncate(current, 200) };
}

/** Each record that has a verdict, and then the latest records, which bring a kept slot up to date. Oldest first. */
async function standupsSince(engine: ReadServices["engine"], since: number): Promise<Standup[]> {
  const measures = ["standupsKept", "standupsMissed"] as const;
  const verdicts = await findEntries(engine, { period: { since, until: Infinity }, measures, limit: Infinity });
  const judged = await engine.read(({ records }) =>
    records.standups.getAll(verdicts.flatMap(({ about }) => about ?? [])),
  );
  const latest = await engine.read(({ records }, store) =>
    findLatest(records.standups, store, { limit: Infinity, keep: () => true, isPast: ({ at }) => at < since }),
  );
  return [...latest, ...judged.filter((each) => each !== undefined)].reverse();
}

export const standups = defineOperation({
  summary: `The verdict on each agent's standups over the last ${SLOTS} slots of the quickest cadence.`,
  who: "owner",
  input: z.strictObject({}),
  output: z.object({
    slots: arrayOf(timeField),
    agents: arrayOf(z.object({ handle: z.string(), owes: z.boolean(), cells: arrayOf(CELL.nullable()) })),
  }),
  async run({ engine }) {
    const { team, now } = await engine.read((ctx) => ctx);
    const agents = [...team.agents.values()];
    const cadences = agents.flatMap(({ standups }) => standups?.every ?? []);
    const every = cadences.length > 0 ? Math.min(...cadences) : HOUR;
    const { late } = standupWindowOf(team.rules, { every, onlyWithTask: false });
    const columnOf = (at: number): number => nextSlot(team.timezone, at - late - 1, every);
    const first = columnOf(now - (SLOTS - 1) * every);
    const slots = [first];
    for (let last = first; last < columnOf(now); slots.push(last)) last = nextSlot(team.timezone, last, every);
    const cells = new Map<string, z.output<typeof CELL>>();
    for (const standup of await standupsSince(engine, first - team.rules.standupEarly - every)) {
      const slot = slotOf(team, standup);
      if (slot === undefined) continue;
      const key = `${standup.agent} ${Math.min(columnOf(slot), columnOf(now))}`;
      if (cells.get(key)?.result !== "missed") cells.set(key, cellOf(standup, slot));
    }
    return {
      slots: slots.map(toIso),
      agents: agents.map(({ handle, standups }) => ({
        handle,
        owes: standups !== undefined,
        cells: slots.map((slot) => cells.get(`${handle} ${slot}`) ?? null),
      })),
    };
  },
});

export const responseTimes = defineOperation({
  summary: `The last ${RESPONSES_MEASURED} responses and missed limits, by the priority that each offer had then.`,
  who: "owner",
  input: z.strictObject({}),
  output: z.object({
    since: timeField.nullable().describe("The time of the earliest."),
    priorities: arrayOf(
      z.object({
        priority: z.enum(PRIORITIES),
        limitMs: z.int().nullable().describe("Null for P3, which is due by midnight, and for those with no clock."),
        answered: z.int(),
        breached: z.int().describe("Answered or not."),
        medianMs: z.int().nullable(),
        slowestMs: z.int().nullable(),
        latest: arrayOf(
          z.object({ id: z.string(), agent: z.string().nullable(), tookMs: z.int(), allowedMs: z.int().nullable() }),
        ),
      }),
    ),
  }),
  async run({ engine }) {
    const period = { since: 0, until: Infinity };
    const measures = ["onTime", "late", "breaches"] as const;
    const entries = await findEntries(engine, { period, measures, limit: RESPONSES_MEASURED });
    const { respondP1, respondP2 } = engine.config.team.rules;
    const limits: Record<string, number> = { P1: respondP1, P2: respondP2 };
    const priorities = PRIORITIES.map((priority) => {
      const own = entries.filter((entry) => entry.priority === priority);
      const samples = own.flatMap(({ about = "", agent, took, allowed = null }) =>
        took === undefined ? [] : { id: about, agent, tookMs: took, allowedMs: allowed },
      );
      const took = samples.map(({ tookMs }) => tookMs).sort((a, b) => a - b);
      const [low, high = 0] = [took[(took.length - 1) >> 1], took[took.length >> 1]];
      return {
        priority,
        limitMs: limits[priority] ?? null,
        answered: samples.length,
        breached: own.length - samples.length,
        medianMs: low === undefined ? null : Math.round((low + high) / 2),
        slowestMs: took.at(-1) ?? null,
        latest: samples.slice(0, MOST_SAMPLES),
      };
    });
    return { since: toIsoOrNull(entries.at(-1)?.at), priorities };
  },
});

export const roomMessages = defineOperation({
  summary: "A room's latest messages, oldest first. In a room on no platform, the referee's own lines too.",
  who: "owner",
  input: z.strictObject({ room: nameField, limit: pageSize(200).default(50) }),
  output: z.object({ messages: arrayOf(MESSAGE_VIEW).describe(`Each text is cut at ${MOST_CHARACTERS} characters.`) }),
  run: ({ engine }, _caller, { room: typed, limit }) =>
    engine.read(async ({ team, records }, store) => {
      const rooms = [...team.rooms.keys()];
      const room = rooms.find((each) => each.toLowerCase() === typed.toLowerCase());
      if (!room) return refuse("not-found", `There is no room ${quote(typed, 40)}. The rooms are ${joinList(rooms)}.`);
      const search = { limit, keep: (each: { id: string; room: string | null }): boolean => each.room === room };
      const said = await findLatest(records.messages, store, search);
      const lines = await findLatest(records.table(ROOM_LINES), store, search);
      const messages = [
        ...said.reverse().map(messageView),
        ...lines.reverse().map((line) => ({ ...line, from: REFEREE, role: "referee" as const, at: toIso(line.at) })),
      ]
        .sort((a, b) => Date.parse(a.at) - Date.parse(b.at))
        .slice(-limit);
      return { messages: messages.map((each) => ({ ...each, text: truncate(each.text, MOST_CHARACTERS) })) };
    }),
});
