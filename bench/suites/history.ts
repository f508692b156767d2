import { statSync } from "node:fs";
import { join } from "node:path";
import type { Deployment } from "../../test/process/harness.ts";
import { RefereeProcess } from "../harness/referee.ts";
import { atMost, mb, ms, number, perSecond, type Row, times } from "../harness/report.ts";
import { median, ratio } from "../harness/statistics.ts";
import type { SuiteRun } from "../harness/suite-run.ts";
import { interleaved, many, now, rateOf } from "../harness/timing.ts";
import { finishTasks, openTasks } from "../harness/traffic.ts";

const OPEN = 100;

/** Starts on a store with a long past and little open, and on an empty one. */
export async function history(run: SuiteRun): Promise<Row[]> {
  const finished = Math.ceil((run.size(run.settings.large ? 1_000_000 : 30_000) - OPEN) / 3);
  const messages = 3 * finished + OPEN;
  const [fresh, veteran] = [await RefereeProcess.start(run), await RefereeProcess.start(run)];
  const rate = await rateOf(3 * finished, () => finishTasks(run, veteran, finished));
  await openTasks(
    veteran,
    many(OPEN, () => run.work.handoff()),
  );
  const running = veteran.memory;
  await Promise.all([fresh.stop(), veteran.stop()]);
  const size = statSync(join(veteran.deployment.directory, "watchbill.db")).size / 2 ** 20;

  const restart = (deployment: Deployment, open: number) => async () => {
    const start = now();
    const referee = await RefereeProcess.startAt(run, deployment);
    const figures = { took: now() - start, memory: referee.memory };
    await referee.expectOpenTasks(open);
    await referee.stop();
    return figures;
  };
  const starts = await interleaved(run.rounds, {
    empty: restart(fresh.deployment, 0),
    full: restart(veteran.deployment, OPEN),
  });

  const row = (work: string, key: "took" | "memory", unit: (value: number) => string): Row => {
    const [empty, full] = [starts.empty.map((each) => each[key]), starts.full.map((each) => each[key])];
    const growth = ratio(full, empty);
    const figure = `${unit(median(full))}, against ${unit(median(empty))} when empty: ${times(growth)}`;
    return { work: `${work} after ${number(messages)} messages`, figure, ...atMost(growth, 1.5, times) };
  };
  return [
    {
      work: "Filling the store over HTTP",
      figure: `${perSecond(rate)}; ${mb(running)} in memory, ${mb(size)} on disk`,
    },
    row("Start to ready", "took", ms),
    row("Memory at ready", "memory", mb),
  ];
}
