import assert from "node:assert/strict";
import { once } from "node:events";
import { get } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { tokenOf } from "../../test/process/harness.ts";
import { startTelegram } from "../harness/chats.ts";
import { runCommand } from "../harness/command.ts";
import { call } from "../harness/http.ts";
import { RefereeProcess } from "../harness/referee.ts";
import { mb, ms, number, p99Under, type Row, spread } from "../harness/report.ts";
import { timePagesDuring } from "../harness/sos-probe.ts";
import { median } from "../harness/statistics.ts";
import type { SuiteRun } from "../harness/suite-run.ts";
import { interleaved, many, timed } from "../harness/timing.ts";
import { KIB } from "../inputs/hostile.ts";
import { DOERS, OWNER, teamConfig } from "../inputs/team.ts";

/** The second is near the most that MCP gives, and the third near the most that can be fetched. */
const SIZES_KIB = [50, 3500, 20_000];
const MOST_OVER_MCP_KIB = 3500;
const AT_ONCE = 8;
const READER = DOERS[0] as string;

/** Keeps none of the body, so that this process stays free to receive pages. */
async function countBytes(url: string, headers: Record<string, string>): Promise<number> {
  const [response] = await once(get(url, { headers }), "response");
  let bytes = 0;
  for await (const chunk of response) bytes += chunk.length;
  return bytes;
}

/** An agent fetches a file that was sent to it on Telegram, through each interface. */
export async function files(run: SuiteRun): Promise<Row[]> {
  const chat = await startTelegram(run);
  const { telegram } = chat;
  const rules = { settle: "0s", sosPageEvery: "1ms", pagesPerMinute: 1_000_000 };
  const referee = await RefereeProcess.start(run, teamConfig({ chat, rules }));
  const { deployment } = referee;
  const headers = { authorization: `Bearer ${tokenOf(READER)}`, accept: "application/json, text/event-stream" };
  const rows: Row[] = [];
  let download = async (): Promise<void> => {};
  for (const kib of SIZES_KIB) {
    const content = Buffer.alloc(kib * KIB, encodeURI(run.work.prose(100)));
    const document = telegram.addFile(content, { file_name: "notes.txt", mime_type: "text/plain" });
    const extra = { document, caption: `@${READER} ${run.work.prose(1)}` };
    telegram.say(chat.account(OWNER) as number, undefined, { topic: 2, extra });
    const mail = await referee.inbox(READER, "wait=30");
    await referee.markRead(READER, mail);
    const id = `${mail[0]?.id}/1`;
    download = async () => {
      assert.equal(await countBytes(`${deployment.url}/v1/messages/${mail[0]?.id}/files/1`, headers), content.length);
    };
    const params = { name: "look_up", arguments: { id } };
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params });
    const lookUp = async (): Promise<void> =>
      assert((await call(deployment.port, "/mcp", { headers, body })).text.length > content.length);
    const { http, mcp, command } = await interleaved(run.rounds, {
      http: () => timed(download),
      mcp: () => timed(() => kib <= MOST_OVER_MCP_KIB && lookUp()),
      async command() {
        const { took, stdout } = await runCommand(deployment, { words: ["file", id], as: READER });
        assert.equal(stdout.length, content.length);
        return took;
      },
    });
    const overMcp = kib <= MOST_OVER_MCP_KIB ? `, MCP ${ms(median(mcp))}` : "";
    const figure = `HTTP ${ms(median(http))}${overMcp}, \`file\` ${ms(median(command))}`;
    rows.push({ work: `A file of ${number(kib)} KiB`, figure });
  }
  // The first pages after a start are slower, and have a row of their own in `page-delay`.
  await timePagesDuring(run, referee, chat, sleep(500));
  const pages = await timePagesDuring(run, referee, chat, Promise.all(many(AT_ONCE, download)));
  const work = `An SOS until its page, during ${AT_ONCE} downloads of the largest`;
  return [...rows, { work, figure: `${spread(pages)}; ${mb(referee.memory)}`, ...p99Under(pages, 50) }];
}
