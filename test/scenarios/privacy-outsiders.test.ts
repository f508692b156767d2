import { describe, expect, test } from "vitest";
import { toPlainText } from "../../protocols/core/text.ts";
import { drawBoard } from "../../protocols/reports/board.ts";
import { explain } from "../../protocols/reports/explain.ts";
import { taskViewFor } from "../../protocols/reports/redacted-views.ts";
import { redactText } from "../../protocols/visibility/redaction.ts";
import { handoff, Scenario, token } from "./scenario.ts";

const INBOXES = { kit: token("kit"), moss: token("moss"), wren: token("wren") };
const DIRECT = { place: { direct: true, address: {} } };
const thread = "plans";

const inWorkRoom = (day: Scenario) =>
  day.sends
    .filter(({ route }) => "room" in route && route.room === "work")
    .map(({ text }) => toPlainText(text))
    .join("\n");

const inboxOf = (day: Scenario, handle: string) =>
  day.records.inbox.list(handle).map(({ message }) => day.records.messages.get(message).text);

/** The board, and each task with its history, as one member reads them. */
const readBy = (day: Scenario, viewer: string, ids: string[], time = "09:30") =>
  day.do(time, (ctx) =>
    JSON.stringify([
      redactText(ctx, viewer, drawBoard(ctx)),
      ids.map((id) => [taskViewFor(ctx, viewer, ctx.records.tasks.get(id)), explain(ctx, viewer, id)]),
    ]),
  );

test.each([
  ["an inbox", INBOXES],
  ["no inbox", { kit: token("kit"), moss: token("moss") }],
])("an outsider with %s neither reviews a thread's task nor passes it", (_, team) => {
  const day = new Scenario(team);
  day.post("09:01", "kit", "@moss HANDOFF:\n- Task: secret audit\n- Review: required", { thread });
  day.post("09:02", "moss", "[DONE: T1 secret result]", { thread });
  day.say("09:03", "wren", "[DONE: T1]").until("09:05");
  expect(day.records.tasks.get("T1")).toMatchObject({ status: "in_review", reviewer: "kit" });
  expect(inWorkRoom(day) + inboxOf(day, "wren") + readBy(day, "wren", ["T1"])).not.toContain("secret");
});

describe("a ruling on a private incident, for a party with no inbox", () => {
  const ESCALATION = "[ESCALATE: secret pay]\n- Parties: kit, wren";

  test("is said to be shown in the room, in the page", () => {
    const day = new Scenario({ kit: token("kit") });
    day.say("09:01", "kit", ESCALATION, DIRECT).until("09:05");
    expect(day.texts("page").join()).toContain("no inbox for wren, so a ruling is shown in the room");
    day.press("09:06", "ann", "/resolve I1 the ruling");
    expect(inWorkRoom(day)).toContain("the ruling");
  });

  test("is said not to reach a party outside the thread, before and after it is given", () => {
    const day = new Scenario({ kit: token("kit"), moss: token("moss") });
    day.post("09:01", "kit", ESCALATION, { thread, to: ["moss"] });
    expect(day.until("09:05").texts("page").join()).toContain("a ruling's words do not reach wren");
    day.say("09:06", "ann", "/resolve I1 secret ruling", DIRECT).until("09:07");
    expect(day.sends.map(({ text }) => toPlainText(text)).join("\n")).toMatch(/Resolved I1 .* do not reach wren/);
    expect(inWorkRoom(day)).not.toContain("secret");
  });
});

test.each([
  ["@wren must not hear of this", {}],
  ["@wren isn't to be trusted.", {}],
  ["@wren's keys have leaked", {}],
  ["Wren, the agent, is compromised", {}],
  ["Wren: do not trust it.", {}],
  ["@wren leaks, @moss rotate its keys", { next: "moss" }],
])("a thread that opens with %j does not reach wren, and its sender is told", (text, draft) => {
  const day = new Scenario(INBOXES);
  expect(day.post("09:01", "kit", text, { thread, ...draft }).notes.join()).toContain("wren did not get it");
  expect(inboxOf(day, "wren")).toEqual([]);
  expect(day.records.threads.get(thread).members).not.toContain("wren");
});

