import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { exportFolder } from "../../../src/cli/notes-export.ts";
import { importFolder } from "../../../src/cli/notes-import.ts";
import { createHttpCaller } from "../../../src/client/http-client.ts";
import { pathsOf, startNotesServer } from "../notes/notes-server.ts";
import { tokenOf } from "../server/sign-in-server.ts";

function directory(files = {}) {
  const root = mkdtempSync(join(tmpdir(), "watchbill-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
  return root;
}

const contents = (root) =>
  Object.fromEntries(
    readdirSync(root, { recursive: true })
      .filter((path) => statSync(join(root, path)).isFile())
      .map((path) => [path, readFileSync(join(root, path), "utf8")]),
  );

async function connected() {
  const book = await startNotesServer();
  return { ...book, ask: createHttpCaller({ url: book.site.url, token: tokenOf("juno") }) };
}

const leftOut = (transfer) => transfer.leftOut.map(({ path }) => path).sort();

test("a folder round-trips with several notes to a commit, and a second pass changes nothing", async () => {
  const { ask, site } = await connected();
  const files = {
    "empty.md": "",
    "a b/Ünï 100%.MD": "# Hi\n\nno final newline",
    "big/1.markdown": "word\n".repeat(200_000),
    "big/2.markdown": "other\n".repeat(170_000),
    ...Object.fromEntries(Array.from({ length: 520 }, (_, i) => [`many/${i}.md`, `note ${i}\n`])),
  };
  const [from, to] = [directory(files), directory()];
  const commit = vi.spyOn(site.store, "commit");
  expect(await importFolder(ask, from, "kb")).toEqual({ created: 524, updated: 0, unchanged: 0, leftOut: [] });
  expect(commit.mock.calls.length).toBeLessThan(524 / 3);
  expect(await exportFolder(ask, to, { folder: "kb/" })).toMatchObject({ created: 524, leftOut: [] });
  expect(contents(to)).toEqual(files);
  expect(statSync(join(to, "empty.md")).mode & 0o777).toBe(0o600);
  expect((await importFolder(ask, to, "kb/")).unchanged).toBe(524);
  expect((await exportFolder(ask, from, { folder: "kb" })).unchanged).toBe(524);
});

test("CRLF, a BOM and a masked secret are no change", async () => {
  const { ask, juno } = await connected();
  const root = directory({ "a.md": "\ufeffone\r\ntwo\r\n", "key.md": `use ${tokenOf("atlas")}` });
  await importFolder(ask, root);
  expect((await juno.note({ path: "a.md" })).text).toBe("one\ntwo\n");
  expect((await importFolder(ask, root)).unchanged).toBe(2);
  expect(await exportFolder(ask, root, {})).toMatchObject({ unchanged: 1, leftOut: [{ path: "key.md" }] });
});

test("an import names what it leaves out, follows no link out, and takes the rest", async () => {
  const { ask, juno } = await connected();
  const outside = directory({ "private.md": "private" });
  const root = directory({
    "good.md": "good",
    "photo.png": "x",
    ".env": "private",
    ".git/a.md": "x",
    "utf16.md": Buffer.from("\ufeffhi", "utf16le"),
    "huge.md": "x ".repeat(600_000),
    "quotes.md": '"'.repeat(1024 * 1024),
    "back\\slash.md": "x",
  });
  const links = {
    "out.md": join(outside, "private.md"),
    out: outside,
    "env.md": ".env",
    "in.md": "good.md",
    loop: ".",
    "dead.md": "none",
  };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(root, name));
  expect(leftOut(await importFolder(ask, root))).toEqual([
    "back\\slash.md",
    "dead.md",
    "env.md",
    "huge.md",
    "out",
    "out.md",
    "quotes.md",
    "utf16.md",
  ]);
  expect(pathsOf(await juno.notes())).toEqual(["good.md", "in.md"]);
  await expect(importFolder(ask, join(root, "none"))).rejects.toThrow(/Cannot read the directory/);
});

test("an export overwrites a differing file only by force, and never writes through a link", async () => {
  const { ask, juno } = await connected();
  for (const path of ["mine.md", "link.md", "out/new.md"]) await juno.putNote({ path, text: "theirs" });
  const outside = directory({ "kept.md": "kept" });
  const root = directory({ "mine.md": "mine" });
  symlinkSync(outside, join(root, "out"));
  symlinkSync(join(outside, "kept.md"), join(root, "link.md"));
  expect(leftOut(await exportFolder(ask, root, {}))).toEqual(["link.md", "mine.md", "out/new.md"]);
  expect(readFileSync(join(root, "mine.md"), "utf8")).toBe("mine");
  expect(await exportFolder(ask, root, { force: true })).toMatchObject({ updated: 1, leftOut: { length: 2 } });
  expect(contents(outside)).toEqual({ "kept.md": "kept" });
});

test("a note with no extension is exported as Markdown, and imported back into itself", async () => {
  const { ask, juno } = await connected();
  for (const path of ["plan", "plan/step"]) await juno.putNote({ path, text: path });
  const root = directory();
  await exportFolder(ask, root, {});
  expect(contents(root)).toEqual({ "plan.md": "plan", "plan/step.md": "plan/step" });
  writeFileSync(join(root, "plan.md"), "edited");
  expect(await importFolder(ask, root)).toMatchObject({ created: 0, updated: 1, unchanged: 1 });
  await juno.putNote({ path: "plan.md", text: "a rival" });
  expect(leftOut(await exportFolder(ask, root, { force: true }))).toEqual(["plan.md"]);
});
