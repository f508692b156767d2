import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, type TestContext, test, vi } from "vitest";
import { handoff, tokenOf, until } from "../process/harness.ts";
import { createHome } from "./home.ts";
import { type Script, startModel } from "./model.ts";
import type { ToolCall } from "./model-formats.ts";
import type { Program } from "./programs.ts";
import { startTeam } from "./team.ts";

const PATIENT = { timeout: 240_000, interval: 200 };

/** A model that checks in when it is woken, finishes each task that it owes, marks its messages read, and stops. */
export const diligent: Script = ({ latest, afterTool, tools, entries, body }) => {
  const use = (name: string, input: object) => {
    const tool = tools.find(({ tool, namespace }) => new RegExp(`watchbill.*${name}$`).test(`${namespace}${tool}`));
    if (tool) return { call: { ...tool, input } };
    // Claude Code hides the tools of a server that connected after the session's first call.
    return { call: { tool: "ToolSearch", input: { query: "watchbill check_in post read", max_results: 10 } } };
  };
  const hasSearched =
    afterTool &&
    JSON.stringify(body.messages?.slice(-3) ?? []).includes('"name":"ToolSearch"') &&
    !latest.includes("You owe");
  if (latest.includes("mail in Watchbill") || hasSearched) return use("check_in", {});
  const mail = entries.findLast(({ role, text }) => role === "tool" && /M\d+ (?:peer|owner|referee)/.test(text));
  if (!afterTool || !mail || latest.includes("marked read")) return "Finished.";
  const owed = latest.match(/(?<=^You owe (?:\w+ )*)T\d+/gm);
  if (owed) return use("post", { text: owed.map((id) => `[DONE: ${id}]`).join("\n") });
  return use("read", { ids: mail.text.match(/M\d+(?= (?:peer|owner|referee))/g) });
};

/** A running team with standups on, and a home with the real program. `connect` connects the new agent `scout`. */
export async function startWith(context: TestContext, runtime: string, program: Program) {
  const model = await startModel(context, diligent);
  const home = await createHome(context, model, [program]);
  // A folder below the root of a repository is the least usual place for a runtime's settings.
  await home.run("git", ["init", "--quiet", home.directory]);
  const team = await startTeam(context, { standups: { every: "30m" }, digest: true });
  const { deployment } = team;
  async function watchbill(...args: string[]) {
    const run = deployment.spawn(args, home.env);
    return { code: await run.exited, output: run.stdout + run.stderr };
  }
  const connect = (...more: string[]) =>
    watchbill("connect", runtime, "scout", "--folder", home.project, "--timeout", "45", ...more);
  const get = async (path: string) => (await deployment.call(`/v1/${path}`, { as: "lead" })).body;
  /** Waits until the model has ended this many turns. */
  const turnsEnded = (count: number) =>
    until(() => model.calls.filter(({ latest }) => latest.includes("marked read")).length >= count);
  const wakesEnded = () =>
    until(() => !execFileSync("ps", ["-eww", "-o", "args="]).includes(`connected wake ${deployment.directory}`));
  // A run that is still writing to the home would keep it from being removed.
  context.onTestFinished(async () => void (await wakesEnded()));
  /** Has the model answer 401 to a handoff, and checks what the owner learns. */
  async function expectFailing() {
    model.script = () => ({ status: 401 });
    const postedAt = Date.now();
    await deployment.post("juno", handoff("scout", "renew the cert"));
    await vi.waitUntil(() => team.pages().length > 0, PATIENT);
    console.log(`${runtime}, paged ${Date.now() - postedAt} ms after a handoff that got 401:`, team.pages()[0].text);
    expect((await get("board")).text).toMatch(/scout.*401/);
    const failures = async () => (await get("why/scout")).entries.filter(({ reason }) => reason === "wake.failed");
    await vi.waitUntil(async () => (await failures()).length > 2, PATIENT);
    expect(team.pages()).toEqual([expect.objectContaining({ text: expect.stringMatching(/scout is down.*401/s) })]);
    expect(await watchbill("doctor")).toMatchObject({ code: 1, output: expect.stringMatching(/FAIL +scout.*401/) });
    model.script = diligent;
    const mended = await watchbill("doctor", "--test-handoff", "scout");
    expect(mended).toMatchObject({ output: passed.output });
    expect(mended.output).not.toMatch(/FAIL +scout|set-up .* has changed/);
    await until(async () => (await get("incidents?open=true")).incidents.length === 0);
  }
  /** Hands scout a task, waits for the end of its turn, and gives what that cost. */
  async function handOver(turn: number) {
    const title = `chore ${"abcdefghi"[turn].repeat(5)}`;
    // The last run has to end before the next can start, and that is not what is measured.
    await wakesEnded();
    await sleep(1000);
    const [before, postedAt] = [model.calls.length, Date.now()];
    const { body } = await deployment.post("juno", handoff("scout", title, "P1"));
    await turnsEnded(turn);
    const calls = model.calls.slice(before);
    return {
      status: (await get(`tasks/${body.tasks[0].id}`)).status,
      turns: calls.filter(({ latest }) => latest.includes("mail in Watchbill")).length,
      calls: calls.length,
      firstCallMs: calls[0].at - postedAt,
    };
  }
  /** Hands scout a P1 while its session, which began with `opening`, is in a tool call. It must hear right after that. */
  async function expectHeardAfterTool(opening: string) {
    await deployment.post("juno", handoff("scout", "restart the gateway", "P1"));
    await turnsEnded(2);
    const woken = model.calls.filter(({ latest }) => latest.includes("urgent mail in Watchbill"));
    expect(woken.map(({ afterTool, text }) => ({ afterTool, inSession: text.includes(opening) }))).toEqual([
      { afterTool: true, inSession: true },
    ]);
    expect(await get("tasks/T2")).toMatchObject({ status: "done" });
  }
  const checks = { expectFailing, expectHeardAfterTool };
  return { ...team, ...checks, model, home, watchbill, connect, get, turnsEnded, wakesEnded, handOver };
}

