import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { exportTables } from "../../../src/maintenance/export.ts";
import { EXPORT_FORMATS } from "../../../src/maintenance/export-formats.ts";
import { startNotesServer } from "../notes/notes-server.ts";

function output() {
  const out = mkdtempSync(join(tmpdir(), "watchbill-"));
  onTestFinished(() => rmSync(out, { recursive: true }));
  const read = (name) => readFileSync(join(out, name), "utf8");
  return {
    out,
    read,
    rows: (table) =>
      read(`${table}.jsonl`)
        .trimEnd()
        .split("\n")
        .map((line) => JSON.parse(line)),
  };
}

test("every table holds its open and closed records, in order, in private files", async () => {
  const { site, juno, atlas } = await startNotesServer();
  for (const title of ["renew the cert", "rotate logs", "plan a launch"])
    await juno.post({ text: `@atlas HANDOFF:\n- Task: ${title}` });
  await atlas.post({ text: "[DONE: T2] half \ud83d pair 😀" });
  await atlas.heartbeat({ current: "certs", check: "pass" });
  await Promise.all(Array.from({ length: 10 }, (_, i) => juno.post({ text: `talk ${i}` })));
  for (const half of ["a", "b"])
    await juno.importNotes({
      notes: Array.from({ length: 300 }, (_, i) => ({ path: `${half}/${i}.md`, text: "nul \0" })),
    });
  const { out, read, rows } = output();
  const results = await exportTables(site.store, out, "jsonl");
  expect(results.map((result) => result.rows)).toEqual(results.map(({ table }) => rows(table).length));
  expect(rows("agent_tasks").map(({ id, status }) => `${id} ${status}`)).toEqual([
    "T1 offered",
    "T2 done",
    "T3 offered",
  ]);
  expect(rows("agent_standups")).toMatchObject([
    { agent: "atlas", check_result: "pass", blocked_by: null, missed: false },
  ]);
  expect(rows("agent_messages")[0]).toMatchObject({ id: "M1", recipients: ["atlas"], about: ["T1"] });
  expect(rows("agent_messages").find(({ sender }) => sender === "atlas").text).toContain("half \ufffd pair 😀");
  expect(new Set(rows("agent_knowledge").map(({ path }) => path)).size).toBe(600);
  expect(rows("agent_knowledge")[0]).toMatchObject({ text: "nul \ufffd", author: "juno", version: 1 });
  expect(readdirSync(out).map((name) => statSync(join(out, name)).mode & 0o777)).toEqual(Array(5).fill(0o600));

  await exportTables(site.store, out, "csv");
  for (const { table } of results) {
    const declared = read("schema.sql")
      .split(`${table} (`)[1]
      .split(";")[0]
      .match(/(?<=^ {2})\w+/gm);
    expect(Object.keys(rows(table)[0])).toEqual(declared);
    expect(read(`${table}.csv`).split("\n")[0]).toBe(declared.join());
  }
});

test("an export that fails leaves the earlier one whole", async () => {
  const { site, juno } = await startNotesServer();
  const { out, read } = output();
  await exportTables(site.store, out, "jsonl");
  await juno.post({ text: "@atlas HANDOFF:\n- Task: renew the cert" });
  const range = (asked) =>
    asked.prefix.includes("message") ? Promise.reject(new Error("gone")) : site.store.range(asked);
  await expect(exportTables({ range, get: (keys) => site.store.get(keys) }, out, "jsonl")).rejects.toThrow("gone");
  expect(readdirSync(out).length).toEqual(5);
  expect(read("agent_tasks.jsonl")).toEqual("");
});

test.each([
  [null, ""],
  ["", '""'],
  [false, "false"],
  [[], '"{}"'],
  [['a"b', "c\\,d", "NULL"], String.raw`"{""a\""b"",""c\\,d"",""NULL""}"`],
  ["a\n\\.\n\\.\r\nb", '"a\n\\. \n\\. \r\nb"'],
  [" \n=1", `"' \n'=1"`],
  ["a; b\tc\nd", '"a; b\tc\nd"'],
  [["a;=1"], `"{""a;'=1""}"`],
  ["it's 1+1", `"it's 1+1"`],
  ...["=1+1", "+1", "- item", "@SUM(A1)", "\tx", "\rx", "＝1", "'=1"].map((text) => [text, `"'${text}"`]),
])("the CSV cell for %j", (value, cell) => {
  expect(EXPORT_FORMATS.csv.lines([{ id: 1, value }])).toBe(`1,${cell}\n`);
});

test("no cell is a formula, wherever a spreadsheet splits the line", () => {
  const text = fc.string({ unit: fc.constantFrom(..."a1;\t\r\n '\"=+-@＝") });
  const property = fc.property(text, fc.constantFrom(";", "\t"), (value, separator) => {
    const cells = EXPORT_FORMATS.csv.lines([{ id: "M1", value }]).split(new RegExp(`[${separator}\r\n]`));
    expect(cells.filter((cell) => /^[ "]*[=+\-@＝]/.test(cell))).toEqual([]);
  });
  fc.assert(property, { seed: 14, numRuns: 2000 });
});
