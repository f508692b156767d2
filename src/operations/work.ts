import { z } from "zod";
import { type Refusal, refuse } from "../../protocols/core/refusal.ts";
import { incidentGroup } from "../../protocols/records/incident.ts";
import { taskGroup } from "../../protocols/records/task.ts";
import { incidentViewFor, rulingViewFor, taskViewFor } from "../../protocols/reports/redacted-views.ts";
import { toIso } from "../../protocols/time/instant.ts";
import { prefetchRecords, sourcesOf } from "../../protocols/visibility/readers.ts";
import { cursor, flag, idOf, list, name, pageSize, strings, time } from "./fields.ts";
import { listPage } from "./listing.ts";
import { operation } from "./operation.ts";
import { INCIDENT, TASK } from "./views.ts";

const paged = (series: string) =>
  z.strictObject({
    limit: pageSize(10_000).default(1000),
    after: idOf(series).optional(),
    open: flag.optional().describe("True for open ones alone, false for closed ones alone."),
  });

export function noSuch(kind: string, id: string): Refusal {
  return refuse("not-found", `There is no ${kind} ${id}. Check the id.`);
}

export const tasks = operation({
  summary: "Tasks, open and closed, in id order.",
  who: "member",
  input: paged("T").extend({ assignee: name.toLowerCase().optional() }),
  output: z.object({ tasks: list(TASK), next: cursor }),
  run: ({ engine }, caller, { assignee, ...page }) =>
    engine.read(async (ctx, store) => {
      const { records, next } = await listPage(ctx.records.tasks, store, {
        ...page,
        group: assignee ? taskGroup.assignee(assignee) : taskGroup.all,
        keep: assignee ? (task) => task.assignee === assignee : undefined,
      });
      return { tasks: records.map((task) => taskViewFor(ctx, caller, task)), next };
    }),
});

export const task = operation({
  summary: "One task.",
  who: "member",
  input: z.strictObject({ id: idOf("T") }),
  output: TASK,
  run: ({ engine }, caller, { id }) =>
    engine.decide((ctx) => {
      const found = ctx.records.tasks.get(id);
      return found ? taskViewFor(ctx, caller, found) : noSuch("task", id);
    }),
});

export const incidents = operation({
  summary: "Incidents, unresolved and resolved, in id order.",
  who: "member",
  input: paged("I"),
  output: z.object({ incidents: list(INCIDENT), next: cursor }),
  run: ({ engine }, caller, page) =>
    engine.read(async (ctx, store) => {
      const { records, next } = await listPage(ctx.records.incidents, store, { ...page, group: incidentGroup.all });
      prefetchRecords(ctx, [...records.map(({ id }) => id), ...records.flatMap(sourcesOf)]);
      return { incidents: records.map((each) => incidentViewFor(ctx, caller, each)), next };
    }),
});

export const incident = operation({
  summary: "One incident.",
  who: "member",
  input: z.strictObject({ id: idOf("I") }),
  output: INCIDENT,
  run: ({ engine }, caller, { id }) =>
    engine.decide((ctx) => {
      const found = ctx.records.incidents.get(id);
      return found ? incidentViewFor(ctx, caller, found) : noSuch("incident", id);
    }),
});

export const ruling = operation({
  summary: "An owner's ruling. One that cannot be found here was never given.",
  who: "member",
  input: z.strictObject({ id: idOf("R") }),
  output: z.object({
    id: z.string(),
    by: z.string(),
    at: time,
    text: z.string(),
    incident: z.string().optional(),
    tasks: strings,
    parties: strings,
  }),
  run: ({ engine }, caller, { id }) =>
    engine.decide((ctx) => {
      const found = ctx.records.rulings.get(id);
      return found
        ? { ...rulingViewFor(ctx, caller, found), at: toIso(found.at) }
        : refuse("not-found", `No owner has given a ruling ${id}.`);
    }),
});
