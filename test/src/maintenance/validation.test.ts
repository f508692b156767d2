import { expect, test } from "vitest";
import { postMessage } from "../../../protocols/messages/api-post.ts";
import { explain } from "../../../protocols/reports/explain.ts";
import { tasks } from "../../../src/operations/tasks-and-incidents.ts";
import { EngineHarness } from "../engine/harness.ts";

const say = (harness, from, text) => harness.decide((ctx) => postMessage(ctx, from, { text }));

/** A stopped engine with T1 done and T2 open, in which one stored record has been changed. */
async function storedWith(key, changes) {
  const harness = await new EngineHarness().start();
  for (const title of ["renew the cert", "tidy the wiki"])
    await say(harness, "juno", `@atlas HANDOFF:\n- Task: ${title}`);
  await say(harness, "atlas", "[DONE: T1]");
  await harness.crash();
  harness.disk.rows.set(key, JSON.stringify({ ...JSON.parse(harness.disk.rows.get(key)), ...changes }));
  return harness;
}

test.each([
  [{ priority: 7 }, "priority"],
  [{ title: undefined }, "title"],
  [{ blocked: { reason: "a private matter", since: "a private matter" } }, "blocked.since"],
])(
  "an open task with %j stops the start, which names its key, field and cure, but not its words",
  async (changes, field) => {
    const key = "o/task/T0000000002";
    const harness = await storedWith(key, changes);
    const stored = harness.disk.rows.get(key);
    const { message } = await harness.start().catch((error) => error);
    expect(message).toMatch(new RegExp(`^The stored record ${key} is damaged \\(${field}: .*watchbill repair`));
    expect(message).not.toContain("private");
    expect(harness.disk.rows.get(key)).toBe(stored);
  },
);

test("an invalid closed task fails only the calls that read it, even within one batch", async () => {
  const key = "c/task/T0000000001";
  const harness = await (await storedWith(key, { priority: 7 })).start();
  const results = await harness.clock.finish(
    Promise.allSettled([
      harness.engine.decide(
        (ctx) => explain(ctx, "lead", "T1"),
        () => [key],
      ),
      tasks.run(harness, "lead", { limit: 9 }),
      harness.engine.decide((ctx) => postMessage(ctx, "juno", { text: "🚨 SOS\n- Issue: the database is down" })),
    ]),
  );
  const refused = { reason: { message: expect.stringContaining(`${key} is damaged (priority: `) } };
  expect(results).toMatchObject([refused, refused, { value: { about: ["I1"] } }]);
  await harness.clock.advance(1000);
  expect(harness.pager.calls[0].text).toContain("the database is down");
});

test("a field that this version does not know survives a change to its record", async () => {
  const key = "o/task/T0000000002";
  const harness = await (await storedWith(key, { colour: "green" })).start();
  await say(harness, "atlas", "[HANDLING: T2]");
  expect(JSON.parse(harness.disk.rows.get(key))).toMatchObject({ status: "handling", colour: "green" });
});
