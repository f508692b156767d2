import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { postMessage } from "../../../protocols/messages/api-post.ts";
import { receiveEvent } from "../../../protocols/messages/chat-events.ts";
import { ownerOfLink } from "../../../src/auth/sign-in-tokens.ts";
import { runProgram } from "../../../src/cli/program.ts";
import { failure } from "../../fakes/scripted-adapters.ts";
import { EngineHarness } from "../engine/harness.ts";
import { bearer, SignInServer, settings, tokenOf } from "./sign-in-server.ts";

const MINUTE = 60_000;

async function start(more = {}) {
  const server = await new SignInServer().start(more);
  onTestFinished(() => server.stop());
  return server;
}

const secretOf = (url) => /token=(\w+)/.exec(url)[1];
const whoIs = async (server, headers) => {
  const { status, text } = await server.call("/v1/whoami", headers);
  return status === 200 ? JSON.parse(text).handle : status;
};
const allOf = (disk) => JSON.stringify([...disk.rows]);

test("a link survives previews, signs in once, and leaves no secret in the store or the log", async () => {
  const server = await start();
  const token = secretOf((await server.as("lead").login()).url);
  for (const _ of [1, 2]) {
    const preview = await server.call(`/sign-in?token=${token}`);
    expect(preview.status).toEqual(200);
    expect(preview.headers["set-cookie"]).toEqual(undefined);
    expect(preview.headers["content-security-policy"]).toContain("default-src 'none'");
  }
  const both = await Promise.all([1, 2].map(() => server.submit("/sign-in", { token })));
  expect(both.map(({ status }) => status).sort()).toEqual([303, 403]);
  const [cookie] = both.flatMap(({ headers }) => headers["set-cookie"] ?? []);
  expect(cookie).toMatch(/; HttpOnly; SameSite=Lax$/);
  expect(await whoIs(server, { cookie })).toBe("lead");
  expect((await server.call(`/sign-in?token=${token}`)).status).toBe(403);

  const kept = allOf(server.disk) + server.logged.join("");
  expect(kept).toContain("owner.signed-in");
  for (const secret of [token, /=(\w+)/.exec(cookie)[1]]) expect(kept).not.toContain(secret);
});

test("a link is no session, and both expire", async () => {
  const server = await start();
  const session = await server.session();
  const token = secretOf((await server.as("lead").login()).url);
  expect(await whoIs(server, { cookie: session.cookie.replace(/=.*/, `=${token}`) })).toBe(401);
  server.ahead = 11 * MINUTE;
  expect((await server.submit("/sign-in", { token })).status).toBe(403);
  expect(await whoIs(server, session)).toBe("lead");
  server.ahead = 31 * 24 * 60 * MINUTE;
  expect(await whoIs(server, session)).toBe(401);
});

test("a session survives a restart, and ends on signing out, here or everywhere", async () => {
  const server = await start();
  const [first, second, third] = [await server.session(), await server.session(), await server.session()];
  const other = await server.session("quiet");
  await server.stop();
  await server.start();
  const everybody = () => Promise.all([first, second, third, other].map((each) => whoIs(server, each)));
  await server.submit("/sign-out", {}, first);
  expect(await everybody()).toEqual([401, "lead", "lead", "quiet"]);
  await server.submit("/sign-out", { everywhere: "1" }, second);
  expect(await everybody()).toEqual([401, 401, 401, "quiet"]);
});

test("removing an owner ends their sessions for good", async () => {
  const server = await start();
  const session = await server.session("quiet");
  await server.reload({ owners: { lead: { token: tokenOf("lead") } } });
  expect(await whoIs(server, session)).toBe(401);
  await server.reload({});
  expect(await whoIs(server, session)).toBe(401);
});

test("behind https the cookie is Secure, and paths keep the public prefix", async () => {
  const server = await start({ http: { port: 0, publicUrl: "https://ops.example/bill" } });
  const { url } = await server.as("lead").login();
  expect(url).toMatch(/^https:\/\/ops.example\/bill\/sign-in\?token=/);
  const { headers } = await server.submit("/sign-in", { token: url }, { origin: "https://ops.example" });
  expect(headers["set-cookie"][0]).toMatch(/^__Host-.*; Secure$/);
  expect(headers.location).toBe("/bill/");
});

test.each([
  ["/oauth/authorize?a=b", "/oauth/authorize?a=b"],
  ["//elsewhere.example", "/"],
  ["/\\elsewhere.example", "/"],
  ["https://elsewhere.example", "/"],
])("asked to return to %s, a sign-in goes on to %s", async (wanted, location) => {
  const server = await start();
  const cookie = (await server.session()).cookie
    .replace("session", "return")
    .replace(/=.*/, `=${Buffer.from(wanted).toString("base64url")}`);
  const { url } = await server.as("lead").login();
  expect((await server.submit("/sign-in", { token: url }, { cookie })).headers.location).toBe(location);
});