export const passed = { code: 0, output: expect.stringContaining("scout answered the test handoff") };

/** Has the model make each call in its next turn, before it does its work. Gives the results, as they come. */
export function callFirst(model: { script: Script }, calls: ToolCall[]): string[] {
  const results: string[] = [];
  let made = 0;
  model.script = (call) => {
    if (call.tools.length === 0 || results.length === calls.length) return diligent(call);
    if (made > 0) results.push(call.latest);
    return made < calls.length ? { call: calls[made++] } : diligent({ ...call, latest: "mail in Watchbill" });
  };
  return results;
}

/** What every runtime that the server starts for each wake must do. */
export function testUnattendedRuns(
  runtime: string,
  program: Program,
  settingsFile: string,
  shell: (command: string) => ToolCall,
) {
  test("by default an agent has its own folder and tools, and cannot read the team's secrets", async (context) => {
    const { deployment, model, home, watchbill, wakesEnded } = await startWith(context, runtime, program);
    await home.run("git", ["init", "--quiet", deployment.directory]);
    expect(await watchbill("connect", runtime, "atlas")).toMatchObject({ code: 0 });
    await wakesEnded();
    const commands = ["pwd", "cat ../../.env", "cat ../../.e*", "grep -ra -e TOKEN -e token -e Task: ../.."];
    const results = callFirst(model, commands.map(shell));
    expect(await watchbill("connect", runtime, "scout")).toMatchObject(passed);
    await wakesEnded();
    expect(results[0]).toContain("/workspaces/scout");
    for (const result of results.slice(1)) expect(result).toMatch(/denied|blocked/);
    const tokens = readFileSync(join(deployment.directory, ".env"), "utf8").match(/[\da-f]{48}/g);
    expect([...tokens, tokenOf("lead")].filter((token) => results.join().includes(token))).toEqual([]);
    expect(results.join()).not.toMatch(/\.db[\w-]*:(?! Permission denied)/);

    const actsAs = async (cwd: string) => {
      model.script = () => "Hello.";
      await home.run(program, program === "codex" ? ["exec", "hello"] : ["-p", "hello"], { cwd });
      return [...new Set(JSON.stringify(model.calls.at(-1).tools).match(/(?<=watchbill.acme.)[a-z]+/g))];
    };
    expect({
      own: await actsAs(join(deployment.directory, "workspaces", "scout")),
      above: await actsAs(deployment.directory),
    }).toEqual({ own: ["scout"], above: [] });
    for (const agent of ["scout", "atlas"])
      expect(await watchbill("connect", runtime, agent, "--remove")).toMatchObject({ code: 0 });
    expect(existsSync(join(deployment.directory, "workspaces"))).toBe(false);
  });

  test("one command takes a handoff to DONE, and --remove undoes it", async (context) => {
    const { deployment, model, home, watchbill, connect, get, turnsEnded, handOver, pages } = await startWith(
      context,
      runtime,
      program,
    );
    const configText = () => readFileSync(join(deployment.directory, "watchbill.yaml"), "utf8");
    const before = configText();
    expect(await connect()).toMatchObject(passed);
    await turnsEnded(1);
    expect(model.calls[0].text).toContain("You are @scout, and your owner is lead");

    for (let turn = 2; turn <= 6; turn++) {
      const cost = await handOver(turn);
      console.log(`${runtime}, unattended:`, JSON.stringify(cost));
      expect(cost).toMatchObject({ status: "done", turns: 1 });
    }

    // Only a wake starts the program, so a day of the real rules under the written config gives an idle day's cost.
    writeFileSync(
      join(deployment.directory, "day.jsonl"),
      '{"at":"2027-03-01T00:00:00Z","from":"juno","text":"hello"}\n',
    );
    const day = JSON.parse(
      (await watchbill("replay", "day.jsonl", "--until", "2027-03-02T00:00:00Z", "--json")).output,
    );
    const sentTo = (agent: string) => day.sent.filter(({ to }) => to.includes(agent));
    console.log(`${runtime}, an idle day: ${sentTo("scout").length} wakes and messages`);
    expect(sentTo("scout")).toEqual([]);
    expect(sentTo("juno")).not.toEqual([]);

    expect(await connect()).toMatchObject({ ...passed, output: expect.stringContaining("Nothing needs to change.") });
    await turnsEnded(7);
    expect({ open: (await get("tasks?open=true")).tasks, pages: pages() }).toEqual({ open: [], pages: [] });
    expect(readFileSync(join(home.directory, settingsFile), "utf8")).toContain("watchbill-acme-scout");
    expect(await connect("--remove")).toMatchObject({ code: 0 });
    expect(configText()).toBe(before);
    expect((await home.run(program, ["mcp", "list"])).stdout).not.toContain("watchbill");
  });

  test("a model that answers 401 is shown as failing, and its owner is paged once", async (context) => {
    const { model, connect, get, pages, expectFailing } = await startWith(context, runtime, program);
    model.script = () => ({ status: 401 });
    expect(await connect()).toMatchObject({ code: 1, output: expect.stringMatching(/FAIL.*401.*\n +Cure: /) });
    expect({ open: (await get("tasks?open=true")).tasks, pages: pages() }).toEqual({ open: [], pages: [] });
    await expectFailing();
  });
}
