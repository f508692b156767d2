import { expect, test } from "vitest";
import { defaultPollSeconds } from "../../../../adapters/chat/google-tasks/quota.ts";
import { DAY } from "../../../../protocols/time/duration.ts";
import { notes } from "../../../fakes/google-tasks.ts";
import { until } from "../recorder.ts";
import { createFixture } from "./fixture.ts";

const fromJuno = (body: string) => ({ title: "[J→A]", notes: notes({ From: "Juno" }, body) });
const writtenKeys = ({ cursors }) => Object.keys(cursors).filter((key) => key.startsWith("written"));

test("a task that is completed long after it was written keeps its first date, across a restart", async (context) => {
  const { google, adapter, listen } = await createFixture(context);
  const task = google.add(fromJuno("[SOS: down]"));
  const first = await listen();
  await adapter.stop();
  google.state.skew = 100 * DAY;
  google.complete(task);
  const second = await listen(first.cursors);
  expect(second.messages).toMatchObject([{ at: first.messages[0].at, editedAt: Date.parse(task.updated) }]);
});

test("the date is kept only while a task is open", async (context) => {
  const { google, listen } = await createFixture(context);
  const [done, deleted] = ["one", "two"].map((body) => google.add(fromJuno(body)));
  const recorder = await listen();
  expect(writtenKeys(recorder)).toHaveLength(2);
  google.complete(done);
  google.change(deleted, { deleted: true });
  await until(() => writtenKeys(recorder).length === 0);
});

test("a task that was read and then deleted during an outage is heard, and a withdrawn one is not", async (context) => {
  const { google, adapter, listen } = await createFixture(context);
  const { cursors } = await listen();
  await adapter.stop();
  google.complete(google.add(fromJuno("read")));
  google.deleteCompleted();
  google.add({ ...fromJuno("withdrawn"), deleted: true });
  expect((await listen(cursors)).messages).toMatchObject([{ text: "read" }]);
});

test.each([
  [1, 15],
  [4, 15],
  [10, 35],
])("%i lists are polled every %i s by default, which is within half of the quota", (lists, seconds) => {
  expect(defaultPollSeconds(lists)).toBe(seconds);
});
