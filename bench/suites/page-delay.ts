import { CHATS } from "../harness/chats.ts";
import { RefereeProcess } from "../harness/referee.ts";
import { ms, p99Under, type Row, spread } from "../harness/report.ts";
import { timePagesDuring } from "../harness/sos-probe.ts";
import type { SuiteRun } from "../harness/suite-run.ts";
import { inParallel, many, timed } from "../harness/timing.ts";
import { finishTasks, openTasks } from "../harness/traffic.ts";
import { DOERS, OWNER, teamConfig } from "../inputs/team.ts";
import { listLoads, READER, type Sizes } from "./page-delay-loads.ts";

/** A message counts as settled when it arrives, and no page is held back as part of a flood. */
const RULES = { settle: "0s", sosPageEvery: "1ms", pagesPerMinute: 1_000_000 };
const NOTES_PER_REQUEST = 250;

async function fillStore(run: SuiteRun, referee: RefereeProcess, sizes: Sizes): Promise<void> {
  const { random, work } = run;
  for (let at = 0; at < sizes.notes; at += NOTES_PER_REQUEST)
    await referee.ask(OWNER, "/v1/notes", { notes: many(NOTES_PER_REQUEST, (index) => work.note(at + index)) });
  await finishTasks(run, referee, sizes.closedTasks);
  const handoffs = many(sizes.openTasks, () => work.handoff());
  await openTasks(referee, handoffs);
  const messages = many(sizes.unread, () => ({ text: work.prose(2), to: [READER] }));
  await inParallel(messages, (message) => referee.ask(random.pick(DOERS), "/v1/messages", message));
}

/** The time from an SOS until its page, while the server does each kind of long work. */
export async function pageDelay(run: SuiteRun): Promise<Row[]> {
  const size = (usual: number): number => run.size(usual) * (run.settings.large ? 10 : 1);
  const sizes = {
    notes: size(10_000),
    openTasks: size(5000),
    closedTasks: size(2000),
    unread: size(10_000),
    repeats: size(3),
  };
  const chat = await CHATS.Webhook(run);
  const configWith = (rules: object): object => teamConfig({ chat, rules: { ...RULES, ...rules } });
  const filling = await RefereeProcess.start(run, teamConfig({ rules: RULES }));
  await fillStore(run, filling, sizes);
  await filling.stop();
  const { deployment } = filling;
  deployment.configure(configWith({}));
  const referee = await RefereeProcess.startAt(run, deployment);
  const reload = (rules: object): Promise<void> => {
    deployment.configure(configWith(rules));
    return referee.reload();
  };

  const rows: Row[] = [];
  for (const [work, prepare] of listLoads(run, referee, sizes, reload)) {
    const load = timed(await prepare());
    const pages = await timePagesDuring(run, referee, chat, load);
    rows.push({ work, figure: `${spread(pages)}; the work took ${ms(await load)}`, ...p99Under(pages, 50) });
  }
  return rows;
}
