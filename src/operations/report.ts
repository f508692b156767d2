import { z } from "zod";
import { isRefusal } from "../../protocols/core/refusal.ts";
import type { ActivityTotals } from "../../protocols/records/activity.ts";
import { MEASURES, type Measure } from "../../protocols/records/measures.ts";
import { PRIORITIES } from "../../protocols/records/task-status.ts";
import { DAY } from "../../protocols/time/duration.ts";
import { toIso } from "../../protocols/time/instant.ts";
import { splitPeriod } from "../../protocols/time/period.ts";
import { findEntries, readActivity } from "./activity-reader.ts";
import { arrayOf, commaList, nameField, pageSize, timeField, wholeNumber } from "./field-schemas.ts";
import { defineOperation } from "./operation.ts";
import { PERIOD_FIELDS, readPeriod } from "./period.ts";

const count = (meaning: string): z.ZodNumber => z.number().describe(meaning);

const FIGURES = z.object({
  done: count("Its tasks that were finished, and not opened again."),
  answered: count("The offers that it responded to."),
  onTime: count("Those answered within their limit, or that had none."),
  late: count("Those answered past their limit."),
  breaches: count("Response limits that it missed, whether or not it answered later."),
  stalls: count("Times that a task of its showed no progress, even after a reminder."),
  standupsKept: z.number(),
  standupsMissed: z.number(),
  pages: count("Incidents that it raised or was at fault in, and that paged an owner."),
  turns: count("Model turns, where its runtime reports them."),
  tokens: count("Where its runtime reports them."),
});
type Figures = z.output<typeof FIGURES>;

const noFigures = (): Figures => Object.fromEntries(Object.keys(FIGURES.shape).map((name) => [name, 0])) as Figures;

function addTo(figures: Figures, measure: Measure, amount: number): void {
  figures[measure] += amount;
  if (measure === "onTime" || measure === "late") figures.answered += amount;
}

export const report = defineOperation({
  summary: "Each agent's record over a period, by default the 7 days before its end, with its trend.",
  who: "member",
  input: z.strictObject(PERIOD_FIELDS),
  output: z.object({
    since: timeField,
    until: timeField,
    timezone: z.string(),
    parts: arrayOf(timeField).describe("When each part of a trend starts. The first and last may be shorter."),
    agents: arrayOf(z.object({ handle: z.string(), ...FIGURES.shape, trend: arrayOf(FIGURES) })).describe(
      "The roster's agents, and then any former agent that has figures.",
    ),
  }),
  async run({ engine }, _caller, { since, until }) {
    const { team, now, asked } = await engine.read((ctx) => ({
      team: ctx.team,
      now: ctx.now,
      asked: readPeriod(ctx, { since, until }),
    }));
    if (isRefusal(asked)) return asked;
    const period = since ? asked : { ...asked, since: Math.max(0, Math.min(asked.until, now) - 7 * DAY) };
    const end = Math.max(period.since, Math.min(period.until, now));
    const starts = splitPeriod(team.timezone, { since: period.since, until: end });
    const partOf = (at: number): number => starts.findLastIndex((start) => start <= at);
    const rowFor = (handle: string) => ({ handle, ...noFigures(), trend: starts.map(noFigures) });
    const rows = new Map([...team.agents.keys()].map((handle) => [handle, rowFor(handle)]));
    const add = (part: number, handle: string | null, measure: Measure, amount = 1): void => {
      if (!handle || team.owners.has(handle)) return;
      const row = rows.get(handle) ?? rowFor(handle);
      rows.set(handle, row);
      addTo(row, measure, amount);
      addTo(row.trend[part] as Figures, measure, amount);
    };
    const isSplit = ({ from, to }: ActivityTotals): boolean => to >= period.until || partOf(from) !== partOf(to);
    for await (const { entries, blocks } of readActivity(engine, period, isSplit)) {
      for (const { at, agent, measure, amount } of entries) add(partOf(at), agent, measure, amount);
      for (const { from, sums } of blocks) {
        const part = partOf(from);
        for (const sum of sums) add(part, ...sum);
      }
    }
    const times = { since: toIso(period.since), until: toIso(end), timezone: team.timezone };
    return { ...times, parts: starts.map(toIso), agents: [...rows.values()] };
  },
});

export const reportEntries = defineOperation({
  summary: "What lies behind the report's figures, newest first.",
  who: "owner",
  input: z.strictObject({
    ...PERIOD_FIELDS,
    agent: nameField.toLowerCase().optional(),
    measures: commaList(z.enum(MEASURES)).optional(),
    priority: z.string().toUpperCase().pipe(z.enum(PRIORITIES)).optional(),
    limit: pageSize(500).default(100),
    after: wholeNumber(0, 10_000).default(0).describe("How many entries to skip."),
  }),
  output: z.object({
    entries: arrayOf(
      z.object({
        at: timeField,
        agent: z.string().nullable(),
        measure: z.enum(MEASURES),
        amount: z.number(),
        about: z.string().optional().describe("The task, incident or standup."),
        title: z.string().optional().describe("Absent once retention has removed it."),
        priority: z.enum(PRIORITIES).optional(),
        tookMs: z.number().optional(),
        allowedMs: z.number().optional(),
      }),
    ),
    next: z.int().nullable().describe("Pass it as `after` for the next page. Null on the last one."),
  }),
  async run({ engine }, _caller, { since, until, measures = [...MEASURES], limit, after, agent, priority }) {
    const period = await engine.read((ctx) => readPeriod(ctx, { since, until }));
    if (isRefusal(period)) return period;
    const found = await findEntries(engine, { period, measures, agent, priority, limit: after + limit + 1 });
    const page = found.slice(after, after + limit);
    const titles = await engine.read(({ records }) => {
      const ids = (series: string): string[] => page.flatMap(({ about }) => (about?.startsWith(series) ? about : []));
      return new Map([
        ...records.tasks.getAll(ids("T")).map((task) => [task?.id, task?.title] as const),
        ...records.incidents.getAll(ids("I")).map((incident) => [incident?.id, incident?.summary] as const),
        ...records.standups.getAll(ids("S")).map((standup) => [standup?.id, standup?.current] as const),
      ]);
    });
    const entries = page.map(({ at, amount = 1, took, allowed, ...entry }) => ({
      ...entry,
      at: toIso(at),
      amount,
      title: titles.get(entry.about),
      tookMs: took,
      allowedMs: allowed,
    }));
    return { entries, next: found.length > after + limit ? after + limit : null };
  },
});
