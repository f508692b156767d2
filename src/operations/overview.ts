import { z } from "zod";
import { compareIds } from "../../protocols/ledger/id-list.ts";
import { soonest } from "../../protocols/ledger/ledger.ts";
import type { Incident } from "../../protocols/records/incident.ts";
import { WHOLE_TEAM } from "../../protocols/records/pause.ts";
import { addresseesOf, PRIORITIES, type Task } from "../../protocols/records/task.ts";
import { stuckWork } from "../../protocols/reports/board.ts";
import { AGENT, INCIDENT, TASK } from "../../protocols/reports/view-schemas.ts";
import { agentView, incidentView, taskView } from "../../protocols/reports/views.ts";
import { toIso, toIsoOrNull } from "../../protocols/time/instant.ts";
import { yieldIfDue } from "../system/slices.ts";
import { DISPUTE, disputeOf } from "./backgrounds.ts";
import { arrayOf, nameField, pageSize, stringList, timeField } from "./field-schemas.ts";
import { defineOperation, type Services } from "./operation.ts";
import { matchesWords, wordsIn } from "./search.ts";

const MOST_INCIDENTS = 50;
const NEWEST_URGENT = 10;
const TASKS_PER_STEP = 1000;
const CARD = INCIDENT.extend({ dispute: DISPUTE.optional(), thread: z.string().optional() });

/** The first `limit` in an order, in one pass and without sorting the rest. */
function topN<T>(items: Iterable<T>, limit: number, compare: (a: T, b: T) => number): T[] {
  let kept: T[] = [];
  let worst: T | undefined;
  for (const item of items) {
    if (worst !== undefined && compare(item, worst) > 0) continue;
    if (kept.push(item) < 2 * limit) continue;
    kept = kept.sort(compare).slice(0, limit);
    worst = kept.at(-1);
  }
  return kept.sort(compare).slice(0, limit);
}

const needRank = ({ status, urgent, snoozedUntil }: Incident): number =>
  (status === "open" && snoozedUntil === undefined ? 0 : 2) + (urgent ? 0 : 1);

export const overview = defineOperation({
  summary: "What an owner looks at first: unresolved incidents, agents, platforms and counts.",
  who: "owner",
  input: z.strictObject({}),
  output: z.object({
    now: timeField,
    team: z.string(),
    timezone: z.string(),
    you: z.string(),
    paused: z.boolean().describe("Whether the whole team is."),
    rooms: arrayOf(z.object({ name: z.string(), platforms: stringList })).describe("The default room is first."),
    incidents: arrayOf(CARD).describe(
      `Up to ${MOST_INCIDENTS}: the unanswered first, and the urgent first among those. Then any others of the ${NEWEST_URGENT} newest that are urgent and unanswered.`,
    ),
    yours: arrayOf(CARD).describe(
      `Those of the last ${MOST_INCIDENTS} that you acknowledged which \`incidents\` has no room for.`,
    ),
    stuck: stringList.describe(
      "Agents that wait on each other, failing wakes, and the first tasks held by owners or by former members.",
    ),
    agents: arrayOf(
      AGENT.extend({ erroringSince: timeField.nullable().describe("Since when it has posted only runtime errors.") }),
    ),
    platforms: arrayOf(z.object({ name: z.string(), state: z.string(), reason: z.string().optional() })),
    counts: z.object({
      incidents: z.int(),
      stuck: z.int(),
      tasks: z.int(),
      threads: z.int(),
      waiting: z.int(),
      undeliverable: z.int(),
    }),
  }),
  run: ({ engine }: Services, caller) =>
    engine.read((ctx) => {
      const { team, records } = ctx;
      const { platforms, outbox } = engine.health();
      const byNeed = (a: Incident, b: Incident): number => needRank(a) - needRank(b) || compareIds(a.id, b.id);
      const alarms = [...records.incidents.all()].filter((incident) => needRank(incident) === 0);
      const newest = topN(alarms, NEWEST_URGENT, (a, b) => compareIds(b.id, a.id)).reverse();
      const first = [...new Set([...topN(records.incidents.all(), MOST_INCIDENTS, byNeed), ...newest])];
      const acknowledged = [...records.incidents.all()].filter((incident) => incident.acknowledged?.by === caller);
      const yours = topN(acknowledged, MOST_INCIDENTS, (a, b) => (b.acknowledged?.at ?? 0) - (a.acknowledged?.at ?? 0));
      const cardOf = (incident: Incident): z.output<typeof CARD> => ({
        ...incidentView(incident),
        dispute: disputeOf(ctx, incident),
        thread: incident.thread,
      });
      const stuck = stuckWork(ctx);
      return {
        now: toIso(ctx.now),
        team: team.name,
        timezone: team.timezone,
        you: caller,
        paused: records.pauses.getOpen(WHOLE_TEAM) !== undefined,
        rooms: [...team.rooms.values()]
          .map(({ name, platforms }) => ({ name, platforms }))
          .sort((a, b) => Number(b.name === team.defaultRoom) - Number(a.name === team.defaultRoom)),
        incidents: first.map(cardOf),
        yours: yours.filter((incident) => !first.includes(incident)).map(cardOf),
        stuck: stuck.flatMap(({ lines }) => lines),
        agents: [...team.agents.values()].map((agent) => ({
          ...agentView(ctx, agent),
          erroringSince: toIsoOrNull(ctx.presenceOf(agent.handle).troubleAt),
        })),
        platforms: Object.entries(platforms).map(([name, health]) => ({ name, ...health })),
        counts: {
          incidents: records.incidents.size,
          stuck: stuck.reduce((sum, { total }) => sum + total, 0),
          tasks: records.tasks.size,
          threads: records.threads.size,
          ...outbox,
        },
      };
    }),
});

