import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import JSON5 from "json5";
import { describe, expect, onTestFinished, test } from "vitest";
import { openclawRuntime } from "../../../adapters/runtimes/openclaw/runtime.ts";
import { readConfig } from "../../../src/config/load.ts";
import { FakeDiscord } from "../../fakes/discord.ts";
import { listen } from "../../fakes/loopback.ts";
import { runOpenClaw } from "../../fakes/openclaw.mjs";
import { FakeSlack } from "../../fakes/slack.ts";
import { Deployment, tokenOf } from "../../process/harness.ts";

const NAME = "watchbill-acme-scout";
const PATTERN = "@scout(?![\\w-])";
const alone = { owners: { lead: {} }, agents: { scout: { owner: "lead" } } };
const onTelegram = (peers: object = { juno: { owner: "lead", telegram: 21 } }) => ({
  platforms: { telegram: { token: "9000:unused", apiRoot: "http://127.0.0.1:9" } },
  rooms: { work: { telegram: { chat: -100, topic: 2 } }, watch: { mirror: true, telegram: { chat: -100, topic: 3 } } },
  owners: { lead: { telegram: 11 } },
  agents: { scout: { owner: "lead", telegram: 22 }, ...peers },
});

/** An OpenClaw whose config holds `own`, and a gateway that follows that config. It calls `onWake` for each run. */
async function openclawWith(own: object, onWake = async (_message: string) => {}) {
  const home = mkdtempSync(join(tmpdir(), "watchbill-openclaw-"));
  const file = join(home, "openclaw.json");
  const settings = () => JSON5.parse(readFileSync(file, "utf8"));
  const gateway = await listen(async (request, response, body) => {
    const { hooks } = settings();
    const { message } = JSON.parse(body);
    if (!hooks?.enabled) return response.writeHead(404).end();
    if (request.headers.authorization !== `Bearer ${hooks.token}` && !hooks.token.includes("$"))
      return response.writeHead(401).end();
    if (message) await onWake(message);
    response.writeHead(message ? 200 : 400).end('{"completion":{"status":"ok"}}');
  });
  onTestFinished(async () => {
    await gateway.close();
    rmSync(home, { recursive: true });
  });
  const original = { gateway: { port: Number(new URL(gateway.url).port) }, ...own };
  writeFileSync(file, `// The user's own settings.\n${JSON5.stringify(original)}`);

  const saved = new Map<string, unknown>();
  function targetFor(team: object, name = NAME) {
    const config = readConfig(JSON.stringify(team), "watchbill.yaml", { env: {} });
    return {
      ...{ name, agent: "scout", team: config.team, env: {}, saved: saved.get(name) },
      chats: new Map([...config.platforms].map(([platform, { setup }]) => [platform, setup])),
      helper: (job: string) => ["watchbill", job],
      run: async (args: string[], input?: string) => runOpenClaw(home, args, input),
    };
  }
  async function connect(team: object = alone, name = NAME) {
    const plan = await openclawRuntime.plan(targetFor(team, name));
    saved.set(name, JSON.parse(JSON.stringify(plan.saved)));
    for (const change of plan.changes) await change.apply();
    return plan;
  }
  async function remove(name = NAME) {
    for (const change of await openclawRuntime.planRemoval(targetFor(alone, name))) await change.apply();
  }
  /** Connects twice, removes, and checks that nothing is left. Gives the settings and the plan of the first run. */
  async function connectAndRemove(team: object = alone) {
    const plan = await connect(team);
    const connected = settings();
    expect((await connect(team)).changes).toEqual([]);
    await remove();
    expect(settings()).toEqual(original);
    return { ...connected, plan };
  }
  const edit = (patch: object) => runOpenClaw(home, ["config", "patch", "--stdin"], JSON.stringify(patch));
  const check = () => openclawRuntime.check(targetFor(alone));
  return { home, gateway, original, settings, connect, remove, connectAndRemove, edit, check };
}

