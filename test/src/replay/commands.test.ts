import { execFile } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, type TestContext, test } from "vitest";
import { configWith, handoff } from "../../scenarios/scenario.ts";

const CLI = fileURLToPath(new URL("../../../dist/src/cli/main.js", import.meta.url));
const jsonl = (...rows: object[]) => rows.map((row) => JSON.stringify(row)).join("\n");
const DAY = jsonl({ at: "2027-06-07T09:01:00Z", from: "kit", text: handoff("moss", "vacuum") });

/** Runs the built command in a folder with a config, whose one variable is unset, and with `input` as stdin and a file. */
async function watchbill({ onTestFinished }: TestContext, args: string, input = "") {
  const cwd = mkdtempSync(join(tmpdir(), "watchbill-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  writeFileSync(join(cwd, "watchbill.yaml"), JSON.stringify(configWith({ kit: { token: `\${UNSET}` } })));
  writeFileSync(join(cwd, "day.jsonl"), input);
  return new Promise<{ code: unknown; stdout: string; stderr: string; files: string[] }>((resolve) => {
    const child = execFile(process.execPath, [CLI, ...args.split(" ")], { cwd, env: {} }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr, files: readdirSync(cwd).sort() }),
    );
    child.stdin?.end(args.startsWith("parse") ? input : undefined);
  });
}

describe.concurrent("the built command", () => {
  test("parse --jsonl prints a result a line", async (context) => {
    const { stdout } = await watchbill(
      context,
      "parse --jsonl",
      jsonl({ text: `[WREN]: ${handoff("kitty", "crawl")}` }, { text: "[DONE: crawl" }),
    );
    context
      .expect(
        stdout
          .trim()
          .split("\n")
          .map((line) => JSON.parse(line)),
      )
      .toMatchObject([
        {
          speaker: "wren",
          statements: [{ type: "handoff", to: ["kit"], subject: "crawl", fields: { priority: "P2" } }],
          hints: [],
        },
        { statements: [], hints: [context.expect.any(String)] },
      ]);
  });

  test("parse says in words what one message means", async (context) => {
    context
      .expect((await watchbill(context, "parse", handoff("moss", "vacuum"))).stdout)
      .toBe("handoff to moss: vacuum\n  priority: P2\n");
  });

  test("replay --json needs no secret and leaves no store", async (context) => {
    const { stdout, files } = await watchbill(context, "replay day.jsonl --until 2027-06-07T11:00:00Z --json", DAY);
    const { sent, ...end } = JSON.parse(stdout);
    context.expect(end).toMatchObject({
      tasks: [{ id: "T1", assignee: "moss", respondBy: "2027-06-07T10:01:00.000Z", deadline: null, breached: true }],
      incidents: [{ id: "I1", kind: "breach", status: "open" }],
      agents: [{ handle: "kit", state: "up", missedStandups: 0 }, {}, {}],
    });
    context
      .expect(sent.filter(({ kind }) => kind === "page"))
      .toMatchObject([{ at: "2027-06-07T10:01:00.000Z", to: ["bob"], about: ["I1", "T1"] }]);
    context.expect(files).toEqual(["day.jsonl", "watchbill.yaml"]);
  });

  test("replay names each sender that is not on the roster, with the nearest handle, and still runs", async (context) => {
    const lines = ["passer-by", "mos", "mos", "kitty", "Moss"].map((from) => ({
      at: "2027-06-07T09:02:00Z",
      from,
      text: "hi",
    }));
    const { code, stdout, stderr } = await watchbill(context, "replay day.jsonl --json", `${DAY}\n${jsonl(...lines)}`);
    context.expect({ code, tasks: JSON.parse(stdout).tasks.length, warnings: stderr.trim().split("\n") }).toEqual({
      code: 0,
      tasks: 1,
      warnings: [
        context.expect.stringMatching(/day\.jsonl: "from" names "mos".* 2 lines .*Did you mean "moss"\?$/),
        context.expect.stringMatching(/"kitty".*Did you mean "kit"\?$/),
        context.expect.stringMatching(/"passer-by".*stranger's.*nobody\.$/),
      ],
    });
  });

  test.for([
    ["replay day.jsonl --json", /day\.jsonl:2: this line is not JSON/],
    ["replay day.jsonl --until noon", /--until must be an ISO 8601 time/],
    ["replay night.jsonl", /night\.jsonl: there is no such transcript/],
  ] as const)("%s gives one line that names the cause, and quotes nothing", async ([args, cause], context) => {
    const { code, stdout, stderr } = await watchbill(context, args, `${DAY}\n{password: hunter2}`);
    context.expect(code).toEqual(2);
    context.expect(stdout).toEqual("");
    context.expect(stderr.trim().split("\n")).toEqual([context.expect.stringMatching(cause)]);
    context.expect(stderr).not.toContain("hunter2");
  });

  test("demo tells a whole day in two screenfuls", async (context) => {
    const { stdout } = await watchbill(context, "demo");
    context.expect(stdout).toMatch(/has not answered T2.*Contested claim.*is parked.*Ruling R1.*SOS from atlas/s);
    context.expect(stdout).toContain("I1 breach resolved, I2 escalation resolved, I3 sos resolved");
    context.expect(stdout.split("\n").length).toBeLessThan(80);
  });
});
