import assert from "node:assert/strict";
import type { Output } from "../../src/index.ts";
import { RefereeProcess } from "../harness/referee.ts";
import { atMost, ms, number, type Row, times } from "../harness/report.ts";
import { median, ratio } from "../harness/statistics.ts";
import type { SuiteRun } from "../harness/suite-run.ts";
import { inSequence, interleaved, many, timed } from "../harness/timing.ts";
import { finishTasks, move, openTasks } from "../harness/traffic.ts";
import { DOERS, OWNER, OWNERS, PLANNERS } from "../inputs/team.ts";

const FEW = 100;
/** Both inboxes fill a page of this size, so that the two answers are the same work. */
const PAGE = 10;
const READER = DOERS[0] as string;
const BUSY = PLANNERS[0] as string;

async function command(referee: RefereeProcess, command: string): Promise<string> {
  return (await referee.ask<{ text: string }>(OWNER, "/v1/commands", { command })).text;
}

/** Each times one piece of work, and leaves as many tasks open as it found. */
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
  async "A doubtful DONE and its answer"({ work }, referee) {
    const handoff = work.handoff();
    const id = await move(referee, handoff, "offered");
    await move(referee, work.claim(handoff), "handling");
    return timed(async () => {
      const { notes } = await referee.post({ from: handoff.to, text: "[DONE: watered the ferns]" });
      assert.match(notes.join(), /Nothing has changed/);
      assert.equal(await move(referee, { from: handoff.to, text: id }, "done"), id);
    });
  },
  async "A DONE that ends another task's wait"({ work }, referee) {
    const [first, second] = [work.handoff(), work.handoff()];
    const blocker = await move(referee, first, "offered");
    const text = `@${second.to} HANDOFF:\n- Task: ${second.title}\n- After: ${blocker}`;
    const waiting = await move(referee, { from: second.from, text }, "offered");
    const took = await timed(() => move(referee, { from: first.to, text: `[DONE: ${blocker}]` }, "done"));
    assert.equal((await referee.ask<Output<"task">>(OWNER, `/v1/tasks/${waiting}`)).waitsFor, undefined);
    await move(referee, { from: second.to, text: `[DONE: ${waiting}]` }, "done");
    return took;
  },
  "An approval, asked, given and read": ({ work }, referee) =>
    timed(async () => {
      const { id } = await referee.ask<{ id: string }>(BUSY, "/v1/approvals", { text: work.handoff().title });
      await command(referee, `/approve ${id}`);
      assert.equal((await referee.ask<{ verdict: string }>(BUSY, `/v1/approvals/${id}?wait=30`)).verdict, "approved");
    }),
  async "`/task`"({ work }, referee) {
    const { to, title } = work.handoff();
    let id: string | undefined;
    const took = await timed(async () => {
      id = /T\d+/.exec(await command(referee, `/task ${to} P2 ${title}`))?.[0];
    });
    await move(referee, { from: to, text: `[DONE: ${id}]` }, "done");
    return took;
  },
  "`/cover`, on and off": (_, referee) =>
    timed(async () => {
      assert.match(await command(referee, `/cover ${OWNERS[1]} 7d`), /cover/);
      await command(referee, "/cover off");
    }),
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
