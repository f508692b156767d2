import { spawnSync } from "node:child_process";
import { chromium } from "playwright-core";
import type { Output } from "../../src/index.ts";
import { RefereeProcess } from "../harness/referee.ts";
import { atMost, ms, number, type Row } from "../harness/report.ts";
import { median } from "../harness/statistics.ts";
import type { SuiteRun } from "../harness/suite-run.ts";
import { inSequence, many, timed } from "../harness/timing.ts";
import { openTasks } from "../harness/traffic.ts";
import { OWNER, teamConfig } from "../inputs/team.ts";

const DATA = ["overview", "agenda", "standups", "response-times", "threads", "undeliverable", "rooms/work/messages"];

function row(work: string, samples: number[]): Row {
  const slowest = Math.max(...samples);
  return { work, figure: `${ms(median(samples))}; at worst ${ms(slowest)}`, ...atMost(slowest, 1000, ms) };
}

/** Signs in, and then opens the page afresh in each round. */
async function openings(run: SuiteRun, referee: RefereeProcess, executablePath: string): Promise<number[]> {
  const browser = await chromium.launch({ executablePath });
  run.defer(() => browser.close());
  const first = await browser.newPage();
  await first.goto((await referee.ask<Output<"login">>(OWNER, "/v1/sign-in-links", {})).url);
  await first.getByRole("button").click();
  await first.waitForSelector(".task");
  const storageState = await first.context().storageState();
  await first.close();
  return inSequence(run.rounds, async () => {
    const page = await browser.newPage({ storageState });
    await page.goto(referee.deployment.url, { waitUntil: "commit" });
    await page.waitForSelector("main:has(.task):has(.grid):has(.response)");
    return page.evaluate(() => performance.now()).finally(() => page.close());
  });
}

export async function dashboard(run: SuiteRun): Promise<Row[]> {
  const open = run.size(10_000);
  const referee = await RefereeProcess.start(run, teamConfig({ standups: true }));
  await openTasks(
    referee,
    many(open, () => run.work.handoff()),
  );
  await referee.expectOpenTasks(open);
  const fetchAll = (): Promise<unknown> => Promise.all(DATA.map((path) => referee.ask(OWNER, `/v1/${path}`)));
  const data = row(`All of its data, ${number(open)} open tasks`, await inSequence(10, () => timed(fetchAll)));
  const browser = spawnSync("which", ["chromium"], { encoding: "utf8" }).stdout.trim();
  const work = "In Chromium, from an empty cache until every panel is drawn";
  if (!browser) return [data, { work, figure: "skipped: `chromium` is not installed" }];
  return [data, row(work, await openings(run, referee, browser))];
}
