import { setTimeout as sleep } from "node:timers/promises";
import { CHATS, type Chat, timeToPage } from "../harness/chats.ts";
import { RefereeProcess } from "../harness/referee.ts";
import { atLeast, mb, ms, p99Under, perSecond, type Row, spread } from "../harness/report.ts";
import { median } from "../harness/statistics.ts";
import type { SuiteRun } from "../harness/suite-run.ts";
import { inParallel, inSequence, interleaved, many, rateOf, waitUntil } from "../harness/timing.ts";
import { timeToPoll } from "../harness/traffic.ts";
import { AGENTS, OWNER, teamConfig } from "../inputs/team.ts";

/** A message counts as settled when it arrives, and no page is held back as part of a flood. */
const RULES = { settle: "0s", sosPageEvery: "1ms" };
/** Keeps the pages within every platform's budget. */
const BETWEEN_PAGES_MS = 45;

async function measure(run: SuiteRun, name: string, chat: Chat): Promise<Row[]> {
  const { work } = run;
  const referee = await RefereeProcess.start(run, teamConfig({ chat, rules: RULES }));

  const [first = 0, ...pages] = await inSequence(1 + run.size(100), async (index) => {
    await sleep(BETWEEN_PAGES_MS);
    const sos = work.sos(AGENTS[index % AGENTS.length] as string);
    return timeToPage(chat, sos.issue, () => chat.say(sos));
  });
  const memory = referee.memory;

  const singles = await inSequence(run.size(200), () => {
    const handoff = work.handoff();
    return timeToPoll(referee, handoff, () => chat.say(handoff));
  });

  // Discord takes no acknowledgement, so on every platform a burst ends when its last task can be read.
  const count = run.size(2000);
  let tasks = singles.length;
  const { bursts } = await interleaved(Math.min(run.rounds, 3), {
    bursts() {
      const handoffs = many(count, () => work.handoff());
      tasks += count;
      return rateOf(count, async () => {
        await inParallel(handoffs, chat.say);
        await waitUntil(`T${tasks}`, async () => (await referee.call(OWNER, `/v1/tasks/T${tasks}`)).status === 200);
      });
    },
  });
  await referee.expectOpenTasks(tasks);
  await referee.stop();

  const rate = median(bursts);
  return [
    { work: `${name}: events until committed as tasks`, figure: perSecond(rate), ...atLeast(rate, 2000, perSecond) },
    { work: `${name}: one event until its commit is seen`, figure: spread(singles), ...p99Under(singles, 25) },
    {
      work: `${name}: a settled SOS until its page`,
      figure: `${spread(pages)}; the first after a start ${ms(first)}; ${mb(memory)}`,
      ...p99Under(pages, 25),
    },
  ];
}

/** What an owner waits for under the default rules, which give a chat message time to be edited or continued. */
async function measureDefaults(run: SuiteRun): Promise<Row> {
  const chat = await CHATS.Telegram(run);
  await RefereeProcess.start(run, teamConfig({ chat, rules: { settle: undefined } }));
  const pages = await inSequence(3, (index) => {
    const sos = run.work.sos(AGENTS[index] as string);
    return timeToPage(chat, sos.issue, () => chat.say(sos));
  });
  return { work: "Telegram: an SOS until its page, with the default `settle`", figure: ms(median(pages)) };
}

/** Each platform's real client library, against a loopback server. */
export async function chat(run: SuiteRun): Promise<Row[]> {
  const rows: Row[] = [];
  for (const [name, start] of Object.entries(CHATS)) rows.push(...(await measure(run, name, await start(run))));
  return [...rows, await measureDefaults(run)];
}
