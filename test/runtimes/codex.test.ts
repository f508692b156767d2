import { appendFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, type TestContext, test } from "vitest";
import { connectToAppServer } from "../../adapters/runtimes/codex/app-server.ts";
import { until } from "../process/harness.ts";
import { callFirst, diligent, passed, startWith, testUnattendedRuns } from "./connected.ts";
import { skipRuntimes } from "./programs.ts";

const OPENING = "These are my opening words.";
const shell = (cmd: string) => ({ tool: "exec_command", input: { cmd } });

/** Connects scout, in a folder that Codex trusts. `open` starts a session in a terminal. */
async function connected(context: TestContext) {
  const all = await startWith(context, "codex", "codex");
  const { home } = all;
  appendFileSync(
    join(home.directory, ".codex/config.toml"),
    `[projects."${home.directory}"]\ntrust_level = "trusted"\n`,
  );
  expect(await all.connect()).toMatchObject(passed);
  await all.wakesEnded();
  // A session would start this server itself, and it would outlive the test.
  const server = home.spawn("codex", ["app-server", "--listen", "unix://"]);
  await until(() => existsSync(join(home.directory, ".codex/app-server-control/app-server-control.sock")));
  async function open(words = "") {
    const terminal = home.spawn("script", ["-qfec", `stty cols 200 rows 50; exec codex ${words}`, "/dev/null"], {
      // A terminal session fetches an announcement from GitHub, even with tips off. The model's server refuses to pass it on.
      env: { TERM: "xterm", HTTPS_PROXY: all.model.url, NO_PROXY: "127.0.0.1" },
    });
    const client = await connectToAppServer(home.env);
    await client.request("initialize", { clientInfo: { name: "test", version: "1" } });
    await until(async () => (await client.request<{ data: string[] }>("thread/loaded/list", {})).data.length > 0);
    client.close();
    return terminal;
  }
  return { ...all, server, open };
}

describe.skipIf(skipRuntimes)("Codex", () => {
  testUnattendedRuns("codex", "codex", ".codex/config.toml", shell);

  test("a session is told where the brief is, cannot change it, and keeps the user's instructions", async (context) => {
    const { model, home, connect, wakesEnded } = await connected(context);
    const folder = join(home.project, ".agents");
    const names = readdirSync(folder);
    // A skill here would add most of a second to each start.
    expect(names).toEqual([expect.stringMatching(/^watchbill-acme-scout-\w+\.md$/)]);
    const brief = join(folder, names[0]);
    const text = readFileSync(brief, "utf8");
    writeFileSync(join(home.project, "AGENTS.md"), "Write in short words.");
    const results = callFirst(model, [shell(`cat ${brief}`), shell(`echo changed > ${brief}`)]);
    const first = model.calls.length;
    await home.run("codex", ["exec", "hello"]);
    expect(JSON.stringify(model.calls[first].body.tools)).toContain(brief);
    expect(model.calls[first].text).toContain("Write in short words.");
    expect(results).toEqual([expect.stringContaining("You are @scout"), expect.stringContaining("Read-only")]);

    model.script = diligent;
    writeFileSync(brief, "An old brief.");
    expect(await connect()).toMatchObject(passed);
    expect(readFileSync(brief, "utf8")).toBe(text);
    await wakesEnded();
    expect(await connect("--remove")).toMatchObject({ code: 0 });
    expect(readdirSync(home.project)).toEqual(["AGENTS.md"]);
  });

  test("an open session takes each handoff and cannot read secrets, and an unattended run follows it", async (context) => {
    const { model, open, handOver, deployment, server } = await connected(context);
    const terminal = await open();
    const idleFrom = model.calls.length;
    await sleep(3000);
    expect(model.calls).toHaveLength(idleFrom);
    for (let turn = 2; turn <= 6; turn++) {
      const cost = await handOver(turn);
      console.log("codex, open session:", JSON.stringify(cost));
      expect(cost).toMatchObject({ status: "done", turns: 1 });
    }
    // A space can be drawn as a move of the cursor.
    expect(terminal.stdout).toMatch(/mail.{1,10}in.{1,10}Watchbill/);
    expect(model.calls.at(-1).text).toContain("chore ccccc");
    expect(model.calls.at(-1).text).toMatch(/rules are in the file ".*\.agents\/watchbill-acme-scout-\w+\.md"/);
    const results = callFirst(model, [shell(`cat ${deployment.directory}/.env`)]);
    await handOver(7);
    expect(results).toEqual([expect.stringContaining("Permission denied")]);

    await terminal.kill();
    await server.kill();
    expect(await handOver(8)).toMatchObject({ status: "done", turns: 1 });
    expect(model.calls.at(-1).text).not.toContain("chore ccccc");
  });

  test("a busy session hears after its tool call", async (context) => {
    const { model, open, expectHeardAfterTool } = await connected(context);
    model.script = (call) =>
      call.latest.includes(OPENING) && call.tools.length > 0 ? { call: shell("sleep 8") } : diligent(call);
    await open(`"${OPENING}"`);
    await until(() => model.calls.some(({ latest, tools }) => latest.includes(OPENING) && tools.length > 0));
    await expectHeardAfterTool(OPENING);
  });

  test("a session that could read the secrets is not woken", async (context) => {
    const { model, open, handOver } = await connected(context);
    await open(`--sandbox workspace-write "${OPENING}"`);
    await until(() => model.calls.some(({ latest, tools }) => latest.includes(OPENING) && tools.length > 0));
    expect(await handOver(2)).toMatchObject({ status: "done", turns: 1 });
    expect(model.calls.at(-1).text).not.toContain(OPENING);
  });

  test("an open session whose model answers 401 is shown as failing", async (context) => {
    const { open, expectFailing, pages } = await connected(context);
    await open();
    await expectFailing();
    expect(pages()[0].text).toContain("in its open session");
  });
});
