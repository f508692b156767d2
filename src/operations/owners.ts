import { z } from "zod";
import { executeCommandText } from "../../protocols/commands/execute.ts";
import { isRefusal, type Refusal } from "../../protocols/core/refusal.ts";
import type { Handle } from "../../protocols/core/team.ts";
import { toPlainText } from "../../protocols/core/text.ts";
import { incidentView } from "../../protocols/reports/views.ts";
import { idOf, name } from "./fields.ts";
import { refuseIfLarge } from "./messages.ts";
import { operation, type Serving } from "./operation.ts";
import { INCIDENT } from "./views.ts";
import { noSuch } from "./work.ts";

export const command = operation({
  summary: "Give any of the owners' chat commands, such as `/assign T1 atlas` or `/pause`.",
  who: "owner",
  input: z.strictObject({ command: z.string().trim().min(1) }),
  output: z.object({ text: z.string() }),
  run: async ({ engine }: Serving, caller, input) =>
    refuseIfLarge(input.command) ??
    engine.decide((ctx) => {
      const answer = executeCommandText(ctx, caller, input.command);
      return isRefusal(answer) ? answer : { text: toPlainText(answer) };
    }),
});

const HANDLED = z.object({ text: z.string(), incident: INCIDENT });

async function handle(
  { engine }: Serving,
  owner: Handle,
  verb: string,
  id: string,
  words = "",
): Promise<z.output<typeof HANDLED> | Refusal> {
  return (
    refuseIfLarge(words) ??
    engine.decide((ctx) => {
      const answer = executeCommandText(ctx, owner, `/${verb} ${id} ${words}`.trimEnd());
      if (isRefusal(answer)) return answer;
      const incident = ctx.records.incidents.get(id);
      return incident ? { text: toPlainText(answer), incident: incidentView(incident) } : noSuch("incident", id);
    })
  );
}

export const acknowledge = operation({
  summary: "Acknowledge an incident, which stops its paging.",
  who: "owner",
  input: z.strictObject({ id: idOf("I") }),
  output: HANDLED,
  run: (serving: Serving, caller, { id }) => handle(serving, caller, "ack", id),
});

export const snooze = operation({
  summary: "Hold an incident's pages for a time.",
  who: "owner",
  input: z.strictObject({ id: idOf("I"), duration: name.optional().describe("Such as `30m`. By default an hour.") }),
  output: HANDLED,
  run: (serving: Serving, caller, { id, duration }) => handle(serving, caller, "snooze", id, duration),
});

export const resolve = operation({
  summary: "Resolve an incident.",
  who: "owner",
  input: z.strictObject({
    id: idOf("I"),
    ruling: z.string().optional().describe("Reaches every party as the owner's word."),
  }),
  output: HANDLED,
  run: (serving: Serving, caller, { id, ruling }) => handle(serving, caller, "resolve", id, ruling),
});
