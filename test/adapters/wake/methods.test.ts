import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { claudeRoutine } from "../../../adapters/wake/claude-routine/method.ts";
import { command } from "../../../adapters/wake/command/method.ts";
import { openclaw } from "../../../adapters/wake/openclaw/method.ts";
import { webhook } from "../../../adapters/wake/webhook/method.ts";
import { expectSigned, httpContract, receiver, SECRET } from "../http/contract.ts";

const RING = { team: "acme", agent: "atlas", about: ["M4", "T2"], urgent: false, text: "Read your mail: M4, T2." };

async function ring(method, settings, changes = {}, directory = tmpdir()) {
  const sender = await method.load(method.settings.parse(settings), directory, () => new AbortController().signal);
  return sender.send({ ...RING, ...changes }, { key: "key-1" });
}

describe.each([
  ["webhook", webhook, (url) => ({ url, secret: SECRET })],
  ["openclaw", openclaw, (url) => ({ url, token: "hooks-token" })],
  ["claude-routine", claudeRoutine, (url) => ({ url, token: "routine-token" })],
])("%s keeps the contract", (_name, method, settingsAt) => {
  httpContract(method, settingsAt, (settings) => ring(method, settings));
});

it("signs a webhook ring, under the delivery's id", async () => {
  const { url, requests } = await receiver();
  await ring(webhook, { url: `${url}/ring?agent=atlas`, secret: SECRET });
  expect(requests).toMatchObject([
    { path: "/ring?agent=atlas", headers: { "webhook-id": "key-1" }, json: { type: "wake", data: RING } },
  ]);
  expectSigned(requests[0]);
});

describe("openclaw", () => {
  it.each([
    ["", "/hooks/wake"],
    ["/hooks/", "/hooks/wake"],
    ["/hooks/wake", "/hooks/wake"],
    ["/custom", "/custom/wake"],
  ])("finds the wake hook from %j", async (typed, path) => {
    const { url, requests } = await receiver();
    await ring(openclaw, { url: url + typed, token: "t0k" });
    expect(requests).toMatchObject([{ path, headers: { authorization: "Bearer t0k" } }]);
    expect(requests[0].json).toEqual({ text: RING.text, mode: "now" });
  });

  it("waits for the next heartbeat only when the ring is not urgent", async () => {
    const { url, requests } = await receiver();
    for (const urgent of [false, true]) await ring(openclaw, { url, token: "t", mode: "next-heartbeat" }, { urgent });
    expect(requests.map(({ json }) => json.mode)).toEqual(["next-heartbeat", "now"]);
  });

  it("gives the agent hook an idempotency key, and keeps its run out of the chat", async () => {
    const { url, requests } = await receiver();
    await ring(openclaw, { url: `${url}/hooks/agent`, token: "t", agentId: "ops" });
    expect(requests).toMatchObject([
      { headers: { "idempotency-key": "key-1" }, json: { message: RING.text, agentId: "ops", deliver: false } },
    ]);
  });

  it("with sessionKey, continues that session", async () => {
    const { url, requests } = await receiver();
    await ring(openclaw, { url, token: "t", sessionKey: "hook:a" });
    expect(requests).toMatchObject([
      { path: "/hooks/agent", json: { sessionKey: "hook:a", sessionMode: "persistent" } },
    ]);
  });

  it("with waitForRun, fails if the run fails, and tries again under a key that starts a new run", async () => {
    const { url, requests, answerNext } = await receiver();
    const ended = (status) => ({ status: 200, body: JSON.stringify({ ok: true, completion: { status } }) });
    answerNext(ended("error"), "drop", ended("ok"), { status: 200, body: '{"ok":true}' });
    const settings = openclaw.settings.parse({ url, token: "t", waitForRun: true });
    const sender = await openclaw.load(settings, tmpdir(), () => new AbortController().signal);
    const send = () => sender.send(RING, { key: "key-1" });
    expect(await send()).toMatchObject({ ok: false, kind: "retry", reason: expect.stringContaining("run failed") });
    expect(await send()).toMatchObject({ ok: false, kind: "unknown" });
    expect(await send()).toEqual({ ok: true });
    expect(await send()).toMatchObject({ ok: false, kind: "permanent", reason: expect.stringContaining("Update it") });
    expect(requests[0]).toMatchObject({ path: "/hooks/agent", json: { waitForCompletion: true } });
    const [failed, dropped, repeated] = requests.map(({ headers }) => headers["idempotency-key"]);
    expect(dropped).not.toBe(failed);
    expect(repeated).toBe(dropped);
  });
});

