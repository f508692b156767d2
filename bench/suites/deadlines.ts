import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { startTelegram } from "../harness/chats.ts";
import { RefereeProcess } from "../harness/referee.ts";
import { mb, number, p99Under, type Row, spread } from "../harness/report.ts";
import type { SuiteRun } from "../harness/suite-run.ts";
import { inSequence, many } from "../harness/timing.ts";
import { openTasks, readAllInboxes } from "../harness/traffic.ts";
import { DOERS, teamConfig } from "../inputs/team.ts";

const LIMIT_MS = 2000;
const BETWEEN_PROBES_MS = 20;

/** When each task's reminder reached the agent's long poll, by the wall clock. */
async function hearReminders(referee: RefereeProcess, agent: string, count: number): Promise<Map<string, number>> {
  const heard = new Map<string, number>();
  while (heard.size < count) {
    const messages = await referee.inbox(agent, "wait=30");
    const at = Date.now();
    assert(messages.length > 0, `only ${heard.size} of ${count} reminders came`);
    for (const { role, about = [] } of messages) {
      if (role === "referee") for (const id of about) if (id.startsWith("T") && !heard.has(id)) heard.set(id, at);
    }
    await referee.markRead(agent, messages);
  }
  return heard;
}

/** P1 handoffs go unanswered among many open tasks, while the board is kept up. Each reminder is due at half time. */
export async function deadlines(run: SuiteRun): Promise<Row[]> {
  const [open, probes] = [run.size(100_000), run.size(500)];
  const chat = { ...(await startTelegram(run)), work: undefined };
  const referee = await RefereeProcess.start(run, teamConfig({ chat, rules: { respondP1: `${LIMIT_MS}ms` } }));
  await openTasks(
    referee,
    many(open, () => run.work.handoff()),
  );
  await referee.expectOpenTasks(open);
  const to = run.random.pick(DOERS);
  await readAllInboxes(referee, to);

  const [heard, tasks] = await Promise.all([
    hearReminders(referee, to, probes),
    inSequence(probes, async () => {
      await sleep(BETWEEN_PROBES_MS);
      return (await referee.post(run.work.handoff({ to, priority: "P1" }))).tasks;
    }),
  ]);
  const lateness = tasks
    .flat()
    .map(({ id, respondBy }) => (heard.get(id) ?? Number.NaN) - (Date.parse(respondBy ?? "") - LIMIT_MS / 2));
  assert(
    lateness.every((late) => late >= 0),
    "a reminder came early, or never",
  );
  return [
    {
      work: `A deadline until its reminder is received, ${number(open)} open tasks`,
      figure: `${spread(lateness)}; ${mb(referee.memory)}`,
      ...p99Under(lateness, 50),
    },
  ];
}
