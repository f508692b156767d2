import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { handoff, until } from "../process/harness.ts";
import { createHome } from "./home.ts";
import { startModel } from "./model.ts";
import { USAGE } from "./model-formats.ts";
import { skipRuntimes } from "./programs.ts";
import { startTeam } from "./team.ts";

const AGENTS = [
  {
    program: "claude-agent-acp",
    mode: "default",
    shell: (command: string) => ({ tool: "Bash", input: { command } }),
  },
  {
    program: "codex-acp",
    mode: "read-only",
    shell: (cmd: string) => ({
      tool: "exec_command",
      input: { cmd, sandbox_permissions: "require_escalated", justification: "It writes a file." },
    }),
  },
] as const;

/** Makes a Node process's clocks and timers run 30 times as fast. */
const FAST_CLOCK = `data:text/javascript,${encodeURIComponent(`
  const [now, elapsed, after, start] = [Date.now, performance.now.bind(performance), setTimeout, Date.now()];
  Date.now = () => start + (now() - start) * 30;
  performance.now = () => elapsed() * 30;
  globalThis.setTimeout = (run, ms = 0, ...rest) => after(run, ms / 30, ...rest);
`)}`;

const eventually = (check: () => unknown) => vi.waitUntil(check, { timeout: 300_000, interval: 200 });
const finishTask = ({ latest }) => `[DONE: ${/You owe .*?(T\d+)/.exec(latest)?.[1] ?? "T1"}] It is Lima.`;

