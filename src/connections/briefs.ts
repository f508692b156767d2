import { existsSync, mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import type { Change } from "../../adapters/runtimes/port.ts";
import { briefOf } from "../config/brief.ts";
import type { Config } from "../config/config.ts";
import { replaceFile } from "../system/replace-file.ts";
import type { Connection } from "./connection-file.ts";

/** Writes the agent's brief, unless the file already says the same. */
export function planBrief(config: Config, { name, agent: handle, briefFile }: Connection): Change[] {
  const agent = config.team.agents.get(handle);
  if (!agent) return [];
  const text = `${briefOf(config, agent, name)}\n`;
  if (existsSync(briefFile) && readFileSync(briefFile, "utf8") === text) return [];
  const apply = (): void => {
    mkdirSync(dirname(briefFile), { recursive: true });
    replaceFile(briefFile, text, {});
  };
  return [{ description: `Write the brief to ${briefFile}`, apply }];
}

export function planBriefRemoval({ briefFile, folder }: Connection): Change[] {
  const apply = (): void => {
    rmSync(briefFile);
    for (let above = dirname(briefFile); above !== folder && readdirSync(above).length === 0; above = dirname(above))
      rmdirSync(above);
  };
  return existsSync(briefFile) ? [{ description: `Delete ${briefFile}`, apply }] : [];
}
