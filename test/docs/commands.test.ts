import { readFileSync } from "node:fs";
import type { Command } from "commander";
import { expect, test } from "vitest";
import { isCommand } from "../../protocols/commands/execute.ts";
import { createProgram } from "../../src/cli/program.ts";
import { ROUTES } from "../../src/operations/routes.ts";
import { PAGES, readPage } from "./pages.ts";

const program = createProgram();
const below = (command: Command): Command[] => command.commands.flatMap((each) => [each, ...below(each)]);
const nameOf = (command: Command) =>
  `${command.parent === program ? "" : `${command.parent.name()} `}${command.name()}`;
const flagsOf = (command: Command) => command.options.map(({ long }) => long);
const flagsIn = (text: string) => text.match(/(?<![\w-])--[a-z][\w-]*/g) ?? [];
const GLOBAL = ["--help", ...flagsOf(program)];

/** What is wrong with the words that follow `watchbill`. */
function faultsOf(line: string) {
  let command = program;
  for (const word of line.split(/\s+/)) {
    if (command.commands.length === 0 || !/^[a-z]/.test(word)) break;
    command = command.commands.find((each) => each.name() === word);
    if (!command) return [`${line}: no command ${word}`];
  }
  const known = [...GLOBAL, ...flagsOf(command)];
  return flagsIn(line).flatMap((flag) => (known.includes(flag) ? [] : `${line}: no flag ${flag}`));
}

/** The words after `watchbill` in each command line that a page shows. */
function callsIn({ spans, blocks }) {
  const lines = [...blocks("sh"), ...blocks("crontab")].flatMap((block) => block.replaceAll("\\\n", "").split("\n"));
  const call = /(?:^|\* +|-u \w+ |exec \w+ )watchbill ([^#>&|]*)/;
  return [...spans, ...lines].flatMap((line) => call.exec(line.trim())?.[1] ?? []);
}

/** Each command of a page's tables, with the flags that its row names. */
function listedIn(file: string, headings: RegExp, prefix = "") {
  return readPage(file)
    .rows.filter(({ heading }) => headings.test(heading))
    .flatMap(({ cells: [names, job] }) => names.spans.map((name) => [prefix + name, ...flagsIn(job.text)].join(" ")));
}

const listed = [...listedIn("docs/cli.md", /./), ...listedIn("docs/notes.md", /^Commands$/, "notes ")];

test.each(PAGES)("the commands, flags and scripts that $file names exist", (page) => {
  expect(callsIn(page).flatMap(faultsOf)).toEqual([]);
  const { scripts } = JSON.parse(readFileSync("package.json", "utf8"));
  expect([...page.source.matchAll(/npm run ([\w:-]+)/g)].filter(([, name]) => !scripts[name])).toEqual([]);
  // That page's bare flags are the benchmark's.
  if (page.file === "docs/performance.md") return;
  const known = [...GLOBAL, ...below(program).flatMap(flagsOf)];
  const bare = page.spans.filter((span) => span.startsWith("--")).flatMap(flagsIn);
  expect(bare.filter((flag) => !known.includes(flag))).toEqual([]);
});

test("the tables of commands give each its own flags", () => {
  expect(listed.flatMap(faultsOf)).toEqual([]);
});

test.each(below(program).map((command) => [nameOf(command), command] as const))(
  "%s and its flags are documented",
  (name, command) => {
    expect(listed.filter((line) => `${line} `.startsWith(`${name} `))).not.toEqual([]);
    const pages = PAGES.filter(({ spans }) => spans.some((span) => span.split(" ").includes(command.name())));
    const named = ["--json", ...pages.flatMap(({ source }) => flagsIn(source))];
    expect(flagsOf(command).filter((flag) => !named.includes(flag))).toEqual([]);
  },
);

test("the docs name every route of the API, and no other", () => {
  const named = PAGES.flatMap(({ spans }) => spans)
    .flatMap((span) => /^[A-Z]+ \/v1\/[^?\s]+/.exec(span) ?? [])
    .map((call) => call.replace(/\/[A-Z]\w*/g, "/*"));
  const routes = Object.values(ROUTES).map((route) => route.join(" ").replace(/:\w+/g, "*"));
  expect(new Set(named)).toEqual(new Set([...routes, "GET /v1/messages/*/files/*"]));
});

test("the owners' commands exist", () => {
  const rows = readPage("docs/incidents.md").rows.filter(({ heading }) => heading === "Owners' commands");
  const commands = rows.flatMap(({ cells }) => cells[0].spans);
  expect(commands).toContain("/ack I1");
  expect(commands.filter((command) => !isCommand(command))).toEqual([]);
});
