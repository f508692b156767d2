import { describe, expect, test } from "vitest";
import { createParser } from "../../src/index.ts";
import { replay, sentView } from "../../src/replay/replay.ts";
import { readTranscript } from "../../src/replay/transcript.ts";
import { loadFragment, PAGES, readPage } from "./pages.ts";

const parse = createParser(["juno", "atlas", "vega", "scout"]);
const { team } = loadFragment("{ standups: false, agents: { juno: { owner: lead }, atlas: { owner: lead } } }");
const grammar = readPage("docs/grammar.md");

const rowsUnder = (title: string) => grammar.rows.filter(({ heading }) => heading === title).map(({ cells }) => cells);
const typesIn = (text: string) => parse(text).statements.map(({ type }) => type);
const keywordOf = (text: string) => /handoff|standup|sos|\w+(?=[:\]?]| -)/i.exec(text)[0].toLowerCase();
const variantsOf = (part: string) => rowsUnder("What is accepted").find(([name]) => name.text === part)[1].spans;

function play(lines, until?: number) {
  const sent = [];
  return { ...replay(team, lines, until, { send: (send) => sent.push(sentView(send)) }), sent };
}

describe("the README's chat", () => {
  const at = (time: string) => Date.parse(`2027-03-01T${time}:00Z`);
  const chat = readPage("README.md")
    .blocks("text")[0]
    .split(/^(?=\d\d:\d\d )/m)
    .map((post) => {
      const [, time, from, text, reaction] = /^(\S+) (\S+) +(.*?)(?: {2,}(\S+))?\n$/s.exec(post);
      return { at: at(time), from, text: text.replace(/\n +/g, from === "watchbill" ? " " : "\n"), reaction };
    });
  const said = chat.filter(({ from }) => from !== "watchbill");

  test("gives the reminder that it shows, word for word, and nothing else in words", () => {
    const { sent, tasks } = play(said, at("12:00"));
    const words = sent.filter(({ kind }) => kind !== "receipt" && kind !== "board");
    expect(words.map(({ at, text }) => ({ at: Date.parse(at), from: "watchbill", text }))).toEqual(
      chat.filter(({ from }) => from === "watchbill"),
    );
    expect(tasks).toMatchObject([{ id: "T1", status: "done", breached: false }]);
  });

  test("has a reaction on just the posts that show one", () => {
    const receipts = play(said).sent.filter(({ kind }) => kind === "receipt");
    expect(receipts.map(({ at }) => Date.parse(at) - team.rules.settle)).toEqual(
      said.filter(({ reaction }) => reaction).map(({ at }) => at),
    );
  });

  test("pages the owner at 10:01 if atlas stays silent", () => {
    const pages = play(said.slice(0, 1), at("12:00")).sent.filter(({ kind }) => kind === "page");
    expect(pages.map(({ at, to }) => [Date.parse(at), to])).toEqual([[at("10:01"), ["lead"]]]);
  });
});

test("the sample transcript finishes its task", () => {
  const lines = readTranscript(readPage("docs/cli.md").blocks("jsonl")[0], "sample", team);
  expect(play(lines).tasks).toMatchObject([{ title: "renew the cert", assignee: "atlas", status: "done" }]);
});

