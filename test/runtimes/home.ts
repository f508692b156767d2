import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { TestContext } from "vitest";
import { freePort } from "../fakes/free-port.ts";
import { type Program, pathWith } from "./programs.ts";

const DUMMY_KEY = "dummy-key-for-the-scripted-model";
const switchedOn = (...names: string[]) => Object.fromEntries(names.map((name) => [name, "1"]));

const claude = (modelUrl: string) => ({
  files: {},
  env: {
    ANTHROPIC_BASE_URL: modelUrl,
    ANTHROPIC_AUTH_TOKEN: DUMMY_KEY,
    ...switchedOn(
      "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
      "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL",
      "DISABLE_AUTOUPDATER",
      "DISABLE_ERROR_REPORTING",
      "DISABLE_TELEMETRY",
    ),
  },
});

const codex = (modelUrl: string) => ({
  env: { SCRIPTED_KEY: DUMMY_KEY },
  files: {
    ".codex/config.toml": `model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false

[analytics]
enabled = false

[feedback]
enabled = false

[features]
plugins = false
apps = false
daemon_updates = false

[model_providers.scripted]
name = "Scripted"
base_url = "${modelUrl}/v1"
wire_api = "responses"
env_key = "SCRIPTED_KEY"
`,
  },
});

async function openclaw(modelUrl: string, home: string) {
  const models = [{ id: "scripted", name: "Scripted", contextWindow: 200_000 }];
  const config = {
    gateway: { mode: "local", bind: "loopback", port: await freePort(), auth: { mode: "token", token: DUMMY_KEY } },
    models: {
      catalogRefresh: { enabled: false },
      providers: { scripted: { baseUrl: `${modelUrl}/v1`, apiKey: DUMMY_KEY, api: "openai-completions", models } },
    },
    agents: { defaults: { model: { primary: "scripted/scripted" } } },
    logging: { file: join(home, "openclaw.log") },
    update: { checkOnStart: false },
    telemetry: { enabled: false },
    discovery: { mdns: { mode: "off" } },
  };
  return {
    env: switchedOn("OPENCLAW_OFFLINE", "OPENCLAW_NO_AUTO_UPDATE", "OPENCLAW_DISABLE_BONJOUR", "DO_NOT_TRACK"),
    files: { ".openclaw/openclaw.json": JSON.stringify(config, null, 2) },
  };
}

/** What points each program at the scripted model, and stops its other network calls. */
const SETTINGS = { claude, "claude-agent-acp": claude, codex, "codex-acp": codex, openclaw };

/**
 * A throwaway home folder, set up for `programs` to use `model`. `env` is the whole environment to give them, and to give
 * any `watchbill` command that starts them. The folder, and what `spawn` started, go when the test ends.
 *
 *     const home = await createHome(context, model, ["claude"]);
 *     const { stdout } = await home.run("claude", ["-p", "hello"]);
 *     deployment.spawn(["connect", "claude-code", "atlas"], home.env);
 */
export async function createHome(
  { onTestFinished }: Pick<TestContext, "onTestFinished">,
  model: { url: string },
  programs: readonly Program[],
) {
  const directory = realpathSync(mkdtempSync(join(tmpdir(), "watchbill-home-")));
  const [project, temporary] = [join(directory, "project"), join(directory, "tmp")];
  for (const folder of [project, temporary]) mkdirSync(folder);
  const env: Record<string, string> = { HOME: directory, TMPDIR: temporary, PATH: pathWith(programs) };
  for (const program of programs) {
    const settings = await SETTINGS[program](model.url, directory);
    Object.assign(env, settings.env);
    for (const [name, text] of Object.entries<string>(settings.files)) {
      mkdirSync(dirname(join(directory, name)), { recursive: true });
      writeFileSync(join(directory, name), text);
    }
  }
  const started = [];
  onTestFinished(async () => {
    await Promise.all(started.map((each) => each.kill()));
    // A program that a killed Watchbill had woken may write here until its watchdog ends it.
    await rm(directory, { recursive: true, force: true, maxRetries: 10, retryDelay: 200 });
  });

  /** Starts a command in a process group of its own, with its stdin open. */
  function start(command: string, args: string[], options: { cwd?: string; env?: object } = {}) {
    const child = spawn(command, args, {
      cwd: options.cwd ?? project,
      env: { ...env, ...options.env },
      detached: true,
    });
    const running = {
      child,
      stdout: "",
      stderr: "",
      exited: once(child, "exit").then(([code]) => code as number | null),
      /** Kills it and its children. */
      kill() {
        try {
          process.kill(-child.pid, "SIGKILL");
        } catch (error) {
          if (error.code !== "ESRCH") throw error;
        }
        return running.exited;
      },
    };
    for (const name of ["stdout", "stderr"] as const)
      child[name].setEncoding("utf8").on("data", (text) => {
        running[name] += text;
      });
    started.push(running);
    return running;
  }

  /** Runs a command to its end, with nothing on its stdin. */
  async function run(...command: Parameters<typeof start>) {
    const running = start(...command);
    running.child.stdin.end();
    const [code] = await once(running.child, "close");
    return { code, stdout: running.stdout, stderr: running.stderr };
  }

  return { directory, project, env, spawn: start, run };
}
