import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { GATEWAY_SECRET } from "../../test/fakes/gateway.ts";
import { startReceiver } from "../../test/fakes/receiver.ts";
import { startBullMq } from "../baselines/bullmq.ts";
import { RefereeProcess } from "../harness/referee.ts";
import { atLeast, p99Under, type Row, spread, times } from "../harness/report.ts";
import { median, ratio } from "../harness/statistics.ts";
import type { SuiteRun } from "../harness/suite-run.ts";
import { CLIENTS, inSequence, interleaved, now } from "../harness/timing.ts";
import { PAUSE_MS, readAllInboxes, timeToPoll } from "../harness/traffic.ts";
import { teamConfig } from "../inputs/team.ts";

/** Gives a function that times one handoff until its recipient's webhook is rung. */
async function startDoorbell(run: SuiteRun): Promise<() => Promise<number>> {
  const bell = new EventEmitter();
  const receiver = await startReceiver(({ json }) => {
    bell.emit(json.data.agent, now(), json.data.about);
    return { status: 200 };
  });
  run.defer(receiver.close);
  const wake = { type: "webhook", url: receiver.url, secret: GATEWAY_SECRET, perHour: 1000 };
  const referee = await RefereeProcess.start(run, teamConfig({ agent: { wake } }));
  return async () => {
    const handoff = run.work.handoff({ priority: "P2" });
    await sleep(PAUSE_MS);
    const rung = once(bell, handoff.to, { signal: AbortSignal.timeout(30_000) });
    const start = now();
    const [[at, about], { id }] = await Promise.all([rung, referee.post(handoff)]);
    assert(about.includes(id), `the doorbell was not about ${id}`);
    await readAllInboxes(referee, handoff.to);
    return at - start;
  };
}

/** One handoff at a time, until its recipient knows of it. */
export async function delivery(run: SuiteRun): Promise<Row[]> {
  const count = run.size(200);
  const throughBullMq = await startBullMq(run, CLIENTS);
  const referee = await RefereeProcess.start(run);
  const ring = await startDoorbell(run);
  const { bullMq, poll, doorbell } = await interleaved(run.rounds, {
    bullMq: () => inSequence(count, () => throughBullMq([run.work.handoff()])),
    poll: () =>
      inSequence(count, () => {
        const handoff = run.work.handoff();
        return timeToPoll(referee, handoff, () => referee.post(handoff));
      }),
    doorbell: () => inSequence(count / 2, ring),
  });
  const lead = ratio(bullMq.map(median), poll.map(median));
  return [
    { work: "BullMQ, add until the worker has it", figure: spread(bullMq.flat()) },
    {
      work: "Post until a long poll has it",
      figure: `${spread(poll.flat())}; ${times(lead)} as soon as BullMQ at p50`,
      ...atLeast(lead, 1.2, times),
    },
    { work: "Post until the wake arrives", figure: spread(doorbell.flat()), ...p99Under(doorbell.flat(), 25) },
  ];
}
