import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, type TestContext, test, vi } from "vitest";
import { FakeTelegram } from "../fakes/telegram.ts";
import { handoff, tokenOf } from "../process/harness.ts";
import { createHome } from "./home.ts";
import { type ModelCall, type Script, startModel } from "./model.ts";
import { skipRuntimes } from "./programs.ts";
import { startTeam } from "./team.ts";
import { startAgentBot } from "./telegram-bot.ts";

/** The brief, in the list of skills. The MCP server has the same name. */
const BRIEF = /<name>(watchbill-acme-scout[\w-]*)</;
const [LEAD, JUNO, SCOUT] = [1001, 2001, 2002];
const WORK = { topic: 2 };
const passed = { code: 0, output: expect.stringContaining("scout answered the test handoff") };
const until = <T>(check: () => T | Promise<T>) => vi.waitUntil(check, { timeout: 180_000, interval: 100 });

/** In a chat, it answers there. When it is woken, it checks in, finishes its task and marks its messages read. */
const diligent: Script = ({ text, latest, afterTool, entries }) => {
  const server = BRIEF.exec(text)?.[1];
  // OpenClaw keeps MCP tools in a catalogue, and has one tool that calls them.
  const use = (tool: string, args: object) => ({
    call: { tool: "tool_call", input: { id: `${server}__${tool}`, args } },
  });
  if (!afterTool) {
    if (latest.includes("mail in Watchbill")) return use("check_in", {});
    // The prompt also holds the group's earlier messages.
    const said = entries.filter(({ role }) => role === "assistant").map((entry) => entry.text);
    const asked = [...latest.matchAll(/write `?\[(?:HANDLING|DONE): (T\d+)\]|Task: (chore [a-z]+)/g)];
    const answers = asked.map(([, id, title]) => `[DONE: ${id ?? title}]`);
    return answers.find((answer) => !said.includes(answer)) ?? "I am here.";
  }
  const owed = /You owe (?:\w+ )?(T\d+)/.exec(latest)?.[1];
  if (owed) return use("post", { text: `[DONE: ${owed}]` });
  const mail = entries.findLast(({ role, text }) => role === "tool" && /M\d+ (?:peer|owner|referee)/.test(text));
  if (!mail || latest.includes("marked read")) return "Finished.";
  return use("read", { ids: [...new Set(mail.text.match(/M\d+(?= (?:peer|owner|referee))/g))] });
};

const turnsIn = (calls: ModelCall[]) => calls.filter(({ afterTool }) => !afterTool).length;

/** A running team with standups on, and a running gateway that has `own` among its settings. */
async function startWithGateway(context: TestContext, config: object, own = {}) {
  const model = await startModel(context, diligent);
  const home = await createHome(context, model, ["openclaw"]);
  const file = join(home.directory, ".openclaw", "openclaw.json");
  const settings = () => {
    const { meta: _, ...rest } = JSON.parse(readFileSync(file, "utf8"));
    return rest;
  };
  writeFileSync(file, JSON.stringify({ ...settings(), ...own }, null, 2));
  const gateway = home.spawn("openclaw", ["gateway", "run"]);
  context.onTestFailed(({ task }) => console.log(task.result.errors, gateway.stdout.slice(-4000)));
  const team = await startTeam(context, { standups: { every: "30m" }, digest: true, ...config });
  const { deployment } = team;
  await until(() => gateway.stdout.includes("[gateway] ready"));

  async function watchbill(...args: string[]) {
    const run = deployment.spawn(args, home.env);
    return { code: await run.exited, output: run.stdout + run.stderr };
  }
  const get = async (path: string) => (await deployment.call(`/v1/${path}`, { as: "lead" })).body;
  /** Waits until the model has had no call for a few seconds, so that a second turn would be counted. */
  const quiet = () => until(() => Date.now() - model.calls.at(-1).at > 5000);

  /** Waits for the DONE of the handoff that `post` makes, and gives what it cost. */
  async function measure(label: string, post: (text: string) => unknown, title: string) {
    await quiet();
    const [before, postedAt] = [model.calls.length, Date.now()];
    await post(handoff("scout", title));
    await until(async () =>
      (await deployment.list("tasks")).some((task) => task.title === title && task.status === "done"),
    );
    await quiet();
    const calls = model.calls.slice(before);
    const cost = { turns: turnsIn(calls), calls: calls.length, firstCallMs: calls[0].at - postedAt };
    console.log(`OpenClaw, ${label}:`, JSON.stringify(cost));
    return cost;
  }

  /** Replays a day in which only juno speaks, under the config that `connect` wrote. Gives all that could reach scout. */
  async function idleDay() {
    const line = { at: "2027-03-01T00:00:00Z", from: "juno", text: "hello" };
    writeFileSync(join(deployment.directory, "day.jsonl"), JSON.stringify(line));
    const { sent } = JSON.parse(
      (await watchbill("replay", "day.jsonl", "--until", "2027-03-02T00:00:00Z", "--json")).output,
    );
    expect(sent.filter(({ to }) => to.includes("juno"))).not.toEqual([]);
    const toScout = sent.filter(({ to, text }) => to.includes("scout") || text.includes("@scout"));
    console.log(`OpenClaw, an idle day: ${toScout.length} wakes and mentions`);
    return toScout;
  }

  /** Has the model answer 401 to the handoff that `post` makes, and checks what the owner learns. */
  async function expectFailing(post: (text: string) => unknown) {
    await quiet();
    model.script = () => ({ status: 401 });
    await post(handoff("scout", "renew the cert"));
    await until(() => team.pages().length > 0);
    const failures = async () => (await get("why/scout")).entries.filter(({ reason }) => reason === "wake.failed");
    await until(async () => (await failures()).length > 2);
    expect((await get("board")).text).toMatch(/scout.*run failed/);
    expect(team.pages()).toMatchObject([{ text: expect.stringMatching(/scout is down/) }]);
  }

  const connect = (...more: string[]) => watchbill("connect", "openclaw", "scout", "--timeout", "300", ...more);
  return { ...team, model, home, gateway, settings, watchbill, connect, get, quiet, measure, idleDay, expectFailing };
}

/** scout's bot is `scout_bot`. Before `connect`, its OpenClaw lets only its owner in. */
async function startInGroup(context: TestContext, rules = {}) {
  const telegram = await FakeTelegram.start();
  context.onTestFinished(telegram.close);
  telegram.addOwner(LEAD);
  telegram.addAgent(JUNO, "juno_bot");
  const bot = await startAgentBot(context, telegram, SCOUT, "scout_bot");
  const chat = FakeTelegram.FORUM;
  const config = {
    rules,
    platforms: { telegram: telegram.settings },
    rooms: { work: { telegram: { chat, ...WORK } }, humans: { mirror: true, telegram: { chat, topic: 3 } } },
    lead: { telegram: LEAD },
    agents: {
      juno: { owner: "lead", telegram: JUNO, token: tokenOf("juno") },
      scout: { owner: "lead", telegram: SCOUT, token: tokenOf("scout") },
    },
  };
  const channels = {
    telegram: { enabled: true, botToken: bot.token, apiRoot: bot.apiRoot, allowFrom: [String(LEAD)] },
  };
  const team = await startWithGateway(context, config, { channels });
  await until(() => bot.polling);
  return { ...team, telegram, bot, say: (text: string) => bot.say(JUNO, text, WORK) };
}

describe.skipIf(skipRuntimes)("OpenClaw", () => {
  test("by mailbox: one command takes a handoff to DONE, a 401 pages once, and --remove undoes it", async (context) => {
    const team = await startWithGateway(context, {});
    const { deployment, model, settings, connect, measure, pages, watchbill } = team;
    const post = (text: string) => deployment.post("juno", text);
    const before = settings();
    expect(await connect()).toMatchObject(passed);
    expect(model.calls[0].text).toMatch(BRIEF);
    for (const word of ["alpha", "bravo", "charlie", "delta", "echo"])
      expect(await measure("by mailbox", post, `chore ${word}`)).toMatchObject({ turns: 1 });
    expect(await team.idleDay()).toEqual([]);
    expect(await connect()).toMatchObject({ code: 0, output: expect.stringContaining("Nothing needs to change.") });
    expect(pages()).toEqual([]);

    await team.expectFailing(post);
    await team.gateway.kill();
    expect(await watchbill("doctor")).toMatchObject({
      code: 1,
      output: expect.stringMatching(/gateway.*does not answer/),
    });
    expect(await connect("--remove")).toMatchObject({ code: 0 });
    expect(settings()).toEqual(before);
  });

  test("in a Telegram group: each kind of handoff starts one turn, and a 401 pages once", async (context) => {
    const team = await startInGroup(context);
    const { deployment, settings, connect, measure, pages, say } = team;
    const before = settings();
    expect(await connect()).toMatchObject(passed);
    for (const word of ["alpha", "bravo", "charlie"])
      expect(await measure("in a group", say, `chore ${word}`)).toMatchObject({ turns: 1 });
    const byUsername = (text: string) => say(text.replace("@scout", "@scout_bot"));
    expect(await measure("by username", byUsername, "chore foxtrot")).toMatchObject({ turns: 1 });
    const relayed = (text: string) => deployment.post("juno", text);
    expect(await measure("relayed", relayed, "chore golf")).toMatchObject({ turns: 1 });
    const woken = team.model.calls.filter(({ latest }) => latest.includes("mail in Watchbill"));
    expect({ woken, pages: pages() }).toEqual({ woken: [], pages: [] });
    expect((await deployment.call("/v1/inbox", { as: "scout" })).body.messages).toEqual([]);
    expect(await team.idleDay()).toEqual([]);

    await team.expectFailing(say);
    expect(await connect("--remove")).toMatchObject({ code: 0 });
    expect(settings()).toEqual(before);
  });

  test("in a Telegram group: reminders and pings reach the model", async (context) => {
    const team = await startInGroup(context, { respondP1: "60s", pingEvery: "20s" });
    const { model, connect, say, quiet, telegram, deployment } = team;
    expect(await connect()).toMatchObject(passed);
    await quiet();
    /** A turn that came from the group, and not from a wake. */
    const inChat = ({ latest }: ModelCall, words: string) =>
      latest.includes(words) && !latest.includes("mail in Watchbill");
    model.script = (call) => (inChat(call, "needs your response") ? diligent(call) : "NO_REPLY");
    say(handoff("scout", "renew the cert", "P1"));
    await until(async () => (await deployment.list("tasks")).at(-1).status === "done");

    model.script = (call) => (inChat(call, "Are you there?") ? "Yes, I am here." : "NO_REPLY");
    say("@scout STATUS?");
    const reasons = async () => (await team.get("why/scout")).entries.map(({ reason }) => reason);
    await until(async () => (await reasons()).includes("agent.answered"));
    expect(telegram.posts.map(({ text }) => text)).toContainEqual(expect.stringContaining("Are you there?"));
    expect(team.pages()).toEqual([]);
  });
});
