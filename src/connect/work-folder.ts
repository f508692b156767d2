import { existsSync, mkdirSync, readdirSync, rmdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Change, isInside } from "../../adapters/runtimes/port.ts";
import type { Handle } from "../../protocols/core/team.ts";
import type { Config } from "../config/config.ts";
import { type Connection, listConnections } from "../connections/connection-file.ts";
import { privatePathsOf, realPathOf } from "../connections/private-paths.ts";

/** One of the team's private files that is in the folder, at any depth. */
export const privatePathIn = (config: Config, folder: string): string | undefined =>
  privatePathsOf(config).find((path) => isInside(path, realPathOf(folder)));

export const workspaceOf = ({ directory }: Config, agent: Handle): string =>
  realPathOf(join(directory, "workspaces", agent));

/** The current folder, unless that holds the team's private files. The agent then gets a folder of its own. */
export const defaultFolderOf = (config: Config, agent: Handle): string =>
  privatePathIn(config, ".") ? workspaceOf(config, agent) : process.cwd();

/** An agent reads its own folder without asking, and Claude Code's deny rules do not stop `grep -r` there. */
export function refuseIfPrivate(config: Config, folder: string, flag: string): void {
  const path = privatePathIn(config, folder);
  if (path)
    throw new Error(
      `An agent in ${realPathOf(folder)} could read the team's secrets, such as ${path}. Give another folder with ${flag}, or move the config, its .env and the store out of that one.`,
    );
}

/** The folders inside an agent's folder that belong to other agents of its team. `file` is its connection. */
export function innerFoldersOf(file: string, { config, runtime, folder }: Connection): string[] {
  return listConnections({ file: config, directory: dirname(dirname(file)) })
    .filter((other) => other.runtime === runtime && other.folder !== folder && isInside(other.folder, folder))
    .map((other) => other.folder);
}

/**
 * Whether a session in `place` is this agent. Codex starts an MCP server in every folder, and Claude Code in every folder
 * of a repository, so without this check a session would act as all the agents.
 */
export function isAgentsPlace(file: string, connection: Connection, place: string): boolean {
  const holdsPlace = (folder: string): boolean => isInside(realPathOf(place), folder);
  return holdsPlace(connection.folder) && !innerFoldersOf(file, connection).some(holdsPlace);
}

export function planWorkspace(folder: string): Change[] {
  const apply = (): void => void mkdirSync(folder, { recursive: true });
  return existsSync(folder) ? [] : [{ description: `Make ${folder}, for the agent to work in`, apply }];
}

/** The agent's work stays. */
export function planWorkspaceRemoval(folder: string): Change[] {
  const apply = (): void => {
    for (const each of [folder, dirname(folder)]) if (readdirSync(each).length === 0) rmdirSync(each);
  };
  return existsSync(folder) ? [{ description: `Delete ${folder}, if it is empty`, apply }] : [];
}
