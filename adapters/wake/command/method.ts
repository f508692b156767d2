import { z } from "zod";
import type { WakeMethod } from "../port.ts";

const word = z.union([z.string(), z.number().transform(String)], { error: "must be text: put it in quotes" });

const settings = z.strictObject({
  command: z
    .array(word, { error: 'must be a list of the program and its arguments, such as ["./wake.sh", "atlas"]' })
    .refine(([program]) => Boolean(program), "must start with the program to run")
    .describe("The program and its arguments. No shell reads them."),
  cwd: z.string().min(1).optional().describe("Where it runs. The default is an empty temporary folder."),
  env: z.record(z.string(), word).default({}).describe("Variables to give it, beyond PATH, HOME and the like."),
  timeoutSeconds: z
    .number()
    .positive()
    .max(86_400)
    .optional()
    .describe("It is ended if it runs for longer. The default is no limit."),
});

export type CommandSettings = z.infer<typeof settings>;

export const command: WakeMethod<CommandSettings> = {
  type: "command",
  settings,
  perHour: { usual: 60 },
  repeatable: false,
  secrets: ({ env }) =>
    Object.entries(env).flatMap(([name, value]) => (/token|secret|password|key/i.test(name) ? [value] : [])),
  async load(settings, directory, stopSignal) {
    const { createCommandSender } = await import("./sender.ts");
    return createCommandSender(settings, directory, stopSignal);
  },
};
