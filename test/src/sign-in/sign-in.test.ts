import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { postMessage } from "../../../protocols/messages/api-post.ts";
import { receiveEvent } from "../../../protocols/messages/chat-events.ts";
import { runProgram } from "../../../src/cli/program.ts";
import { holderOf } from "../../../src/sign-in/passes.ts";
import { failure } from "../../fakes/scripted-adapters.ts";
import { Rig } from "../engine/rig.ts";
import { bearer, Site, settings, tokenOf } from "./site.ts";

const MINUTE = 60_000;

async function start(more = {}) {
  const site = await new Site().start(more);
  onTestFinished(() => site.stop());
  return site;
}

const secretOf = (url) => /token=(\w+)/.exec(url)[1];
const whoIs = async (site, headers) => {
  const { status, text } = await site.call("/v1/whoami", headers);
  return status === 200 ? JSON.parse(text).handle : status;
};
const allOf = (disk) => JSON.stringify([...disk.rows]);

test("a link survives previews, signs in once, and leaves no secret in the store or the log", async () => {
  const site = await start();
  const token = secretOf((await site.as("lead").login()).url);
  for (const _ of [1, 2]) {
    const preview = await site.call(`/sign-in?token=${token}`);
    expect([preview.status, preview.headers["set-cookie"]]).toEqual([200, undefined]);
    expect(preview.headers["content-security-policy"]).toContain("default-src 'none'");
  }
  const both = await Promise.all([1, 2].map(() => site.submit("/sign-in", { token })));
  expect(both.map(({ status }) => status).sort()).toEqual([303, 403]);
  const [cookie] = both.flatMap(({ headers }) => headers["set-cookie"] ?? []);
  expect(cookie).toMatch(/; HttpOnly; SameSite=Lax$/);
  expect(await whoIs(site, { cookie })).toBe("lead");
  expect((await site.call(`/sign-in?token=${token}`)).status).toBe(403);

  const kept = allOf(site.disk) + site.logged.join("");
  expect(kept).toContain("owner.signed-in");
  for (const secret of [token, /=(\w+)/.exec(cookie)[1]]) expect(kept).not.toContain(secret);
});

test("a link is no session, and both expire", async () => {
  const site = await start();
  const session = await site.session();
  const token = secretOf((await site.as("lead").login()).url);
  expect(await whoIs(site, { cookie: session.cookie.replace(/=.*/, `=${token}`) })).toBe(401);
  site.ahead = 11 * MINUTE;
  expect((await site.submit("/sign-in", { token })).status).toBe(403);
  expect(await whoIs(site, session)).toBe("lead");
  site.ahead = 31 * 24 * 60 * MINUTE;
  expect(await whoIs(site, session)).toBe(401);
});

test("a session survives a restart, and ends on signing out, here or everywhere", async () => {
  const site = await start();
  const [first, second, third] = [await site.session(), await site.session(), await site.session()];
  const other = await site.session("quiet");
  await site.stop();
  await site.start();
  const everybody = () => Promise.all([first, second, third, other].map((each) => whoIs(site, each)));
  await site.submit("/sign-out", {}, first);
  expect(await everybody()).toEqual([401, "lead", "lead", "quiet"]);
  await site.submit("/sign-out", { everywhere: "1" }, second);
  expect(await everybody()).toEqual([401, 401, 401, "quiet"]);
});

test("removing an owner ends their sessions for good", async () => {
  const site = await start();
  const session = await site.session("quiet");
  await site.reload({ owners: { lead: { token: tokenOf("lead") } } });
  expect(await whoIs(site, session)).toBe(401);
  await site.reload({});
  expect(await whoIs(site, session)).toBe(401);
});

test("behind https the cookie is Secure, and paths keep the public prefix", async () => {
  const site = await start({ http: { port: 0, publicUrl: "https://ops.example/bill" } });
  const { url } = await site.as("lead").login();
  expect(url).toMatch(/^https:\/\/ops.example\/bill\/sign-in\?token=/);
  const { headers } = await site.submit("/sign-in", { token: url }, { origin: "https://ops.example" });
  expect(headers["set-cookie"][0]).toMatch(/^__Host-.*; Secure$/);
  expect(headers.location).toBe("/bill/");
});

