import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { AGENTS, type Draft } from "../inputs/team.ts";
import type { Handoff } from "../inputs/workload.ts";
import type { RefereeProcess } from "./referee.ts";
import type { SuiteRun } from "./suite-run.ts";
import { inParallel, many, now } from "./timing.ts";

/** Lets whoever waits settle into waiting before the clock starts. */
export const PAUSE_MS = 3;
const TASKS_BETWEEN_READS = 1000;

/** Posts a message that must leave one task in `status`, and gives that task's id. */
export async function move(referee: RefereeProcess, draft: Draft, status: string): Promise<string> {
  const { tasks, notes } = await referee.post(draft);
  const [task] = tasks;
  if (task?.status !== status) assert.fail(`no task became ${status} by ${JSON.stringify(draft.text)}: ${notes}`);
  return task.id;
}

export async function openTasks(referee: RefereeProcess, handoffs: readonly Handoff[]): Promise<void> {
  await inParallel(handoffs, (handoff) => move(referee, handoff, "offered"));
}

export async function readAllInboxes(referee: RefereeProcess, agent: string): Promise<void> {
  for (let page = await referee.inbox(agent); page.length > 0; page = await referee.inbox(agent)) {
    await referee.markRead(agent, page);
  }
}

/** Three messages a task: it is handed off, claimed and done. All mail is read, so nothing stays open. */
export async function finishTasks({ work }: SuiteRun, referee: RefereeProcess, count: number): Promise<void> {
  for (let left = count; left > 0; left -= TASKS_BETWEEN_READS) {
    const handoffs = many(Math.min(left, TASKS_BETWEEN_READS), () => work.handoff());
    await inParallel(handoffs, async (handoff) => {
      const id = await move(referee, handoff, "offered");
      assert.equal(await move(referee, work.claim(handoff), "handling"), id);
      assert.equal(await move(referee, work.done(handoff), "done"), id);
    });
    await inParallel(AGENTS, (agent) => readAllInboxes(referee, agent));
  }
}

/** The time from `send` until the recipient's long poll has the handoff. Its inbox must be empty, and is left so. */
export async function timeToPoll(referee: RefereeProcess, handoff: Handoff, send: () => unknown): Promise<number> {
  const polling = referee.inbox(handoff.to, "wait=30").then((messages) => ({ messages, at: now() }));
  await sleep(PAUSE_MS);
  const start = now();
  const [{ messages, at }] = await Promise.all([polling, send()]);
  assert(messages[0]?.text.includes(handoff.title), `the long poll did not bring "${handoff.title}"`);
  await referee.markRead(handoff.to, messages);
  return at - start;
}