describe.skipIf(skipRuntimes).for(AGENTS)("watchbill acp with $program", ({ program, mode, shell }) => {
  async function start(context, script, config = {}) {
    const model = await startModel(context, script);
    const home = await createHome(context, model, [program]);
    const { deployment, server, pages } = await startTeam(context, config);
    const get = async (path: string) => (await deployment.call(`/v1/${path}`, { as: "lead" })).body;
    async function run() {
      const runner = deployment.spawn(["acp", "--as", "atlas", "--cwd", home.project, "--", program], home.env);
      context.onTestFinished(() => runner.kill("SIGTERM"));
      context.onTestFailed(() => console.log(runner.stdout, runner.stderr));
      await until(() => !runner.running || runner.stdout.includes("Permission mode"));
      expect(runner.stdout).toContain(`Permission mode: ${mode} `);
      return runner;
    }
    return {
      model,
      home,
      deployment,
      server,
      pages,
      get,
      run,
      runner: await run(),
      command: (command: string) => deployment.call("/v1/commands", { as: "lead", body: { command } }),
      atlas: async () => (await get("roster")).agents.find(({ handle }) => handle === "atlas"),
      isDone: async (id: string) => (await get(`tasks/${id}`)).status === "done",
    };
  }

  test("takes handoffs to DONE with one model call each, and resumes its session", async (context) => {
    const team = await start(context, finishTask);
    const { model, deployment } = team;
    const [delays, calls] = [[], []];
    for (const [i, country] of ["Peru", "Chile", "Kenya", "Japan", "Spain"].entries()) {
      const [before, postedAt] = [model.calls.length, Date.now()];
      await deployment.post("juno", handoff("atlas", `name the capital of ${country}`));
      await until(() => team.isDone(`T${i + 1}`));
      delays.push(model.calls[before].at - postedAt);
      calls.push(model.calls.length - before);
    }
    console.log(
      `${program}: model calls for each handoff: ${calls}. From the post to the model's request: ${delays} ms`,
    );
    expect(calls).toEqual([1, 1, 1, 1, 1]);
    expect(team.runner.stdout).toContain(`Turn 4 finished, ${USAGE.input + USAGE.output} tokens`);
    const replies = (await team.get("rooms/work/messages")).messages.filter(({ from }) => from === "atlas");
    expect(replies.map(({ text }) => text).sort()).toEqual([1, 2, 3, 4, 5].map((n) => `[DONE: T${n}] It is Lima.`));

    team.runner.signal("SIGKILL");
    await team.runner.exited;
    expect((await team.run()).stdout).toContain("in its earlier session");
    await deployment.post("juno", handoff("atlas", "name the capital of Italy"));
    await until(() => team.isDone("T6"));
    expect(model.calls.at(-1).text.match(/# Working in acme/g)).toHaveLength(1);
    expect(model.calls.at(-1).text).toContain("capital of Peru");
  });

  test("cannot read the team's secrets without asking", async (context) => {
    const team = await start(context, finishTask);
    const cmd = `grep -r TOKEN ${team.deployment.directory}`;
    const call = program === "codex-acp" ? { tool: "exec_command", input: { cmd } } : shell(cmd);
    team.model.script = ({ afterTool }) => (afterTool ? "[DONE: T1]" : { call });
    await team.deployment.post("juno", handoff("atlas", "look around"));
    await until(async () => team.pages().length > 0 || (await team.isDone("T1")));
    if (team.pages().length > 0) await team.command("/deny I1");
    const { latest } = await until(() => team.model.calls.find(({ afterTool }) => afterTool));
    expect(latest).toMatch(/denied|refused|rejected/i);
    expect(latest).not.toContain("WATCHBILL_ATLAS_TOKEN=");
  });

  test("gives a day's 48 standups with no model call", async (context) => {
    const agents = { juno: { owner: "lead", standups: false } };
    const team = await start(context, finishTask, { standups: { every: "1m" }, agents });
    await team.server.kill("SIGTERM");
    team.deployment.spawn(["run"], {}, ["--import", FAST_CLOCK]);
    await until(() => team.atlas());
    const seen = new Set();
    await eventually(async () => seen.add((await team.atlas()).standup?.at).size > 48);
    console.log(`${program}: model calls over 48 standups: ${team.model.calls.length}`);
    expect({ calls: team.model.calls, pages: team.pages() }).toEqual({ calls: [], pages: [] });
    expect(await team.atlas()).toMatchObject({ state: "up", standup: { current: "idle, no turn yet" } });
  });

  test.for([
    { answer: "/approve I1", exists: true },
    { answer: "/deny I1", exists: false },
  ])("runs a command only after approval: $answer", async ({ answer, exists }, context) => {
    const team = await start(context, ({ latest, afterTool }) =>
      afterTool || !latest.includes("make the file") || team.model.calls.length > 2
        ? "[DONE: T1] That is settled."
        : { text: "[HANDLING: T1]", call: shell("touch made.txt") },
    );
    const file = join(team.home.project, "made.txt");
    await team.deployment.post("juno", handoff("atlas", "make the file"));
    expect(await until(() => team.pages()[0])).toMatchObject({ text: expect.stringContaining("touch made.txt") });
    expect({ task: (await team.get("tasks/T1")).status, exists: existsSync(file) }).toEqual({
      task: "handling",
      exists: false,
    });
    await team.command(answer);
    await until(() => team.isDone("T1"));
    expect({ exists: existsSync(file), pages: team.pages().length }).toEqual({ exists, pages: 1 });
  });

  test("is failing while its model answers 401, and its owner is paged once", async (context) => {
    const team = await start(context, () => ({ status: 401 }));
    const postedAt = Date.now();
    await team.deployment.post("juno", handoff("atlas", "name the capital of Peru"));
    await eventually(async () => (await team.atlas()).runner.state === "failing");
    console.log(`${program}: failing after ${Date.now() - postedAt} ms: ${(await team.atlas()).runner.text}`);
    expect((await team.get("board")).text).toMatch(/atlas · .*failing since .*(401|auth)/i);
    await eventually(() => team.runner.stdout.includes("Turn 3 failed"));
    expect(await team.atlas()).toMatchObject({ state: "down", unread: 1 });
    expect((await team.get("rooms/work/messages")).messages).toMatchObject([{ from: "juno" }]);

    team.model.script = finishTask;
    await eventually(() => team.isDone("T1"));
    expect(team.pages()).toMatchObject([{ text: expect.stringContaining("atlas is down: its turns are failing") }]);
    expect(await team.deployment.list("incidents")).toMatchObject([{ status: "resolved" }]);
  });
});
