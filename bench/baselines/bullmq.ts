import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Queue } from "bullmq";
import { startRedis } from "../../test/fakes/redis-server.ts";
import type { SuiteRun } from "../harness/suite-run.ts";
import { inParallel, now } from "../harness/timing.ts";
import { PAUSE_MS } from "../harness/traffic.ts";
import type { Draft } from "../inputs/team.ts";
import { startChild } from "./child.ts";

/** A Redis of its own that syncs every write. */
export async function syncedRedis(run: SuiteRun): Promise<{ url: string; port: number }> {
  const redis = await startRedis();
  run.defer(redis.stop);
  return redis;
}

/** Gives a function that adds a job for each draft, and measures the time until the worker has had them all. */
export async function startBullMq(
  run: SuiteRun,
  concurrency = 1,
): Promise<(drafts: readonly Draft[]) => Promise<number>> {
  const { port } = await syncedRedis(run);
  const worker = await startChild(run, "./bullmq-worker.ts", port, concurrency);
  const queue = new Queue("handoffs", { connection: { host: "127.0.0.1", port } });
  run.defer(() => queue.close());
  return async (drafts) => {
    const had = once(worker, "message");
    worker.send(drafts.length);
    await sleep(PAUSE_MS);
    const start = now();
    await inParallel(drafts, ({ from, text }) => queue.add("handoff", { from, text }));
    const [at] = await had;
    return at - start;
  };
}
