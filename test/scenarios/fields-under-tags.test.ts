import { expect, test } from "vitest";
import { given, handoff } from "./scenario.ts";

// Model-written and model-labelled.

const saying = (text: string) =>
  given()
    .say("09:01", "kit", handoff("moss", "Test the horn"))
    .say("09:02", "kit", handoff("moss", "Send the invitations"))
    .say("09:03", "moss", "[HANDLING: T1 and T2]")
    .say("09:04", "moss", text)
    .until("09:06");
const statuses = (day) => day.tasks.map(({ status }) => status);

test.each([
  "[DONE: Send the invitations]\n- Result: 30 sent\n- Failed: 0",
  "[DONE]\n- Task: Send the invitations\n- Result: 30 sent\n- Failed: 0",
])("the fields of %j are its outcome", (text) => {
  const day = saying(text);
  expect(day.tasks[1]).toMatchObject({ status: "done", outcome: "Result: 30 sent\n- Failed: 0" });
  expect([...day.texts("echo"), ...day.texts("notice")]).toEqual([]);
});

test.each(["Result: could not Send the invitations", "Status: partial", "Sent: 18 of 30"])(
  "a DONE with the field %j is asked about",
  (field) => {
    const day = saying(`[DONE: Send the invitations]\n- ${field}`);
    expect(statuses(day)).toEqual(["handling", "handling"]);
    expect(day.texts("notice")).toEqual([expect.stringContaining("Is all of T2")]);
  },
);

test.each(["Remaining: 12", "Pending: the judges' ones", "Sent: 28\n- Failed: 2"])(
  "a DONE with the field %j is echoed",
  (field) => {
    expect(saying(`[DONE: T2]\n- ${field}`).texts("echo")).toEqual([expect.stringContaining("If some of it is left")]);
  },
);

test("a BLOCKED's fields are its reason, so the owner whom they name is paged with it", () => {
  const day = saying("[BLOCKED: Send the invitations]\n- Reason: no mail account\n- Need: @bob to make one");
  expect(day.texts("page", { to: "bob" })).toEqual([expect.stringContaining("Reason: “no mail account")]);
});

test("a BLOCKED's fields name its task, and the task that it waits for", () => {
  const day = saying("[BLOCKED]\n- Task: Send the invitations\n- Blocked by: T1");
  expect(day.tasks[1]).toMatchObject({ status: "blocked", waitsFor: ["T1"] });
});

test("a DONE that copies a title with another task's id says nothing of that task", () => {
  const day = saying("[HANDLING: new: Document T1]").say("09:07", "moss", "[DONE: Document T1]").until("09:08");
  expect(statuses(day)).toEqual(["handling", "handling", "done"]);
  expect(day.texts("echo").join()).not.toContain("changes nothing");
});
