import { exec } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { test } from "vitest";
import { freePort } from "../fakes/free-port.ts";
import { Deployment, handoff, tokenOf, until } from "./harness.ts";

const agent = (handle) => ({ [handle]: { owner: "lead", token: tokenOf(handle) } });
const TEAM = {
  rooms: { work: {} },
  owners: { lead: { token: tokenOf("lead") } },
  agents: { ...agent("juno"), ...agent("atlas") },
};

test.concurrent("a second process on the store is refused in one line, and SIGTERM stops the first cleanly", async (context) => {
  const { expect } = context;
  const deployment = await Deployment.create(context, TEAM);
  const first = await deployment.start();
  deployment.configure({ ...TEAM, http: { port: await freePort() } });
  const second = deployment.spawn(["run"]);
  expect(await second.exited).toBe(2);
  expect(second.stderr).toMatch(/^watchbill: .*watchbill\.db.*\n$/);

  const poll = deployment.call("/v1/inbox?wait=30", { as: "juno" });
  expect((await deployment.post("juno", handoff("atlas", "renew the cert"))).status).toBeLessThan(300);
  expect(await first.kill("SIGTERM")).toBe(0);
  expect((await poll).body.messages).toEqual([]);
});

test.concurrent("SIGHUP takes a good config, and refuses a bad one in one line", async (context) => {
  const { expect } = context;
  const deployment = await Deployment.create(context, TEAM);
  const server = await deployment.start();
  await deployment.post("juno", handoff("atlas", "renew the cert"));
  deployment.configure({ ...TEAM, agents: { ...agent("juno"), ...agent("vega") } });
  server.signal("SIGHUP");
  await until(async () => (await deployment.post("vega", "hello juno")).status < 300);
  expect((await deployment.post("atlas", "still here?")).status).toBe(401);
  expect(await deployment.list("tasks")).toMatchObject([{ title: "renew the cert" }]);

  writeFileSync(join(deployment.directory, "watchbill.yaml"), "team: [unclosed");
  server.signal("SIGHUP");
  const refusal = await until(() => server.stderr.split("\n").find((line) => line.includes("Refused")));
  expect(JSON.parse(refusal).cause).toContain("watchbill.yaml:1");
  expect((await deployment.post("vega", "hello again juno")).status).toBeLessThan(300);
});

test.concurrent("with no config it says so, and with --starter it writes one and prints commands that work", async (context) => {
  const { expect } = context;
  const deployment = await Deployment.create(context);
  const bare = deployment.spawn(["run"]);
  expect(await bare.exited).toBe(2);
  expect(bare.stderr).toMatch(/^watchbill: .*no such config file.*\n$/);

  const server = deployment.spawn(["run", "--starter"]);
  await until(() => !server.running || server.stdout.includes("/v1/tasks"));
  if (server.stderr.includes("is in use")) context.skip("The starter config's port is taken on this machine.");
  const commands = server.stdout.match(/curl .*/g);
  const { stdout } = await promisify(exec)(commands.join(" >/dev/null && "), { env: { PATH: process.env.PATH } });
  expect(JSON.parse(stdout).tasks).toMatchObject([{ id: "T1", from: "juno", assignee: "atlas", status: "offered" }]);
});
