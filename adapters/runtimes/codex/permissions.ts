import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Change, type ConnectTarget, type Environment, isInside } from "../port.ts";
import { type CodexConfig, readCodexConfig, readText, userConfigOf } from "./config.ts";
import { denyingSettings, type Profile } from "./profile.ts";

type Place = Pick<ConnectTarget, "name" | "folder" | "env" | "privatePaths">;

const SYSTEM_CONFIG = "/etc/codex/config.toml";

export const folderConfigIn = (folder: string): string => join(folder, ".codex", "config.toml");

/** The folders whose own config Codex loads, nearest first, and what the user has told Codex about trusting them. */
export function projectOf(
  folder: string,
  { projects = {} }: CodexConfig,
): { folders: string[]; trust: string | undefined } {
  const args = ["rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir"];
  // A folder that `connect` makes is not there while it plans.
  let cwd = folder;
  while (!existsSync(cwd)) cwd = dirname(cwd);
  const { status, stdout } = spawnSync("git", args, { cwd, encoding: "utf8" });
  const [root = folder, gitFolder] = status === 0 ? stdout.split("\n") : [];
  const folders = [folder];
  for (let each = folder; each !== root && isInside(each, root); each = dirname(each)) folders.push(dirname(each));
  const levels = [folder, root, dirname(gitFolder ?? join(root, ".git"))].map((each) => projects[each]?.trust_level);
  return { folders, trust: levels.find(Boolean) };
}

/** The sandbox that the user's settings give a session in the folder. Undefined if they turn the sandbox off. */
function sandboxOf({ folder, env }: Omit<Place, "name">, assumeTrust: boolean): Profile | undefined {
  const user = userConfigOf(env);
  const { folders, trust } = projectOf(folder, user);
  const usesProject = assumeTrust || trust === "trusted";
  const project = usesProject ? folders.map((each) => readCodexConfig(folderConfigIn(each))) : [];
  const layers = [...project, user, readCodexConfig(SYSTEM_CONFIG)];
  const profileIn = ({ default_permissions: id }: CodexConfig): string | undefined =>
    id?.startsWith("watchbill-") ? undefined : id;
  const chosen = layers.find((layer) => profileIn(layer) ?? layer.sandbox_mode) ?? {};
  const named = profileIn(chosen);
  if (named) return named === ":danger-full-access" ? undefined : { extends: named };
  const mode = chosen.sandbox_mode ?? (usesProject ? "workspace-write" : "read-only");
  if (mode === "danger-full-access") return undefined;
  if (mode !== "workspace-write") return { extends: ":read-only" };
  const options: NonNullable<CodexConfig["sandbox_workspace_write"]> = Object.assign(
    {},
    ...layers.toReversed().map((layer) => layer.sandbox_workspace_write),
  );
  const filesystem = {
    ...(options.exclude_slash_tmp && { ":slash_tmp": "read" }),
    ...(options.exclude_tmpdir_env_var && { ":tmpdir": "read" }),
    ...Object.fromEntries((options.writable_roots ?? []).map((root) => [root, "write"])),
  };
  return { extends: ":workspace", filesystem, network: { enabled: options.network_access === true } };
}

/** A value as TOML on one line. */
function inline(value: unknown): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const pairs = Object.entries(value).map(([key, each]) => `${JSON.stringify(key)} = ${inline(each)}`);
  return `{ ${pairs.join(", ")} }`;
}

/**
 * Lines of Codex's config that keep the user's sandbox, and deny reading the team's secrets. There are none if the
 * sandbox is off. `assumeTrust` is for the folder's own config, which Codex loads only once the folder is trusted.
 */
export function permissionLines(place: Place, assumeTrust: boolean): string[] {
  const sandbox = sandboxOf(place, assumeTrust);
  const settings = sandbox ? denyingSettings(place.name, sandbox, place.privatePaths) : {};
  return Object.entries(settings).map(([key, value]) => `${key}=${inline(value)}`);
}

/**
 * The same for Codex's ACP adapter, which merges this variable into its config. The user's own value of it wins. The
 * session's mode replaces the sandbox, but keeps what it denies.
 */
export function acpPermissionEnv(place: Omit<Place, "name">): Environment {
  if (place.privatePaths.length === 0) return {};
  try {
    const sandbox = sandboxOf(place, true) ?? { extends: ":read-only" };
    const settings = denyingSettings("watchbill", sandbox, place.privatePaths);
    return { CODEX_CONFIG: JSON.stringify({ ...settings, ...JSON.parse(place.env.CODEX_CONFIG || "{}") }) };
  } catch {
    // Codex does not start with settings that cannot be read, and another agent does not need them.
    return {};
  }
}

const markOf = (name: string): string => ` # watchbill connect: ${name}`;

/** A config that the user wrote for the folder is left alone, since it is usually committed. */
export function canEditFolderConfig({ name, folder }: Place): boolean {
  const file = folderConfigIn(folder);
  return !existsSync(file) || readText(file).includes(markOf(name));
}

/** Replaces this connection's lines in the folder's config. The file goes if nothing else is in it. */
export function planFolderConfig({ name, folder }: Place, lines: readonly string[], what: string): Change[] {
  const file = folderConfigIn(folder);
  const edited = (): string => {
    const others = readText(file)
      .split("\n")
      .filter((line) => !line.trimEnd().endsWith(markOf(name)));
    return [...lines.map((line) => line + markOf(name)), ...others].join("\n");
  };
  const apply = (): void => {
    // In the home folder this is Codex's own config, which an earlier change may have written.
    const text = edited();
    mkdirSync(dirname(file), { recursive: true });
    if (text) return writeFileSync(file, text);
    rmSync(file);
    if (readdirSync(dirname(file)).length === 0) rmdirSync(dirname(file));
  };
  return edited() === readText(file) ? [] : [{ description: `In ${file}: ${what}`, apply }];
}