test("another site, a foreign Host and an agent's token are refused, and change nothing", async () => {
  const server = await start();
  const session = await server.session();
  await server.as("juno").post({ text: "[SOS: the disk is full]" });
  const acknowledge = async (headers) => (await server.call("/v1/incidents/I1/acknowledge", headers, "")).status;
  const foreign = [
    { origin: "https://elsewhere.example" },
    { origin: "http://127.0.0.1:1" },
    { origin: "null" },
    { "sec-fetch-site": "cross-site", "sec-fetch-mode": "navigate" },
    { "sec-fetch-site": "same-site" },
    { host: "elsewhere.example" },
  ];
  const { url: token } = await server.as("lead").login();
  for (const headers of foreign) {
    expect(await acknowledge({ ...session, ...headers })).toBe(403);
    expect((await server.submit("/sign-in", { token }, headers)).status).toBe(403);
    expect((await server.submit("/sign-out", {}, { ...session, ...headers })).status).toBe(403);
  }
  expect(await acknowledge({ ...session, ...bearer("juno") })).toBe(403);
  expect(await acknowledge({ ...session, ...bearer("nobody") })).toBe(401);
  await expect(server.as("juno").login()).rejects.toMatchObject({ status: 403 });
  expect((await server.as("lead").incident({ id: "I1" })).status).toBe("open");
  expect(await acknowledge({ ...session, origin: server.url })).toBe(200);
});

test("the command line signs in any owner of the config, with a token or without", async () => {
  const server = await start();
  const folder = mkdtempSync(join(tmpdir(), "watchbill-login-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = join(folder, "watchbill.yaml");
  const http = { port: Number(new URL(server.url).port) };
  const login = async (...words) => {
    const write = vi.spyOn(process.stdout, "write").mockReturnValue(true);
    try {
      await runProgram(["login", ...words, "--config", file, "--json"]);
      return JSON.parse(write.mock.calls[0][0]).owner;
    } finally {
      write.mockRestore();
    }
  };
  writeFileSync(file, JSON.stringify(settings({ http })));
  expect(await login()).toEqual("lead");
  expect(await login("Second")).toEqual("second");
  expect(await login("quiet")).toEqual("quiet");
  await expect(login("juno")).rejects.toThrow("The owners are lead, second and quiet");
  await expect(server.as("lead").login({ owner: "second" })).rejects.toMatchObject({ status: 403 });
  writeFileSync(file, JSON.stringify(settings({ http, owners: { lead: {} } })));
  await expect(login()).rejects.toThrow("Send /login");
});

const askInChat = (harness, account, place) =>
  harness.decide((ctx) => {
    const message = { type: "message", ref: `ref ${ctx.records.lastNumber("M")}`, text: "/login", at: ctx.now };
    receiveEvent(ctx, "red", { ...message, sender: { account, bot: false }, place: { ...place, address: {} } });
  });

test("/login in a direct message sends a link that no record holds, even while it is retried", async () => {
  const harness = await new EngineHarness().start();
  harness.red.usual = ({ method }) => method === "send" && failure("retry");
  await askInChat(harness, "1", { direct: true });
  const stored = allOf(harness.disk);
  harness.red.usual = () => undefined;
  await harness.clock.advance(1000);
  const sends = harness.red.made("send");
  expect(sends.map(({ to, ok }) => [to, ok])).toEqual(
    [false, true].map((ok) => [{ type: "direct", account: "1" }, ok]),
  );
  expect(await harness.decide((ctx) => ownerOfLink(ctx, secretOf(sends[1].text)))).toBe("lead");
  for (const { text } of sends)
    expect(stored + allOf(harness.disk) + JSON.stringify(harness.logged)).not.toContain(secretOf(text));
});

test("/login gives no link in a room, through the API, or to anybody but an owner", async () => {
  const harness = await new EngineHarness().start();
  await askInChat(harness, "1", { direct: false, room: "work" });
  await askInChat(harness, "2", { direct: true });
  await askInChat(harness, "99", { direct: true });
  const receipt = await harness.decide((ctx) => postMessage(ctx, "lead", { text: "/login" }));
  await harness.clock.advance(30_000);
  expect(receipt.notes[0]).toContain("direct message");
  expect(harness.red.posted[0]).toContain("direct message");
  expect([...harness.red.posted, ...harness.blue.posted].join()).not.toContain("token=");
});
