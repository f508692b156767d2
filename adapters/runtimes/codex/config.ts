import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "smol-toml";
import type { Environment } from "../port.ts";
import { homeOf } from "../unattended.ts";

/** What is read of one of Codex's config files. */
export interface CodexConfig {
  readonly mcp_servers?: Readonly<Record<string, unknown>>;
  readonly model_providers?: Readonly<Record<string, { readonly env_key?: string }>>;
  readonly projects?: Readonly<Record<string, { readonly trust_level?: string }>>;
  readonly default_permissions?: string;
  readonly sandbox_mode?: string;
  readonly sandbox_workspace_write?: {
    readonly writable_roots?: readonly string[];
    readonly network_access?: boolean;
    readonly exclude_slash_tmp?: boolean;
    readonly exclude_tmpdir_env_var?: boolean;
  };
}

export const codexHomeOf = (env: Environment): string => env.CODEX_HOME || join(homeOf(env), ".codex");

export const readText = (file: string): string => (existsSync(file) ? readFileSync(file, "utf8") : "");

export function readCodexConfig(file: string): CodexConfig {
  const text = readText(file);
  try {
    return parse(text, { integersAsBigInt: "asNeeded" });
  } catch {
    // The parser's message quotes lines of the file, which may hold a key.
    throw new Error(`${file} is not valid TOML. Correct it, and try again.`);
  }
}

export const userConfigOf = (env: Environment): CodexConfig => readCodexConfig(join(codexHomeOf(env), "config.toml"));
