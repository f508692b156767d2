import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { chmodSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { basename } from "node:path";
import { expect, test } from "vitest";
import { backUp } from "../../../src/maintenance/backup.ts";
import { createPack } from "../../../src/packs/create.ts";
import { openStore } from "../../../src/store/open.ts";
import { folderWith } from "./folder.ts";

const TOKEN = `ghp_${"a1B2".repeat(9)}`;
const KEY = `-----BEGIN PRIVATE KEY-----\n${`${"QUJD".repeat(16)}\n`.repeat(3)}-----END PRIVATE KEY-----\n`;

const pack = async (at, options = {}) =>
  (await createPack({ folders: [at("src")], out: at("out"), ...options })).manifest;
const paths = ({ files }) => files.map(({ path }) => path);
const reasons = ({ exclusions }) => Object.fromEntries(exclusions.map(({ path, reason }) => [path, reason]));

test("a pack is a dated, read-only copy with the hash of each file, byte for byte in any encoding", async (context) => {
  const latin = Buffer.from("caf\xe9\r\nno end", "latin1");
  const at = folderWith(context, { "src/a/b.txt": latin, "src/empty": "", "src/logo.png": Buffer.from([137, 0, 255]) });
  const manifest = await pack(at);
  expect(JSON.parse(readFileSync(at("out/manifest.json"), "utf8"))).toEqual(manifest);
  expect(Date.parse(manifest.createdAt)).toBeGreaterThan(Date.now() - 60_000);
  expect(manifest.files).toMatchObject([
    { path: "a/b.txt", bytes: latin.length, sha256: createHash("sha256").update(latin).digest("hex") },
    { path: "empty", bytes: 0 },
    { path: "logo.png", binary: true },
  ]);
  expect(readFileSync(at("out/snapshot/a/b.txt"))).toEqual(latin);
  const modes = ["", "snapshot/a", "snapshot/a/b.txt", "manifest.json", "report"].map(
    (name) => statSync(at(`out/${name}`)).mode & 0o7777,
  );
  expect(modes).toEqual([0o555, 0o555, 0o444, 0o444, 0o1777]);
});

test("a store or a backup is left out and protected, whatever it is called", async (context) => {
  const at = folderWith(context, { "src/about.md": 'A backup opens with {"watchbill":"backup"}.' });
  const setup = { location: at("src/team"), team: "acme" };
  const store = await openStore(setup);
  await store.commit([["c/message/M1", '{"text":"for our eyes only"}']]);
  await backUp(setup, at("src/monday"));
  const manifest = await pack(at, { exclude: ["*-shm", "*.lock"] }).finally(() => store.close());
  expect(paths(manifest)).toEqual(["about.md"]);
  expect(manifest.protected.map(({ path }) => basename(path))).toEqual(["monday", "team", "team-wal"]);
});

test("credential files are left out, recorded and protected", async (context) => {
  const names = [
    ".env",
    ".ENV.local",
    "prod.env",
    "a/.npmrc",
    ".netrc",
    "id_ed25519",
    "tls.key.bak",
    "team.db-wal",
    "credentials.json",
  ];
  const others = ["credentials/form.ts", "secrets.ts", "id_ed25519.pub", ".git/config", ".aws/config", "odd-store"];
  const at = folderWith(context, Object.fromEntries([...names, ...others].map((name) => [`src/${name}`, "x"])));
  const manifest = await pack(at, { private: [at("src/odd-store"), at("absent")] });
  expect(paths(manifest)).toEqual(["credentials/form.ts", "id_ed25519.pub", "secrets.ts"]);
  expect(reasons(manifest)).toEqual(
    Object.fromEntries([...names, ".git", ".aws", "odd-store"].map((name) => [name, "credential"])),
  );
  expect(manifest.protected).toContainEqual({ path: at("src/.env"), named: false });
});

test("secrets in text are redacted at their lines, also across chunks, and what cannot be redacted is left out", async (context) => {
  const filler = `${"x ".repeat(31)}y\n`.repeat(16_383);
  const at = folderWith(context, {
    "src/big.log": `${filler}${KEY}plain\nuse ${TOKEN} and clé-très-secrète\n`,
    "src/tool.bin": Buffer.from(`\0\0${TOKEN}\0`),
    "src/wide.txt": Buffer.from("\ufeffpassword = hunter2\r\n", "utf16le"),
    "src/old.tar.gz": "x",
    [`src/${TOKEN}.txt`]: "x",
  });
  const manifest = await pack(at, { secrets: ["clé-très-secrète"] });
  expect(readFileSync(at("out/snapshot/big.log"), "utf8").slice(filler.length)).toBe(
    "(secret)\n\n\n\n\nplain\nuse (secret) and (secret)\n",
  );
  expect(manifest.redactions).toEqual([{ path: "big.log", lines: [1, 2, 3, 4, 5, 7].map((line) => line + 16_383) }]);
  expect(reasons(manifest)).toEqual({
    "tool.bin": "secret-in-binary",
    "wide.txt": "secret-in-binary",
    "old.tar.gz": "archive",
    "(secret).txt": "secret-in-name",
  });
  expect(readdirSync(at("out/snapshot"))).toEqual(["big.log"]);
  expect(JSON.stringify(manifest)).not.toContain(TOKEN);
});

test("a link brings in nothing that is not packed already, and a pipe is not opened", async (context) => {
  const at = folderWith(context, { "src/a.txt": "password = abc", "src/.env": "x", "src-other/b.txt": "x" });
  const links = { in: "a.txt", out: "../src-other/b.txt", up: "..", self: ".", loop: "loop", sly: ".env" };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, at(`src/${name}`));
  execFileSync("mkfifo", [at("src/pipe")]);
  const manifest = await pack(at);
  expect(manifest.files).toMatchObject([{ path: "a.txt" }, { path: "in", linkTo: "a.txt" }]);
  expect(readFileSync(at("out/snapshot/in"), "utf8")).toBe("password = (secret)");
  expect(reasons(manifest)).toEqual({
    ".env": "credential",
    out: "link-out",
    up: "link-out",
    self: "link-to-folder",
    loop: "link-broken",
    sly: "link-to-excluded",
    pipe: "special",
  });
});

