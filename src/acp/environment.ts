import { mkdirSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { PLATFORMS } from "../adapters.ts";
import type { Config } from "../config/config.ts";
import { defaultFolderOf, refuseIfPrivate } from "../connect/work-folder.ts";

/** A shorter value is too likely to be part of a harmless one. */
const SHORTEST_SECRET = 8;

/**
 * The environment without Watchbill's secrets: every `WATCHBILL_` variable, and any that holds a secret of the config.
 * With no config to read, the variables in which `init` keeps the platforms' tokens go too. The rest stays, since the
 * agent needs its own keys.
 */
export function withoutSecrets(env: NodeJS.ProcessEnv, config: Config | undefined): NodeJS.ProcessEnv {
  const secrets = config?.team.secrets.filter((secret) => secret.length >= SHORTEST_SECRET) ?? [];
  const names = config ? [] : PLATFORMS.flatMap(({ guide }) => guide?.secrets.map(({ variable }) => variable) ?? []);
  const isSecret = ([name, value = ""]: [string, string | undefined]): boolean =>
    /^WATCHBILL_/i.test(name) || names.includes(name) || secrets.some((secret) => value.includes(secret));
  return Object.fromEntries(Object.entries(env).filter((entry) => !isSecret(entry)));
}

/** The values that the agent must not post, by the names of their variables. */
export function secretValuesOf(env: NodeJS.ProcessEnv): string[] {
  return Object.entries(env).flatMap(([name, value = ""]) =>
    /(?:KEY|TOKEN|SECRET|PASSWORD)$/i.test(name) && value.length >= SHORTEST_SECRET ? [value] : [],
  );
}

/** The full path of the folder that `--cwd` names. It throws if there is none, or if it holds the team's secrets. */
export function checkedFolder(given: string, config: Config | undefined): string {
  if (!statSync(given, { throwIfNoEntry: false })?.isDirectory())
    throw new Error(`There is no folder ${resolve(given)}. Create it, or give another with --cwd.`);
  if (config) refuseIfPrivate(config, given, "--cwd");
  return resolve(given);
}

/** Where the agent works if `--cwd` is not given. The folder is made if it is new. */
export function workFolderOf(config: Config | undefined, handle: string): string {
  const folder = config ? defaultFolderOf(config, handle) : process.cwd();
  mkdirSync(folder, { recursive: true });
  return folder;
}
