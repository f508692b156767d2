import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import type { Config } from "../config/config.ts";
import { envFileBeside } from "../config/variables.ts";
import { connectionsFolder } from "./connection-file.ts";

/** The path with no links in it. Its last parts need not exist yet. */
export const realPathOf = (path: string): string =>
  existsSync(path) ? realpathSync(path) : join(realPathOf(dirname(path)), basename(path));

/** The files and folders with tokens or other members' messages. An agent that read them could act as an owner. */
export function privatePathsOf(config: Config): string[] {
  const { file, store } = config;
  const database = isAbsolute(store) ? ["", "-wal", "-shm"].map((ending) => realPathOf(store) + ending) : [];
  return [envFileBeside(file), file, connectionsFolder(config), ...database].map(realPathOf);
}
