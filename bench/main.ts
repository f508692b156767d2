import { parseArgs } from "node:util";
import { heading, type Row, table } from "./harness/report.ts";
import { SuiteRun } from "./harness/suite-run.ts";
import { chat } from "./suites/chat.ts";
import { coldCheck } from "./suites/cold-check.ts";
import { commands } from "./suites/commands.ts";
import { dashboard } from "./suites/dashboard.ts";
import { deadlines } from "./suites/deadlines.ts";
import { delivery } from "./suites/delivery.ts";
import { files } from "./suites/files.ts";
import { handoffs } from "./suites/handoffs.ts";
import { history } from "./suites/history.ts";
import { idle } from "./suites/idle.ts";
import { mcp } from "./suites/mcp.ts";
import { openWork } from "./suites/open-work.ts";
import { pageDelay } from "./suites/page-delay.ts";
import { parsing } from "./suites/parsing.ts";
import { pastWork } from "./suites/past-work.ts";
import { replay } from "./suites/replay.ts";
import { routines } from "./suites/routines.ts";
import { search } from "./suites/search.ts";
import { soak } from "./suites/soak.ts";

type Suite = (run: SuiteRun) => Promise<Row[]>;

const USUAL: Record<string, Suite> = {
  handoffs,
  delivery,
  mcp,
  chat,
  deadlines,
  "open-work": openWork,
  routines,
  files,
  dashboard,
  search,
  history,
  "past-work": pastWork,
  "page-delay": pageDelay,
  idle,
  parsing,
  replay,
  "cold-check": coldCheck,
  commands,
};
const SUITES = new Map(Object.entries({ ...USUAL, soak }));

const USAGE = `Usage: npm run bench -- [NAME…] [--large] [--quick] [--seed N] [--minutes N] [--profile DIR]
Names: ${[...SUITES.keys()].join(", ")}. With none, all but soak run.`;

function refuse(cause: string): never {
  process.stderr.write(`${cause}\n${USAGE}\n`);
  process.exit(2);
}

function readArguments() {
  const options = {
    large: { type: "boolean", default: false },
    quick: { type: "boolean", default: false },
    seed: { type: "string", default: "1" },
    minutes: { type: "string", default: "20" },
    profile: { type: "string" },
  } as const;
  try {
    return parseArgs({ options, allowPositionals: true });
  } catch (error) {
    return refuse((error as Error).message);
  }
}

const { values, positionals } = readArguments();
const settings = { ...values, seed: Number(values.seed), minutes: Number(values.minutes) };
if (!Number.isInteger(settings.seed)) refuse("--seed must be a whole number.");
if (!(settings.minutes >= 1)) refuse("--minutes must be 1 or more.");
const chosen = (positionals.length > 0 ? positionals : Object.keys(USUAL)).map(
  (name) => [name, SUITES.get(name) ?? refuse(`There is no benchmark "${name}".`)] as const,
);

console.log(heading(process.argv.slice(2)));
for (const [name, suite] of chosen) {
  const run = new SuiteRun(settings);
  const stop = (): void => void run.close().finally(() => process.exit(130));
  process.on("SIGINT", stop).on("SIGTERM", stop);
  const start = performance.now();
  try {
    console.log(`\n### ${name}\n\n${table(await run.bound(suite(run), name === "soak" ? settings.minutes : 0))}`);
  } catch (error) {
    console.log(`\n### ${name}\n\nFailed: ${(error as Error).message}`);
    process.exitCode = 1;
  }
  await run.close();
  process.off("SIGINT", stop).off("SIGTERM", stop);
  process.stderr.write(`(${name} took ${Math.round((performance.now() - start) / 1000)} s)\n`);
}
// A suite that failed may have left a loop running.
process.exit();
