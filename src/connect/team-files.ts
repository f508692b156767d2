import { chmodSync, chownSync, readFileSync, realpathSync, statSync } from "node:fs";
import type { Change } from "../../adapters/runtimes/port.ts";
import { joinList } from "../../protocols/context/formatting.ts";
import type { Config } from "../config/config.ts";
import { envFileBeside, variableLookupFor } from "../config/variables.ts";
import { extendEnv } from "../setup/save-config.ts";
import { replaceFile } from "../system/replace-file.ts";
import type { AgentEntry } from "./agent-entry.ts";
import { refuseIfTracked } from "./git.ts";

/** Replaces a file's text. Its mode and a link to it stay, and so does its owner if root runs this. */
function rewrite(file: string, text: string): void {
  const { mode, uid, gid } = statSync(file);
  replaceFile(realpathSync(file), text, { mode });
  chmodSync(file, mode);
  if (process.getuid?.() === 0) chownSync(file, uid, gid);
}

export function planConfigSave({ file }: Config, entry: AgentEntry): Change[] {
  if (entry.changes.length === 0) return [];
  const apply = (): void => {
    if (readFileSync(file, "utf8") !== entry.source) throw new Error("Something else has changed the file meanwhile.");
    rewrite(file, entry.text);
  };
  return [{ description: `In ${file}: ${entry.changes.join("; ")}`, apply }];
}

/** Puts secrets in the `.env`. It throws if git already tracks that file. */
export function planEnvAdditions({ file }: Config, wanted: Readonly<Record<string, string>>): Change[] {
  const envFile = envFileBeside(file);
  const saved = variableLookupFor(file, {});
  const names = Object.keys(wanted).filter((name) => saved(name) !== wanted[name]);
  if (names.length === 0) return [];
  const apply = (): void => extendEnv({ variables: wanted }, file);
  refuseIfTracked(envFile);
  return [{ description: `Put ${joinList(names)} in ${envFile}`, apply }];
}

/** Removes those of `added` from the `.env` that the config's new text no longer names. */
export function planEnvRemovals({ file }: Config, added: readonly string[], configText: string): Change[] {
  const envFile = envFileBeside(file);
  const saved = variableLookupFor(file, {});
  const names = added.filter((name) => saved(name) && !new RegExp(`\\{${name}\\b`).test(configText));
  if (names.length === 0) return [];
  const lines = new RegExp(`^(?:${names.join("|")})=.*\\r?\\n?`, "gm");
  const apply = (): void => rewrite(envFile, readFileSync(envFile, "utf8").replace(lines, ""));
  return [{ description: `Remove ${joinList(names)} from ${envFile}`, apply }];
}
