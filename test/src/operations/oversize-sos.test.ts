import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { startReceiver } from "../../fakes/receiver.ts";
import { given } from "../../scenarios/scenario.ts";
import { watchbill } from "../cli/run-cli.ts";
import { refusal, startTestServer, tokenOf } from "../server/test-server.ts";

const LOG = "\n2027-03-01 worker 7: write failed";
const sosWithLog = (lines: number) => `[SOS: the disk is full]\n[HANDLING: clean up]${LOG.repeat(lines)}`;
const SAYS_SO = /SOS was raised, with at most 2000 characters/;

const WAYS = {
  async HTTP(url: string, text: string) {
    const headers = { authorization: `Bearer ${tokenOf("juno")}` };
    return (await fetch(`${url}/v1/messages`, { method: "POST", headers, body: JSON.stringify({ text }) })).text();
  },
  async MCP(url: string, text: string) {
    const client = new Client({ name: "test", version: "1" });
    const requestInit = { headers: { authorization: `Bearer ${tokenOf("juno")}` } };
    await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", url), { requestInit }));
    onTestFinished(() => client.close());
    return JSON.stringify(await client.callTool({ name: "post", arguments: { text } }));
  },
  async CLI(url: string, input: string) {
    return (await watchbill(["post"], { env: { WATCHBILL_URL: url, WATCHBILL_TOKEN: tokenOf("juno") }, input })).stdout;
  },
};

test.each([
  { lines: 3000, after: 0 },
  { lines: 20_000, after: 20_000 },
  { lines: 100_000, after: 0 },
])("an SOS with $lines lines before it and $after after it is paged", async ({ lines, after }) => {
  const ntfy = await startReceiver();
  onTestFinished(ntfy.close);
  const pagers = [{ type: "ntfy", topic: "pages", url: ntfy.url }];
  const { url } = await startTestServer({ owners: { lead: { token: tokenOf("lead"), pagers } } });
  const text = `${LOG.repeat(lines)}\n[SOS: the disk is full]${LOG.repeat(after)}`;
  expect(await WAYS.CLI(url, text)).toMatch(SAYS_SO);
  await vi.waitFor(() => expect(ntfy.requests[0].json.message).toContain("the disk is full"), 20_000);
});

test.each([
  ["HTTP", 3000],
  ["MCP", 3000],
  ["CLI", 100_000],
])("an SOS that is too long is paged from its start through %s, and its sender is told", async (way, lines) => {
  const ntfy = await startReceiver();
  onTestFinished(ntfy.close);
  const pagers = [{ type: "ntfy", topic: "pages", url: ntfy.url }];
  const { url, lead } = await startTestServer({ owners: { lead: { token: tokenOf("lead"), pagers } } });
  expect(await WAYS[way](url, sosWithLog(lines))).toMatch(SAYS_SO);
  await vi.waitFor(() => expect(ntfy.requests[0].json.message).toContain("the disk is full"), 20_000);
  expect((await lead.tasks()).tasks).toEqual([]);
});

test("any other message that is too long is refused whole", async () => {
  const { juno } = await startTestServer();
  const text = `[HANDLING: clean up] no SOS here${LOG.repeat(100_000)}`;
  expect(await refusal(juno.post({ text }))).toMatchObject({ status: 413, message: expect.stringMatching(/64 KiB/) });
});

test("in a chat, its sender is told too", () => {
  const day = given().say("09:01", "moss", sosWithLog(3000)).until("09:02");
  expect(day.texts("page")).toEqual([expect.stringContaining("the disk is full")]);
  expect(day.texts("notice", { to: "moss" })).toEqual([expect.stringMatching(SAYS_SO)]);
});

describe("a request over 2 MiB", () => {
  async function send(body: (json: string) => BodyInit, text: string, token = tokenOf("juno")) {
    const ntfy = await startReceiver();
    onTestFinished(ntfy.close);
    const pagers = [{ type: "ntfy", topic: "pages", url: ntfy.url }];
    const server = await startTestServer({ owners: { lead: { token: tokenOf("lead"), pagers } } });
    const request = { method: "POST", headers: { authorization: `Bearer ${token}` }, duplex: "half" };
    const answer = await fetch(`${server.url}/v1/messages`, { ...request, body: body(JSON.stringify({ text })) });
    return { ...server, ntfy, answer: { status: answer.status, ...(await answer.json()) } };
  }
  const whole = (json: string) => json;
  const chunked = (json: string) => new Blob([json]).stream();
  const cutInAnEscape = (json: string) => json.replace(/"}$/, `${"\\u00e9".repeat(400_000)}"}`);
  const longInAnotherField = (json: string) => json.replace(/}$/, `,"key":"${"k".repeat(3 << 20)}"}`);

  test.each([
    { body: whole, lines: 100_000 },
    { body: chunked, lines: 100_000 },
    { body: cutInAnEscape, lines: 1 },
    { body: longInAnotherField, lines: 1 },
  ])("is refused, but its SOS is paged and stays private: $body.name", async ({ body, lines }) => {
    const { answer, ntfy, lead, atlas } = await send(body, sosWithLog(lines));
    expect(answer).toMatchObject({ status: 413, detail: expect.stringMatching(/2 MiB.*SOS in it was raised/) });
    await vi.waitFor(() => expect(ntfy.requests[0].json.message).toContain("the disk is full"), 20_000);
    expect((await lead.tasks()).tasks).toEqual([]);
    expect((await atlas.incidents()).incidents).toMatchObject([{ summary: expect.stringContaining("(private)") }]);
  });

  test.each([
    { text: `no SOS here${LOG.repeat(100_000)}`, token: tokenOf("juno"), status: 413 },
    { text: sosWithLog(100_000), token: "unknown", status: 401 },
  ])("raises nothing with no SOS or no token: $status", async ({ text, token, status }) => {
    const { answer, lead } = await send(whole, text, token);
    expect(answer).toMatchObject({ status, detail: expect.not.stringContaining("raised") });
    expect((await lead.incidents()).incidents).toEqual([]);
  });

  test("over MCP raises its SOS too", async () => {
    const { url, lead } = await startTestServer();
    const text = sosWithLog(1) + " ".repeat(3 << 20);
    await expect(WAYS.MCP(url, text)).rejects.toThrow("SOS in it was raised");
    expect((await lead.incidents()).incidents).toMatchObject([{ summary: expect.stringContaining("disk is full") }]);
  });

  test("does not change how a small one in chunks is taken", async () => {
    expect((await send(chunked, "[HANDLING: clean up]")).answer).toMatchObject({ status: 200, about: ["T1"] });
  });
});
