import { z } from "zod";
import { parseSnoozeDuration } from "../../protocols/commands/arguments.ts";
import { type Command, commandContext } from "../../protocols/commands/command.ts";
import { executeCommand, executeCommandText } from "../../protocols/commands/execute.ts";
import { isRefusal, type Refusal } from "../../protocols/core/refusal.ts";
import { maskSecrets } from "../../protocols/core/secrets.ts";
import type { Handle } from "../../protocols/core/team.ts";
import { toPlainText } from "../../protocols/core/text.ts";
import { PRIORITIES } from "../../protocols/records/task-status.ts";
import { INCIDENT } from "../../protocols/reports/view-schemas.ts";
import { incidentView } from "../../protocols/reports/views.ts";
import { idField, nameField } from "./field-schemas.ts";
import { refuseIfLarge } from "./messages.ts";
import { defineOperation, type Services } from "./operation.ts";
import { notFound } from "./tasks-and-incidents.ts";

/** The commands that have no operation of their own, and that a program such as the dashboard gives as data. */
const TYPED_COMMAND = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("assign"), id: idField("T"), assignee: nameField }),
  z.strictObject({ type: z.literal("priority"), id: idField("T"), priority: z.enum(PRIORITIES) }),
  z.strictObject({ type: z.enum(["done", "cancel"]), id: idField("T") }),
  z.strictObject({ type: z.enum(["pause", "resume"]), agent: nameField.optional() }),
]);
const EXAMPLES = 'give text such as "/done T1", or an object such as {"type": "done", "id": "T1"}';

export const command = defineOperation({
  summary: "Give any of the owners' chat commands, such as `/assign T1 atlas` or `/pause`.",
  who: "owner",
  input: z.strictObject({ command: z.union([z.string().trim().min(1), TYPED_COMMAND], EXAMPLES) }),
  output: z.object({ text: z.string() }),
  run: async ({ engine }: Services, caller, { command }) =>
    (typeof command === "string" ? refuseIfLarge(command) : undefined) ??
    engine.decide((ctx) => {
      const answer =
        typeof command === "string"
          ? executeCommandText(ctx, caller, command)
          : executeCommand(commandContext(ctx, caller), command);
      return isRefusal(answer) ? answer : { text: toPlainText(answer.text) };
    }),
});

const INCIDENT_RESULT = z.object({ text: z.string(), incident: INCIDENT });

async function runIncidentCommand(
  { engine }: Services,
  owner: Handle,
  id: string,
  words: string,
  /** Builds the command from the caller's words, after their secrets are masked. */
  build: (words: string) => Command,
): Promise<z.output<typeof INCIDENT_RESULT> | Refusal> {
  return (
    refuseIfLarge(words) ??
    engine.decide((ctx) => {
      const answer = executeCommand(commandContext(ctx, owner), build(maskSecrets(words, ctx.team.secrets).trim()));
      if (isRefusal(answer)) return answer;
      const incident = ctx.records.incidents.get(id);
      return incident ? { text: toPlainText(answer.text), incident: incidentView(incident) } : notFound("incident", id);
    })
  );
}

export const acknowledge = defineOperation({
  summary: "Acknowledge an incident, which stops its paging.",
  who: "owner",
  input: z.strictObject({ id: idField("I") }),
  output: INCIDENT_RESULT,
  run: (services: Services, caller, { id }) =>
    runIncidentCommand(services, caller, id, "", () => ({ type: "ack", incidents: [id] })),
});

export const snooze = defineOperation({
  summary: "Hold an incident's pages for a time.",
  who: "owner",
  input: z.strictObject({
    id: idField("I"),
    duration: nameField.optional().describe("Such as `30m`. By default an hour."),
  }),
  output: INCIDENT_RESULT,
  run: (services: Services, caller, { id, duration = "" }) =>
    runIncidentCommand(services, caller, id, duration, (words) => ({
      type: "snooze",
      id,
      duration: parseSnoozeDuration(words),
    })),
});

export const resolve = defineOperation({
  summary: "Resolve an incident.",
  who: "owner",
  input: z.strictObject({
    id: idField("I"),
    ruling: z.string().optional().describe("Reaches every party as the owner's word."),
  }),
  output: INCIDENT_RESULT,
  run: (services: Services, caller, { id, ruling = "" }) =>
    runIncidentCommand(services, caller, id, ruling, (words) => ({ type: "resolve", id, ruling: words })),
});
