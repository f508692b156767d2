import { setTimeout as sleep } from "node:timers/promises";
import { startTelegram } from "../harness/chats.ts";
import { RefereeProcess } from "../harness/referee.ts";
import { atMost, mb, type Row } from "../harness/report.ts";
import type { SuiteRun } from "../harness/suite-run.ts";
import { timed } from "../harness/timing.ts";
import { teamConfig } from "../inputs/team.ts";

const percent = (value: number): string => `${value.toFixed(2)}% of a core`;

/** A server on Telegram with standups on, and nobody speaking. */
export async function idle(run: SuiteRun): Promise<Row[]> {
  const config = teamConfig({ chat: await startTelegram(run), standups: true, digest: true });
  const referee = await RefereeProcess.start(run, config);
  // V8 collects the garbage of a start in the first half minute of quiet.
  await sleep(run.size(45_000));
  const before = referee.busy;
  const elapsed = await timed(() => sleep(run.size(15_000)));
  const share = (100 * (referee.busy - before)) / elapsed;
  const { memory } = referee;
  return [
    { work: "Memory, idle on Telegram", figure: mb(memory), ...atMost(memory, 120, mb) },
    { work: "Processor, idle on Telegram", figure: percent(share), ...atMost(share, 0.5, percent) },
  ];
}
