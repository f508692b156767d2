import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { startTelegram, timeToPage } from "../harness/chats.ts";
import { RefereeProcess } from "../harness/referee.ts";
import { atMost, mb, number, p99Under, type Row, spread } from "../harness/report.ts";
import { median, slope } from "../harness/statistics.ts";
import type { SuiteRun } from "../harness/suite-run.ts";
import { many, now } from "../harness/timing.ts";
import { move, readAllInboxes } from "../harness/traffic.ts";
import { AGENTS, DOERS, PLANNERS, teamConfig } from "../inputs/team.ts";

const MINUTE = 60_000;
const SAMPLE_MS = 5000;
/** The flood is on for this long, and then off for as long. */
const SPELL_MS = 15_000;
const FLOOD_BURST = 10;
const [FLOODER = "", ...REQUESTERS] = PLANNERS;

/** One task from its handoff to its DONE, with the talk, reading and looking up that go with it. */
async function doTask({ random, work }: SuiteRun, referee: RefereeProcess, to: string): Promise<void> {
  const think = (): Promise<void> => sleep(random.between(200, 1800));
  const from = random.pick(REQUESTERS);
  const handoff = work.handoff({ from, to });
  const id = await move(referee, handoff, "offered");
  await think();
  await readAllInboxes(referee, to);
  await move(referee, work.claim(handoff), "handling");
  if (random.chance(0.1)) await move(referee, { from: to, text: `[BLOCKED: ${id} ${work.prose(1)}]` }, "blocked");
  if (random.chance(0.3)) await referee.post({ from, text: `@${to} ${work.prose(2)}` });
  await think();
  assert.equal(await move(referee, work.done(handoff), "done"), id);
  if (random.chance(0.1)) await referee.post(work.standup(random.pick([from, to])));
  if (random.chance(0.1)) await referee.post(work.report(to));
  if (random.chance(0.1)) await referee.ask(from, random.pick(["/v1/board", "/v1/roster", `/v1/why/${id}`]));
  await referee.markRead(from, await referee.inbox(from, "wait=1"));
  await think();
}

/** 49 agents work and now and then raise an SOS, while the fiftieth floods the server in spells. */
export async function soak(run: SuiteRun): Promise<Row[]> {
  const { random, work } = run;
  const chat = { ...(await startTelegram(run)), work: undefined };
  const config = teamConfig({ chat, limits: {}, standups: true, digest: true, rules: { sosPageEvery: "1ms" } });
  const referee = await RefereeProcess.start(run, config);
  const start = now();
  const flooding = (): boolean => Math.floor((now() - start) / SPELL_MS) % 2 === 1;
  const repeat = async (step: () => Promise<unknown>): Promise<void> => {
    while (now() - start < run.settings.minutes * MINUTE) await step();
  };

  const memory: number[] = [];
  const pages = { calm: [] as number[], flood: [] as number[] };
  const statuses: Record<number, number> = {};
  let tasks = 0;
  await Promise.all([
    ...DOERS.map((agent) => repeat(() => doTask(run, referee, agent).then(() => tasks++))),
    repeat(() => sleep(SAMPLE_MS).then(() => memory.push(referee.memory))),
    repeat(async () => {
      await sleep(1000);
      const sos = work.sos(random.pick(DOERS));
      const samples = flooding() ? pages.flood : pages.calm;
      samples.push(await timeToPage(chat, sos.issue, () => referee.post(sos)));
      await referee.post({ from: sos.from, text: `[RESOLVED: ${sos.issue}]` });
    }),
    repeat(async () => {
      const posts = many(flooding() ? FLOOD_BURST : 0, () => ({ text: work.report(FLOODER).text }));
      const answers = posts.map((post) => referee.call(FLOODER, "/v1/messages", post));
      await sleep(10);
      for (const { status } of await Promise.all(answers)) statuses[status] = (statuses[status] ?? 0) + 1;
    }),
  ]);
  await referee.expectOpenTasks(0);
  const { 200: taken = 0, 429: refused = 0, ...others } = statuses;
  assert.deepEqual(others, {}, "the flood got answers other than 200 and 429");

  const quarters = many(4, (index) => memory.slice((index * memory.length) / 4, ((index + 1) * memory.length) / 4));
  const drift = (slope(memory.slice(memory.length / 2)) * MINUTE) / SAMPLE_MS;
  const perMinute = (value: number): string => `${value.toFixed(2)} MB a minute`;
  return [
    { work: `${AGENTS.length} agents for ${run.settings.minutes} minutes`, figure: `${number(tasks)} tasks done` },
    { work: "Memory in each quarter of the run", figure: quarters.map((each) => mb(median(each))).join(", ") },
    { work: "Its slope over the second half", figure: perMinute(drift), ...atMost(drift, 0.5, perMinute) },
    {
      work: "A client past its rate limit",
      figure: `${number(taken)} posts taken, ${number(refused)} refused`,
      goal: "gets 429",
      met: refused > 0,
    },
    { work: "An SOS until its page, between floods", figure: spread(pages.calm), ...p99Under(pages.calm, 25) },
    { work: "An SOS until its page, during a flood", figure: spread(pages.flood), ...p99Under(pages.flood, 25) },
  ];
}
