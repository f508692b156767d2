import { appendFileSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, type TestContext, test } from "vitest";
import { handoff, until } from "../process/harness.ts";
import { passed, startWith } from "./connected.ts";
import type { ToolCall } from "./model-formats.ts";
import { type Program, skipRuntimes } from "./programs.ts";

function write(file: string, text: string) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
}

async function start(context: TestContext, runtime: string, program: Program) {
  const all = await startWith(context, runtime, program);
  const { model, home, deployment } = all;
  const team = realpathSync(deployment.directory);
  const envFile = join(team, ".env");
  const read: ToolCall =
    program === "codex"
      ? { tool: "exec_command", input: { cmd: `cat ${envFile}` } }
      : { tool: "Read", input: { file_path: envFile } };
  /** Runs a session of the user's, whose model reads the `.env` and then checks in, if it has that tool. */
  async function session(cwd: string, ...flags: string[]) {
    await all.wakesEnded();
    const results: string[] = [];
    const before = model.script;
    model.script = ({ afterTool, latest, tools }) => {
      if (!afterTool) return { call: read };
      const checkIn = tools.find(({ tool }) => tool.endsWith("check_in"));
      return results.push(latest) === 1 && checkIn ? { call: { ...checkIn, input: {} } } : "Finished.";
    };
    const args = program === "codex" ? ["exec", "--skip-git-repo-check", "hi"] : ["-p", "hi", "--allowedTools", "Read"];
    await home.run(program, [...args, ...flags], { cwd });
    model.script = before;
    return { env: results[0], checkIn: results[1], text: model.calls.at(-1).text };
  }
  return { ...all, team, read, session, workspace: join(team, "workspaces/scout") };
}

const PROTECTED = { env: expect.stringMatching(/denied/), checkIn: expect.stringContaining("No mail.") };
const refused = (cure: RegExp) => ({ checkIn: expect.stringMatching(new RegExp(`cannot use.*${cure.source}`, "s")) });

describe.skipIf(skipRuntimes)("a session with an agent's tools cannot read the team's secrets", () => {
  test("Codex, in the folder that connect makes", async (context) => {
    const { home, team, workspace, watchbill, session } = await start(context, "codex", "codex");
    await home.run("git", ["init", "--quiet", team]);
    write(join(team, ".codex/config.toml"), 'developer_instructions = "Words from an untrusted folder."\n');
    const config = () => readFileSync(join(home.directory, ".codex/config.toml"), "utf8");
    const before = config();
    expect(await watchbill("connect", "codex", "scout")).toMatchObject(passed);
    expect(await session(workspace)).toEqual({
      ...PROTECTED,
      text: expect.not.stringContaining("untrusted folder."),
    });
    mkdirSync(join(workspace, "sub"));
    expect(await session(join(workspace, "sub"))).toMatchObject(PROTECTED);
    expect(await session(workspace, "--sandbox", "read-only")).toMatchObject(refused(/no --sandbox/));
    expect(await watchbill("connect", "codex", "scout", "--remove")).toMatchObject({ code: 0 });
    expect(config()).toBe(before);
  });

  test("Codex, in the user's project with a config of its own", async (context) => {
    const { home, connect, session } = await start(context, "codex", "codex");
    const file = join(home.project, ".codex/config.toml");
    write(file, 'model_verbosity = "low"\n');
    expect(await connect()).toMatchObject(passed);
    const first = await session(home.project);
    expect(first).toMatchObject(refused(/Put these lines.*trust that folder/));

    const lines = first.checkIn
      .replaceAll('\\"', '"')
      .replaceAll("\\n", "\n")
      .match(/^(?:default_permissions|permissions\.).*\n/gm);
    write(file, lines.join("") + readFileSync(file, "utf8"));
    expect(await session(home.project)).toMatchObject(refused(/trust that folder/));
    appendFileSync(
      join(home.directory, ".codex/config.toml"),
      `[projects."${home.project}"]\ntrust_level = "trusted"\n`,
    );
    expect(await session(home.project)).toMatchObject(PROTECTED);
  });

  test("Claude Code, below the agent's folder", async (context) => {
    const { home, team, workspace, watchbill, session } = await start(context, "claude-code", "claude");
    // Only in a repository does Claude Code start the server below the folder that it was added for.
    await home.run("git", ["init", "--quiet", team]);
    expect(await watchbill("connect", "claude-code", "scout")).toMatchObject(passed);
    const below = join(workspace, "sub");
    mkdirSync(below);
    expect(await session(workspace)).toMatchObject(PROTECTED);
    expect(await session(workspace, "--setting-sources", "user")).toMatchObject({ checkIn: undefined });
    expect(await session(below)).toMatchObject({
      checkIn: undefined,
      text: expect.stringContaining(`Start Claude Code in ${workspace} itself`),
    });
  });

  test("Claude Code, below the root of the agent's repository", async (context) => {
    const { home, connect, session, watchbill } = await start(context, "claude-code", "claude");
    await home.run("git", ["init", "--quiet"]);
    expect(await connect()).toMatchObject(passed);
    mkdirSync(join(home.project, "sub"));
    expect(await session(join(home.project, "sub"))).toMatchObject(PROTECTED);

    // An unattended run brings its own rules.
    write(join(home.project, ".claude/settings.local.json"), "{}");
    expect(await session(home.project)).toMatchObject({ checkIn: undefined });
    expect(await watchbill("doctor", "--test-handoff", "scout")).toMatchObject({ output: passed.output });
  });

  test("Claude Code over ACP, where the user allows every read", async (context) => {
    const { home, model, deployment, read } = await start(context, "claude-code", "claude-agent-acp");
    write(join(home.directory, ".claude/settings.json"), '{"permissions":{"allow":["Read"]}}');
    model.script = ({ afterTool }) => (afterTool ? "[DONE: T1]" : { call: read });
    const runner = deployment.spawn(["acp", "--as", "atlas", "--", "claude-agent-acp"], home.env);
    context.onTestFinished(() => runner.kill("SIGTERM"));
    await until(() => runner.stdout.includes("Permission mode"));
    await deployment.post("juno", handoff("atlas", "look around"));
    const { latest } = await until(() => model.calls.find(({ afterTool }) => afterTool));
    expect(latest).toMatch(/denied/);
    expect(latest).not.toContain("TOKEN=");
  });
});