/** The sooner of a task's clocks that are running, or have run out. */
function nextDeadlineOf(task: Task): { owed: "response" | "completion"; at: number } | undefined {
  const unanswered = task.status === "offered" && task.respondedAt === undefined && task.stoppedAt === undefined;
  const at = task.parked ? undefined : soonest(unanswered && task.respondBy, task.deadline);
  return at === undefined ? undefined : { owed: at === task.deadline ? "completion" : "response", at };
}

type RankedTask = { readonly task: Task; readonly at: number };

const byUrgency = (a: RankedTask, b: RankedTask): number =>
  Number(b.task.priority === "P1") - Number(a.task.priority === "P1") ||
  a.at - b.at ||
  PRIORITIES.indexOf(a.task.priority) - PRIORITIES.indexOf(b.task.priority) ||
  compareIds(a.task.id, b.task.id);

export const agenda = defineOperation({
  summary: "The open tasks that press most: any P1, then by the soonest clock, then by priority.",
  who: "owner",
  input: z.strictObject({
    limit: pageSize(500).default(50),
    assignee: nameField.toLowerCase().optional(),
    priority: z.string().toUpperCase().pipe(z.enum(PRIORITIES)).optional(),
    q: nameField.optional().describe("An id, or words that the title holds."),
  }),
  output: z.object({
    tasks: arrayOf(
      TASK.extend({ clock: z.object({ owed: z.enum(["response", "completion"]), at: timeField }).optional() }),
    ),
    total: z.int().describe("How many match."),
  }),
  async run({ engine }: Services, _caller, { limit, assignee, priority, q }) {
    const words = wordsIn(q);
    const open = await engine.read(({ records }) => [...records.tasks.all()]);
    let first: RankedTask[] = [];
    let total = 0;
    for (let i = 0; i < open.length; i += TASKS_PER_STEP) {
      if (i > 0) await yieldIfDue();
      for (const task of open.slice(i, i + TASKS_PER_STEP)) {
        if ((priority && task.priority !== priority) || (assignee && !addresseesOf(task).includes(assignee))) continue;
        if (q && !matchesWords(words, task.id, task.title)) continue;
        first.push({ task, at: nextDeadlineOf(task)?.at ?? Number.MAX_SAFE_INTEGER });
        total++;
      }
      first = topN(first, limit, byUrgency);
    }
    const tasks = await engine.read((ctx) =>
      first.map(({ task }) => {
        const clock = nextDeadlineOf(task);
        return { ...taskView(ctx, task), clock: clock && { owed: clock.owed, at: toIso(clock.at) } };
      }),
    );
    return { tasks, total };
  },
});
