import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Deployment, tokenOf } from "./harness.ts";

test("the notes commands work a queue, and export reads the store with or without a server", async (context) => {
  const deployment = await Deployment.create(context, {
    owners: { lead: {} },
    agents: { juno: { owner: "lead", token: tokenOf("juno") } },
  });
  const server = await deployment.start();
  const cli = async (line) => {
    const run = deployment.spawn(line.split(" "), { WATCHBILL_URL: deployment.url, WATCHBILL_TOKEN: tokenOf("juno") });
    return `${await run.exited} ${run.stdout}${run.stderr}`;
  };
  const all = (...lines) => Promise.all(lines.map(cli));
  expect(await cli("notes put jobs/a.md scan it --state ready --create")).toBe("0 jobs/a.md: version 1, ready.\n");
  expect(await cli("notes claim jobs/")).toMatch(/^0 .*claimed by juno until .*\n {2}\| scan it\n$/);
  expect(
    await all("notes claim jobs/", "notes put jobs/a.md x --if-match 7", "notes get jobs/a.md", "notes search scan"),
  ).toEqual([
    expect.stringMatching(/^1 watchbill: No item is ready/),
    expect.stringMatching(/^2 watchbill: .* is at version 1/),
    "0 scan it",
    "0 jobs/a.md\n  | scan it\n",
  ]);
  await all("notes done jobs/a.md", "notes export files", "export --out live --format csv");
  expect(await all("notes import files --folder copy", "notes list jobs", "notes history jobs/a.md")).toEqual([
    "0 1 created, 0 updated, 0 unchanged, 0 left out.\n",
    expect.stringMatching(/\njobs\/a.md +1 +juno .* done by juno\n$/),
    expect.stringMatching(/\n1 +juno .* 7\n$/),
  ]);
  expect(readFileSync(join(deployment.directory, "live/agent_knowledge.csv"), "utf8")).toContain(
    '"jobs/a.md","scan it",1,',
  );
  await server.kill();
  expect(await all("export", "export --out watchbill.yaml")).toEqual([
    expect.stringMatching(/\n2 +watchbill-export\/agent_knowledge.jsonl\n/),
    expect.stringMatching(/^2 watchbill: Cannot write in watchbill.yaml/),
  ]);
});