test("the command sets OpenClaw up, and its test handoff comes back through the hook", async (context) => {
  const scout = { owner: "lead", token: tokenOf("scout") };
  const deployment = await Deployment.create(context, { owners: { lead: {} }, agents: { scout } });
  const { home, settings, original } = await openclawWith(
    {},
    async () => void (await deployment.post("scout", "[DONE: T1]")),
  );
  const standIn = new URL("../../fakes/openclaw.mjs", import.meta.url).pathname;
  writeFileSync(join(home, "openclaw"), `#!/bin/sh\nexec "${process.execPath}" "${standIn}" "$@"\n`, { mode: 0o700 });
  await deployment.start();
  const env = { HOME: home, PATH: `${home}:/usr/bin:/bin` };
  const run = deployment.spawn(["connect", "openclaw", "scout"], env);
  expect({ code: await run.exited, said: run.stdout }).toEqual({
    code: 0,
    said: expect.stringContaining("scout answered"),
  });
  const [name] = Object.keys(settings().mcp.servers);
  expect(readFileSync(join(home, "main", "skills", name, "SKILL.md"), "utf8")).toContain("You are @scout");
  expect(run.stdout + readFileSync(join(deployment.directory, "watchbill.yaml"))).not.toContain(settings().hooks.token);
  expect(await deployment.spawn(["connect", "openclaw", "scout", "--remove"], env).exited).toBe(0);
  expect(settings()).toEqual(original);
});

describe("the tools and the hook", () => {
  test("are added beside the user's own", async () => {
    const own = {
      mcp: { servers: { docs: { command: "docs" } } },
      tools: { allow: ["read"] },
      agents: { defaults: { skills: ["weather"] } },
    };
    const { plan, ...settings } = await (await openclawWith(own)).connectAndRemove();
    expect(settings).toMatchObject({
      mcp: { servers: { docs: { command: "docs" }, [NAME]: { command: "watchbill", args: ["mcp"] } } },
      tools: { allow: ["read", `${NAME}__*`] },
      agents: { defaults: { skills: ["weather", NAME] } },
      hooks: { enabled: true, token: Object.values(plan.secrets)[0], allowedSessionKeyPrefixes: ["hook:"] },
    });
    expect(plan.wake).toMatchObject({ type: "openclaw", agentId: "main", waitForRun: true, hearsChat: "never" });
    expect(plan.wake.sessionKey).toBe(`hook:${NAME}`);
  });

  test("keep the user's hook token and path, and find a token that is in a variable", async () => {
    const hooks = { enabled: false, token: "$".concat("{HOOKS}"), path: "/in/", allowedAgentIds: ["other"] };
    const openclaw = await openclawWith({ hooks });
    await expect(openclaw.connect()).rejects.toThrow(/hooks.token needs the variable HOOKS/);
    writeFileSync(join(openclaw.home, ".env"), "HOOKS=the-users-token\n");
    const connected = await openclaw.connectAndRemove();
    expect(connected.hooks).toEqual({ ...hooks, enabled: true, allowedAgentIds: ["other", "main"] });
    expect(connected.plan.wake.url).toBe(`${openclaw.gateway.url}/in/agent`);
    expect(connected.plan.wake).not.toHaveProperty("sessionKey");
    expect(Object.values(connected.plan.secrets)).toEqual(["the-users-token"]);
  });

  test("go to the agent of the same name, and to no other", async () => {
    const { plan, agents } = await (
      await openclawWith({ agents: { entries: { main: {}, scout: {} } } })
    ).connectAndRemove();
    expect(plan).toMatchObject({ wake: { agentId: "scout" }, briefFile: expect.stringContaining("/scout/skills/") });
    expect(agents.entries).toEqual({ main: { tools: { deny: [`${NAME}__*`] } }, scout: {} });
  });

  test("leave the hook on for a second team when the first is removed", async () => {
    const { connect, remove, settings } = await openclawWith({});
    await connect();
    const { secrets } = await connect(alone, "watchbill-beta-scout");
    await remove();
    expect(Object.keys(settings().mcp.servers)).toEqual(["watchbill-beta-scout"]);
    expect(settings().hooks).toMatchObject({ enabled: true, token: Object.values(secrets)[0] });
  });

  test("are checked without a run", async () => {
    const { connect, check, edit, gateway } = await openclawWith({});
    await connect();
    expect(await check()).toMatchObject([{ status: "ok" }]);
    await gateway.close();
    expect(await check()).toMatchObject([{ status: "fail", cure: expect.stringContaining("openclaw gateway run") }]);
    edit({ mcp: null });
    expect(await check()).toMatchObject([{ status: "fail", cure: expect.stringContaining("connect openclaw scout") }]);
  });

  test.for([
    { own: { gateway: { mode: "remote" } }, error: /remote gateway/ },
    { own: { hooks: { $include: "./hooks.json5" } }, error: /\$include at hooks/ },
    { own: { agents: { entries: { a: {}, b: {} } } }, error: /no agent scout and no default. Use one of a, b/ },
  ])("are refused with $error", async ({ own, error }) => {
    const { connect, settings, original } = await openclawWith(own);
    await expect(connect()).rejects.toThrow(error);
    expect(settings()).toEqual(original);
  });
});

