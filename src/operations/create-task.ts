import { z } from "zod";
import { commandContext } from "../../protocols/commands/command.ts";
import { executeCommand } from "../../protocols/commands/execute.ts";
import { isRefusal } from "../../protocols/core/refusal.ts";
import { maskSecrets } from "../../protocols/core/secrets.ts";
import { toPlainText } from "../../protocols/core/text.ts";
import { PRIORITIES } from "../../protocols/records/task-status.ts";
import { nameField } from "./field-schemas.ts";
import { refuseIfLarge } from "./messages.ts";
import { defineOperation, type Services } from "./operation.ts";

export const createTask = defineOperation({
  summary: "Hand a task to an agent, as `/task` does. No tag in its words is applied.",
  who: "owner",
  input: z.strictObject({
    assignee: nameField,
    title: z.string().trim().regex(/^.+$/, "give one line of words"),
    priority: z.enum(PRIORITIES).default("P3"),
    context: z.string().default(""),
    deadline: nameField.optional().describe("Such as `in 2 hours` or `Friday 17:00`, in the team's time zone."),
  }),
  output: z.object({ id: z.string(), text: z.string() }),
  run: async ({ engine }: Services, caller, { assignee, priority, ...given }) =>
    refuseIfLarge(given.title + given.context) ??
    engine.decide((ctx) => {
      const mask = (text: string): string => maskSecrets(text, ctx.team.secrets);
      const texts = {
        words: mask(given.title),
        context: mask(given.context),
        deadline: given.deadline && mask(given.deadline),
      };
      const result = executeCommand(commandContext(ctx, caller), { type: "task", assignee, priority, ...texts });
      return isRefusal(result) ? result : { id: result.changed?.[0] ?? "", text: toPlainText(result.text) };
    }),
});
