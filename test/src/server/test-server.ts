import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pino } from "pino";
import { onTestFinished } from "vitest";
import { stringify } from "yaml";
import { loadConfig } from "../../../src/config/load.ts";
import { Engine } from "../../../src/engine/engine.ts";
import { createClient } from "../../../src/index.ts";
import { serveHttp } from "../../../src/server/http-server.ts";
import { openStore } from "../../../src/store/open.ts";
import { APPLICATION_TABLES } from "../../../src/tables.ts";

export const tokenOf = (handle: string) => `${handle}-token-0123456789abcdefghij`;

export const handoff = (to: string, task: string, priority = "P2") =>
  `@${to} HANDOFF:\n- Task: ${task}\n- Priority: ${priority}`;

const agent = (handle: string, more = {}) => ({ owner: "lead", token: tokenOf(handle), ...more });

export const TEAM = {
  team: "acme",
  timezone: "UTC",
  http: { port: 0 },
  standups: false,
  limits: { postsPerMinute: 1_000_000 },
  rooms: { work: {}, side: {} },
  owners: { lead: { token: tokenOf("lead") } },
  agents: {
    juno: agent("juno", { domains: ["browser"], aliases: ["june"] }),
    atlas: agent("atlas", { domains: ["servers"] }),
    vega: agent("vega"),
  },
};

/** The real engine on SQLite in a temporary folder, behind the real server, until the test ends. */
export async function startTestServer(settings: object = {}, finished = onTestFinished) {
  const directory = mkdtempSync(join(tmpdir(), "watchbill-api-"));
  const file = join(directory, "watchbill.yaml");
  const configure = (changes: object) => {
    writeFileSync(file, stringify({ ...TEAM, ...settings, ...changes }));
    return loadConfig(file);
  };
  const config = configure({});
  const store = await openStore({ location: config.store, team: config.team.name });
  const logged: string[] = [];
  const log = pino({ level: "error" }, { write: (line) => logged.push(line) });
  const engine = new Engine({ tables: APPLICATION_TABLES, config, store, log });
  await engine.start();
  const http = await serveHttp(engine, log);
  const stop = async () => {
    await http.close();
    await engine.stop();
  };
  finished(async () => {
    await stop();
    rmSync(directory, { recursive: true, force: true });
  });
  const { url } = http;
  const as = (handle: string) => createClient({ url, token: tokenOf(handle) });
  const clients = { juno: as("juno"), atlas: as("atlas"), vega: as("vega"), lead: as("lead") };
  return { url, file, directory, store, engine, http, log, logged, configure, stop, as, ...clients };
}

/** What a call was refused with. */
export const refusal = (call: Promise<unknown>) =>
  call.then(
    (output) => ({ status: 200, message: JSON.stringify(output), retryAfter: undefined }),
    (error) => error,
  );