describe("on Telegram", () => {
  const admitted = (...allowFrom: unknown[]) => ({ topics: { 2: { requireMention: true, allowFrom } } });

  test("the team is let into the work room alone, and the agent's own name still counts", async () => {
    const own = {
      channels: { telegram: { allowFrom: [7] } },
      agents: { entries: { main: { identity: { name: "Sam" } } } },
    };
    const { channels, messages, plan } = await (await openclawWith(own)).connectAndRemove(onTelegram());
    expect(channels.telegram).toEqual({ allowFrom: [7], groups: { "-100": admitted(7, "9000", "11", "21") } });
    expect(messages.groupChat.mentionPatterns).toEqual(["\\b@?Sam\\b", PATTERN]);
    expect(plan.wake.hearsChat).toBe("handle");
  });

  test("an open bot stays open in every group", async () => {
    const { channels } = await (
      await openclawWith({ channels: { telegram: { groupPolicy: "open" } } })
    ).connectAndRemove(onTelegram());
    const gated = { requireMention: true };
    expect(channels.telegram.groups).toEqual({ "*": gated, "-100": { ...gated, topics: { 2: gated } } });
  });

  test("of several bots, the agent's own is changed", async () => {
    const accounts = { home: { botToken: "5:a", groups: {} }, work: { botToken: "22:b", groups: {} } };
    const { channels } = await (await openclawWith({ channels: { telegram: { accounts } } })).connectAndRemove(
      onTelegram(),
    );
    expect(channels.telegram).toEqual({
      accounts: { ...accounts, work: { botToken: "22:b", groups: { "-100": admitted("9000", "11", "21") } } },
    });
  });

  test("a second run follows the roster, and what the user adds stays", async () => {
    const { connect, remove, edit, settings } = await openclawWith({ channels: { telegram: {} } });
    const group = () => settings().channels.telegram.groups["-100"];
    await connect(onTelegram());
    edit({ channels: { telegram: { groups: { "-100": admitted(...group().topics[2].allowFrom, "7") } } } });
    await connect(onTelegram({ vega: { owner: "lead", telegram: 23 } }));
    expect(group()).toEqual(admitted("7", "9000", "11", "23"));
    await remove();
    expect(group()).toEqual({ topics: { 2: { allowFrom: ["7"] } } });
  });

  test("an OpenClaw with no bot is told so, and its wake is not delayed", async () => {
    const { plan, channels } = await (await openclawWith({})).connectAndRemove(onTelegram());
    expect(plan).toMatchObject({ notes: [expect.stringContaining("channels.telegram")], wake: { hearsChat: "never" } });
    expect(channels).toBeUndefined();
  });
});

test("on Slack, Watchbill and the peers are named by each of their ids", async () => {
  const slack = await FakeSlack.start({ channels: ["C0WORK"], users: ["U0LEAD"], bots: ["U0SCOUT", "U0JUNO"] });
  onTestFinished(() => slack.close());
  const team = {
    platforms: { slack: slack.settings },
    rooms: { work: { slack: { channel: "C0WORK" } } },
    owners: { lead: { slack: "U0LEAD" } },
    agents: { scout: { owner: "lead", slack: "U0SCOUT" }, juno: { owner: "lead", slack: "B0JUNO" } },
  };
  const { channels } = await (await openclawWith({ channels: { slack: {} } })).connectAndRemove(team);
  const users = ["U0WATCHBILL", "B0WATCHBILL", "U0LEAD", "B0JUNO", "U0JUNO"];
  expect(channels.slack).toEqual({
    channels: { C0WORK: { enabled: true, requireMention: true, allowBots: true, users } },
  });
});

test("on Discord, the team is let into one channel, and the server's others stay as they were", async () => {
  const discord = await FakeDiscord.start();
  onTestFinished(() => discord.close());
  const [lead, scout] = [discord.addUser("lead").id, discord.addUser("scout", { bot: true }).id];
  const team = {
    platforms: { discord: discord.settings },
    rooms: { work: { discord: { channel: discord.channel } } },
    owners: { lead: { discord: lead } },
    agents: { scout: { owner: "lead", discord: scout } },
  };
  const own = { channels: { discord: { guilds: { [discord.guild]: { users: ["7"] } } } } };
  const { channels } = await (await openclawWith(own)).connectAndRemove(team);
  const room = { enabled: true, requireMention: true, users: ["7", discord.bot.id, lead] };
  expect(channels.discord).toEqual({
    allowBots: "mentions",
    guilds: { [discord.guild]: { users: ["7"], channels: { "*": { enabled: true }, [discord.channel]: room } } },
  });
});
