import assert from "node:assert/strict";
import { freePort } from "../../test/fakes/free-port.ts";
import { startBullMq, syncedRedis } from "../baselines/bullmq.ts";
import { startChild } from "../baselines/child.ts";
import { call } from "../harness/http.ts";
import { RefereeProcess } from "../harness/referee.ts";
import { atLeast, mb, number, perSecond, type Row, times } from "../harness/report.ts";
import { median, ratio } from "../harness/statistics.ts";
import type { SuiteRun } from "../harness/suite-run.ts";
import { CLIENTS, inParallel, interleaved, many, rateOf } from "../harness/timing.ts";
import { openTasks } from "../harness/traffic.ts";
import { teamConfig } from "../inputs/team.ts";
import type { Handoff } from "../inputs/workload.ts";

/** 32 clients post handoffs over HTTP, and each must make a task. */
export async function handoffs(run: SuiteRun): Promise<Row[]> {
  const count = run.size(5000);
  const batch = (): Handoff[] => many(count, () => run.work.handoff());
  const throughTuned = await startBullMq(run, CLIENTS);
  const throughBullMq = await startBullMq(run);
  const appendPort = await freePort();
  await startChild(run, "./append-server.ts", appendPort);
  const append = async ({ text }: Handoff): Promise<void> =>
    assert.equal((await call(appendPort, "/", { body: JSON.stringify({ text }) })).status, 200);
  const sqlite = await RefereeProcess.start(run);
  const redis = await RefereeProcess.start(run, teamConfig({ store: (await syncedRedis(run)).url }));
  const rateOn = (referee: RefereeProcess, posts = batch()): Promise<number> =>
    rateOf(count, () => openTasks(referee, posts));

  const rates = await interleaved(run.rounds, {
    tuned: async () => (count * 1000) / (await throughTuned(batch())),
    bullMq: async () => (count * 1000) / (await throughBullMq(batch())),
    ceiling: (posts = batch()) => rateOf(count, () => inParallel(posts, append)),
    sqlite: () => rateOn(sqlite),
    redis: () => rateOn(redis),
  });

  const open = count * (run.rounds + 1);
  const rows = async (store: string, referee: RefereeProcess, ours: number[]): Promise<Row[]> => {
    await referee.expectOpenTasks(open);
    const [lead, tunedLead] = [ratio(ours, rates.bullMq), ratio(ours, rates.tuned)];
    return [
      {
        work: `Handoffs over HTTP on ${store}, 32 clients`,
        figure: `${perSecond(median(ours))}, ${times(lead)} BullMQ; ${mb(referee.memory)} with ${number(open)} open`,
        ...atLeast(lead, 2, times),
      },
      { work: "The same, against the worker of 32", figure: times(tunedLead), ...atLeast(tunedLead, 1, times) },
    ];
  };
  return [
    { work: "BullMQ, add until its default worker has it", figure: perSecond(median(rates.bullMq)) },
    { work: "BullMQ, with a worker that takes 32 jobs at once", figure: perSecond(median(rates.tuned)) },
    { work: "The ceiling: an HTTP server that only appends and syncs", figure: perSecond(median(rates.ceiling)) },
    ...(await rows("SQLite", sqlite, rates.sqlite)),
    ...(await rows("Redis", redis, rates.redis)),
  ];
}
