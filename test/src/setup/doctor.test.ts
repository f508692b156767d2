import { execFileSync } from "node:child_process";
import { chmodSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { HEARS_BOTS } from "../../../adapters/chat/telegram/bot-to-bot.ts";
import { RuleContext } from "../../../protocols/context/rule-context.ts";
import { receiveEvent } from "../../../protocols/messages/chat-events.ts";
import { loadConfig } from "../../../src/config/load.ts";
import { moveCursors } from "../../../src/engine/cursors.ts";
import { runDoctor } from "../../../src/setup/doctor.ts";
import { loadRecords, runStep } from "../../../src/store/loading.ts";
import { openStore } from "../../../src/store/open.ts";
import { APPLICATION_TABLES } from "../../../src/tables.ts";
import { FakeDiscord } from "../../fakes/discord.ts";
import { freePort } from "../../fakes/free-port.ts";
import { listen } from "../../fakes/loopback.ts";
import { startReceiver } from "../../fakes/receiver.ts";
import { FakeSlack } from "../../fakes/slack.ts";
import { FakeTelegram } from "../../fakes/telegram.ts";
import { JUNO, LEAD, telegramTeam } from "../../process/telegram-team.ts";

/** A sound team on all three platforms, for a test to break. */
async function stage(context) {
  const { telegram, config, deployment } = await telegramTeam(context);
  const [slack, discord] = await Promise.all([FakeSlack.start({ users: ["U0LEAD"] }), FakeDiscord.start()]);
  context.onTestFinished(() => Promise.all([slack.close(), discord.close()]));
  Object.assign(config.platforms, { slack: slack.settings, discord: discord.settings });
  Object.assign(config.rooms.work, { slack: { channel: "C0WORK" }, discord: { channel: discord.channel } });
  Object.assign(config.owners.lead, { slack: "U0LEAD", discord: discord.addUser("lead").id });
  const at = (name: string) => join(deployment.directory, name);
  return {
    ...{ telegram, slack, discord, config, at },
    forum: telegram.chats.get(FakeTelegram.FORUM),
    /** Puts something else on the server's port. */
    async occupy(status: number, body: string) {
      const other = await listen((_request, response) => response.writeHead(status).end(body));
      context.onTestFinished(other.close);
      config.http = { port: Number(new URL(other.url).port) };
    },
    /** Leaves a store in which these Telegram accounts were heard. */
    async heard(senders: object[], more = (_ctx: RuleContext) => {}) {
      const { store: location, team } = loadConfig(at("watchbill.yaml"));
      const store = await openStore({ location, team: team.name });
      await store.lease({ id: "test", address: deployment.url }, 60_000);
      const records = await loadRecords(store, APPLICATION_TABLES);
      const ctx = new RuleContext(team, records, Date.now());
      const message = {
        type: "message",
        text: "hi",
        at: ctx.now,
        place: { room: "work", direct: false, address: {} },
      };
      for (const [i, sender] of senders.entries())
        await runStep(records, store, () => receiveEvent(ctx, "telegram", { ...message, ref: `${i}`, sender }));
      await runStep(records, store, () => more(ctx));
      await store.commit(records.drain());
      await store.close();
    },
    /** Each finding as a line. */
    async check(options = {}) {
      deployment.configure(config);
      const findings = (await runDoctor(at("watchbill.yaml"), options)).flatMap((section) => section.findings);
      return findings.map(({ status, what, cure = "" }) => `${status} ${what} | ${cure}`);
    },
  };
}

const PERSON = { account: `${LEAD}`, bot: false };
const missed = (ctx: RuleContext) => ctx.records.presence.put({ ...ctx.presenceOf("juno"), missedStandups: 1 });
const proofFor = (bot: number) => (ctx: RuleContext) =>
  moveCursors(ctx.records, "telegram", { [HEARS_BOTS]: `${bot}` });
const health = (fields: object) =>
  JSON.stringify({ ready: true, role: "leader", store: "ok", platforms: {}, ...fields });
const envFile = (mode: number) => (s) => {
  writeFileSync(s.at(".env"), "");
  chmodSync(s.at(".env"), mode);
};
const set = (pick, fields: object) => (s) => Object.assign(pick(s), fields);

const BROKEN = [
  ["a misspelt key", set((s) => s.config, { timzone: "UTC" }), /^fail .*watchbill\.yaml:\d+: .*timezone/],
  ["an unset variable", set((s) => s.config.owners.lead, { token: `\${NO_SUCH_VARIABLE}` }), /^fail .*\.env file/],
  ["a .env that anybody can write", envFile(0o666), /^fail .*chmod 600/],
  ["a .env that anybody can read", envFile(0o644), /^warn .*chmod 600/],
  [
    "a .env that git tracks",
    (s) => {
      envFile(0o600)(s);
      for (const args of [
        ["init", "--quiet"],
        ["add", "--force", ".env"],
      ])
        execFileSync("git", args, { cwd: s.at(".") });
    },
    /^fail Git tracks .*\.env.*git rm --cached/,
  ],
  [
    "a store that is no database",
    (s) => writeFileSync(s.at("watchbill.db"), "x".repeat(5000)),
    /^fail The store.*\| \S/,
  ],
  [
    "another team's store",
    (s) => s.heard([PERSON]).then(() => Object.assign(s.config, { team: "b" })),
    /^fail .*Set `team` back/,
  ],
  [
    "no Redis",
    async (s) => Object.assign(s.config, { store: `redis://127.0.0.1:${await freePort()}` }),
    /^fail The store.*Redis/,
  ],
  ["a revoked Telegram token", (s) => s.telegram.revokeToken(), /^fail .*@BotFather/],
  ["a Telegram webhook", set((s) => s.telegram, { webhookUrl: "https://example.com" }), /^fail .*deleteWebhook/],
  ["a bot that left its group", set((s) => s.forum.bot, { status: "left" }), /^fail .*Add it to the group/],
  [
    "privacy mode",
    (s) => Object.assign(s.forum.bot, { status: "member" }) && Object.assign(s.telegram, { privacy: true }),
    /^fail .*turn Group Privacy off/,
  ],
  ["a deleted topic", (s) => s.forum.topics.delete(2), /^fail .*correct `topic`/],
  ["an agent outside the group", (s) => s.forum.absent.add(JUNO), /^fail Agent juno.*Add its bot/],
  ["an owner who never pressed Start", (s) => s.telegram.addOwner(LEAD, { started: false }), /^fail .*press Start/],
  ["a refused Slack app token", (s) => s.slack.revoked.add(s.slack.appToken), /^fail .*connections:write/],
  ["a missing Slack scope", (s) => s.slack.scopes.delete("chat:write"), /^fail .*chat:write.*reinstall/],
  ["an uninvited Slack app", set((s) => s.slack.channels.get("C0WORK"), { member: false }), /^fail .*\/invite/],
  ["a revoked Discord token", (s) => s.discord.revokeToken(), /^fail .*reset the token/],
  ["no Message Content", set((s) => s.discord, { contentIntent: false }), /^fail .*turn on Message Content/],
  ["a missing Discord permission", (s) => s.discord.deny(s.discord.channel, "send"), /^fail .*allow Send Messages/],
  ["a hidden Discord channel", (s) => s.discord.deny(s.discord.channel, "view"), /^fail .*client_id=\d+&scope=bot/],
  [
    "people heard, and bots blamed",
    (s) => s.heard([PERSON], missed),
    /^fail Never heard on Telegram: juno, atlas.*Bot-to-Bot/,
  ],
  [
    "a new bot, where only the old one had heard agents",
    (s) => s.heard([{ account: `${JUNO}`, bot: true }], proofFor(8000)),
    /^warn .*does not prove.*Bot-to-Bot/,
  ],
  ["people heard, and bots quiet", (s) => s.heard([PERSON]), /^warn .*but no bot.*Bot-to-Bot/],
  [
    "a bot under another id",
    (s) => s.heard([PERSON, { account: "77", username: "juno2_bot", bot: true }], proofFor(s.telegram.me.id)),
    /^warn .*"juno2_bot" \(77\).*telegram: "77"/,
  ],
  [
    "a mute agent",
    set((s) => s.config.agents, { nova: { owner: "lead", standups: true } }),
    /^fail Agent nova.*`token`/,
  ],
  ["an owner out of reach", set((s) => s.config.owners, { boss: {} }), /^fail Owner boss.*`pagers`/],
  ["no mirror", set((s) => s.config.rooms.humans, { mirror: false }), /^warn .*`mirror: true`/],
  ["a taken port", (s) => s.occupy(404, "Not here"), /^fail Another program.*http\.port/],
  [
    "a server that cannot commit",
    (s) => s.occupy(503, health({ ready: false, store: "Free some space." })),
    /^fail .*Free some/,
  ],
  [
    "a deaf server",
    (s) => s.occupy(200, health({ platforms: { slack: { state: "down", reason: "Invite it." } } })),
    /^fail It cannot hear Slack \| Invite it/,
  ],
];

const failures = (lines: string[]) => lines.filter((line) => line.startsWith("fail"));

describe.concurrent("the check-up", () => {
  it("passes a sound team, says who has been heard, and neither posts nor listens", async (context) => {
    const s = await stage(context);
    await s.heard([PERSON, { account: `${JUNO}`, bot: true }], proofFor(s.telegram.me.id));
    const lines = await s.check();
    expect(lines.filter((line) => !line.startsWith("ok")).map((line) => line.split(" | ")[0])).toEqual([
      "warn Never heard on Telegram: atlas",
      "warn Never heard through the API: vega",
      expect.stringContaining("warn Watchbill is not running"),
    ]);
    expect(lines).toContain("ok Heard on Telegram: juno | ");
    expect(s.telegram.posts).toEqual([]);
    expect(s.slack.posts).toEqual([]);
    expect(s.discord.posts).toEqual([]);
    expect(s.slack.connections).toEqual(0);
    expect(s.discord.gateway.identifies).toEqual(0);
    expect(s.telegram.calls.map(({ method }) => method)).not.toContain("getUpdates");
  });

  it.for(BROKEN)("names the cure for %s", async ([, breakIt, finding], context) => {
    const s = await stage(context);
    await breakIt(s);
    const lines = await s.check();
    expect(lines).toContainEqual(expect.stringMatching(finding));
    if (finding.source.startsWith("^warn")) expect(failures(lines)).toEqual([]);
    expect(lines.join()).not.toContain(s.telegram.token);
  });

  it("gives up on a platform that hangs, and still reports the others", async (context) => {
    const s = await stage(context);
    s.slack.fail("auth.test", { until: new Promise(() => {}) });
    const lines = await s.check({ timeout: 2 });
    expect(lines).toContainEqual(expect.stringMatching(/^fail Slack gave no answer in 2 s \| Check the network/));
    expect(lines).toContain("ok Every agent has a way to speak | ");
  });

  it("really pages and wakes when asked, and fails on a refusal", async (context) => {
    const s = await stage(context);
    const receiver = await startReceiver(({ path }) => ({ status: path === "/atlas" ? 401 : 200 }));
    context.onTestFinished(receiver.close);
    const hook = (path: string) => ({
      type: "webhook",
      url: `${receiver.url}/${path}`,
      secret: `whsec_${"A".repeat(32)}`,
    });
    s.config.owners.lead.pagers = [hook("pager")];
    s.config.agents.juno.wake = hook("juno");
    s.config.agents.atlas.wake = hook("atlas");
    await s.check();
    expect(receiver.requests).toEqual([]);
    const lines = await s.check({ testPage: true, testWake: true });
    expect(failures(lines)).toEqual([expect.stringMatching(/test wake to atlas through webhook \| .*401/)]);
    expect(receiver.requests.map(({ path }) => path).sort()).toEqual(["/atlas", "/juno", "/pager"]);
    for (const { posts } of [s.telegram, s.slack, s.discord])
      expect(JSON.stringify(posts)).toContain("Test page for lead");
  });
});