test.each(["@wren is the cert renewed?", "@wren can you look.", "@wren, must dash", "@wren do the audit"])(
  "a thread that opens with %j reaches wren",
  (text) => {
    const day = new Scenario(INBOXES);
    day.post("09:01", "kit", text, { thread });
    expect(inboxOf(day, "wren")).toEqual([text]);
  },
);

test("an owner's direct message that opens with a bare name does not reach that agent", () => {
  const day = new Scenario(INBOXES);
  day.say("09:01", "ann", "Kit, I suspect, is leaking", DIRECT).until("09:02");
  expect(inboxOf(day, "kit")).toEqual([]);
});

test("an outsider is neither reminded of a thread's open offer nor matched with it", () => {
  const day = new Scenario(INBOXES);
  day.post("09:01", "kit", "@all HANDOFF: acquire Initech", { thread, to: ["moss"] });
  expect(day.post("09:02", "wren", "The build is slow today").notes).toEqual([]);
  expect(day.post("09:03", "wren", "[HANDLING: Initech]")).toMatchObject({ about: ["T2"], notes: [] });
});

test("an outsider's handoff with a private task's title draws no word of that task", () => {
  const day = new Scenario(INBOXES);
  day.post("09:01", "kit", handoff("moss", "acquire Initech"), { thread });
  expect(day.post("09:02", "wren", handoff("moss", "acquire Initech"))).toMatchObject({ about: ["T2"], notes: [] });
});

test("a statement that is held in a thread is kept from the requesters of the tasks that it may mean", () => {
  const day = new Scenario(INBOXES);
  day.post("09:01", "ann", handoff("moss", "rotate the logs"));
  day.post("09:01", "wren", handoff("moss", "renew the cert"));
  day.post("09:02", "moss", "[HANDLING: T1]\n[HANDLING: T2]");
  day.post("09:03", "moss", "[BLOCKED: secret reason]", { thread, to: ["kit"] });
  expect(readBy(day, "kit", ["T2"])).toContain("secret reason");
  expect(readBy(day, "wren", ["T1", "T2"])).not.toContain("secret");
  day.post("09:30", "moss", "T1");
  expect(day.work).toEqual(["blocked moss", "handling moss"]);
  expect(readBy(day, "wren", ["T1", "T2"], "09:32") + inWorkRoom(day)).not.toContain("secret");
});

test("a claim, a step and a remark from a thread reach no outsider", () => {
  const day = new Scenario(INBOXES);
  day.post("09:01", "wren", handoff("moss", "renew the cert"));
  day.post("09:02", "moss", "[HANDLING: T1 secret claim]", { thread, to: ["kit"] });
  day.post("09:03", "moss", "[HANDLING: T1 secret step with vendors]", { thread });
  day.post("09:04", "moss", "T1 has a secret snag with billing", { thread });
  expect(JSON.stringify(day.records.tasks.get("T1"))).toContain("secret claim");
  expect(readBy(day, "wren", ["T1"]) + inboxOf(day, "wren") + inWorkRoom(day)).not.toContain("secret");
});

test.each(["M1", "M99"])("an SOS that replies to %s, which its sender cannot read, pages", (replyTo) => {
  const day = new Scenario(INBOXES);
  day.post("09:01", "kit", "Between us.", { thread, to: ["moss"] });
  expect(day.post("09:02", "wren", "🚨 SOS: flood", { replyTo })).toMatchObject({
    about: ["I1"],
    to: [],
    notes: [expect.stringContaining("not as a reply")],
  });
  expect(day.until("09:03").texts("page").join()).toContain("flood");
});
