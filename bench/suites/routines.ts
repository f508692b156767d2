import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { CHATS } from "../harness/chats.ts";
import { RefereeProcess } from "../harness/referee.ts";
import { ms, number, p99Under, type Row, spread } from "../harness/report.ts";
import { timePagesDuring } from "../harness/sos-probe.ts";
import type { SuiteRun } from "../harness/suite-run.ts";
import { many, timed, waitUntil } from "../harness/timing.ts";
import { DOERS, OWNER, teamConfig } from "../inputs/team.ts";

const MINUTE = 60_000;
/** Enough for a reload, and for the pages to be under way when the minute turns. */
const LEAD_MS = { reload: 5000, pages: 500 };

/** Routines that all fall due in the same minute, beside a stream of SOS. */
async function measure(run: SuiteRun, count: number): Promise<Row[]> {
  const chat = await CHATS.Webhook(run);
  const rules = { settle: "0s", sosPageEvery: "1ms", pagesPerMinute: 1_000_000 };
  const referee = await RefereeProcess.start(run, teamConfig({ chat, rules }));
  // The first pages after a start are slower, and have a row of their own in `page-delay`.
  await timePagesDuring(run, referee, chat, sleep(LEAD_MS.pages));
  const due = Math.ceil((Date.now() + LEAD_MS.reload) / MINUTE) * MINUTE;
  const cron = `${new Date(due).getUTCMinutes()} * * * *`;
  const routines = many(count, (index) => {
    const { title: task } = run.work.subject();
    return [`routine-${index}`, { cron, to: DOERS[index % DOERS.length], task }] as const;
  });
  referee.deployment.configure(teamConfig({ chat, rules, routines: Object.fromEntries(routines) }));
  const reloading = timed(() => referee.reload());
  const duringReload = await timePagesDuring(run, referee, chat, reloading);
  await sleep(due - Date.now() - LEAD_MS.pages);

  const isMade = async (): Promise<boolean> => (await referee.call(OWNER, `/v1/tasks/T${count}`)).status === 200;
  const lateness = waitUntil("the last routine's task", isMade).then(() => Date.now() - due);
  const duringFiring = await timePagesDuring(run, referee, chat, lateness);
  await referee.expectOpenTasks(count);
  assert((await lateness) >= 0, "a routine fired early");
  await referee.stop();
  return [
    {
      work: `A reload that adds ${number(count)} routines`,
      figure: `${ms(await reloading)}; pages ${spread(duringReload)}`,
      ...p99Under(duringReload, 50),
    },
    {
      work: "From their minute until the last has its task",
      figure: `${ms(await lateness)}; pages ${spread(duringFiring)}`,
      ...p99Under(duringFiring, 50),
    },
  ];
}

export async function routines(run: SuiteRun): Promise<Row[]> {
  return [...(await measure(run, run.size(20))), ...(await measure(run, run.size(200)))];
}
