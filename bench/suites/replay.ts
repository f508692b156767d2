import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { runCommand } from "../harness/command.ts";
import { createDeployment } from "../harness/referee.ts";
import { atLeast, mb, number, perSecond, type Row } from "../harness/report.ts";
import { median } from "../harness/statistics.ts";
import type { SuiteRun } from "../harness/suite-run.ts";
import { inSequence } from "../harness/timing.ts";
import { AGENTS, SMALL_TEAM, teamConfig } from "../inputs/team.ts";
import { transcript } from "../inputs/transcript.ts";

async function measure(run: SuiteRun, agents: string[]): Promise<Row> {
  const count = run.size(100_000);
  const deployment = await createDeployment(
    run,
    teamConfig({ agents, rules: { settle: "2s" }, standups: true, digest: true }),
  );
  const { text, tasks } = transcript(run, count, agents);
  writeFileSync(join(deployment.directory, "days.jsonl"), text);
  const runs = await inSequence(Math.min(run.rounds, 3), async () => {
    const { stdout, ...figures } = await runCommand(deployment, {
      words: ["replay", "days.jsonl", "--json"],
      weigh: true,
    });
    assert.equal(JSON.parse(stdout).tasks.length, tasks);
    return figures;
  });
  const rate = (count * 1000) / median(runs.map(({ took }) => took));
  return {
    work: `\`replay --json\` of ${number(count)} messages among ${agents.length} agents`,
    figure: `${perSecond(rate)}; at most ${mb(Math.max(...runs.map(({ memory }) => memory)))}`,
    ...atLeast(rate, 20_000, perSecond),
  };
}

/** The whole command, from its start to the end of its JSON, with a mirror room whose board is kept up. */
export async function replay(run: SuiteRun): Promise<Row[]> {
  return [await measure(run, SMALL_TEAM), await measure(run, AGENTS)];
}
