import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import type { Output } from "../../src/index.ts";
import { tokenOf } from "../../test/process/harness.ts";
import { runCommand } from "../harness/command.ts";
import { call } from "../harness/http.ts";
import type { RefereeProcess } from "../harness/referee.ts";
import { number } from "../harness/report.ts";
import type { SuiteRun } from "../harness/suite-run.ts";
import { CLIENTS, inParallel, inSequence, many, timed, waitUntil } from "../harness/timing.ts";
import { HOSTILE, hostileText, KIB } from "../inputs/hostile.ts";
import { OWNER, PLANNERS } from "../inputs/team.ts";

/** What the server holds when the loads begin. */
export interface Sizes {
  readonly notes: number;
  readonly openTasks: number;
  readonly closedTasks: number;
  /** The unread messages of `READER`. */
  readonly unread: number;
  /** How often a single request is repeated. */
  readonly repeats: number;
}

export const READER = PLANNERS[0] as string;
const SENDER = PLANNERS[1] as string;
const MIB = KIB * KIB;

/** It makes its inputs, which is not timed, and gives the work. */
export type Load = readonly [name: string, prepare: () => (() => Promise<unknown>) | Promise<() => Promise<unknown>>];

/** Other work for the server, in the order in which it runs. `reload` changes the config's `rules`. */
export function listLoads(
  { random, work }: SuiteRun,
  referee: RefereeProcess,
  sizes: Sizes,
  reload: (rules: object) => Promise<void>,
): Load[] {
  /** A request whose body is encoded in advance and whose answer is not parsed, so that this process stays free. */
  const request = (as: string, path: string, json?: object, { method = json && "POST", statuses = [200] } = {}) => {
    const body = json && Buffer.from(JSON.stringify(json));
    const headers = { authorization: `Bearer ${tokenOf(as)}`, accept: "application/json, text/event-stream" };
    return async (): Promise<void> => {
      const answer = await call(referee.deployment.port, path, { headers, body, method });
      if (!statuses.includes(answer.status))
        assert.fail(`${path} answered ${answer.status}: ${answer.text.slice(0, 300)}`);
    };
  };
  type Work = () => Promise<unknown>;
  const inOrder = (all: readonly Work[]) => () => inSequence(all.length, (index) => (all[index] as Work)());
  const atOnce = (all: readonly Work[]) => () => inParallel(all, (each) => each());
  const repeated = (all: readonly Work[]): Work[] => many(sizes.repeats, () => all).flat();
  const get =
    (...paths: string[]) =>
    () =>
      inOrder(repeated(paths.map((path) => request(OWNER, path))));
  const put = (path: string, text: string) => request(OWNER, `/v1/notes/${path}`, { text }, { method: "PUT" });
  const search = (q: string) => request(OWNER, `/v1/notes?q=${encodeURIComponent(q)}`);
  const command = (text: string) => request(OWNER, "/v1/commands", { command: text });
  const post = (text: string) => request(SENDER, "/v1/messages", { text }, { statuses: [200, 413] });
  const hostile = (): Work[] => Object.values(HOSTILE).map((piece) => post(hostileText(piece, 64)));
  const cli =
    (...words: string[]) =>
    () =>
      runCommand(referee.deployment, { words });

  const chinese = many(MIB / 4, () => String.fromCodePoint(random.between(0x4e00, 0x9fa5))).join("");
  const distinct = many(MIB / 8, () => random.between(36 ** 5, 36 ** 6).toString(36)).join(" ");
  const prose = work.prose(10_000).slice(0, MIB - KIB);
  const open = `${number(sizes.openTasks)} open tasks`;
  const closed = `${number(sizes.closedTasks)} closed tasks`;
  const listTools = { jsonrpc: "2.0", id: 1, method: "tools/list" };

  return [
    ["Nothing else, from the first page after a start", () => () => sleep(500)],
    ["The first call to MCP", () => request(READER, "/mcp", listTools)],
    [
      "The first `/metrics` and `/openapi.json`",
      () => inOrder(["/metrics", "/openapi.json"].map((path) => request(OWNER, path))),
    ],
    [`The first search of ${number(sizes.notes)} notes`, () => search("billing certificate")],
    [
      "Saving notes of 1 MiB",
      () => inOrder(repeated([put("large/chinese", chinese), put("large/distinct", distinct)])),
    ],
    [
      "Searching 1 MiB of Chinese, and of distinct words",
      () => inOrder(repeated([search(chinese.slice(-90)), search(distinct.slice(-6))])),
    ],
    [
      `Saving ${CLIENTS} notes of 1 MiB at once`,
      () => atOnce(many(CLIENTS, (index) => put(`large/${index}`, `${prose} zebra`))),
    ],
    [`A search with excerpts of ${CLIENTS} such notes`, () => request(OWNER, "/v1/notes?q=zebra&limit=100")],
    [
      "Listing and reading them",
      () =>
        atOnce(
          many(CLIENTS, (index) =>
            request(OWNER, index % 2 ? `/v1/notes/large/${index}` : "/v1/notes?folder=large&texts=true"),
          ),
        ),
    ],
    [
      "Importing 500 notes",
      () =>
        inOrder(
          repeated([request(OWNER, "/v1/notes", { notes: many(500, (index) => work.note(sizes.notes + index)) })]),
        ),
    ],
    [
      `The report and the history, ${closed}`,
      get("/v1/report?since=7d", "/v1/tasks?open=false&q=zebulon", "/v1/tasks?open=false&limit=1000"),
    ],
    [
      `The board, the dashboard's data and \`/metrics\`, ${open}`,
      get("/v1/board", "/v1/overview", "/v1/agenda", "/v1/agenda?q=billing", "/v1/tasks?limit=1000", "/metrics"),
    ],
    ["`export` and `backup`", () => inOrder([cli("export"), cli("backup", "copy.backup")])],
    ["Inbox pages of 1,000 messages", () => atOnce(repeated([request(READER, "/v1/inbox?limit=1000")]))],
    [
      `Marking ${number(sizes.unread)} messages read`,
      async () => {
        const ids: string[] = [];
        while (ids.length < sizes.unread) {
          const page = await referee.inbox(READER, `limit=1000${ids.length > 0 ? `&after=${ids.at(-1)}` : ""}`);
          ids.push(...page.map(({ id }) => id));
        }
        const pages = many(Math.ceil(ids.length / 10_000), (index) => ids.slice(index * 10_000, (index + 1) * 10_000));
        return inOrder(pages.map((page) => request(READER, "/v1/inbox/read", { ids: page })));
      },
    ],
    ["Hostile messages of 64 KiB, one at a time", () => inOrder(hostile())],
    [`The same, ${CLIENTS} at a time`, () => atOnce(repeated(hostile()))],
    ["Hostile bodies of 2 MiB", () => inOrder(Object.values(HOSTILE).map((piece) => post(hostileText(piece, 1500))))],
    [
      "The same, with the letters SOS",
      () => inOrder(Object.values(HOSTILE).map((piece) => post(`${hostileText(piece, 1500)} espressos`))),
    ],
    [`\`/pause\` and \`/resume\`, ${open}`, () => inOrder(repeated([command("/pause"), command("/resume")]))],
    [`A config reload, ${open}`, () => () => reload({})],
    [
      `${number(sizes.openTasks / 5)} deadlines at one instant`,
      async () => {
        const count = sizes.openTasks / 5;
        const offer = (count: number, deadline: string): Promise<void> =>
          inParallel(
            many(count, () => work.handoff()),
            ({ from, to, title }) =>
              referee.post({ from, text: `@${to} HANDOFF:\nTask: ${title}\nDeadline: ${deadline}` }),
          );
        // A sample shows how far ahead the deadline must lie, so that all are handed off before it.
        const lead = 1000 + 15 * (await timed(() => offer(Math.ceil(count / 10), "2099-03-01")));
        const due = Math.ceil((Date.now() + lead) / 1000) * 1000;
        await offer(count, new Date(due).toISOString());
        assert(Date.now() < due, "the deadline passed while its tasks were being handed off");
        const [last] = (await referee.ask<Output<"tasks">>(OWNER, "/v1/tasks?open=true&order=newest&limit=1")).tasks;
        const isOverdue = async () => (await referee.ask<Output<"task">>(OWNER, `/v1/tasks/${last?.id}`)).overdue;
        await sleep(due - Date.now() - 100);
        return () => waitUntil("the last task to be overdue", isOverdue);
      },
    ],
    [
      `\`/cancel\` of ${open}`,
      () => async () => {
        await command("/cancel T1-T9999999")();
        await waitUntil(
          "the tasks to close",
          async () => (await referee.ask<Output<"board">>(OWNER, "/v1/board")).openTasks === 0,
        );
      },
    ],
    [
      "Retention, as it removes all that is closed",
      async () => {
        await reload({ retention: "2s" });
        return () => sleep(4000);
      },
    ],
  ];
}
