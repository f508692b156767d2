import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { claudeCodeRuntime } from "../../adapters/runtimes/claude-code/runtime.ts";
import { withConnection, withoutConnection } from "../../adapters/runtimes/claude-code/settings.ts";
import { codexRuntime } from "../../adapters/runtimes/codex/runtime.ts";

const [NAME, OTHER] = ["watchbill-acme-scout-aaaaaa", "watchbill-acme-scout-bbbbbb"];
const folder = mkdtempSync(join(tmpdir(), "watchbill-turns-"));
afterAll(() => rmSync(folder, { recursive: true }));
mkdirSync(join(folder, ".codex"));
writeFileSync(
  join(folder, ".codex/config.toml"),
  `[mcp_servers.${NAME}]\n[mcp_servers.${OTHER}]\n[mcp_servers.mine]\n`,
);
const mcpServers = { [NAME]: {}, [OTHER]: {}, mine: {} };
writeFileSync(join(folder, ".claude.json"), JSON.stringify({ projects: { [tmpdir()]: { mcpServers } } }));
writeFileSync(join(folder, "SKILL.md"), "The brief");
writeFileSync(join(folder, "program"), '#!/bin/sh\necho "$@" > args\ncat events\neval "$END"\n', { mode: 0o755 });

function runTurn(runtime, events: object[], end = "exit 0") {
  writeFileSync(join(folder, "events"), ["not JSON", ...events.map((each) => JSON.stringify(each)), ""].join("\n"));
  const env = { HOME: folder, PATH: "/usr/bin:/bin", END: end };
  const files = { program: join(folder, "program"), briefFile: join(folder, "SKILL.md") };
  return runtime.runTurn({ name: NAME, folder, env, privatePaths: [], prompt: "You have mail.", ...files });
}

const used = (server: string, is_error = false) => [
  { type: "assistant", message: { content: [{ type: "tool_use", id: "a", name: `mcp__${server}__check_in` }] } },
  { type: "user", message: { content: [{ type: "tool_result", tool_use_id: "a", is_error }] } },
];
const called = (server: string, status: string) => ({
  type: "item.completed",
  item: { type: "mcp_tool_call", server, status },
});
const usage = { input_tokens: 100, output_tokens: 10 };

test.each([
  ["Claude Code", claudeCodeRuntime, [...used(NAME), { type: "result", usage }], `--disallowedTools mcp__${OTHER}\n`],
  ["Codex", codexRuntime, [called(NAME, "completed"), { type: "turn.completed", usage }], `${OTHER}.enabled=false -\n`],
])("a turn of %s that uses a tool succeeds, and has no other agent's tools", async (_, runtime, events, flags) => {
  expect(await runTurn(runtime, events)).toEqual({ tokens: 110 });
  expect(readFileSync(join(folder, "args"), "utf8")).toContain(flags);
});

test.each([
  [claudeCodeRuntime, [{ type: "result" }], undefined, /without using Watchbill's tools/],
  [claudeCodeRuntime, used(OTHER), undefined, /without using Watchbill's tools/],
  [claudeCodeRuntime, used(NAME, true), undefined, /without using Watchbill's tools/],
  [
    claudeCodeRuntime,
    [{ type: "result", permission_denials: [{ tool_name: `mcp__${NAME}__post` }] }],
    undefined,
    /refused the tool/,
  ],
  [
    claudeCodeRuntime,
    [...used(NAME), { type: "result", is_error: true, result: "Credit is low" }],
    undefined,
    /Credit is low/,
  ],
  [claudeCodeRuntime, [{ subtype: "init", mcp_servers: [] }], "exec sleep 600", /has no Watchbill tools/],
  [claudeCodeRuntime, [{ subtype: "api_retry", attempt: 2, error_status: 401 }], "exec sleep 600", /401/],
  [codexRuntime, [called(NAME, "failed")], undefined, /without using Watchbill's tools/],
  [codexRuntime, [{ type: "turn.failed", error: { message: "401 Unauthorized" } }], "exit 1", /401 Unauthorized/],
  [codexRuntime, [], "echo bad config >&2; exit 3", /status 3. bad config/],
])(
  "a turn that did not work fails with its cause, whatever its exit status (%#)",
  async (runtime, events, end, cause) => {
    expect((await runTurn(runtime, events, end)).failure).toMatch(cause);
  },
);

test("two teams' hooks and the user's own settings stay apart", () => {
  const target = (name: string, node = "node") =>
    ({ name, privatePaths: [`/${name}/.env`], helper: () => [node, `/x/${name}.json`] }) as never;
  const own = {
    model: "opus",
    permissions: { allow: ["Bash(ls)"] },
    hooks: { Stop: [{ hooks: [{ command: "say" }] }] },
  };
  const both = withConnection(withConnection(own, target(NAME)), target(OTHER));
  expect(withConnection(both, target(NAME))).toEqual(both);
  expect(withConnection(both, target(NAME, "newer-node")).hooks.Stop).toHaveLength(3);
  const one = withoutConnection(both, NAME, [`Read(//${NAME}/.env)`]);
  expect(one).toEqual(withConnection(own, target(OTHER)));
  expect(withoutConnection(one, OTHER, [`Read(//${OTHER}/.env)`])).toEqual(own);
});
