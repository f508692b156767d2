import assert from "node:assert/strict";
import type { Output } from "../../src/index.ts";
import { RefereeProcess } from "../harness/referee.ts";
import { atMost, ms, number, type Row, times } from "../harness/report.ts";
import { median, ratio } from "../harness/statistics.ts";
import type { SuiteRun } from "../harness/suite-run.ts";
import { inSequence, interleaved, many, timed } from "../harness/timing.ts";
import { finishTasks, move, openTasks } from "../harness/traffic.ts";
import { DOERS, OWNER, PLANNERS } from "../inputs/team.ts";

const FEW = 100;
/** Both inboxes fill a page of this size, so that the two answers are the same work. */
const PAGE = 10;
const READER = DOERS[0] as string;
const BUSY = PLANNERS[0] as string;

/** Each times one request, and leaves as many tasks open as it found. */
const PROBES: Record<string, (run: SuiteRun, referee: RefereeProcess) => Promise<number>> = {
  async "A DONE matched by title"({ work }, referee) {
    const handoff = work.handoff();
    const id = await move(referee, handoff, "offered");
    return timed(async () => assert.equal(await move(referee, work.done(handoff), "done"), id));
  },
  async "A handoff from an agent that holds other work"({ work }, referee) {
    const handoff = work.handoff({ from: BUSY });
    const took = await timed(() => move(referee, handoff, "offered"));
    await move(referee, work.done(handoff), "done");
    return took;
  },
  "A page of the inbox": (_, referee) =>
    timed(async () => assert.equal((await referee.inbox(READER, `limit=${PAGE}`)).length, PAGE)),
  "The board": (_, referee) => timed(async () => assert((await referee.ask<Output<"board">>(OWNER, "/v1/board")).text)),
  "`why`": ({ random }, referee) =>
    timed(async () =>
      assert((await referee.ask<Output<"why">>(OWNER, `/v1/why/T${random.between(1, FEW)}`)).entries[0]),
    ),
};

async function refereeWith(run: SuiteRun, open: number, finished: number): Promise<RefereeProcess> {
  const referee = await RefereeProcess.start(run);
  await finishTasks(run, referee, finished);
  await openTasks(
    referee,
    many(open - 1, (index) => run.work.handoff(index < PAGE ? { to: READER } : {})),
  );
  await move(referee, { from: BUSY, text: "[HANDLING: plan next quarter]" }, "handling");
  return referee;
}

/** The same requests to a server with 100 open tasks and to one with 10,000. */
export async function openWork(run: SuiteRun): Promise<Row[]> {
  const lots = run.size(10_000);
  // Finished tasks warm the smaller server up, or the larger would gain from its filling.
  const [small, big] = [await refereeWith(run, FEW, lots / 3), await refereeWith(run, lots, FEW)];
  const rows: Row[] = [];
  for (const [name, probe] of Object.entries(PROBES)) {
    const on = (referee: RefereeProcess) => async () =>
      median(await inSequence(run.size(100), () => probe(run, referee)));
    const { few, more } = await interleaved(run.rounds, { few: on(small), more: on(big) });
    const growth = ratio(more, few);
    rows.push({
      work: `${name}, ${FEW} and ${number(lots)} open tasks`,
      figure: `${ms(median(few))} and ${ms(median(more))}: ${times(growth)}`,
      ...atMost(growth, 2, times),
    });
  }
  await small.expectOpenTasks(FEW);
  await big.expectOpenTasks(lots);
  return rows;
}
