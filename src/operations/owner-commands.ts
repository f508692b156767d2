import { z } from "zod";
import { executeCommandText } from "../../protocols/commands/execute.ts";
import { isRefusal, type Refusal } from "../../protocols/core/refusal.ts";
import type { Handle } from "../../protocols/core/team.ts";
import { toPlainText } from "../../protocols/core/text.ts";
import { INCIDENT } from "../../protocols/reports/view-schemas.ts";
import { incidentView } from "../../protocols/reports/views.ts";
import { idField, nameField } from "./field-schemas.ts";
import { refuseIfLarge } from "./messages.ts";
import { defineOperation, type Services } from "./operation.ts";
import { notFound } from "./tasks-and-incidents.ts";

export const command = defineOperation({
  summary: "Give any of the owners' chat commands, such as `/assign T1 atlas` or `/pause`.",
  who: "owner",
  input: z.strictObject({ command: z.string().trim().min(1) }),
  output: z.object({ text: z.string() }),
  run: async ({ engine }: Services, caller, input) =>
    refuseIfLarge(input.command) ??
    engine.decide((ctx) => {
      const answer = executeCommandText(ctx, caller, input.command);
      return isRefusal(answer) ? answer : { text: toPlainText(answer) };
    }),
});

const INCIDENT_RESULT = z.object({ text: z.string(), incident: INCIDENT });

async function runIncidentCommand(
  { engine }: Services,
  owner: Handle,
  verb: string,
  id: string,
  words = "",
): Promise<z.output<typeof INCIDENT_RESULT> | Refusal> {
  return (
    refuseIfLarge(words) ??
    engine.decide((ctx) => {
      const answer = executeCommandText(ctx, owner, `/${verb} ${id} ${words}`.trimEnd());
      if (isRefusal(answer)) return answer;
      const incident = ctx.records.incidents.get(id);
      return incident ? { text: toPlainText(answer), incident: incidentView(incident) } : notFound("incident", id);
    })
  );
}

export const acknowledge = defineOperation({
  summary: "Acknowledge an incident, which stops its paging.",
  who: "owner",
  input: z.strictObject({ id: idField("I") }),
  output: INCIDENT_RESULT,
  run: (services: Services, caller, { id }) => runIncidentCommand(services, caller, "ack", id),
});

export const snooze = defineOperation({
  summary: "Hold an incident's pages for a time.",
  who: "owner",
  input: z.strictObject({
    id: idField("I"),
    duration: nameField.optional().describe("Such as `30m`. By default an hour."),
  }),
  output: INCIDENT_RESULT,
  run: (services: Services, caller, { id, duration }) => runIncidentCommand(services, caller, "snooze", id, duration),
});

export const resolve = defineOperation({
  summary: "Resolve an incident.",
  who: "owner",
  input: z.strictObject({
    id: idField("I"),
    ruling: z.string().optional().describe("Reaches every party as the owner's word."),
  }),
  output: INCIDENT_RESULT,
  run: (services: Services, caller, { id, ruling }) => runIncidentCommand(services, caller, "resolve", id, ruling),
});
