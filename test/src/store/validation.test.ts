import { expect, test } from "vitest";
import { postMessage } from "../../../protocols/messages/api-post.ts";
import { explain } from "../../../protocols/reports/explain.ts";
import { listPage } from "../../../src/operations/listing.ts";
import { Rig } from "../engine/rig.ts";

const say = (rig, from, text) => rig.decide((ctx) => postMessage(ctx, from, { text }));

/** A stopped engine with T1 done and T2 open, in which one stored record has been changed. */
async function storedWith(key, changes) {
  const rig = await new Rig().start();
  for (const title of ["renew the cert", "tidy the wiki"]) await say(rig, "juno", `@atlas HANDOFF:\n- Task: ${title}`);
  await say(rig, "atlas", "[DONE: T1]");
  await rig.crash();
  rig.disk.rows.set(key, JSON.stringify({ ...JSON.parse(rig.disk.rows.get(key)), ...changes }));
  return rig;
}

test.each([
  [{ priority: 7 }, "priority"],
  [{ title: undefined }, "title"],
  [{ blocked: { reason: "a private matter", since: "a private matter" } }, "blocked.since"],
])(
  "an open task with %j stops the start, which names its key, field and cure, but not its words",
  async (changes, field) => {
    const key = "o/task/T0000000002";
    const rig = await storedWith(key, changes);
    const stored = rig.disk.rows.get(key);
    const { message } = await rig.start().catch((error) => error);
    expect(message).toMatch(new RegExp(`^The stored record ${key} is damaged \\(${field}: .*watchbill repair`));
    expect(message).not.toContain("private");
    expect(rig.disk.rows.get(key)).toBe(stored);
  },
);

test("an invalid closed task fails only the calls that read it, even within one batch", async () => {
  const key = "c/task/T0000000001";
  const rig = await (await storedWith(key, { priority: 7 })).start();
  const results = await rig.clock.finish(
    Promise.allSettled([
      rig.engine.decide(
        (ctx) => explain(ctx, "lead", "T1"),
        () => [key],
      ),
      rig.engine.read(({ records }, store) => listPage(records.tasks, store, { limit: 9, group: "all" })),
      rig.engine.decide((ctx) => postMessage(ctx, "juno", { text: "🚨 SOS\n- Issue: the database is down" })),
    ]),
  );
  const refused = { reason: { message: expect.stringContaining(`${key} is damaged (priority: `) } };
  expect(results).toMatchObject([refused, refused, { value: { about: ["I1"] } }]);
  await rig.clock.advance(1000);
  expect(rig.pager.calls[0].text).toContain("the database is down");
});

test("a field that this version does not know survives a change to its record", async () => {
  const key = "o/task/T0000000002";
  const rig = await (await storedWith(key, { colour: "green" })).start();
  await say(rig, "atlas", "[HANDLING: T2]");
  expect(JSON.parse(rig.disk.rows.get(key))).toMatchObject({ status: "handling", colour: "green" });
});
