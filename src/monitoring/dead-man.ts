import { callMonitor } from "../adapters.ts";
import type { Engine } from "../engine/engine.ts";
import type { Clock } from "../system/clock.ts";
import type { Logger } from "../system/log.ts";

/** How soon a reload, a takeover or a recovery is noticed. */
const CHECK_EVERY_MS = 1000;

/** With every platform down, Watchbill receives nothing, and cannot report that in any chat. */
function isHealthy(engine: Engine): boolean {
  const { ready, store, platforms } = engine.health();
  const states = Object.values(platforms).map(({ state }) => state);
  return ready && store === "ok" && (states.length === 0 || states.includes("up"));
}

/** Calls the config's dead-man URL while this node leads and is healthy. Returns a function that stops this. */
export function startDeadManPings(engine: Engine, clock: Clock, log: Logger): () => void {
  const stopped = new AbortController();
  let last: { url: string; at: number } | undefined;
  let lastFailure: string | undefined;
  let calling = false;
  let cancel: () => void;

  const call = async (url: string): Promise<void> => {
    // On a quiet day a full disk, or a commit that hangs, leaves the engine looking ready. Only a write shows it.
    await engine.decide(({ records }) => records.nextId("BEAT"));
    if (!isHealthy(engine)) return;
    last = { url, at: clock.elapsed() };
    const result = await callMonitor(url, stopped.signal);
    const cause = result.ok ? undefined : result.reason;
    if (cause === lastFailure || stopped.signal.aborted) return;
    lastFailure = cause;
    if (cause) log.warn({ cause }, "Could not call the dead-man URL");
    else log.info("The dead-man URL answers again");
  };

  const tick = (): void => {
    const { deadMan } = engine.config;
    const wait = deadMan && last?.url === deadMan.url ? last.at + deadMan.every - clock.elapsed() : 0;
    cancel = clock.after(Math.min(CHECK_EVERY_MS, wait > 0 ? wait : (deadMan?.every ?? CHECK_EVERY_MS)), tick);
    if (!deadMan || wait > 0 || calling || !isHealthy(engine)) return;
    calling = true;
    // The engine logs why it refused, and the monitor's alarm is the right outcome.
    void call(deadMan.url)
      .catch(() => undefined)
      .then(() => {
        calling = false;
      });
  };

  tick();
  return () => {
    stopped.abort();
    cancel();
  };
}
