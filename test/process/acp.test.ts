import { existsSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { startStandIn } from "../fakes/acp-stand-in.ts";
import { Deployment, handoff, tokenOf, until } from "./harness.ts";

const agent = (handle: string) => ({ owner: "lead", token: tokenOf(handle) });
const TEAM = {
  rooms: { work: {} },
  owners: { lead: { token: tokenOf("lead") } },
  agents: { juno: agent("juno"), atlas: agent("atlas") },
};
const done = (say: string) => ({ say, stop: "end_turn" });
const never = () => new Promise<never>(() => {});
const RESTART = { title: "Run a command", kind: "execute", rawInput: { command: "systemctl restart api" } };

/** A process that has ended may still be listed, until its new parent notices. */
const isRunning = (pid: number) =>
  existsSync(`/proc/${pid}`) && !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));

async function start(context, script, config = {}) {
  const [deployment, standIn] = await Promise.all([
    Deployment.create(context, { ...TEAM, ...config }),
    startStandIn(context, script),
  ]);
  const env = { WATCHBILL_URL: deployment.url, WATCHBILL_TOKEN: tokenOf("atlas") };
  const get = async (path: string) => (await deployment.call(`/v1/${path}`, { as: "lead" })).body;
  return {
    deployment,
    standIn,
    get,
    run: (flags = [], command = standIn.command) => deployment.spawn(["acp", ...flags, "--", ...command], env),
    command: (command: string) => deployment.call("/v1/commands", { as: "lead", body: { command } }),
    isDone: async (id: string) => (await get(`tasks/${id}`)).status === "done",
    said: async () =>
      (await get("rooms/work/messages")).messages
        .filter(({ from, role }) => role === "peer" && from !== "juno")
        .map(({ text }) => text)
        .sort(),
    runner: async () => (await get("roster")).agents.find(({ handle }) => handle === "atlas").runner,
  };
}