it("fires a routine with the headers that it requires", async () => {
  const { url, requests } = await receiver();
  const path = "/v1/claude_code/routines/trig_1/fire";
  await ring(claudeRoutine, { url: url + path, token: "t0k" });
  const headers = {
    authorization: "Bearer t0k",
    "anthropic-version": "2023-06-01",
    "anthropic-beta": "experimental-cc-routine-2026-04-01",
  };
  expect(requests).toMatchObject([{ path, headers, json: { text: RING.text } }]);
});

describe("command", () => {
  let folder = "";
  beforeEach(() => {
    folder = realpathSync(mkdtempSync(join(tmpdir(), "watchbill-wake-")));
  });
  afterEach(() => {
    vi.unstubAllEnvs();
    rmSync(folder, { recursive: true });
  });
  const script = (body, settings = {}, ...words) => {
    writeFileSync(join(folder, "ring.sh"), `#!/bin/sh\n${body}\n`, { mode: 0o700 });
    return ring(command, { command: ["./ring.sh", ...words], cwd: ".", ...settings }, {}, folder);
  };
  const written = (name) => readFileSync(join(folder, name), "utf8").trim().split("\n");

  it("runs in its `cwd`, with arguments that no shell has read", async () => {
    expect(await script('printf "%s\\n" "$@" > out', {}, "$(touch made); a b", "*", 5)).toEqual({ ok: true });
    expect(written("out")).toEqual(["$(touch made); a b", "*", "5"]);
    expect(existsSync(join(folder, "made"))).toBe(false);
  });

  it("gets the ring and its own variables, and none of the referee's", async () => {
    vi.stubEnv("LC_TOKEN", "the referee's secret");
    vi.stubEnv("ANY_NAME", "the referee's secret");
    vi.stubEnv("WATCHBILL_TOKEN", "the referee's secret");
    await script("env > out", { env: { MODEL: "small" } });
    expect(written("out")).toEqual(
      expect.arrayContaining([
        "WATCHBILL_TEAM=acme",
        "WATCHBILL_AGENT=atlas",
        "WATCHBILL_ABOUT=M4 T2",
        "WATCHBILL_URGENT=0",
        `WATCHBILL_TEXT=${RING.text}`,
        "WATCHBILL_WAKE_ID=key-1",
        "MODEL=small",
        `PATH=${process.env.PATH}`,
      ]),
    );
    expect(written("out").join()).not.toContain("the referee's secret");
  });

  it("counts only the variables that are named like secrets as secrets", () => {
    const settings = command.settings.parse({ command: ["x"], env: { MODEL: "small", API_KEY: "k" } });
    expect(command.secrets(settings)).toEqual(["k"]);
  });

  it("tells a failure from a death, and from a program that cannot start", async () => {
    expect(await script("exit 3")).toMatchObject({ kind: "retry", reason: expect.stringContaining("status 3") });
    expect(await script("kill -9 $$")).toMatchObject({ kind: "unknown" });
    expect(await ring(command, { command: ["./absent"] }, {}, folder)).toMatchObject({ kind: "permanent" });
    expect(await script("true", {}, "a\0b")).toMatchObject({ kind: "permanent" });
  });

  it("kills a command that overruns, with its children", async () => {
    execFileSync("mkfifo", [join(folder, "pipe")]);
    // The pipe ends only once the child that holds it has died.
    const piped = readFile(join(folder, "pipe"), "utf8");
    const outcome = await script("(echo started; sleep 60) > pipe & wait", { timeoutSeconds: 1 });
    expect(outcome).toMatchObject({ kind: "unknown", reason: expect.stringContaining("timeoutSeconds") });
    expect(await piped).toBe("started\n");
  });

  it("has no time limit by default", () => {
    expect(command.settings.parse({ command: ["x"] }).timeoutSeconds).toBeUndefined();
  });

  it("gives the end of a long error output without colours, though a child keeps it open", async () => {
    const outcome = await script("seq 20000 >&2; printf '\\033[31mno login\\033[0m' >&2; sleep 2 & exit 1");
    expect(outcome.output).toMatch(/\n20000\nno login$/);
    expect(outcome.output.length).toBeLessThan(20_000);
  });

  it("refuses a command line, and shows the list to write", () => {
    expect(command.settings.safeParse({ command: "./ring.sh atlas" }).error.issues[0].message).toContain("list");
    expect(command.settings.safeParse({ command: [] }).success).toBe(false);
  });
});
