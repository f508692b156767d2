import { z } from "zod";
import { joinList, quote, truncate } from "../../protocols/context/formatting.ts";
import { refuse } from "../../protocols/core/refusal.ts";
import { REFEREE } from "../../protocols/core/team.ts";
import type { Standup } from "../../protocols/records/presence.ts";
import { PRIORITIES } from "../../protocols/records/task.ts";
import { standupWindowOf } from "../../protocols/standups/schedule.ts";
import { nextSlot } from "../../protocols/time/calendar.ts";
import { HOUR } from "../../protocols/time/duration.ts";
import { toIso } from "../../protocols/time/instant.ts";
import { ROOM_LINES } from "../outbox/sent-records.ts";
import { arrayOf, nameField, pageSize, timeField } from "./field-schemas.ts";
import { MESSAGE_VIEW, messageView } from "./message-view.ts";
import { defineOperation } from "./operation.ts";
import { findLatest } from "./pagination.ts";

const SLOTS = 16;
const TASKS_MEASURED = 500;
const MOST_SAMPLES = 40;
const MOST_CHARACTERS = 4000;

const CELL = z.object({
  result: z.enum(["given", "blocked", "failing", "late", "missed"]),
  current: z.string().optional(),
});

function cellOf(records: readonly Standup[]): z.output<typeof CELL> | null {
  const given = records.find(({ missed }) => !missed);
  if (!given) return records.length > 0 ? { result: "missed" } : null;
  const usual = records.some(({ missed }) => missed) ? "late" : given.blocked ? "blocked" : "given";
  return { result: given.check === "fail" ? "failing" : usual, current: truncate(given.current, 200) };
}

export const standups = defineOperation({
  summary: `Each agent's standups over the last ${SLOTS} slots of the quickest cadence.`,
  who: "owner",
  input: z.strictObject({}),
  output: z.object({
    slots: arrayOf(timeField),
    agents: arrayOf(z.object({ handle: z.string(), owes: z.boolean(), cells: arrayOf(CELL.nullable()) })),
  }),
  run: ({ engine }) =>
    engine.read(async ({ team, records, now }, store) => {
      const agents = [...team.agents.values()];
      const cadences = agents.flatMap(({ standups }) => standups?.every ?? []);
      const every = cadences.length > 0 ? Math.min(...cadences) : HOUR;
      const { late } = standupWindowOf(team.rules, { every, onlyWithTask: false });
      const slotOf = (at: number): number => nextSlot(team.timezone, at - late - 1, every);
      const slots = [slotOf(now - (SLOTS - 1) * every)];
      for (let last = slots[0] as number; last < slotOf(now); slots.push(last))
        last = nextSlot(team.timezone, last, every);
      const isPast = ({ at }: Standup): boolean => slotOf(at) < (slots[0] as number);
      const keep = (standup: Standup): boolean => !isPast(standup);
      const recent = await findLatest(records.standups, store, { limit: Infinity, keep, isPast });
      const byCell = new Map<string, Standup[]>();
      for (const standup of recent) {
        const key = `${standup.agent} ${slotOf(standup.at)}`;
        byCell.set(key, [...(byCell.get(key) ?? []), standup]);
      }
      return {
        slots: slots.map(toIso),
        agents: agents.map(({ handle, standups }) => ({
          handle,
          owes: standups !== undefined,
          cells: slots.map((slot) => cellOf(byCell.get(`${handle} ${slot}`) ?? [])),
        })),
      };
    }),
});

export const responseTimes = defineOperation({
  summary: `How soon the handoffs among the last ${TASKS_MEASURED} tasks were answered, by priority.`,
  who: "owner",
  input: z.strictObject({}),
  output: z.object({
    priorities: arrayOf(
      z.object({
        priority: z.enum(PRIORITIES),
        limitMs: z.int().nullable().describe("Null for P3, which is due by midnight, and for those with no clock."),
        answered: z.int(),
        breached: z.int().describe("Answered or not."),
        medianMs: z.int().nullable(),
        slowestMs: z.int().nullable(),
        latest: arrayOf(z.object({ id: z.string(), tookMs: z.int(), allowedMs: z.int().nullable() })),
      }),
    ),
  }),
  run: ({ engine }) =>
    engine.read(({ team, records }) => {
      const last = records.lastNumber("T");
      const ids = Array.from({ length: Math.min(last, TASKS_MEASURED) }, (_, i) => `T${last - i}`);
      const tasks = records.tasks.getAll(ids).filter((task) => task !== undefined);
      const limits: Record<string, number> = { P1: team.rules.respondP1, P2: team.rules.respondP2 };
      const priorities = PRIORITIES.map((priority) => {
        const own = tasks.filter((task) => task.priority === priority);
        const samples = own.flatMap(({ id, offeredAt, respondedAt, respondBy }) =>
          // Work that an agent began unasked has a response time of zero, which would distort the figures.
          respondedAt === undefined || (respondBy === null && respondedAt === offeredAt)
            ? []
            : { id, tookMs: Math.max(respondedAt - offeredAt, 0), allowedMs: respondBy && respondBy - offeredAt },
        );
        const took = samples.map(({ tookMs }) => tookMs).sort((a, b) => a - b);
        const [low, high = 0] = [took[(took.length - 1) >> 1], took[took.length >> 1]];
        return {
          priority,
          limitMs: limits[priority] ?? null,
          answered: samples.length,
          breached: own.filter(({ breached }) => breached).length,
          medianMs: low === undefined ? null : Math.round((low + high) / 2),
          slowestMs: took.at(-1) ?? null,
          latest: samples.slice(0, MOST_SAMPLES),
        };
      });
      return { priorities };
    }),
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
