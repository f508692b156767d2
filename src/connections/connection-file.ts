import { hash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { type Environment, isInside } from "../../adapters/runtimes/port.ts";
import type { Handle } from "../../protocols/core/team.ts";
import type { Config } from "../config/config.ts";
import { replaceFile } from "../system/replace-file.ts";

/** One key of the config that `connect` set. */
export interface ConfigEdit {
  readonly path: readonly string[];
  readonly value: unknown;
  /** What followed the key before. Absent if the key was added. */
  readonly source?: string | undefined;
}

/** What `connect` set up for one agent. The helpers act from it, and `--remove` undoes it. It holds secrets. */
export interface Connection {
  readonly name: string;
  readonly runtime: string;
  readonly agent: Handle;
  /** The config's real path. */
  readonly config: string;
  readonly url: string;
  readonly token: string;
  readonly folder: string;
  /** The team's files that the agent must not read. */
  readonly privatePaths: readonly string[];
  readonly program: string;
  readonly briefFile: string;
  /** The runtime's own data. */
  readonly saved?: unknown;
  readonly turnEnv?: Environment | undefined;
  readonly edits: readonly ConfigEdit[];
  /** The variables that it added to the `.env`. */
  readonly variables: readonly string[];
}

type ConfigPlace = Pick<Config, "file" | "directory">;

export const connectionsFolder = ({ directory }: ConfigPlace): string => join(realpathSync(directory), ".watchbill");

export const connectionFile = (config: ConfigPlace, name: string): string =>
  join(connectionsFolder(config), `${name}.json`);

/**
 * Two teams can have one name, so the config's path is part of it. It is short, since a model's tool is named after its
 * server, in at most 64 characters.
 */
export function connectionName({ file, team }: Config, agent: Handle): string {
  const shorten = (text: string): string =>
    text
      .toLowerCase()
      .replace(/[^a-z\d]+/g, "-")
      .slice(0, 14);
  const digest = hash("sha256", `${realpathSync(file)} ${agent}`).slice(0, 6);
  return ["watchbill", shorten(team.name), shorten(agent), digest].join("-").replace(/-+/g, "-");
}

export function readConnection(file: string): Connection {
  try {
    return JSON.parse(readFileSync(file, "utf8"));
  } catch (error) {
    const cause = (error as NodeJS.ErrnoException).code ?? "it is not JSON";
    throw new Error(
      `${file} cannot be read (${cause}). Delete it if it is there, and run \`watchbill connect\` again.`,
    );
  }
}

/** Whether the config's folder has moved since `connect`, so that the wake and the runtime's settings name old paths. */
export const hasMoved = ({ file }: ConfigPlace, { config }: Connection): boolean => config !== realpathSync(file);

/** The connection with the new paths of its folder and brief, if they have moved with the config. */
function afterMove(connection: Connection, file: string): Connection {
  const [from, to] = [dirname(connection.config), dirname(file)];
  const moved = (path: string): string => (isInside(path, from) ? join(to, relative(from, path)) : path);
  return { ...connection, folder: moved(connection.folder), briefFile: moved(connection.briefFile) };
}

/** The connections of this config, even if its folder has moved. Another config in the same folder has its own. */
export function listConnections(config: ConfigPlace): Connection[] {
  const folder = connectionsFolder(config);
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith(".json")) : [];
  return names.flatMap((name) => {
    const connection = readConnection(join(folder, name));
    const file = realpathSync(config.file);
    if (connection.config === file) return connection;
    const wasThisConfig = basename(connection.config) === basename(file) && !existsSync(connection.config);
    return wasThisConfig ? afterMove(connection, file) : [];
  });
}

export function saveConnection(file: string, connection: Connection): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(join(dirname(file), ".gitignore"), "*\n");
  replaceFile(file, `${JSON.stringify(connection, null, 2)}\n`, { mode: 0o600 });
}

/** Tells the model where its brief is. Undefined for a skill, which the runtime lists by itself. */
export function briefFileNotice({ briefFile }: Connection): string | undefined {
  if (basename(briefFile) === "SKILL.md") return undefined;
  return `The team's rules are in the file ${JSON.stringify(briefFile)}. Read it before you post, unless you were given its text.`;
}

/** Where the hooks of an agent's open sessions listen. */
export const sessionsFolder = (file: string): string => file.replace(/\.json$/, ".sessions");

export function deleteConnection(file: string): void {
  for (const path of [file, sessionsFolder(file)]) rmSync(path, { recursive: true, force: true });
  if (readdirSync(dirname(file)).every((name) => name === ".gitignore")) rmSync(dirname(file), { recursive: true });
}
