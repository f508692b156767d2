import { expect, test, vi } from "vitest";
import { StoreError } from "../../../adapters/store/port.ts";
import { pathsOf, startNotesServer } from "./notes-server.ts";

const filled = async (texts) => {
  const book = await startNotesServer();
  await book.juno.importNotes({ notes: Object.entries(texts).map(([path, text]) => ({ path, text })) });
  return { ...book, find: async (q, more = {}) => pathsOf(await book.juno.notes({ q, ...more })) };
};

test("a search finds every word, whatever its case, accents or ending", async () => {
  const { find } = await filled({
    "ops/tls.md": "Renewing `certificates` at the Café",
    "ops/release.md": "Deployment needs certificates. build_id=needle12",
    "jp.md": "証明書を更新する needle123",
  });
  expect(await find("RENEW certificate cafe")).toEqual(["ops/tls.md"]);
  expect(await find("deploy cert")).toEqual(["ops/release.md"]);
  expect(await find("needle12")).toEqual(["ops/release.md"]);
  expect(await find("更新")).toEqual(["jp.md"]);
  expect(await find("tls")).toEqual(["ops/tls.md"]);
  for (const nothing of ["renew deploy", "(*", "constructor", "__proto__"]) expect(await find(nothing)).toEqual([]);
  expect(await find("needle", { folder: "ops" })).toEqual(["ops/release.md"]);
});

test("the best of many matches come first, each with an excerpt", async () => {
  const filler = "lorem ipsum dolor ".repeat(3000);
  const { find, juno } = await filled({
    "backup.md": "how we make a backup",
    "often.md": "backup, backup and a backup",
    "long.md": `${filler}the nightly\nbackup runs ${filler}`,
    ...Object.fromEntries(Array.from({ length: 400 }, (_, i) => [`log/${i}.md`, `day ${i} had one backup`])),
  });
  expect(await find("backup", { limit: 2 })).toEqual(["backup.md", "often.md"]);
  expect(await find("backup")).toHaveLength(20);
  const [{ excerpt, text }] = (await juno.notes({ q: "backups nightly" })).notes;
  expect(excerpt).toMatch(/^….{0,40}the nightly backup runs.{0,120}…$/);
  expect(text).toBeUndefined();
});

test("the index follows commits, those made while it is built too", async () => {
  const { find, juno } = await filled({ "a.md": "alpha", "b.md": "alpha" });
  await Promise.all([find("alpha"), juno.putNote({ path: "a.md", text: "beta" }), find("beta")]);
  expect(await find("alpha")).toEqual(["b.md"]);
  expect(await find("beta")).toEqual(["a.md"]);
  await juno.deleteNote({ path: "b.md" });
  await expect(juno.putNote({ path: "a.md", text: "gamma", ifMatch: 1 })).rejects.toThrow();
  expect(await find("alpha")).toEqual([]);
  expect(await find("gamma")).toEqual([]);
});

test.for([false, true])("after a commit that failed (applied: %s), the index is as the store is", async (applied) => {
  const { find, juno, site } = await filled({ "a.md": "alpha" });
  expect(await find("alpha")).toEqual(["a.md"]);
  const commit = site.store.commit.bind(site.store);
  vi.spyOn(site.store, "commit").mockImplementationOnce(async (writes) => {
    if (applied) await commit(writes);
    throw new StoreError("The disk is full.");
  });
  await expect(juno.putNote({ path: "a.md", text: "beta" })).rejects.toMatchObject({ status: 503 });
  const found = await vi.waitFor(async () => [await find("alpha"), await find("beta")], { timeout: 10_000 });
  expect(found).toEqual(applied ? [[], ["a.md"]] : [["a.md"], []]);
});

test("every word of a long query counts, and too many are refused", async () => {
  const { juno } = await startNotesServer();
  const words = (count) => Array.from({ length: count }, (_, i) => `w${i}x`).join(" ");
  await juno.putNote({ path: "short.md", text: words(30) });
  await juno.putNote({ path: "long.md", text: words(31) });
  expect((await juno.notes({ q: words(31) })).notes).toMatchObject([{ path: "long.md" }]);
  await expect(juno.notes({ q: words(101) })).rejects.toMatchObject({ status: 400 });
});
