import { expect, test } from "vitest";
import { postMessage } from "../../../protocols/messages/api-post.ts";
import { Unavailable } from "../../../src/store/unavailable.ts";
import { EngineHarness } from "./harness.ts";

/** An engine whose commits take 20 ms, and reach the disk only at their end. */
async function onSlowDisk() {
  const harness = await new EngineHarness().start({ platforms: [] });
  const commit = harness.store.commit.bind(harness.store);
  harness.store.commit = (writes) => harness.clock.sleep(20).then(() => commit(writes));
  const decided = [];
  const answers = {};
  async function post(name, request) {
    const work = (ctx) => {
      decided.push(name);
      return postMessage(ctx, "juno", request);
    };
    harness.engine.decide(work).then(
      (receipt) => Object.assign(answers, { [name]: receipt }),
      (error) => Object.assign(answers, { [name]: error }),
    );
    await harness.clock.advance(1);
  }
  return { harness, decided, answers, post };
}

const SOS = "🚨 SOS\n- Issue: the database is down";

test("batches are decided during a commit, share the next one, and are answered and sent only after it", async () => {
  const { harness, decided, answers, post } = await onSlowDisk();
  const before = harness.disk.commits.length;
  await post("first", { text: "hello" });
  await post("second", { text: "hello again" });
  await post("alarm", { text: SOS });
  expect({ decided, answers }).toEqual({ decided: ["first", "second", "alarm"], answers: {} });
  await harness.clock.advance(36);
  expect({ answered: Object.keys(answers), pages: harness.pager.calls }).toEqual({ answered: ["first"], pages: [] });
  await harness.clock.advance(1);
  expect(Object.keys(answers)).toEqual(["first", "second", "alarm"]);
  expect(harness.pager.calls).toMatchObject([{ text: expect.stringContaining("the database is down") }]);
  expect(harness.disk.commits.length - before).toBe(2);
});

test("a retry during its post's commit is one post, and is confirmed no sooner than that post", async () => {
  const { harness, answers, post } = await onSlowDisk();
  await post("other", { text: "keeps the disk busy" });
  await post("first", { text: "hello", key: "k" });
  await post("while waiting", { text: "hello", key: "k" });
  await harness.clock.advance(20);
  await post("while committing", { text: "hello", key: "k" });
  expect(Object.keys(answers)).toEqual(["other"]);
  await harness.clock.advance(20);
  expect(answers).toMatchObject({
    first: { id: "M2" },
    "while waiting": { id: "M2", repeat: true },
    "while committing": { id: "M2", repeat: true },
  });
});

test("a failed commit takes with it the batches that were decided on its results", async () => {
  const { harness, answers, post } = await onSlowDisk();
  await post("first", { text: "@atlas HANDOFF:\n- Task: renew the cert" });
  await post("second", { text: "[CANCEL: T1]" });
  harness.store.failing = "commit";
  await harness.clock.advance(19);
  harness.store.failing = undefined;
  await harness.clock.advance(5000);
  expect(answers).toEqual({ first: expect.any(Unavailable), second: expect.any(Unavailable) });
  expect([...harness.disk.rows.keys()].filter((key) => /\/(task|message)\//.test(key))).toEqual([]);
});

test("a read sees nothing that a failed commit held", async () => {
  const { harness, post } = await onSlowDisk();
  await post("first", { text: "@atlas HANDOFF:\n- Task: renew the cert" });
  const seen = [];
  const read = harness.engine.read(({ records }) => seen.push(records.tasks.size)).catch((error) => error);
  harness.store.failing = "commit";
  expect({ answer: await harness.clock.finish(read), seen }).toEqual({ answer: expect.any(Unavailable), seen: [] });
});
