import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isRefusal } from "../../protocols/core/refusal.ts";
import { DAY, MINUTE } from "../../protocols/time/duration.ts";
import type { Instant } from "../../protocols/time/instant.ts";
import type { Engine } from "../engine/engine.ts";
import { type RunningServer, serve } from "../server/serve.ts";
import { systemClock } from "../system/clock.ts";
import type { TimedAction } from "./actions.ts";
import { PAST_DAYS, PAST_SETTINGS, pastWeeks } from "./past-weeks.ts";
import { STEP_EVERY_MS, stepRunners } from "./runners.ts";
import { demoConfig } from "./team.ts";
import { morningOf, today } from "./today.ts";

/** Plays the actions and the deadlines between them in order, and moves `time` on to `end`. */
async function play(
  engine: Engine,
  time: { now: Instant },
  actions: readonly TimedAction[],
  end: Instant,
): Promise<void> {
  // Each check is a batch too, which fires the deadlines that are due and records the wakes that were sent.
  const nextDue = (): Promise<Instant> => engine.read(({ records }) => records.nextDeadline()?.at ?? Infinity);
  for (const at of [...new Set([...actions.map(([when]) => when), end])].sort((a, b) => a - b)) {
    for (let due = await nextDue(); due < at; due = await nextDue()) {
      time.now = Math.max(time.now, due);
      await engine.decide(() => undefined);
    }
    time.now = at;
    const results = await Promise.all(actions.flatMap(([when, action]) => (when === at ? engine.decide(action) : [])));
    const refusal = results.find(isRefusal);
    if (refusal) throw new Error(`The demo's script was refused: ${refusal.message}`);
  }
}

/** A real server on a temporary store, with the last weeks played through it. Stopping it deletes the store. */
export async function serveDemo(port: number): Promise<RunningServer> {
  const folder = mkdtempSync(join(tmpdir(), "watchbill-demo-"));
  const file = join(folder, "watchbill.yaml");
  const present = Date.now();
  const time = { now: present - PAST_DAYS * DAY };
  /** How long the playing took. The demo's clock stays that far behind, so that it makes no jump at the end. */
  let lag: number | undefined;
  let runners: NodeJS.Timeout | undefined;
  const broken = (): boolean => lag === undefined && present - time.now < 15 * MINUTE;
  let server: RunningServer | undefined;
  const stop = async (): Promise<void> => {
    clearInterval(runners);
    await server?.stop();
    rmSync(folder, { recursive: true, force: true });
  };
  try {
    const config = demoConfig(file, { ...PAST_SETTINGS, http: { port } }, broken);
    const clock = { ...systemClock, isScripted: true, now: () => (lag === undefined ? time.now : Date.now() - lag) };
    server = await serve(config, { observe: false, clock, level: "silent" });
    const { engine, url } = server;
    const zone = config.team.timezone;
    const morning = morningOf(zone, present);
    await play(engine, time, pastWeeks(zone, time.now, morning), morning);
    const { routines, actions } = today(zone, present, url);
    await engine.reload(demoConfig(file, { routines, http: { port, publicUrl: url } }, broken));
    await play(engine, time, actions, present);
    lag = Date.now() - present;
    // A step fails only if the demo is stopping.
    runners = setInterval(() => engine.decide(stepRunners).catch(() => undefined), STEP_EVERY_MS);
    return { ...server, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
