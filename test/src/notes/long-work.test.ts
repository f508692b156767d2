import { expect, onTestFinished, test, vi } from "vitest";
import { WordIndex } from "../../../src/notes/word-index.ts";
import { pathsOf, startNotesServer } from "./notes-server.ts";

const KEY = `ghp_${"a1".repeat(18)}`;
const everyMatch = { pathPart: undefined, prefix: "", after: undefined, limit: 10 };

test("indexing many different terms lets other work run all the way through", async () => {
  const index = new WordIndex();
  const text = Array.from({ length: 20_000 }, (_, i) => String.fromCodePoint(0x4e00 + i)).join("");
  // Each slice is over as soon as it has begun.
  const now = vi.spyOn(performance, "now").mockReturnValue(Number.NaN);
  onTestFinished(() => now.mockRestore());
  let turns = 0;
  let next = setImmediate(function count() {
    turns++;
    next = setImmediate(count);
  });
  await index.update("a", text).finally(() => clearImmediate(next));
  expect(turns).toBeGreaterThan(20_000 / 500);
  expect((await index.topMatches({ ...everyMatch, terms: [...text.slice(-2)] })).paths).toEqual(["a"]);
});

test("the newer of two equal notes is first, also where it takes the place of a deleted one", async () => {
  const index = new WordIndex();
  for (const path of ["a", "b", "c"]) await index.update(path, "word");
  await index.update("a", undefined);
  await index.update("d", "word");
  const find = async (after?: string) => (await index.topMatches({ ...everyMatch, terms: ["word"], after })).paths;
  expect({ all: await find(), afterD: await find("d") }).toEqual({ all: ["d", "c", "b"], afterD: ["c", "b"] });
});

test("long notes are masked, imported in order, and read for excerpts about 1 MiB at a time", async () => {
  const { juno, site } = await startNotesServer();
  const long = `${"lorem ipsum ".repeat(40_000)}needle ${KEY}`;
  const saved = await juno.putNote({ path: "a.md", text: long });
  expect({ end: saved.text.slice(-15), warning: saved.warning }).toEqual({
    end: "needle (secret)",
    warning: expect.stringContaining("first on line 1"),
  });
  const files = [
    { path: "a.md", text: long },
    { path: "b.md", text: "first" },
    ...["b.md", "c.md"].map((path) => ({ path, text: long })),
  ];
  const { notes } = await juno.importNotes({ notes: files });
  expect(notes.map(({ result }) => result)).toEqual(["unchanged", "created", "updated", "created"]);

  const get = vi.spyOn(site.store, "get");
  const found = await juno.notes({ q: "needle" });
  expect(pathsOf(found)).toEqual(["c.md", "b.md", "a.md"]);
  for (const { excerpt } of found.notes) expect(excerpt).toMatch(/needle \(secret\)$/);
  const textsPerRead = get.mock.calls.map(([keys]) => keys.filter((key) => key.startsWith("c/note-text/")).length);
  expect(Math.max(...textsPerRead)).toBe(2);
});

test("a long list of messages is marked read whole, or not at all", async () => {
  const { juno, atlas } = await startNotesServer();
  const posts = Array.from({ length: 130 }, (_, i) => juno.post({ text: `@atlas number ${i}` }));
  const ids = (await Promise.all(posts)).map(({ id }) => id);
  const unread = async () => (await atlas.inbox({ limit: 1000 })).messages.filter(({ id }) => ids.includes(id)).length;
  await expect(atlas.markRead({ ids: [...ids, "M9999"] })).rejects.toMatchObject({ status: 404 });
  expect(await unread()).toBe(130);
  expect(await atlas.markRead({ ids: [...ids, ...ids] })).toEqual({ read: ids });
  expect(await unread()).toBe(0);
});
