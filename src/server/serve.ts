import type { Config } from "../config/config.ts";
import { Engine } from "../engine/engine.ts";
import { addressForPeers, isWildcard } from "../forwarding/peer-address.ts";
import { isResponding } from "../forwarding/peer-client.ts";
import { startDeadManPings } from "../monitoring/dead-man.ts";
import { checkpointFile } from "../store/checkpoint.ts";
import { checkStore, openStore } from "../store/open.ts";
import { type Clock, systemClock } from "../system/clock.ts";
import { createLog, type Logger } from "../system/log.ts";
import { APPLICATION_TABLES } from "../tables.ts";
import { serveHttp } from "./http-server.ts";
import { warmUp } from "./warm-up.ts";

export interface RunningServer {
  readonly url: string;
  readonly engine: Engine;
  readonly log: Logger;
  /** Finishes the running requests and sends, and closes the store. */
  stop(): Promise<void>;
}

interface ServeOptions {
  readonly observe: boolean;
  readonly clock?: Clock;
  /** By default, WATCHBILL_LOG_LEVEL. */
  readonly level?: string;
}

/** Runs the referee and its API. Where it cannot start, it rejects with one line, and leaves nothing open. */
export async function serve(config: Config, options: ServeOptions): Promise<RunningServer> {
  const { observe, clock = systemClock, level } = options;
  const log = createLog({ secrets: () => engine.config.team.secrets, level });
  const setup = { location: config.store, team: config.team.name };
  // The store first, so that a second process is told of the first, and not merely that its port is taken.
  const store = await openStore(setup);
  const checkpoint = store.shared ? checkpointFile(setup, config.directory) : undefined;
  const parts = { tables: APPLICATION_TABLES, config, store, log, observe, clock, isResponding };
  const engine: Engine = new Engine({ ...parts, checkpointFile: checkpoint });
  let http: Awaited<ReturnType<typeof serveHttp>> | undefined;
  const stopDeadMan = observe ? undefined : startDeadManPings(engine, clock, log);
  const stop = async (): Promise<void> => {
    stopDeadMan?.();
    try {
      await http?.close();
    } finally {
      await engine.stop();
    }
  };
  try {
    // Checking a file would read all of it.
    for (const finding of store.shared ? await checkStore(setup) : [])
      if (finding.status !== "ok") log.warn({ cure: finding.cure }, finding.what);
    await warmUp(config.team);
    http = await serveHttp(engine, log);
    const { host, advertiseUrl } = config.http;
    const address = store.shared ? addressForPeers(host, http.url) : http.url;
    if (store.shared && !advertiseUrl && isWildcard(host))
      log.warn({ address }, "Other nodes will be told this address. If they cannot reach it, set http.advertiseUrl");
    await engine.start(address);
  } catch (error) {
    await stop();
    throw error;
  }
  const { url } = http;
  const message = observe ? "Watchbill is observing, and will send nothing" : "Watchbill is up";
  log.info({ url, team: config.team.name }, message);
  return { url, engine, log, stop };
}