const handoffs = PAGES.flatMap(({ file, blocks }) =>
  blocks()
    .flatMap((block) => [...block.replaceAll("\\n", "\n").matchAll(/@(\w+) HANDOFF:\n *- Task: (.*)[^"]*/g)])
    .map(([text, to, subject]) => ({ file, text: text.replace(/\n(?! *- ).*/s, ""), to, subject })),
);

test.each(handoffs)("the handoff in $file offers $subject", ({ text, to, subject }) => {
  expect(parse(text).statements).toMatchObject([{ type: "handoff", to: [to], subject }]);
});

const tags = PAGES.flatMap(({ file, spans }) => {
  const ignored = file === grammar.file ? rowsUnder("What is ignored").flatMap(([, { spans }]) => spans) : [];
  return spans.filter((span) => /^\[[A-Z]+: /.test(span) && !ignored.includes(span)).map((tag) => ({ file, tag }));
});

test.each(tags)("$tag in $file is a statement", ({ tag }) => {
  expect(typesIn(tag)).toEqual([keywordOf(tag)]);
});

describe("the grammar's page", () => {
  test("reads its first block whole", () => {
    const fields = { context: "the old one is in a build log", deadline: "Friday 3pm", priority: "P2" };
    expect(parse(grammar.blocks("text")[0])).toMatchObject({ speaker: "juno", statements: [{ fields }], hints: [] });
  });

  test.each(rowsUnder("Blocks").map(([head, fields]) => [head.text, fields.text]))("%s takes %s", (head, labels) => {
    const value = (label: string) => ({ Priority: "P2", "Claw-bench": "pass" })[label] ?? `about ${label}`;
    const given = labels.split(", ").filter(Boolean);
    const { statements } = parse([head, ...given.map((label) => `- ${label}: ${value(label)}`)].join("\n"));
    expect(statements.map(({ type }) => type)).toEqual([keywordOf(head)]);
    const [{ subject, fields }] = statements;
    expect([subject, ...Object.values(fields)]).toEqual(expect.arrayContaining(given.map(value)));
  });

  test.each(variantsOf("Prefix"))("%s is a prefix", (prefix) => {
    expect(parse(`${prefix} [DONE: backup]`)).toMatchObject({ speaker: "juno", statements: [{ type: "done" }] });
  });

  test.each(variantsOf("Tags"))("%s is a tag", (tag) => {
    expect(parse(tag).statements).toMatchObject([{ type: "done", subject: "backup" }]);
  });

  const heads = ["Heads", "Addressees", "Announced"]
    .flatMap(variantsOf)
    .filter((span) => /handoff|standup|sos/i.test(span));
  test.each(heads)("%s opens a block", (head) => {
    const field = { handoff: "Task: fix DNS", standup: "Current: fix DNS", sos: "Issue: db down" }[keywordOf(head)];
    const to = ["atlas", "vega"].filter((name) => head.toLowerCase().includes(name));
    expect(parse(`${head}\n- ${field}`).statements).toMatchObject([{ type: keywordOf(head), to }]);
  });

  test.each(variantsOf("No brackets"))("%s needs no brackets", (head) => {
    expect(typesIn(`${head} keep SQLite`)).toEqual([keywordOf(head)]);
  });

  test.each(["Capitals", "A field as the head"].flatMap(variantsOf).filter((span) => !span.includes("HANDOFF")))(
    "%s is a statement",
    (text) => expect(typesIn(text)).toHaveLength(1),
  );

  const keywords = rowsUnder("Synonyms").flatMap(([keyword, others]) =>
    others.text.split(", ").map((other) => [other, keyword.text.toLowerCase()]),
  );
  test.each(keywords)("%s is read as %s", (other, type) => {
    expect(typesIn(`[${other}: backup]`)).toEqual([type]);
    expect(typesIn(`${other}: backup`)).toEqual([type]);
  });

  const synonyms = rowsUnder("Labels and values").flatMap(([field, others]) =>
    others.text.split(", ").map((other) => [other, field.text.split(", ")[0]]),
  );
  test.each(synonyms)("%s means %s", (other, field) => {
    const head = { Current: "STANDUP", "Claw-bench": "STANDUP", Issue: "SOS", "Action needed": "SOS" }[field];
    const value = { Priority: "high", "Claw-bench": "38/40" }[field] ?? "tomorrow";
    const read = (label: string) => parse(`[${head ?? "HANDOFF: fix DNS"}]\n- ${label}: ${value}`).statements;
    expect(read(other)).toHaveLength(1);
    expect(read(other)).toEqual(read(field));
  });

  const ignored = rowsUnder("What is ignored").flatMap(([kind, { spans }]) =>
    kind.text === "The referee's words" ? spans.map((mark) => `${mark} [DONE: backup]`) : spans,
  );
  test.each(ignored)("%s is ignored", (text) => {
    expect(typesIn(text)).toEqual([]);
  });

  test("gives examples of each kind of noise", () => {
    const kinds = rowsUnder("Mentions and noise").map(
      ([, { spans }]) => new Set(spans.map((text) => parse(text).noise)),
    );
    expect(kinds).toEqual(["ack", "silence", "error", "busy", "progress"].map((kind) => new Set([kind])));
  });

  test("reads its deadlines, on a Monday at 09:00", () => {
    const due = (written: string) => {
      const text = `@atlas HANDOFF: fix DNS\n- Deadline: ${written}`;
      return play([{ at: Date.parse("2027-03-01T09:00Z"), from: "juno", text }]).tasks[0].deadline?.slice(5, 16);
    };
    expect(rowsUnder("Deadlines").map(([{ spans }]) => spans.map(due))).toEqual([
      ["03-01T17:00", "03-01T17:00", "03-01T17:00"],
      ["03-02T00:00", "03-06T00:00", "03-06T00:00"],
      ["03-03T00:00", "03-02T14:00", "03-03T00:00"],
      ["03-01T09:45", "03-01T11:00"],
      [undefined, undefined],
    ]);
  });
});
