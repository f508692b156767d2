import { execSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { TEAM } from "./cluster.ts";
import { Deployment, tokenOf, until } from "./harness.ts";

test("the documented Docker reload signals from inside the container, and reloads", async (context) => {
  const page = readFileSync(new URL("../../docs/operations.md", import.meta.url), "utf8");
  // Docker takes any signal from `docker kill` as a manual stop, which turns `unless-stopped` off.
  expect(page).not.toMatch(/^docker (compose )?kill/m);
  const [, inside] = /^docker exec watchbill (.*HUP.*)$/m.exec(page);

  const deployment = await Deployment.create(context, TEAM);
  const server = await deployment.start();
  deployment.configure({ ...TEAM, agents: { ...TEAM.agents, nova: { owner: "lead", token: tokenOf("nova") } } });
  // In the container the server is process 1.
  const command = inside.replace(/\b1\b/, server.pid);
  expect(command).toContain(`-HUP ${server.pid}`);
  execSync(command);
  await until(async () => (await deployment.call("/v1/whoami", { as: "nova" })).status === 200);
});
