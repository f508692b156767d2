import { expect, onTestFinished, test, vi } from "vitest";
import { ENTRIES_PER_BLOCK, recordActivity } from "../../../protocols/statistics/activity.ts";
import { SignInServer } from "../server/sign-in-server.ts";

async function start() {
  const server = new SignInServer();
  await server.start({});
  onTestFinished(() => server.stop());
  return server;
}

test("the agenda finds the most urgent among more tasks than one step looks at", async () => {
  const server = await start();
  await server.as("juno").post({ text: "@atlas HANDOFF:\n- Task: paint the hall\n- Priority: P4" });
  await server.engine.decide(({ records }) => {
    const task = records.tasks.getOpen("T1");
    for (let n = 2; n <= 2100; n++)
      records.tasks.put({ ...task, id: records.nextId("T"), priority: n % 1000 === 5 ? "P1" : "P4" });
  });
  const { tasks, total } = await server.as("lead").agenda({ limit: 4, q: "hall" });
  expect({ ids: tasks.map(({ id }) => id), total }).toEqual({ ids: ["T5", "T1005", "T2005", "T1"], total: 2100 });
});

test("the report reads 100 blocks at a time, and counts each once", async () => {
  const server = await start();
  const done = 210 * ENTRIES_PER_BLOCK;
  await server.engine.decide((ctx) => {
    for (let i = 0; i < done; i++) recordActivity(ctx, { at: ctx.now - 1000, agent: "atlas", measure: "done" });
  });
  const read = vi.spyOn(server.engine, "read");
  const { agents } = await server.as("lead").report({});
  const answers = await Promise.all(read.mock.results.map(({ value }) => value));
  expect({
    done: agents.find(({ handle }) => handle === "atlas")?.done,
    rowsPerRead: answers.filter(Array.isArray).map((rows) => rows.length),
  }).toEqual({ done, rowsPerRead: [100, 100, 10] });
});
