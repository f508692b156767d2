import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { handoff, until } from "../process/harness.ts";
import { diligent } from "./connected.ts";
import { createHome } from "./home.ts";
import { startModel } from "./model.ts";
import { skipRuntimes } from "./programs.ts";

test.skipIf(skipRuntimes)("the README's commands have two agents work together", async (context) => {
  const [, block] = /## Two agents.*?```sh\n(.*?)\n```/s.exec(readFileSync("README.md", "utf8"));
  const [start, ...commands] = block.split("\n");
  expect(commands.length + 1).toBeLessThanOrEqual(5);
  const model = await startModel(context, (call) => {
    const post = call.tools.find(({ tool }) => tool.endsWith("__post"));
    if (post && call.latest.includes("Hand atlas"))
      return { call: { ...post, input: { text: handoff("atlas", "write a haiku") } } };
    return diligent(call);
  });
  const home = await createHome(context, model, ["claude", "codex"]);
  const launcher = `#!/bin/sh\nexec node '${resolve("dist/src/cli/main.js")}' "$@"\n`;
  writeFileSync(join(home.directory, "watchbill"), launcher, { mode: 0o755 });
  const options = { env: { PATH: `${home.directory}:${home.env.PATH}` } };

  const server = home.spawn("sh", ["-c", start], options);
  await until(() => server.stdout.includes("Wrote ./watchbill.yaml") || server.child.exitCode !== null);
  expect(server.child.exitCode, server.stderr).toBeNull();
  const run = await home.run("sh", ["-exc", commands.join("\n")], options);
  console.log(run.stdout);
  expect(run).toMatchObject({ code: 0 });
  const tasks = async () => JSON.parse((await home.run("sh", ["-c", "watchbill tasks --json"], options)).stdout).tasks;
  await until(async () => (await tasks())[2]?.status === "done");
  expect((await tasks())[2]).toMatchObject({ title: "write a haiku", from: "juno", assignee: "atlas" });
  await until(() => model.calls.some(({ latest }) => /peer atlas.*DONE: T3/.test(latest)));
});
