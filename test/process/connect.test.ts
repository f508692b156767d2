import { execFileSync, spawn } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, type TestContext, test } from "vitest";
import { Deployment, handoff, tokenOf, until } from "./harness.ts";

const STAND_IN = fileURLToPath(new URL("../fakes/claude-code.mjs", import.meta.url));

/** A team whose owner has no token, and a home that holds a stand-in for Claude Code. */
async function setUp(context: TestContext) {
  const team = { owners: { lead: {} }, agents: { juno: { owner: "lead", token: tokenOf("juno") } } };
  const deployment = await Deployment.create(context, team);
  const root = realpathSync(deployment.directory);
  const home = join(root, "home");
  mkdirSync(home);
  writeFileSync(join(home, "claude"), `#!/bin/sh\nexec node '${STAND_IN}' "$@"\n`, { mode: 0o755 });
  const env = { HOME: home, PATH: `${home}:${dirname(process.execPath)}:/usr/bin:/bin` };
  async function watchbill(line: string, more = {}) {
    const run = deployment.spawn(line.split(" "), { ...env, ...more });
    return { code: await run.exited, output: run.stdout + run.stderr };
  }
  const read = (name: string) => readFileSync(join(root, name), "utf8");
  return { deployment, root, home, env, watchbill, read };
}

const exits = (code: number, text: RegExp) => ({ code, output: expect.stringMatching(text) });

test.concurrent("connect takes each handoff to DONE in one turn, and --remove undoes it", async (context) => {
  const { deployment, root, home, env, watchbill, read } = await setUp(context);
  const git = (...args: string[]) => execFileSync("git", args, { cwd: root, env, encoding: "utf8" });
  git("init", "--quiet");
  const [before, exclude] = [read("watchbill.yaml"), read(".git/info/exclude")];
  const server = await deployment.start();
  expect(await watchbill("connect claude-code scout")).toEqual(exits(0, /scout answered the test handoff T1/));

  const token = /SCOUT_TOKEN=(\w+)/.exec(read(".env"))[1];
  const committable = git("ls-files", "--others", "--exclude-standard").trim().split("\n");
  expect(committable.filter((file) => read(file).includes(token) || /settings|\.env|\.db/.test(file))).toEqual([]);
  const folder = join(root, "workspaces/scout");
  const [name] = readdirSync(join(folder, ".claude/skills"));
  const { deny } = JSON.parse(read("workspaces/scout/.claude/settings.local.json")).permissions;
  const secrets = [".env", "watchbill.yaml", ".watchbill", "watchbill.db", "watchbill.db-wal", "watchbill.db-shm"];
  expect(deny).toEqual(secrets.map((each) => `Read(/${root}/${each})`));
  expect(statSync(join(root, `.watchbill/${name}.json`)).mode & 0o777).toBe(0o600);

  const session = spawn(join(home, "claude"), { cwd: folder, env });
  context.onTestFinished(() => void session.kill());
  const sessions = join(root, `.watchbill/${name}.sessions`);
  await until(() => readdirSync(sessions).length === 1);
  await deployment.post("juno", handoff("scout", "renew the cert"));
  await until(
    () => read("home/turns").includes("session") && readdirSync(sessions).join() === `${session.pid}.session`,
  );
  expect(await deployment.list("tasks", "juno")).toMatchObject([{ status: "done" }, { status: "done" }]);
  expect(read("home/turns")).toBe("unattended\nsession\n");
  session.kill("SIGKILL");

  const rules = "houseRules: Speak softly.\n";
  writeFileSync(join(root, "watchbill.yaml"), rules + read("watchbill.yaml"));
  server.signal("SIGHUP");
  await until(() => read(`workspaces/scout/.claude/skills/${name}/SKILL.md`).includes("Speak softly."));
  // The hook removes its socket as it exits.
  await until(() => readdirSync(sessions).length === 0);

  expect(await watchbill("connect claude-code scout --remove")).toEqual(exits(0, /has read the config again/));
  expect(read("watchbill.yaml")).toBe(rules + before);
  expect(read(".git/info/exclude")).toBe(exclude);
  expect(read(".env") + read("home/.claude.json")).not.toMatch(/[_-]scout/i);
  expect(["workspaces", ".watchbill"].filter((each) => existsSync(join(root, each)))).toEqual([]);
  const asScout = await deployment.call("/v1/whoami", { headers: { authorization: `Bearer ${token}` } });
  expect(asScout.status).toBe(401);
});

test.concurrent("each failure names its cure, and leaves no task or incident", async (context) => {
  const { deployment, watchbill, read } = await setUp(context);
  const before = read("watchbill.yaml");
  expect(await watchbill("connect codex scout", { PATH: deployment.directory })).toEqual(
    exits(2, /not on the path. Install/),
  );
  expect(read("watchbill.yaml")).toBe(before);
  const revoked = { ANTHROPIC_API_KEY: "revoked-key" };
  expect(await watchbill("connect claude-code scout", revoked)).toEqual(exits(1, /not tested.*\n.*`watchbill run`/));

  await deployment.start();
  const reload = await deployment.call("/reload", { as: "juno", body: {} });
  expect(reload.status).toBe(401);
  const doctor = await watchbill("doctor --test-handoff scout");
  expect(doctor).toEqual(
    exits(1, /FAIL +scout did not finish the test handoff T1: .*401.*\n +Cure: Check that `claude/),
  );
  expect(doctor.output).toContain("Nothing here proves that juno can answer now");
  expect(doctor.output).not.toContain("revoked-key");
  expect(await deployment.list("tasks", "juno")).toMatchObject([{ status: "cancelled" }]);
  expect(await deployment.list("incidents", "juno")).toEqual([]);
});

test.concurrent("doctor notices a moved folder and lost settings, and connect mends both", async (context) => {
  const { deployment, root, watchbill, read } = await setUp(context);
  const before = read("watchbill.yaml");
  mkdirSync(join(root, "old"));
  renameSync(join(root, "watchbill.yaml"), join(root, "old/watchbill.yaml"));
  await watchbill("connect claude-code scout --config old/watchbill.yaml");
  renameSync(join(root, "old"), join(root, "new"));
  const inNew = (line: string) => watchbill(`${line} --config new/watchbill.yaml`);
  await deployment.start("--config", "new/watchbill.yaml");
  expect((await inNew("doctor")).output).toMatch(/FAIL +scout was connected before the config's folder moved/);
  expect(await inNew("connect claude-code scout")).toEqual(exits(0, /scout answered the test handoff/));
  expect(readdirSync(join(root, "new/workspaces/scout/.claude/skills"))).toHaveLength(1);
  expect((await inNew("doctor")).output).toMatch(/ok +scout is connected/);

  rmSync(join(root, "new/workspaces/scout/.claude/settings.local.json"));
  expect((await inNew("doctor")).output).toMatch(/scout's set-up in Claude Code has changed.*settings.local.json/);
  await inNew("connect claude-code scout --remove");
  expect(read("new/watchbill.yaml")).toBe(before);
  expect(existsSync(join(root, "new/.watchbill"))).toBe(false);
});
