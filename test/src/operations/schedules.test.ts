import { expect, test } from "vitest";
import { rosterLines } from "../../../src/mcp/format-results.ts";
import { startTestServer, tokenOf } from "../server/test-server.ts";

test("an owner gives /cover and /task through the API, and every member can see cover and routines", async () => {
  const { lead, atlas } = await startTestServer({
    owners: { lead: { token: tokenOf("lead") }, mara: { token: tokenOf("mara") } },
    routines: { Backups: { cron: "0 9 29 2 *", to: "atlas", task: "check the backup" } },
  });
  await lead.command({ command: "/cover mara 7d" });
  expect(await lead.command({ command: "/task atlas P2 restart the gateway" })).toEqual({
    text: "T1 is with atlas, as P2.",
  });
  expect((await atlas.inbox()).messages).toMatchObject([{ text: expect.stringContaining("restart the gateway") }]);
  const roster = await atlas.roster();
  expect(roster).toMatchObject({
    covers: [{ owner: "lead", colleague: "mara" }],
    routines: [{ name: "backups", from: "lead", priority: "P3", nextAt: expect.stringContaining("-02-29T09:00") }],
  });
  expect(rosterLines(roster).join("\n")).toMatch(/mara covers for lead until .*\nRoutine backups for atlas/);
});