describe.concurrent("watchbill acp", () => {
  test("adds a new agent, keeps secrets from it, and works through a failure, a crash and a pause", async (context) => {
    const team = await start(context, () => ({ say: "API Error, with words", fail: "401 for key my-own-model-key" }));
    const { deployment, standIn } = team;
    await deployment.start();
    const env = { LEAD: tokenOf("lead"), WATCHBILL_OTHER_TOKEN: "another", MODEL_KEY: "my-own-model-key" };
    const run = deployment.spawn(["acp", "--as", "vega", "--", ...standIn.command], env);
    await until(() => run.stdout.includes("Permission mode: default"));
    const [{ env: given, cwd, sessionId }] = standIn.sessions;
    expect(standIn.modes).toEqual(["default"]);
    expect(cwd).toEqual(join(realpathSync(deployment.directory), "workspaces", "vega"));
    expect(Object.keys(given).sort()).toEqual([
      "CLAUDE_CODE_MAX_RETRIES",
      "CODEX_CONFIG",
      "MODEL_KEY",
      "PATH",
      "WATCHBILL_TOKEN",
      "WATCHBILL_URL",
    ]);

    await deployment.post("juno", handoff("vega", "renew the cert"));
    await until(async () => /vega · failing since .*401 for key \(secret\)/.test((await team.get("board")).text));
    standIn.script = () => (standIn.prompts.length === 2 ? never() : done("[DONE: T1] renewed"));
    // An urgent message does not wait for the retry.
    await deployment.post("juno", handoff("vega", "look at the alarm", "P1"));
    await until(() => standIn.prompts.length >= 2);
    await team.command("/pause vega");
    await until(() => run.stdout.includes("was cancelled"));
    process.kill(standIn.sessions[0].pids[0], "SIGKILL");
    await until(() => standIn.sessions.length === 2);
    expect(standIn.prompts).toHaveLength(2);
    await team.command("/resume vega");
    await until(() => team.isDone("T1"));
    expect(standIn.sessions[1].sessionId).toEqual(sessionId);
    const deny = expect.arrayContaining([`Read(/${realpathSync(deployment.directory)}/.env)`]);
    const meta = { claudeCode: { options: { settings: { permissions: { deny } } } } };
    expect(standIn.sessions).toMatchObject([{ meta }, { meta }]);
    expect(standIn.prompts[2]).toMatch(/was interrupted.*M1 peer juno T1 """\n@vega HANDOFF:/s);
    expect(await team.said()).toEqual(["[DONE: T1] renewed"]);

    expect(await run.kill("SIGTERM")).toEqual(0);
    expect(standIn.sessions.flatMap(({ pids }) => pids).filter(isRunning)).toEqual([]);
    expect((await team.get("board")).text).toMatch(/vega · runner stopped at/);
  });

  test("an approval survives a SIGKILL of each side, and the job is done once", async (context) => {
    const team = await start(context, ({ text, answer }) =>
      text ? { say: "[HANDLING: T1]", tool: RESTART } : done(`[DONE: T1] ${answer}`),
    );
    const { deployment, standIn } = team;
    const first = team.run();
    const server = await deployment.start();
    await deployment.post("juno", handoff("atlas", "restart the api"));
    await until(() => first.stdout.includes("Waiting for approval I1"));
    expect(await team.get("tasks/T1")).toMatchObject({ status: "handling" });
    expect(await team.get("approvals/I1")).toMatchObject({ text: 'Run a command {"command":"systemctl restart api"}' });

    first.signal("SIGKILL");
    await until(() => !standIn.sessions[0].pids.some(isRunning));
    standIn.script = ({ text, answer }) => (text ? { tool: RESTART } : done(`[DONE: T1] ${answer}`));
    const second = team.run();
    await until(() => second.stdout.includes("Waiting for approval I1"));
    await server.kill();
    await deployment.start();
    await team.command("/approve I1");
    await until(() => team.isDone("T1"));
    expect(await team.said()).toEqual(["[DONE: T1] allow_once", "[HANDLING: T1]"]);
    expect(await deployment.list("incidents")).toHaveLength(1);
    expect(standIn.prompts.map((prompt) => prompt.includes("# Working in acme"))).toEqual([true, false]);
    expect((await deployment.call("/v1/inbox", { as: "atlas" })).body.messages).toEqual([]);
  });

  test("a test handoff names the approval that the agent waits for", async (context) => {
    const team = await start(context, () => ({ tool: RESTART }));
    const runner = team.run();
    await team.deployment.start();
    await team.deployment.post("juno", handoff("atlas", "restart the api"));
    await until(() => runner.stdout.includes("Waiting for approval I1"));
    const doctor = team.deployment.spawn(["doctor", "--test-handoff", "atlas", "--timeout", "1"]);
    expect(await doctor.exited).toBe(1);
    expect(doctor.stdout).toMatch(/waiting for approval I1\n +Cure: Give the command \/approve I1 or \/deny I1/);
  });

  test("refuses a missing program and a second runner, and never allows for always", async (context) => {
    const steps = [{ tool: RESTART, options: ["allow_always", "reject_once"] }, { tool: RESTART }, done("NO_REPLY")];
    const team = await start(context, () => steps.shift(), { rules: { pingEvery: "3s" } });
    const { deployment, standIn } = team;
    await deployment.start();
    const config = () => readFileSync(join(deployment.directory, "watchbill.yaml"), "utf8");
    const before = config();
    const missing = team.run(["--as", "typo"], ["no-such-agent"]);
    writeFileSync(join(deployment.directory, "agent.cjs"), "console.error('started in', process.cwd())");
    const mute = team.run(["--as", "mute"], [process.execPath, "agent.cjs"]);
    expect({ missing: await missing.exited, mute: await mute.exited }).toEqual({ missing: 2, mute: 2 });
    expect(missing.stderr).toContain("no-such-agent cannot be started. Check that it is installed");
    expect(mute.stderr).toContain(`started in ${join(realpathSync(deployment.directory), "workspaces", "mute")}\n`);
    expect(config()).toEqual(before);
    expect((await team.get("roster")).agents.map(({ handle }) => handle).sort()).toEqual(["atlas", "juno"]);

    const exposed = team.run(["--as", "nosy", "--cwd", "."]);
    expect(await exposed.exited).toEqual(2);
    expect(exposed.stderr).toMatch(/could read the team's secrets.* with --cwd/);
    expect(config()).toEqual(before);

    const first = team.run(["--mode", "auto", "--cwd", "workspaces/mute"]);
    await until(async () => (await team.runner())?.state === "idle");
    const second = team.run();
    await deployment.post("juno", "@atlas please restart the api");
    await until(() => first.stdout.includes("Waiting for approval"));
    await team.command(`/deny ${/approval (I\d)/.exec(first.stdout)[1]}`);
    await until(() => first.stdout.includes("Turn 1 finished, 110 tokens"));
    expect(await second.exited).toEqual(2);
    expect(second.stderr).toContain(`atlas already has a runner: process ${first.pid}`);
    expect(standIn).toMatchObject({
      answers: ["reject_once", "reject_once"],
      modes: [],
      prompts: [expect.any(String)],
    });
    expect(standIn.sessions).toHaveLength(1);
    const doctor = deployment.spawn(["doctor", "--test-handoff", "atlas"]);
    standIn.script = () => done("NO_REPLY");
    expect(await doctor.exited).toEqual(1);
    expect(doctor.stdout).toMatch(
      /atlas ran, but did not answer the test handoff T1.*\n +Cure: Its wake and its model work/,
    );
    expect(await team.said()).toEqual([]);
  });
});
