import { execFile, execFileSync, spawnSync } from "node:child_process";
import { chmodSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { test } from "vitest";
import { folderWith } from "../src/packs/folder.ts";

const CLI = fileURLToPath(new URL("../../dist/src/cli/main.js", import.meta.url));
const REVIEWER = { uid: 65_534, gid: 65_534 };
const FILES = {
  "app/main.ts": "export {};\n",
  "app/lib/a.ts": "1\n",
  "app/lib/b.ts": "2\n",
  "app/.env": "A=1\n",
  "live/key": "x",
};

function watchbill(at, args: string[], user = {}) {
  return new Promise<{ code: unknown; stdout: string; stderr: string }>((resolve) => {
    execFile(process.execPath, [CLI, ...args], { cwd: at(), env: {}, ...user }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
  });
}

async function verify(at, user = {}, ...flags: string[]) {
  const { code, stdout } = await watchbill(at, ["pack", "verify", "out", "--json", ...flags], user);
  const { checks } = JSON.parse(stdout);
  return { code, checks, statuses: checks.map(({ status }) => status).join(" ") };
}

async function packed(context, ...flags: string[]) {
  const at = folderWith(context, FILES);
  const { code, stdout } = await watchbill(at, ["pack", "create", "app", "--out", "out", "--json", ...flags]);
  context.expect(code).toBe(0);
  return { at, pack: JSON.parse(stdout) };
}

async function needReviewer({ skip }) {
  skip(process.getuid?.() !== 0, "only root can run a command as another user");
  const { code } = await watchbill(() => "/", ["--version"], REVIEWER).catch(() => ({ code: 1 }));
  skip(code !== 0, "an unprivileged user cannot read this checkout, or this Node");
}

test.concurrent("an unprivileged reviewer gets five answers, and each fails once it is untrue", async (context) => {
  const { expect } = context;
  await needReviewer(context);
  const { at } = await packed(context, "--protect", "live");
  for (const name of ["live", "app/.env"]) chmodSync(at(name), 0o700);
  expect(await verify(at, REVIEWER, "--strict")).toMatchObject({ code: 0, statuses: "pass pass pass pass pass" });
  expect(readdirSync(at("out/report"))).toEqual([]);

  chmodSync(at("live"), 0o711);
  chmodSync(at("out/report"), 0o755);
  chmodSync(at("out/snapshot/lib"), 0o500);
  chmodSync(at("out/snapshot/main.ts"), 0o666);
  writeFileSync(at("out/snapshot/main.ts"), "changed");
  const { code, checks, statuses } = await verify(at, REVIEWER);
  expect(code).toEqual(1);
  expect(statuses).toEqual("fail fail fail fail fail");
  expect(checks.map(({ details = [] }) => details.map(({ path }) => path))).toEqual([
    ["snapshot/lib"],
    ["snapshot/main.ts"],
    [],
    ["snapshot/main.ts"],
    [at("live")],
  ]);
  expect(readFileSync(at("out/snapshot/main.ts"), "utf8")).toBe("changed");
});

test.concurrent("a reviewer who owns the pack fails, and one who could swap it or read its sources is warned", async (context) => {
  const { expect } = context;
  await needReviewer(context);
  const { at } = await packed(context);
  chmodSync(at(), 0o777);
  expect(await verify(at, REVIEWER)).toMatchObject({ code: 0, statuses: "pass pass pass not-proven not-proven" });
  execFileSync("chown", ["-R", String(REVIEWER.uid), at("out")]);
  const { code, checks } = await verify(at, REVIEWER);
  expect(code).toEqual(1);
  expect(checks[3].status).toEqual("fail");
  expect(checks[3].details[0].problem).toEqual("can make it writable with chmod");
});

test.concurrent("the pack's maker is told what it cannot prove, and each changed file is named", async (context) => {
  const { expect } = context;
  const { at, pack } = await packed(context);
  const pinned = ["--manifest-sha256", pack.manifestSha256];
  expect(await verify(at, {}, ...pinned)).toMatchObject({ code: 0, statuses: "pass pass pass not-proven not-proven" });
  expect((await verify(at, {}, "--strict")).code).toBe(1);

  execFileSync("chmod", ["-R", "u+w", at("out")]);
  writeFileSync(at("out/snapshot/lib/a.ts"), "7\n");
  writeFileSync(at("out/snapshot/new.ts"), "");
  writeFileSync(at("out/manifest.json"), " ", { flag: "a" });
  for (const name of ["lib/b.ts", "main.ts"]) rmSync(at(`out/snapshot/${name}`));
  symlinkSync(at("app/main.ts"), at("out/snapshot/main.ts"));
  const { code, stdout } = await watchbill(at, ["pack", "verify", "out", ...pinned]);
  expect(code).toBe(1);
  for (const line of ["a.ts: altered", "main.ts: altered", "b.ts: missing", "new.ts: added", "manifest.json: altered"])
    expect(stdout).toContain(line);

  writeFileSync(at("out/manifest.json"), "{");
  expect(await verify(at)).toMatchObject({ code: 1, statuses: expect.stringMatching(/^fail/) });
});

test.concurrent("a config's secrets are masked, and a mistake gets one line", async (context) => {
  const { expect } = context;
  const token = "the lead's own long sign-in".replace(/\W/g, "-");
  const at = folderWith(context, {
    "watchbill.yaml": `owners: { lead: { token: ${token} } }`,
    "app/log": `saw ${token}`,
  });
  expect((await watchbill(at, ["pack", "create", "app", "--out", "out"])).stdout).toMatch(/redacted +1/);
  expect(readFileSync(at("out/snapshot/log"), "utf8")).toBe("saw (secret)");
  for (const args of [
    ["create", "app", "--out", "out"],
    ["verify", "app"],
  ])
    expect(await watchbill(at, ["pack", ...args])).toEqual({
      code: 2,
      stdout: "",
      stderr: expect.stringMatching(/^watchbill: .*\n$/),
    });
});

test.concurrent("another user can read a pack of private files only as a member of its group", async (context) => {
  const { expect } = context;
  await needReviewer(context);
  const at = folderWith(context, FILES);
  chmodSync(at("app/main.ts"), 0o600);
  const read = (pack, user) => spawnSync("cat", [at(`${pack}/snapshot/main.ts`)], { ...user, encoding: "utf8" }).stdout;
  expect((await watchbill(at, ["pack", "create", "app", "--out", "own"])).stdout).toMatch(/you alone.*--group/);
  await watchbill(at, ["pack", "create", "app", "--out", "out", "--group", String(REVIEWER.gid)]);
  expect({
    withoutGroup: read("own", REVIEWER),
    member: read("out", REVIEWER),
    other: read("out", { uid: 65_533, gid: 65_533 }),
  }).toEqual({ withoutGroup: "", member: FILES["app/main.ts"], other: "" });
  expect((await verify(at, REVIEWER)).statuses).toMatch(/^pass pass pass pass/);
});
