import { spawnSync } from "node:child_process";
import { accessSync, constants, existsSync, statSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { ConnectTarget, RuntimeKind } from "../../adapters/runtimes/port.ts";
import { maskSecrets } from "../../protocols/core/secrets.ts";
import type { Config } from "../config/config.ts";
import { quoteSafely, suggestFix } from "../config/suggestion.ts";
import { type Connection, connectionFile } from "../connections/connection-file.ts";
import { privatePathsOf } from "../connections/private-paths.ts";
import { RUNTIMES } from "../runtimes.ts";
import { keepOutOfGit } from "./git.ts";

const MAIN = fileURLToPath(new URL("../cli/main.js", import.meta.url));
const RUN_WITHIN_MS = 120_000;

export function runtimeNamed(name: string): RuntimeKind {
  const kind = RUNTIMES.find((each) => each.name === name);
  if (kind) return kind;
  const names = RUNTIMES.map((each) => each.name);
  throw new Error(`There is no runtime ${quoteSafely(name)}. ${suggestFix(name, names)}.`);
}

export function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/** The runtime's program on the path. The server may run with another path, so it is given the whole name. */
export function findProgram({ program }: Pick<RuntimeKind, "program">): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  return folders.map((folder) => resolve(folder, program)).find(isProgram);
}

export function targetOf(
  config: Config,
  { name, agent, folder, program, saved }: Pick<Connection, "name" | "agent" | "folder" | "program" | "saved">,
): ConnectTarget {
  return {
    name,
    agent,
    folder,
    program,
    saved,
    team: config.team,
    chats: new Map([...config.platforms].map(([platform, { setup }]) => [platform, setup])),
    env: process.env,
    privatePaths: privatePathsOf(config),
    keepOutOfGit: (file) => keepOutOfGit(file, name),
    helper: (job) => [process.execPath, MAIN, "connected", job, connectionFile(config, name)],
    async run(args, input = "") {
      // A folder that `connect` makes is not there while it plans.
      const cwd = existsSync(folder) ? folder : config.directory;
      const options = { cwd, input, encoding: "utf8", timeout: RUN_WITHIN_MS } as const;
      const { status, stdout, stderr, error } = spawnSync(program, args, options);
      if (status === 0) return stdout;
      const cause = maskSecrets(error?.message ?? (stderr || stdout), config.team.secrets)
        .trim()
        .slice(-300);
      const command = [program, ...args.slice(0, 2)].join(" ");
      throw new Error(`\`${command}\` failed: ${cause} Check that the program is up to date, and runs in ${folder}.`);
    },
  };
}
