import { z } from "zod";
import { isRefusal, type Refusal, refuse } from "../../protocols/core/refusal.ts";
import { INCIDENTS, incidentGroup } from "../../protocols/records/incident.ts";
import { TASK_STATUSES, TASKS, taskGroup } from "../../protocols/records/task.ts";
import { incidentViewFor, rulingViewFor, taskViewFor } from "../../protocols/reports/redacted-views.ts";
import { INCIDENT, TASK } from "../../protocols/reports/view-schemas.ts";
import { toIso } from "../../protocols/time/instant.ts";
import {
  mayReadIncident,
  mayReadTask,
  mayReadTitle,
  prefetchRecords,
  sourcesOf,
} from "../../protocols/visibility/readers.ts";
import { REDACTED } from "../../protocols/visibility/redaction.ts";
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
import { orderField, SEARCH_FIELDS, searchRecords } from "./search.ts";

const pageInput = (series: string) =>
  z.strictObject({
    limit: pageSize(10_000).default(1000),
    after: idField(series).optional(),
    open: booleanField.optional().describe("True for open ones alone, false for closed ones alone."),
    ...SEARCH_FIELDS,
    order: orderField,
  });

export function notFound(kind: string, id: string): Refusal {
  return refuse("not-found", `There is no ${kind} ${id}. Check the id.`);
}

export const tasks = defineOperation({
  summary: "Tasks, open and closed, in id order. `since` and `until` go by when a task closed, or else was made.",
  who: "member",
  input: pageInput("T").extend({
    assignee: nameField.toLowerCase().optional(),
    status: z.enum(TASK_STATUSES).optional(),
  }),
  output: z.object({ tasks: arrayOf(TASK), next: cursorField }),
  async run({ engine }, caller, { assignee, status, ...query }) {
    const found = await searchRecords(engine, query, {
      spec: TASKS,
      group: assignee ? taskGroup.assignee(assignee) : taskGroup.all,
      holds: [assignee, status],
      storedTime: /"closedAt":([\d.]+)/,
      timeOf: (task) => task.closedAt ?? task.createdAt,
      keep: (_ctx, task) => (!assignee || task.assignee === assignee) && (!status || task.status === status),
      wordsOf: (ctx, task) => [
        mayReadTitle(ctx, caller, task) ? task.title : "",
        ...(mayReadTask(ctx, caller, task) ? [task.context, task.outcome, task.blocked?.reason] : []),
      ],
      viewOf: (ctx, task) => taskViewFor(ctx, caller, task),
    });
    return isRefusal(found) ? found : { tasks: found.page, next: found.next };
  },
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
  summary: "Incidents, unresolved and resolved, in id order. `since` and `until` go by when one ended, or else opened.",
  who: "member",
  input: pageInput("I").extend({ agent: nameField.toLowerCase().optional().describe("One of its parties.") }),
  output: z.object({ incidents: arrayOf(INCIDENT), next: cursorField }),
  async run({ engine }, caller, { agent, ...query }) {
    const found = await searchRecords(engine, query, {
      spec: INCIDENTS,
      group: incidentGroup.all,
      holds: [agent],
      storedTime: /"resolved":\{(?:"\w+":"(?:[^"\\]|\\.)*",)*"at":([\d.]+)/,
      timeOf: (incident) => incident.resolved?.at ?? incident.openedAt,
      keep: (_ctx, { parties }) => !agent || parties.includes(agent),
      prefetch: (ctx, records) => {
        if (!ctx.team.owners.has(caller))
          prefetchRecords(
            ctx,
            records.flatMap((each) => [each.id, ...sourcesOf(each)]),
          );
      },
      wordsOf(ctx, incident) {
        const { summary, details, resolution } = incidentViewFor(ctx, caller, incident);
        const readable = mayReadIncident(ctx, caller, incident) ? [summary, ...details, resolution ?? ""] : [];
        return readable.map((line) => line.replaceAll(REDACTED, ""));
      },
      viewOf: (ctx, incident) => incidentViewFor(ctx, caller, incident),
    });
    return isRefusal(found) ? found : { incidents: found.page, next: found.next };
  },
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
