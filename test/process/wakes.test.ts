import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Deployment, tokenOf, until } from "./harness.ts";

/** atlas is woken by `script`, in which `$1` is the config's folder. */
async function siteWith(context, script, wake = {}) {
  const config = (folder) => ({
    standups: false,
    rules: { wakeCovers: "1s" },
    owners: { lead: { token: tokenOf("lead") } },
    agents: {
      juno: { owner: "lead", token: tokenOf("juno") },
      atlas: {
        owner: "lead",
        token: tokenOf("atlas"),
        wake: { type: "command", command: ["./ring.sh", folder], ...wake },
      },
    },
  });
  const deployment = await Deployment.create(context);
  deployment.configure(config(deployment.directory));
  writeFileSync(join(deployment.directory, ".env"), `LEAD_TOKEN=${tokenOf("lead")}\n`);
  writeFileSync(join(deployment.directory, "ring.sh"), `#!/bin/sh\n${script}\n`, { mode: 0o700 });
  return deployment;
}

/** The pipe ends only once the child that holds it has died. */
const STUBBORN = `trap '' TERM; (echo alive; touch "$1/started"; sleep 60; echo outlived) > "$1/pipe" & wait`;

test.concurrent.for([
  { end: "its timeout", wake: { timeoutSeconds: 1 }, signal: undefined },
  { end: "a clean stop", wake: {}, signal: "SIGTERM" },
  { end: "kill -9", wake: {}, signal: "SIGKILL" },
])("a command that ignores SIGTERM does not outlive $end, nor does its child", async ({ wake, signal }, context) => {
  const deployment = await siteWith(context, STUBBORN, { cwd: ".", ...wake });
  execFileSync("mkfifo", [join(deployment.directory, "pipe")]);
  const server = await deployment.start();
  const piped = readFile(join(deployment.directory, "pipe"), "utf8");
  await deployment.post("juno", "@atlas please look at the logs");
  await until(() => existsSync(join(deployment.directory, "started")));
  // An answer shows that the server has finished starting the command.
  await deployment.call("/readyz");
  if (signal) await server.kill(signal);
  expect(await piped).toBe("alive\n");
});

test.concurrent("a command runs away from .env, its failure is shown, and the agent hears of its mail", async (context) => {
  const script = `{ ls -A; env; } > "$1/seen"; rmdir "$PWD"; echo "no login for $ATLAS_TOKEN" >&2; exit 1`;
  const deployment = await siteWith(context, script, { perHour: 1, env: { ATLAS_TOKEN: tokenOf("atlas") } });
  await deployment.start();
  await deployment.post("juno", "@atlas please look at the logs");
  const call = async (as, path, body?) => (await deployment.call(`/v1/${path}`, { as, body })).body;
  const board = await until(async () => (await call("lead", "board")).text.match(/atlas's wake.*/)?.[0]);
  expect(board).toContain("./ring.sh exited with status 1. Its error output ended: “no login for (secret)”");
  const seen = readFileSync(join(deployment.directory, "seen"), "utf8");
  for (const hidden of [".env", deployment.directory, tokenOf("lead")]) expect(seen).not.toContain(hidden);

  const notes = [expect.stringContaining("You have 1 unread message (M1)")];
  expect(await until(async () => (await call("atlas", "heartbeat", {})).notes)).toEqual(notes);
  expect(await call("atlas", "messages", { text: "good morning" })).toMatchObject({ notes });
  await call("atlas", "inbox/read", { ids: ["M1"] });
  expect(await call("atlas", "messages", { text: "all read" })).toMatchObject({ notes: [] });
});
