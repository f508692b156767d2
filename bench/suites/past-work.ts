import assert from "node:assert/strict";
import type { Output } from "../../src/index.ts";
import { RefereeProcess } from "../harness/referee.ts";
import { atMost, ms, number, type Row } from "../harness/report.ts";
import { median } from "../harness/statistics.ts";
import type { SuiteRun } from "../harness/suite-run.ts";
import { inSequence, timed } from "../harness/timing.ts";
import { finishTasks } from "../harness/traffic.ts";
import { OWNER } from "../inputs/team.ts";

/** The report and the history over many closed tasks, and how long another call waits behind them. */
export async function pastWork(run: SuiteRun): Promise<Row[]> {
  const closed = run.size(100_000);
  const referee = await RefereeProcess.start(run);
  await finishTasks(run, referee, closed);
  const { agents } = await referee.ask<Output<"report">>(OWNER, "/v1/report?since=7d");
  const done = agents.reduce((sum, agent) => sum + agent.done, 0);
  assert.equal(done, closed, `the report counts ${done} tasks as done`);

  const row = async (work: string, path: string): Promise<Row> => {
    const ask = (): Promise<number> => timed(() => referee.ask(OWNER, path));
    const took = await inSequence(run.rounds, ask);
    let isRunning = true;
    const running = inSequence(run.rounds, ask).finally(() => {
      isRunning = false;
    });
    let wait = 0;
    while (isRunning) wait = Math.max(wait, await timed(() => referee.ask(OWNER, "/v1/tasks/T1")));
    await running;
    const figure = `${ms(median(took))}; another call waits at most ${ms(wait)}`;
    return { work: `${work}, ${number(closed)} closed tasks`, figure, ...atMost(wait, 20, ms) };
  };
  return [
    await row("The report", "/v1/report?since=7d"),
    await row("The newest 50", "/v1/tasks?open=false&order=newest&limit=50"),
    await row("A search that finds nothing", "/v1/tasks?open=false&q=z%C3%A9bulon"),
  ];
}
