import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { runCommand } from "../harness/command.ts";
import { RefereeProcess } from "../harness/referee.ts";
import { atMost, ms, type Row, times } from "../harness/report.ts";
import { median, ratio } from "../harness/statistics.ts";
import type { SuiteRun } from "../harness/suite-run.ts";
import { interleaved, timed } from "../harness/timing.ts";

/** What a cron job pays to learn that it has no mail. */
export async function coldCheck(run: SuiteRun): Promise<Row[]> {
  const { deployment } = await RefereeProcess.start(run);
  const { bare, check } = await interleaved(run.size(30), {
    bare: () => timed(() => promisify(execFile)(process.execPath, ["-e", "0"], { env: {} })),
    check: async () => (await runCommand(deployment, { words: ["inbox", "--check"], as: "juno", exits: 1 })).took,
  });
  const cost = ratio(check, bare);
  return [
    {
      work: "`inbox --check` from a cold start",
      figure: `${ms(median(check))}, against ${ms(median(bare))} for \`node -e 0\`: ${times(cost)}`,
      ...atMost(cost, 2, times),
    },
  ];
}
