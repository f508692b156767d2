import { existsSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import type { Change } from "../../adapters/runtimes/port.ts";
import type { Handle } from "../../protocols/core/team.ts";
import type { Config } from "../config/config.ts";
import { localUrlOf } from "../config/urls.ts";
import type { Logger } from "../system/log.ts";
import { planBrief } from "./briefs.ts";
import {
  type Connection,
  connectionFile,
  hasMoved,
  listConnections,
  readConnection,
  saveConnection,
} from "./connection-file.ts";
import { privatePathsOf } from "./private-paths.ts";

export const ownTokenOf = ({ tokens }: Config, agent: Handle): string | undefined =>
  [...tokens].find(([, handle]) => handle === agent)?.[0];

/** Saves the connection and writes its brief, as far as either differs from what is on disk. */
export function planConnectionFiles(config: Config, connection: Connection): Change[] {
  const file = connectionFile(config, connection.name);
  const isSaved = existsSync(file) && isDeepStrictEqual(readConnection(file), JSON.parse(JSON.stringify(connection)));
  const description = `Keep the agent's token and this set-up in ${file}, which only you can read and git ignores`;
  const save = { description, apply: () => saveConnection(file, connection) };
  return [...(isSaved ? [] : [save]), ...planBrief(config, connection)];
}

/** What brings a connection's brief, address, token and private paths up to date with the config. */
export function planRenewal(config: Config, connection: Connection): Change[] {
  const token = ownTokenOf(config, connection.agent);
  if (!token || !existsSync(connection.folder) || hasMoved(config, connection)) return [];
  const current = { token, url: localUrlOf(config.http), privatePaths: privatePathsOf(config) };
  return planConnectionFiles(config, { ...connection, ...current });
}

/** Renews every connection of the config. A failure is logged, since it must not stop the server. */
export async function renewConnections(config: Config, log: Logger): Promise<void> {
  const warn = (error: Error): void =>
    log.warn({ cause: error.message }, "Could not renew a connected agent's brief. Run `watchbill connect` again");
  const renew = async (connection: Connection): Promise<void> => {
    for (const change of planRenewal(config, connection)) await change.apply();
  };
  const renewAll = async (): Promise<unknown> =>
    Promise.all(listConnections(config).map((connection) => renew(connection).catch(warn)));
  await renewAll().catch(warn);
}
