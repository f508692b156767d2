import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startGateway } from "../fakes/gateway.ts";
import { startPair, TEAM } from "./cluster.ts";
import { Deployment, tokenOf, until } from "./harness.ts";
import { threePlatforms } from "./three-platforms.ts";

const PNG = Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 0xff, 0xfe]);
const PAGE = "<script>alert(1)</script>";

const get = (url, as?: string) => fetch(url, { headers: as ? { authorization: `Bearer ${tokenOf(as)}` } : {} });

const inboxOf = (deployment, as, count) =>
  until(async () => {
    const { messages } = (await deployment.call("/v1/inbox", { as })).body;
    return messages.length >= count && messages;
  });

async function cli(deployment, as, args, input = "") {
  const run = deployment.spawn(args, { WATCHBILL_URL: deployment.url, WATCHBILL_TOKEN: tokenOf(as) });
  run.feed(input);
  return { code: await run.exited, stdout: run.stdout, stderr: run.stderr };
}

async function tool(deployment, as, name, input = {}) {
  const body = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: input } };
  return (await deployment.call("/mcp", { as, body })).body.result;
}

test("files from Telegram, Slack and Discord are listed, relayed, and fetched after a restart", async (context) => {
  const { deployment, telegram, slack, discord, start, arrival } = await threePlatforms(context);
  const first = await start();
  const photo = [telegram.fake.addFile("small"), telegram.fake.addFile(PNG)];
  telegram.fake.say(telegram.ids.juno, undefined, { topic: 2, extra: { caption: "@orion the graph", photo } });
  await inboxOf(deployment, "orion", 1);
  const document = telegram.fake.addFile("", { file_name: "dump.bin", file_size: 21 * 1024 * 1024 });
  telegram.fake.say(telegram.ids.juno, undefined, { topic: 2, extra: { document } });
  await inboxOf(deployment, "orion", 2);
  const files = [slack.fake.addFile('../"é".html', "text/html", PAGE)];
  slack.fake.say("C0WORK", slack.ids.atlas, "@orion", { subtype: "file_share", files });
  await inboxOf(deployment, "orion", 3);
  const attachments = [discord.fake.addFile("log.txt", "text/plain; charset=utf-8", "it broke")];
  discord.fake.say(discord.fake.users.get(discord.ids.vega), "@orion thanks", { attachments });

  const listed = (await inboxOf(deployment, "orion", 4)).flatMap((entry) => entry.attachments);
  const url = (number) => `${deployment.url}/v1/messages/M${number}/files/1`;
  expect(listed).toEqual([
    { name: "photo.jpg", type: "image/jpeg", size: 7, url: url(1) },
    { name: "dump.bin", type: "application/octet-stream", size: 21 * 1024 * 1024, url: url(2) },
    { name: '../"é".html', type: "text/html", size: PAGE.length, url: url(3) },
    { name: "log.txt", type: "text/plain", size: 8, url: url(4) },
  ]);
  await arrival("slack", "📎 “photo.jpg” (image/jpeg, 7 B)");
  await arrival("discord", "“dump.bin”");
  await arrival("telegram", "“log.txt”");

  await first.kill();
  discord.fake.signature++;
  const second = await deployment.start();
  expect(Buffer.from(await (await get(url(1), "orion")).arrayBuffer())).toEqual(PNG);
  const large = await get(url(2), "orion");
  expect({ status: large.status, body: await large.text() }).toEqual({
    status: 413,
    body: expect.stringContaining("20 MiB"),
  });
  expect(telegram.fake.calls.filter(({ method }) => method === "getFile")).toHaveLength(1);
  const page = await get(url(3), "lead");
  expect(await page.text()).toBe(PAGE);
  expect(Object.fromEntries(page.headers)).toMatchObject({
    "content-type": "application/octet-stream",
    "content-disposition": `attachment; filename="_.____.html"; filename*=UTF-8''_._%22%C3%A9%22.html`,
    "content-security-policy": "default-src 'none'; sandbox",
    "x-content-type-options": "nosniff",
  });
  expect(await cli(deployment, "orion", ["file", url(4)])).toEqual({ code: 0, stdout: "it broke", stderr: "" });
  expect(discord.fake.downloads.map(({ authorization }) => authorization)).toEqual([undefined]);

  const line = `file "log.txt" (text/plain, 8 B) ${url(4)}`;
  expect((await cli(deployment, "orion", ["inbox"])).stdout).toContain(line);
  expect((await tool(deployment, "orion", "check_in")).content[0].text).toContain(line);
  expect((await tool(deployment, "orion", "look_up", { id: url(1) })).content).toEqual([
    { type: "image", mimeType: "image/jpeg", data: PNG.toString("base64") },
  ]);
  expect((await tool(deployment, "orion", "look_up", { id: "m4/1" })).content[0].text).toBe('file M4/1 "it broke"');

  discord.fake.stored.clear();
  expect((await get(url(4), "orion")).status).toBe(410);
  const stored = readdirSync(deployment.directory, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && entry.name !== "watchbill.yaml")
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), "latin1"))
    .join();
  expect(stored).toContain("dump.bin");
  const written = [stored, first.stdout, first.stderr, second.stdout, second.stderr].join();
  for (const secret of [telegram.fake.token, slack.fake.botToken, discord.fake.token, "hm="])
    expect(written.includes(secret), secret).toBe(false);
});

test("a gateway's file is fetched through a standby, only by those who may read its message", async (context) => {
  const gateway = await startGateway();
  context.onTestFinished(() => gateway.close());
  const { second: standby } = await startPair(context, {
    ...TEAM,
    platforms: { webhook: gateway.settings },
    rooms: { work: { webhook: { channel: "work" } } },
    agents: { ...TEAM.agents, juno: { ...TEAM.agents.juno, webhook: "juno" } },
  });
  gateway.files.set("f1", "the plan");
  const sender = { id: "juno" };
  gateway.deliver("message", { id: "1", direct: true, sender, text: "@atlas see", attachments: [{ id: "f1" }] });
  const [{ attachments }] = await inboxOf(standby, "atlas", 1);
  const url = `${standby.url}/v1/messages/M1/files/1`;
  expect(attachments).toEqual([{ name: "file", type: "application/octet-stream", size: null, url }]);

  expect((await get(url)).status).toBe(401);
  expect((await get(url, "vega")).status).toBe(404);
  expect((await get(url.replace(/1$/, "2"), "atlas")).status).toBe(404);
  expect(await tool(standby, "vega", "look_up", { id: url })).toMatchObject({ isError: true });
  expect(await cli(standby, "vega", ["file", "M1/1"])).toMatchObject({
    stdout: "",
    stderr: expect.stringContaining("no file M1/1"),
  });
  expect(gateway.requests.filter(({ json }) => json.type === "file.get")).toEqual([]);
  for (const reader of ["atlas", "juno", "lead"]) expect(await (await get(url, reader)).text()).toBe("the plan");
});

test("replay names a line's files", async (context) => {
  const deployment = await Deployment.create(context, TEAM);
  const replay = (attachments) => {
    writeFileSync(
      join(deployment.directory, "day.jsonl"),
      JSON.stringify({ at: "2027-03-01T09:00:00Z", from: "juno", attachments }),
    );
    return cli(deployment, "lead", ["replay", "day.jsonl"]);
  };
  expect((await replay([{ name: "log.txt", type: "text/plain", size: 8 }])).stdout).toContain(
    "juno 📎 “log.txt” (text/plain, 8 B)",
  );
  expect((await replay(["log.txt"])).stderr).toContain('day.jsonl:1: "attachments" must be a list');
});
