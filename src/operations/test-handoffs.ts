import { z } from "zod";
import { quote } from "../../protocols/context/formatting.ts";
import { refuse } from "../../protocols/core/refusal.ts";
import { taskViewFor } from "../../protocols/reports/redacted-views.ts";
import { TASK } from "../../protocols/reports/view-schemas.ts";
import { endTestHandoff, startTestHandoff } from "../../protocols/tasks/test-handoff.ts";
import { SECOND } from "../../protocols/time/duration.ts";
import { idField, nameField } from "./field-schemas.ts";
import { defineOperation, type Services } from "./operation.ts";
import { notFound } from "./tasks-and-incidents.ts";

const NOT_YOURS = "An agent can test only itself. Use an owner's token.";

export const startTest = defineOperation({
  summary: "Hand an agent a task that only needs its DONE. It has no response clock, and pages nobody.",
  who: "member",
  input: z.strictObject({
    agent: nameField.toLowerCase().optional().describe("By default, you. Only an owner can name another."),
    seconds: z.int().min(1).max(3600).default(120).describe("After this long, the task is cancelled."),
  }),
  output: TASK,
  run: ({ engine }: Services, caller, { agent = caller, seconds }) =>
    engine.decide((ctx) => {
      if (!ctx.team.agents.has(agent)) return refuse("not-found", `There is no agent ${quote(agent, 40)}.`);
      if (agent !== caller && !ctx.team.owners.has(caller)) return refuse("forbidden", NOT_YOURS);
      return taskViewFor(ctx, caller, startTestHandoff(ctx, agent, ctx.now + seconds * SECOND, caller));
    }),
});

export const endTest = defineOperation({
  summary: "End a test handoff. It is cancelled if it is still open, and nobody is woken for it again.",
  who: "member",
  input: z.strictObject({ id: idField("T") }),
  output: TASK,
  run: ({ engine }: Services, caller, { id }) =>
    engine.decide((ctx) => {
      const task = ctx.records.tasks.get(id);
      if (task?.testUntil === undefined) return notFound("test handoff", id);
      if (task.asked !== caller && !ctx.team.owners.has(caller)) return refuse("forbidden", NOT_YOURS);
      return taskViewFor(ctx, caller, endTestHandoff(ctx, task));
    }),
});