test("several folders go side by side, narrowed by globs and protected paths", async (context) => {
  const names = ["src/a.ts", "src/a.log", "src/gen/b.ts", "src/docs/c.md", "src/live/d.ts", "lib/src/e.ts"];
  const at = folderWith(context, Object.fromEntries(names.map((name) => [name, "x"])));
  const folders = [at("src"), at("lib/src"), at("src/docs")];
  const manifest = await pack(at, {
    folders,
    include: ["*.ts", "./docs/"],
    exclude: ["gen"],
    protect: [at("src/live")],
  });
  expect(paths(manifest)).toEqual(["src/a.ts", "src/docs/c.md", "src-2/e.ts"]);
  expect(reasons(manifest)).toEqual({ "src/a.log": "not-included", "src/gen": "excluded", "src/live": "protected" });
  expect(manifest.protected).toEqual([{ path: at("src/live"), named: true }]);
});

test("a pack inside its own folder does not hold itself", async (context) => {
  const at = folderWith(context, { "src/a.txt": "x" });
  const manifest = await pack(at, { out: at("src/reviews/first") });
  expect(paths(manifest)).toEqual(["a.txt"]);
  expect(reasons(manifest)).toEqual({ "reviews/first": "pack" });
});

test("only an empty folder is replaced, and a failure leaves nothing", async (context) => {
  const at = folderWith(context, { "src/a.txt": "x", "out/mine.txt": "mine" });
  const out = at("new/deep/out");
  await expect(pack(at)).rejects.toThrow("already exists");
  await expect(pack(at, { out: at("out/mine.txt") })).rejects.toThrow("already exists");
  await expect(pack(at, { out: at("out/mine.txt/below") })).rejects.toThrow("cannot be written");
  await expect(pack(at, { out, include: ["*.none"] })).rejects.toThrow("no file to pack");
  await expect(pack(at, { out, protect: [at("typo")] })).rejects.toThrow("cannot be found");
  await expect(pack(at, { out, signal: AbortSignal.abort(new Error("stopped")) })).rejects.toThrow("stopped");
  expect(readdirSync(at(), { recursive: true }).sort()).toEqual(["out", "out/mine.txt", "src", "src/a.txt"]);
  mkdirSync(at("empty"));
  expect(paths(await pack(at, { out: at("empty") }))).toEqual(["a.txt"]);
});

const modesIn = (at) =>
  ["", "snapshot/a", "snapshot/a/b.txt", "snapshot/link.txt", "manifest.json", "report"].map((name) =>
    (statSync(at(`out/${name}`)).mode & 0o7777).toString(8),
  );

test.for([
  ["a file", "top/app/a/b.txt", 0o640],
  ["a folder", "top/app/a", 0o750],
  ["a folder that cannot be listed", "top/app/a", 0o711],
  ["a folder above", "top", 0o700],
])("a pack is its maker's alone where %s is closed to other users", async ([, name, mode], context) => {
  const at = folderWith(context, { "top/app/a/b.txt": "payroll" });
  symlinkSync("a/b.txt", at("top/app/link.txt"));
  chmodSync(at(name), mode);
  const { readers } = await createPack({ folders: [at("top/app")], out: at("out") });
  expect({ readers, modes: modesIn(at) }).toEqual({
    readers: "maker",
    modes: ["500", "500", "400", "400", "400", "1700"],
  });
});

test("a pack for a group is closed to other users, and an unknown group leaves nothing", async (context) => {
  const at = folderWith(context, { "app/a/b.txt": "payroll", "app/link.txt": "" });
  const options = { folders: [at("app")], out: at("out") };
  await expect(createPack({ ...options, group: "no such group" })).rejects.toThrow(/to the group no such group/);
  expect(readdirSync(at())).toEqual(["app"]);
  await createPack({ ...options, group: String(process.getgid()) });
  expect(modesIn(at)).toEqual(["550", "550", "440", "440", "440", "1770"]);
});
