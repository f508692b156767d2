import { z } from "zod";
import { type Refusal, refuse } from "../../protocols/core/refusal.ts";
import { incidentGroup } from "../../protocols/records/incident.ts";
import { taskGroup } from "../../protocols/records/task.ts";
import { incidentViewFor, rulingViewFor, taskViewFor } from "../../protocols/reports/redacted-views.ts";
import { INCIDENT, TASK } from "../../protocols/reports/view-schemas.ts";
import { toIso } from "../../protocols/time/instant.ts";
import { prefetchRecords, sourcesOf } from "../../protocols/visibility/readers.ts";
import {
  arrayOf,
  booleanField,
  cursorField,
  idField,
  nameField,
  pageSize,
  stringList,
  timeField,
} from "./field-schemas.ts";
import { defineOperation } from "./operation.ts";
import { listPage } from "./pagination.ts";

const pageInput = (series: string) =>
  z.strictObject({
    limit: pageSize(10_000).default(1000),
    after: idField(series).optional(),
    open: booleanField.optional().describe("True for open ones alone, false for closed ones alone."),
  });

export function notFound(kind: string, id: string): Refusal {
  return refuse("not-found", `There is no ${kind} ${id}. Check the id.`);
}

export const tasks = defineOperation({
  summary: "Tasks, open and closed, in id order.",
  who: "member",
  input: pageInput("T").extend({ assignee: nameField.toLowerCase().optional() }),
  output: z.object({ tasks: arrayOf(TASK), next: cursorField }),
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

export const task = defineOperation({
  summary: "One task.",
  who: "member",
  input: z.strictObject({ id: idField("T") }),
  output: TASK,
  run: ({ engine }, caller, { id }) =>
    engine.decide((ctx) => {
      const found = ctx.records.tasks.get(id);
      return found ? taskViewFor(ctx, caller, found) : notFound("task", id);
    }),
});

export const incidents = defineOperation({
  summary: "Incidents, unresolved and resolved, in id order.",
  who: "member",
  input: pageInput("I"),
  output: z.object({ incidents: arrayOf(INCIDENT), next: cursorField }),
  run: ({ engine }, caller, page) =>
    engine.read(async (ctx, store) => {
      const { records, next } = await listPage(ctx.records.incidents, store, { ...page, group: incidentGroup.all });
      prefetchRecords(ctx, [...records.map(({ id }) => id), ...records.flatMap(sourcesOf)]);
      return { incidents: records.map((each) => incidentViewFor(ctx, caller, each)), next };
    }),
});

export const incident = defineOperation({
  summary: "One incident.",
  who: "member",
  input: z.strictObject({ id: idField("I") }),
  output: INCIDENT,
  run: ({ engine }, caller, { id }) =>
    engine.decide((ctx) => {
      const found = ctx.records.incidents.get(id);
      return found ? incidentViewFor(ctx, caller, found) : notFound("incident", id);
    }),
});

export const ruling = defineOperation({
  summary: "An owner's ruling. One that cannot be found here was never given.",
  who: "member",
  input: z.strictObject({ id: idField("R") }),
  output: z.object({
    id: z.string(),
    by: z.string(),
    at: timeField,
    text: z.string(),
    incident: z.string().optional(),
    tasks: stringList,
    parties: stringList,
    withdrawnBy: z.string().optional().describe("The owner who took it back. It then no longer holds."),
  }),
  run: ({ engine }, caller, { id }) =>
    engine.decide((ctx) => {
      const found = ctx.records.rulings.get(id);
      return found
        ? { ...rulingViewFor(ctx, caller, found), at: toIso(found.at) }
        : refuse("not-found", `No owner has given a ruling ${id}.`);
    }),
});
