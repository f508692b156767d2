import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Pager } from "../../adapters/pagers/port.ts";
import type { WakeSender } from "../../adapters/wake/port.ts";
import { isRefusal } from "../../protocols/core/refusal.ts";
import { MINUTE } from "../../protocols/time/duration.ts";
import type { Instant } from "../../protocols/time/instant.ts";
import type { Config } from "../config/config.ts";
import { readConfig } from "../config/load.ts";
import { localZone } from "../config/value-schemas.ts";
import { type RunningServer, serve } from "../server/serve.ts";
import { systemClock } from "../system/clock.ts";
import { DEMO_AGENTS, demoHistory, HISTORY_MS } from "./history.ts";

/** Its wakes and pagers reach nothing, and rigel's wakes fail while `broken` says so. */
function demoConfig(folder: string, port: number, broken: () => boolean): Config {
  const token = (): string => randomBytes(24).toString("hex");
  const wake = { type: "command", command: ["true"], perHour: 20 };
  const agents = Object.entries(DEMO_AGENTS).map(([handle, { owner, domains }]) => [
    handle,
    { owner, domains, wake, token: token() },
  ]);
  const pagers = [{ type: "ntfy", topic: "demo", url: "http://127.0.0.1" }];
  const settings = {
    team: "demo",
    timezone: localZone(),
    http: { port },
    rooms: { work: {}, humans: { mirror: true } },
    owners: { "web-lead": { pagers }, "ops-lead": { pagers } },
    agents: Object.fromEntries(agents),
  };
  const config = readConfig(JSON.stringify(settings), join(folder, "watchbill.yaml"), { env: {} });
  const reason = "The webhook answered 404. Check the URL.";
  const sender: WakeSender = {
    send: async ({ agent }) =>
      agent === "rigel" && broken() ? { ok: false, kind: "permanent", reason } : { ok: true },
  };
  const wakes = [...config.wakes].map(
    ([handle, setup]) => [handle, { ...setup, method: { ...setup.method, load: async () => sender } }] as const,
  );
  const pager: Pager = { alert: async () => ({ ok: true }) };
  const paged = [...config.pagers].map(
    ([owner, setups]) =>
      [owner, setups.map((setup) => ({ ...setup, kind: { ...setup.kind, load: async () => pager } }))] as const,
  );
  return { ...config, wakes: new Map(wakes), pagers: new Map(paged) };
}

/** A real server on a temporary store, with the last hours played through it. Stopping it deletes the store. */
export async function serveDemo(port: number): Promise<RunningServer> {
  const folder = mkdtempSync(join(tmpdir(), "watchbill-demo-"));
  const present = Date.now();
  let past: Instant | undefined = present - HISTORY_MS;
  let server: RunningServer | undefined;
  const stop = async (): Promise<void> => {
    await server?.stop();
    rmSync(folder, { recursive: true, force: true });
  };
  try {
    const config = demoConfig(folder, port, () => past !== undefined && present - past < 15 * MINUTE);
    const clock = { ...systemClock, now: () => past ?? Date.now() };
    server = await serve(config, { observe: false, clock, level: "silent" });
    const { engine } = server;
    // Each check is a batch too, which fires the deadlines that are due and records the wakes that were sent.
    const nextDue = (): Promise<Instant> => engine.read(({ records }) => records.nextDeadline()?.at ?? Infinity);
    for (const [at, action] of [...demoHistory(config.team.timezone, present), [present, () => undefined] as const]) {
      for (let due = await nextDue(); due < at; due = await nextDue()) {
        past = Math.max(past, due);
        await engine.decide(() => undefined);
      }
      past = at;
      const result = await engine.decide(action);
      if (isRefusal(result)) throw new Error(`The demo's script was refused: ${result.message}`);
    }
    past = undefined;
    return { ...server, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
