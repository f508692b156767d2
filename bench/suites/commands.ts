import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Command, runCommand } from "../harness/command.ts";
import { RefereeProcess } from "../harness/referee.ts";
import { atMost, mb, ms, number, type Row, times } from "../harness/report.ts";
import type { SuiteRun } from "../harness/suite-run.ts";
import { many } from "../harness/timing.ts";
import { finishTasks, openTasks } from "../harness/traffic.ts";
import { DOERS, OWNER } from "../inputs/team.ts";
import { transcript } from "../inputs/transcript.ts";

const INITIALIZE = JSON.stringify({
  jsonrpc: "2.0",
  id: 1,
  method: "initialize",
  params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "bench", version: "1" } },
});

/** Runs every command once, on `size` finished tasks, a tenth as many open, and half as many notes. */
async function measure(trial: SuiteRun, size: number): Promise<Map<string, { took: number; memory: number }>> {
  const { work } = trial;
  const as = trial.random.pick(DOERS);
  const referee = await RefereeProcess.start(trial);
  const { deployment } = referee;
  const inSite = (path: string): string => join(deployment.directory, path);
  const write = (path: string, text: string): void => {
    mkdirSync(dirname(inSite(path)), { recursive: true });
    writeFileSync(inSite(path), text);
  };
  await finishTasks(trial, referee, size);
  const open = many(size / 10, () => work.handoff({ to: as }));
  await openTasks(referee, open);
  const tasks = size + open.length;
  const notes = many(size / 2, (index) => work.note(index));
  for (const { path, text } of notes) write(`notes/${path}`, text);
  const days = transcript(trial, 3 * size);
  write("days.jsonl", days.text);
  const [mail] = await referee.inbox(as);

  const figures = new Map<string, { took: number; memory: number }>();
  /** The row is named by the words before the first with a dot, slash, dash or digit in it. */
  const run = async (line: string, more: Omit<Command, "words"> = {}): Promise<string> => {
    const { stdout, ...figure } = await runCommand(deployment, { words: line.split(" "), weigh: true, ...more });
    figures.set(line.replace(/ \S*[-./\d].*/, ""), figure);
    return stdout;
  };
  const json = async (line: string, more?: Omit<Command, "words">) => JSON.parse(await run(`${line} --json`, more));
  const lines = (text: string): number => text.trim().split("\n").length;

  assert.match(await run("demo"), /SOS/);
  assert.equal(lines(await run("parse --jsonl", { stdin: days.text })), 3 * size);
  assert.equal((await json("replay days.jsonl")).tasks.length, days.tasks);
  assert.equal((await json("board")).openTasks, open.length);
  assert.equal((await json("tasks")).tasks.length, tasks);
  assert.match(await run("why T1"), /T1/);
  assert((await json("report --since 7d")).agents.length > 0);
  assert.match(await run("brief juno"), /HANDOFF/);
  assert.match(await run("login"), /sign-in/);
  await run("grants");
  await run("doctor");
  await run("init --config fresh.yaml --platform none --owner lead --agent juno --yes --offline");

  assert.match((await json("post -", { as, stdin: work.report(as).text })).id, /^M/);
  assert.equal((await json("inbox", { as })).messages[0].id, mail?.id);
  assert.deepEqual((await json(`read ${mail?.id}`, { as })).read, [mail?.id]);
  await run("heartbeat", { as });
  assert.match(await run("mcp", { as, stdin: `${INITIALIZE}\n` }), /serverInfo/);

  await run("notes import ./notes", { as: OWNER });
  assert.equal((await json("notes list", { as })).notes.length, notes.length);
  assert((await json("notes search --limit 20 overnight", { as })).notes.length > 0);
  assert.equal((await json(`notes get ${notes[0]?.path}`, { as })).text, notes[0]?.text);
  await run("notes export ./copies", { as });
  for (const { path, text } of notes) assert.equal(readFileSync(inSite(`copies/${path}`), "utf8"), text);
  await run("notes put plan.md", { as, stdin: work.prose(20) });

  await run("pack create ./notes --out pack");
  assert.equal(readFileSync(inSite(`pack/snapshot/${notes[0]?.path}`), "utf8"), notes[0]?.text);
  await run("pack verify ./pack");
  await run("export --out tables");
  assert.equal(lines(readFileSync(inSite("tables/agent_tasks.jsonl"), "utf8")), tasks);
  await run("backup team.backup");
  await referee.stop();
  await run("restore team.backup --replace");
  await (await RefereeProcess.startAt(trial, deployment)).expectOpenTasks(open.length);
  return figures;
}

/** Each command from a cold start, and with `--large` again on ten times the data. */
export async function commands(run: SuiteRun): Promise<Row[]> {
  const size = run.size(3000);
  const usual = await measure(run, size);
  const tenfold = run.settings.large ? await measure(run, 10 * size) : undefined;
  const data = `${number(3 * size)} messages, ${number(size / 10)} open tasks, ${number(size / 2)} notes and files`;
  const rows = [...usual].map(([name, { took, memory }]): Row => {
    const [work, figure] = [`\`${name}\``, `${ms(took)}, ${mb(memory)}`];
    const large = tenfold?.get(name);
    if (!large) return { work, figure };
    const growth = large.took / took;
    return {
      work,
      figure: `${figure}; ${ms(large.took)}, ${mb(large.memory)}: ${times(growth)}`,
      ...atMost(growth, 10, times),
    };
  });
  return [{ work: "The data", figure: tenfold ? `${data}; ten times that` : data }, ...rows];
}
