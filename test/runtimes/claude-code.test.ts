import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, type TestContext, test } from "vitest";
import { until } from "../process/harness.ts";
import { diligent, passed, startWith, testUnattendedRuns } from "./connected.ts";
import { skipRuntimes } from "./programs.ts";

const OPENING = "These are my opening words.";

/** Connects scout. `open` starts a session in a terminal, and waits until its first turn has ended. */
async function connected(context: TestContext) {
  const all = await startWith(context, "claude-code", "claude");
  const { home, model, deployment } = all;
  expect(await all.connect()).toMatchObject(passed);
  await all.wakesEnded();
  const hooks = () =>
    execFileSync("ps", ["-eww", "-o", "ppid=,args="], { encoding: "utf8" })
      .split("\n")
      .filter((line) => line.includes(`connected hook ${deployment.directory}`));
  async function open() {
    const file = join(home.directory, ".claude.json");
    const state = JSON.parse(readFileSync(file, "utf8"));
    for (const folder of [home.directory, home.project])
      state.projects[folder] = { ...state.projects[folder], hasTrustDialogAccepted: true };
    writeFileSync(file, JSON.stringify({ ...state, hasCompletedOnboarding: true, theme: "dark" }));
    home.spawn("script", ["-qfec", `exec claude "${OPENING}"`, "/dev/null"], {
      // With its usual retries, a session takes three minutes to give up on a 401.
      env: { TERM: "xterm", CLAUDE_CODE_MAX_RETRIES: "1" },
    });
    await until(() => model.calls.some(({ latest, tools }) => latest.includes(OPENING) && tools.length > 0));
    await until(() => hooks().length === 1);
    // The terminal gives it a process group of its own, so the home would not end it.
    const pid = Number.parseInt(hooks()[0], 10);
    context.onTestFinished(() => void spawnSync("kill", ["-KILL", "--", `-${pid}`]));
  }
  return { ...all, open, hooks };
}

describe.skipIf(skipRuntimes)("Claude Code", () => {
  testUnattendedRuns("claude-code", "claude", ".claude.json", (command) => ({ tool: "Bash", input: { command } }));

  test("an open session takes each handoff, and an unattended run does once it is killed", async (context) => {
    const { model, open, hooks, handOver } = await connected(context);
    await open();
    await sleep(3000);
    const idleFrom = model.calls.length;
    await sleep(5000);
    expect(model.calls).toHaveLength(idleFrom);
    for (let turn = 2; turn <= 6; turn++) {
      const cost = await handOver(turn);
      console.log("claude-code, open session:", JSON.stringify(cost));
      expect(cost).toMatchObject({ status: "done", turns: 1 });
      expect(model.calls.at(-1).text).toContain(OPENING);
      await until(() => hooks().length === 1);
    }
    process.kill(Number.parseInt(hooks()[0], 10), "SIGKILL");
    await until(() => hooks().length === 0);
    expect(await handOver(7)).toMatchObject({ status: "done", turns: 1 });
    expect(model.calls.at(-1).text).not.toContain(OPENING);
  });

  test("a busy session hears after its tool call", async (context) => {
    const { model, open, expectHeardAfterTool } = await connected(context);
    model.script = async (call) => {
      if (!call.latest.includes(OPENING) || call.tools.length === 0) return diligent(call);
      return { call: { tool: "Bash", input: { command: "sleep 8" } } };
    };
    await open();
    await expectHeardAfterTool(OPENING);
  });

  test("an open session whose model answers 401 is shown as failing", async (context) => {
    const { open, expectFailing } = await connected(context);
    await open();
    await expectFailing();
  });

  test("the user's own `claude -p` still ends, even if a session starts it", async (context) => {
    const { home, hooks } = await connected(context);
    const run = home.spawn("claude", ["-p", "hello"], { env: { CLAUDE_CODE_ENTRYPOINT: "cli" } });
    run.child.stdin.end();
    await until(() => run.child.exitCode !== null);
    expect({ code: run.child.exitCode, stdout: run.stdout }).toEqual({ code: 0, stdout: "Finished.\n" });
    await until(() => hooks().length === 0);
  });

  test("a program that streams its input to Claude Code is not held up", async (context) => {
    const { home, hooks } = await connected(context);
    const streams = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"];
    const run = home.spawn("claude", ["-p", ...streams], { env: { CLAUDE_CODE_ENTRYPOINT: "cli" } });
    run.child.stdin.end(`${JSON.stringify({ type: "user", message: { role: "user", content: "hello" } })}\n`);
    await until(() => run.child.exitCode !== null);
    expect(JSON.parse(run.stdout.trim().split("\n").at(-1))).toMatchObject({ type: "result", result: "Finished." });
    expect(hooks()).toEqual([]);
  });
});