test.each([
  ["/oauth/authorize?a=b", "/oauth/authorize?a=b"],
  ["//elsewhere.example", "/"],
  ["/\\elsewhere.example", "/"],
  ["https://elsewhere.example", "/"],
])("asked to return to %s, a sign-in goes on to %s", async (wanted, location) => {
  const site = await start();
  const cookie = (await site.session()).cookie
    .replace("session", "return")
    .replace(/=.*/, `=${Buffer.from(wanted).toString("base64url")}`);
  const { url } = await site.as("lead").login();
  expect((await site.submit("/sign-in", { token: url }, { cookie })).headers.location).toBe(location);
});

test("another site, a foreign Host and an agent's token are refused, and change nothing", async () => {
  const site = await start();
  const session = await site.session();
  await site.as("juno").post({ text: "[SOS: the disk is full]" });
  const acknowledge = async (headers) => (await site.call("/v1/incidents/I1/acknowledge", headers, "")).status;
  const foreign = [
    { origin: "https://elsewhere.example" },
    { origin: "http://127.0.0.1:1" },
    { origin: "null" },
    { "sec-fetch-site": "cross-site", "sec-fetch-mode": "navigate" },
    { "sec-fetch-site": "same-site" },
    { host: "elsewhere.example" },
  ];
  const { url: token } = await site.as("lead").login();
  for (const headers of foreign) {
    expect(await acknowledge({ ...session, ...headers })).toBe(403);
    expect((await site.submit("/sign-in", { token }, headers)).status).toBe(403);
    expect((await site.submit("/sign-out", {}, { ...session, ...headers })).status).toBe(403);
  }
  expect(await acknowledge({ ...session, ...bearer("juno") })).toBe(403);
  expect(await acknowledge({ ...session, ...bearer("nobody") })).toBe(401);
  await expect(site.as("juno").login()).rejects.toMatchObject({ status: 403 });
  expect((await site.as("lead").incident({ id: "I1" })).status).toBe("open");
  expect(await acknowledge({ ...session, origin: site.url })).toBe(200);
});

test("the command line signs in any owner of the config, with a token or without", async () => {
  const site = await start();
  const folder = mkdtempSync(join(tmpdir(), "watchbill-login-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = join(folder, "watchbill.yaml");
  const http = { port: Number(new URL(site.url).port) };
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
  expect([await login(), await login("Second"), await login("quiet")]).toEqual(["lead", "second", "quiet"]);
  await expect(login("juno")).rejects.toThrow("The owners are lead, second and quiet");
  await expect(site.as("lead").login({ owner: "second" })).rejects.toMatchObject({ status: 403 });
  writeFileSync(file, JSON.stringify(settings({ http, owners: { lead: {} } })));
  await expect(login()).rejects.toThrow("Send /login");
});

const askInChat = (rig, account, place) =>
  rig.decide((ctx) => {
    const message = { type: "message", ref: `ref ${ctx.records.lastNumber("M")}`, text: "/login", at: ctx.now };
    receiveEvent(ctx, "red", { ...message, sender: { account, bot: false }, place: { ...place, address: {} } });
  });

test("/login in a direct message sends a link that no record holds, even while it is retried", async () => {
  const rig = await new Rig().start();
  rig.red.usual = ({ method }) => method === "send" && failure("retry");
  await askInChat(rig, "1", { direct: true });
  const stored = allOf(rig.disk);
  rig.red.usual = () => undefined;
  await rig.clock.advance(1000);
  const sends = rig.red.made("send");
  expect(sends.map(({ to, ok }) => [to, ok])).toEqual(
    [false, true].map((ok) => [{ type: "direct", account: "1" }, ok]),
  );
  expect(await rig.decide((ctx) => holderOf(ctx, "link", secretOf(sends[1].text)))).toBe("lead");
  for (const { text } of sends)
    expect(stored + allOf(rig.disk) + JSON.stringify(rig.logged)).not.toContain(secretOf(text));
});

test("/login gives no link in a room, through the API, or to anybody but an owner", async () => {
  const rig = await new Rig().start();
  await askInChat(rig, "1", { direct: false, room: "work" });
  await askInChat(rig, "2", { direct: true });
  await askInChat(rig, "99", { direct: true });
  const receipt = await rig.decide((ctx) => postMessage(ctx, "lead", { text: "/login" }));
  await rig.clock.advance(30_000);
  expect(receipt.notes[0]).toContain("direct message");
  expect(rig.red.posted[0]).toContain("direct message");
  expect([...rig.red.posted, ...rig.blue.posted].join()).not.toContain("token=");
});
