import {
  appendFileSync,
  chmodSync,
  constants,
  copyFileSync,
  existsSync,
  mkdirSync,
  realpathSync,
  rmSync,
} from "node:fs";
import { dirname } from "node:path";
import type { Config } from "../config/config.ts";
import { ignoreTeamFiles } from "../config/git-ignore.ts";
import { loadConfig } from "../config/load.ts";
import { readTextFile } from "../config/text-file.ts";
import { envFileBeside, variableLookupFor } from "../config/variables.ts";
import { replaceFile } from "../system/replace-file.ts";
import type { ConfigDraft } from "./config-draft.ts";

export interface SavedConfig {
  /** Read back from the files alone. */
  readonly config: Config;
  /** Where the config that was there has gone. */
  readonly backup: string | undefined;
}

/** The variables to which the `.env` gives another value than the draft. */
export function replacedVariables({ variables }: ConfigDraft, file: string): string[] {
  const saved = variableLookupFor(file, {});
  return Object.keys(variables).filter((name) => ![undefined, variables[name]].includes(saved(name)));
}

/** Only ever adds lines. Where a name is there twice, the later one counts. */
export function extendEnv({ variables }: Pick<ConfigDraft, "variables">, file: string): void {
  const envFile = envFileBeside(file);
  const saved = variableLookupFor(file, {});
  const lines = Object.entries(variables)
    .filter(([name, value]) => saved(name) !== value)
    .map(([name, value]) => {
      const note = saved(name) === undefined ? "" : `# This replaces the ${name} above.\n`;
      return `${note}${name}=${/^[\w:./+=-]+$/.test(value) ? value : `'${value}'`}\n`;
    });
  const before = readTextFile(envFile);
  if (before !== undefined) chmodSync(envFile, 0o600);
  const lead =
    before === undefined
      ? "# Watchbill's secrets. Keep this file out of version control.\n"
      : /[^\n]$/.test(before)
        ? "\n"
        : "";
  if (lines.length > 0) appendFileSync(envFile, lead + lines.join(""), { mode: 0o600 });
}

function backUp(file: string): string {
  let backup = `${file}.bak`;
  for (let n = 2; existsSync(backup); n++) backup = `${file}.bak${n}`;
  copyFileSync(file, backup, constants.COPYFILE_EXCL);
  return backup;
}

/** Writes the `.env` and then the config, whole or not at all. A signal that has a handler cannot come between. */
export function saveConfig(draft: ConfigDraft, file: string): SavedConfig {
  const replacing = existsSync(file);
  let backup: string | undefined;
  try {
    mkdirSync(dirname(file), { recursive: true });
    replaceFile(replacing ? realpathSync(file) : file, draft.text, {
      beforeRename() {
        if (replacing) backup = backUp(file);
        extendEnv(draft, file);
      },
    });
  } catch (error) {
    if (backup) rmSync(backup, { force: true });
    const { code } = error as NodeJS.ErrnoException;
    if (!code) throw error;
    throw new Error(`${file} or its .env cannot be written (${code}). Choose another place with --config.`);
  }
  const config = loadConfig(file, { env: {} });
  ignoreTeamFiles(config);
  return { config, backup };
}
