import { z } from "zod";
import { recordWakeTurn } from "../../protocols/presence/failed-turns.ts";
import { defineOperation, type Services } from "./operation.ts";

export const reportWakeTurn = defineOperation({
  summary: "From a wake command, before it exits: say what its turn used, and why it failed.",
  who: "member",
  input: z.strictObject({
    failure: z.string().max(20_000).optional().describe("The whole team sees it, with secrets masked."),
    tokens: z.int().min(0).optional(),
    continues: z.boolean().optional().describe("The turn has started, and goes on after the command exits."),
  }),
  output: z.object({}),
  async run({ engine }: Services, caller, report) {
    await engine.decide((ctx) => recordWakeTurn(ctx, caller, report));
    return {};
  },
});
