import { expect, test } from "vitest";
import { given, handoff, standup } from "./scenario.ts";

/** Each task's status, once moss has been handed these titles and has said this. */
function statuses(titles: string[], text: string) {
  const day = given();
  for (const [i, title] of titles.entries()) day.say(`09:0${i}`, "kit", handoff("moss", title));
  return day
    .say("09:10", "moss", text)
    .until("09:11")
    .tasks.map(({ status }) => status);
}

test.each([
  ["[HANDLING: on it]", ["handling"]],
  ["[HANDLING] I'll start right away.", ["handling"]],
  ["[DONE: all done]", ["done"]],
  ["[DONE: backup complete]", ["done"]],
  ["[DONE: partially, 3 of 5 hosts]", ["offered"]],
  ["[DONE: T1 partially]", ["offered"]],
  ["[DONE: customer backup (partly done)]", ["offered"]],
  ["[DONE: T1, which was partially broken]", ["done"]],
  ["[HANDLING: start the importer]", ["offered"]],
  ["[DONE: import complete]", ["offered"]],
])("with one task open, %s leaves %j", (text, want) => {
  expect(statuses(["Back up the customer database"], text)).toEqual(want);
});

test.each([
  ["[HANDLING: T1 and T2 now]", ["handling", "handling"]],
  ["[DONE: T1 (keys), T2 (instance)]", ["done", "done"]],
  ["[DONE: T1 (unblocks T2)]", ["done", "offered"]],
  ["[DONE: T1 (keys), T2 (still running)]", ["done", "offered"]],
  ["[DONE: T1 and T2 is under way]", ["done", "offered"]],
  ["[HANDLING: resize t1.micro]", ["offered", "handling"]],
  ["[HANDLING: prod rotation]", ["handling", "offered"]],
  ["[HANDLING: on it]", ["offered", "offered"]],
])("with two tasks open, %s leaves %j", (text, want) => {
  expect(statuses(["rotate the production keys", "resize the t1.micro instance"], text)).toEqual(want);
});

test.each([
  ["@moss HANDOFF: restart the gateway, P1", "P1"],
  ["@moss HANDOFF: restart the gateway (P2)", "P2"],
  ["@moss HANDOFF (P1):\n- Task: restart the gateway", "P1"],
  ["@moss P1 HANDOFF:\n- Task: restart the gateway", "P1"],
  ["@moss HANDOFF: P1\n- Task: restart the gateway", "P1"],
  ["@moss HANDOFF:\n- Task: [P1] restart the gateway", "P1"],
  ["@moss HANDOFF (P1):\n- Task: restart the gateway\n- Priority: P4", "P4"],
  ["@moss HANDOFF: write up last week's P1", "P3"],
  ["@moss HANDOFF:\n- Task: write up the outage (P1)", "P3"],
])("%j is a %s", (text, priority) => {
  expect(given().say("09:00", "kit", text).until("09:01").tasks).toMatchObject([{ assignee: "moss", priority }]);
});

test.each([
  [standup("pass (fixed the 2 failing tests)"), 0],
  [standup("pass (1 flaky failure retried)"), 0],
  [standup("pass (1 fixed, 2 still failing)"), 1],
  [standup("pass (2 failures to be fixed)"), 1],
  ["🚨 SOS RESOLVED: the queue is back", 0],
  ["🚨 SOS cancelled: every order since noon", 1],
])("%j opens %i incidents", (text, count) => {
  expect(given().say("09:00", "moss", text).until("09:01").incidents).toHaveLength(count);
});
