import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { claudeCodeRuntime as claude } from "../../../adapters/runtimes/claude-code/runtime.ts";
import { codexRuntime as codex } from "../../../adapters/runtimes/codex/runtime.ts";
import type { Change, ConnectTarget, Runtime } from "../../../adapters/runtimes/port.ts";
import { keepOutOfGit, planExcludeRemoval } from "../../../src/connect/git.ts";

const SECRETS = ["/team/.env", "/team/watchbill.db"];
const SETTINGS = "scout/.claude/settings.local.json";

async function apply(changes: readonly Change[]) {
  for (const change of changes) await change.apply();
}

/** A home with these files. The agent's folder in it is `scout`. */
function homeWith(files: Record<string, string> = {}) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "watchbill-secrets-")));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const at = (name: string) => join(home, name);
  function write(name: string, text: string) {
    mkdirSync(dirname(at(name)), { recursive: true });
    writeFileSync(at(name), text);
  }
  for (const [name, text] of Object.entries(files)) write(name, text);
  const name = "watchbill-acme-scout";
  const target = {
    ...{ name, agent: "scout", folder: at("scout"), env: { HOME: home }, privatePaths: SECRETS },
    helper: (job: string) => ["watchbill", job, `${name}.json`],
    keepOutOfGit: () => [],
    run: async () => "",
  } as unknown as ConnectTarget;
  async function connect(runtime: Runtime) {
    const { changes, saved } = await runtime.plan(target);
    await apply(changes);
    Object.assign(target, { saved });
  }
  return {
    ...{ at, write, target, connect },
    remove: async (runtime: Runtime) => apply(await runtime.planRemoval(target)),
    read: (name: string) => readFileSync(at(name), "utf8"),
    gitInit: (name: string) => execFileSync("git", ["init", "--quiet", at(name)]),
  };
}

describe("Claude Code", () => {
  test.each([
    { root: undefined, cure: expect.stringMatching(/^Start Claude Code in .*scout itself/) },
    { root: ".", cure: expect.stringMatching(/^Start Claude Code in .*scout itself/) },
    { root: "scout", cure: undefined },
  ])("a subfolder has tools only if it loads the rules: repository $root", async ({ root, cure }) => {
    const { at, target, connect, gitInit } = homeWith({ "scout/sub/file": "" });
    if (root) gitInit(root);
    await connect(claude);
    const cureIn = (place: string) => claude.refuseSession({ ...target, place: at(place) });
    expect({ own: cureIn("scout"), below: cureIn("scout/sub") }).toEqual({ own: undefined, below: cure });
  });

  test("a session has no tools if the rules miss a secret", async () => {
    const { target, connect } = homeWith();
    await connect(claude);
    const session = { ...target, place: target.folder, privatePaths: [...SECRETS, "/moved.db"] };
    expect(claude.refuseSession(session)).toContain("watchbill connect claude-code scout");
  });

  test.each(["{}", '{"permissions":{"allow":["Bash(ls)"],"deny":[]},"hooks":{"Stop":[]}}', '{ "hooks": {} }\r\n'])(
    "--remove puts back the text %j",
    async (text) => {
      const { connect, remove, read } = homeWith({ [SETTINGS]: text });
      await connect(claude);
      await connect(claude);
      await remove(claude);
      expect(read(SETTINGS)).toBe(text);
    },
  );

  test("--remove keeps what the user has added since", async () => {
    const { connect, remove, read, write } = homeWith({ [SETTINGS]: '{"permissions":{"deny":[]}}' });
    await connect(claude);
    write(SETTINGS, JSON.stringify({ ...JSON.parse(read(SETTINGS)), model: "mine" }));
    await remove(claude);
    expect(JSON.parse(read(SETTINGS))).toEqual({ permissions: { deny: [] }, model: "mine" });
  });
});

describe("Codex", () => {
  const CONFIG = ".codex/config.toml";
  const sandbox = (...denied: string[]) => ({
    type: "managed",
    file_system: { type: "restricted", entries: denied.map((path) => ({ access: "deny", path: { path } })) },
  });

  test.each([
    { profile: sandbox(...SECRETS), cure: undefined },
    { profile: { type: "disabled" }, cure: undefined },
    { profile: sandbox(), cure: expect.stringMatching(/Put these lines.*\/team\/\.env.*trust that folder/s) },
    { profile: sandbox(SECRETS[0]), cure: expect.stringContaining("watchbill connect codex scout") },
    { profile: undefined, cure: expect.stringContaining("Update Codex") },
  ])("a tool call needs a sandbox that denies every secret, or none at all (%#)", ({ profile, cure }) => {
    const { target } = homeWith({ [`scout/${CONFIG}`]: 'model = "mine"\n' });
    const meta = { [codex.callCheck.capability]: { permissionProfile: profile } };
    expect(codex.callCheck.refuse({ ...target, place: target.folder }, meta)).toEqual(cure);
  });

  test("a folder that connect makes is trusted until --remove", async () => {
    const { at, connect, remove, read } = homeWith({ [CONFIG]: 'model = "mine"' });
    await connect(codex);
    await connect(codex);
    expect(read(CONFIG)).toBe(`model = "mine"\n[projects."${at("scout")}"]\ntrust_level = "trusted"\n`);
    await remove(codex);
    expect(read(CONFIG)).toBe('model = "mine"');
  });

  test("the user's own folder is not trusted for them", async () => {
    const { at, connect } = homeWith({ "scout/file": "" });
    await connect(codex);
    expect(existsSync(at(CONFIG))).toBe(false);
  });

  test.each(["trusted", "untrusted"])("the user's choice of %s for the repository stays", async (level) => {
    const { at, connect, remove, read, write, gitInit } = homeWith();
    gitInit(".");
    const text = `\n[projects."${at(".")}"]\ntrust_level = "${level}"\n`;
    write(CONFIG, text);
    await connect(codex);
    expect(read(CONFIG)).toBe(text);
    await remove(codex);
    expect(read(CONFIG)).toBe(text);
  });
});

test("each connection takes back only its own lines of git's exclude file", async () => {
  const { at, read, write, gitInit } = homeWith({ [SETTINGS]: "{}" });
  gitInit(".");
  const exclude = ".git/info/exclude";
  write(exclude, "mine");
  for (const name of ["one", "two", "one"]) await apply(keepOutOfGit(at(SETTINGS), name));
  write(exclude, `${read(exclude)}later\n`);
  await apply(planExcludeRemoval({ name: "one", folder: at("scout") }));
  expect(read(exclude)).toBe(`mine\n\n# watchbill connect: two\n/${SETTINGS}\nlater\n`);
  await apply(planExcludeRemoval({ name: "two", folder: at("scout") }));
  expect(read(exclude)).toBe("mine\nlater\n");
});
