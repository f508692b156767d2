import { briefOf } from "../config/brief.ts";
import { loadConfig } from "../config/load.ts";
import { quoteSafely, suggestFix } from "../config/suggestion.ts";
import { printResult } from "../system/terminal.ts";
import type { ConfigChoice } from "./program.ts";

export function briefCommand(name: string, options: ConfigChoice & { readonly json?: boolean }): void {
  const config = loadConfig(options.config, { secrets: "optional" });
  const wanted = name.replace(/^@/, "").toLowerCase();
  const agents = [...config.team.agents.values()];
  const agent = agents.find(({ handle, aliases }) => handle === wanted || aliases.includes(wanted));
  if (!agent) {
    const cure = agents.length > 0 ? suggestFix(wanted, [...config.team.agents.keys()]) : "Add one to the config";
    throw new Error(`There is no agent ${quoteSafely(name)}. ${cure}.`);
  }
  printResult({ agent: agent.handle, text: briefOf(config, agent) }, options.json, ({ text }) => text);
}
