import { describe, expect, test } from "vitest";
import { readThread } from "../../protocols/conversations/threads.ts";
import { toPlainText } from "../../protocols/core/text.ts";
import { failureText } from "../../protocols/notifications/wake-failures.ts";
import { explain } from "../../protocols/reports/explain.ts";
import { incidentViewFor, taskViewFor } from "../../protocols/reports/redacted-views.ts";
import { mayRead } from "../../protocols/visibility/readers.ts";
import { handoff, Scenario, token } from "./scenario.ts";

const INBOXES = { kit: token("kit"), moss: token("moss"), wren: token("wren") };
const DIRECT = { place: { direct: true, address: {} } };
const thread = "plans";

function withThread() {
  const day = new Scenario(INBOXES);
  day.post("09:01", "kit", "How shall we shard?", { thread, to: ["moss"] });
  return day;
}

/** All that was said in one chat room. */
const saidIn = (day: Scenario, room: string) =>
  day.sends
    .filter(({ route }) => "room" in route && route.room === room)
    .map(({ text }) => toPlainText(text))
    .join("\n");

const mailOf = (day: Scenario, handle: string) =>
  day.records.inbox.list(handle).map(({ message }) => day.records.messages.get(message));

describe("who joins a thread", () => {
  test.each(["do not tell wren", "do not tell @wren", "@wren must not know", "@all should stay out of this"])(
    "%j adds nobody, reaches no outsider, and its sender is told",
    (text) => {
      const day = withThread();
      const receipt = day.post("09:02", "moss", text, { thread });
      expect(receipt).toMatchObject({ to: ["kit"], notes: [expect.stringContaining("wren did not get it")] });
      expect(mailOf(day, "wren")).toEqual([]);
      expect(day.do("09:03", (ctx) => readThread(ctx, "wren", thread, { limit: 9 }))).toMatchObject({
        refused: "forbidden",
      });
    },
  );

  test.each([
    ["@moss do not tell wren", {}],
    ["@Moss: do not tell @wren", {}],
    ["wren is not to know", { to: ["moss"] }],
    ["@wren is not to know", { to: ["moss"] }],
  ])("the first entry %j opens it for its addressee alone", (text, draft) => {
    const day = new Scenario(INBOXES);
    expect(day.post("09:01", "kit", text, { thread, ...draft })).toMatchObject({ to: ["moss"] });
    expect(day.records.threads.get(thread).members).toEqual(["kit", "moss"]);
  });

  test.each([
    ["come in", { to: ["wren"] }],
    ["over to you", { next: "wren" }],
    [handoff("wren", "price it"), {}],
  ])("the explicit recipient of %j joins, and can read the thread's earlier tasks", (text, draft) => {
    const day = withThread();
    day.post("09:02", "kit", handoff("moss", "split the ledger"), { thread });
    expect(day.do("09:03", (ctx) => mayRead(ctx, "wren", "T1"))).toBe(false);
    day.post("09:04", "kit", text, { thread, ...draft });
    expect(day.records.threads.get(thread).members).toEqual(["kit", "moss", "wren"]);
    expect(day.do("09:05", (ctx) => mayRead(ctx, "wren", "T1"))).toBe(true);
  });
});

test("an agent cannot reply to another's thread entry, direct message or mail, or learn that it exists", () => {
  const day = withThread();
  day.say("09:02", "kit", "@moss between us", DIRECT);
  day.post("09:03", "kit", "[ESCALATE: which region]");
  day.press("09:04", "ann", "/resolve I1 the nearer one");
  const ids = ["M1", "M2", mailOf(day, "kit").at(-1).id];
  for (const replyTo of [...ids, "M99"]) {
    for (const draft of [{ replyTo }, { replyTo, thread: "mine" }]) {
      expect(day.post("09:05", "wren", "[DISAGREE: no]", draft)).toEqual({
        refused: "not-found",
        message: `There is no message “${replyTo}” to reply to. Give an id such as M12.`,
      });
    }
  }
  for (const replyTo of ids) expect(day.post("09:06", "kit", "One more thing.", { replyTo })).toHaveProperty("id");
});

describe("chat rooms", () => {
  function privateDay() {
    const day = withThread();
    day.post("09:02", "kit", handoff("moss", "secret title", "P1"), { thread });
    day.post("09:03", "kit", "[ESCALATE: secret issue]\n[REPORT: secret report]\n[PROPOSAL: secret plan]", { thread });
    day.post("09:04", "kit", handoff("moss", "secret errand"), { thread });
    day.post("09:05", "moss", "[DONE: T2 secret result at https://secret.example/a]", { thread });
    day.say("09:06", "ann", "/why T1").say("09:07", "ann", "/board").say("09:08", "wren", "[HANDLING: T1]");
    day.press("10:00", "ann", "/resolve I1 secret ruling");
    return day.until("+1 10:00");
  }

  test("the work room gets ids and no private words, while the mirror, the pages and the inboxes get the words", () => {
    const day = privateDay();
    expect(saidIn(day, "work")).toMatch(/@moss .*T1 \(private\)/);
    expect(saidIn(day, "work")).not.toContain("secret");
    expect(saidIn(day, "watch")).toContain("secret issue");
    expect(day.texts("page").join()).toContain("secret issue");
    expect(mailOf(day, "kit").find(({ role }) => role === "owner").text).toContain("secret ruling");
  });

  test("an entry is shown in the room only for a member with no inbox, and its sender is told", () => {
    const day = new Scenario({ kit: token("kit"), slack: true });
    expect(day.post("09:01", "kit", "How shall we shard?", { thread, to: ["moss"] }).notes).toEqual([
      "This entry was also shown in the room work, since there is no inbox for moss.",
    ]);
    expect(day.sends.filter(({ kind }) => kind === "relay")).toMatchObject([{ route: { platforms: ["telegram"] } }]);
  });

  test("an SOS that its thread cannot take pages, and stays private", () => {
    const day = withThread();
    day.post("09:02", "kit", "Over to a person.", { thread, next: "owner" });
    day.post("09:03", "kit", "[SOS: secret fire, do not tell wren]", { thread });
    expect(day.until("09:04").texts("page").join()).toContain("secret fire");
    expect({ room: saidIn(day, "work"), wren: mailOf(day, "wren") }).toEqual({ room: "", wren: [] });
  });
});

test("an offer to anyone in a thread is for its members", () => {
  const day = withThread();
  expect(day.post("09:02", "kit", handoff("", "split the ledger"), { thread })).toMatchObject({ to: ["moss"] });
  day.post("09:03", "wren", "[HANDLING: T1]");
  expect(day.work).toEqual(["offered -"]);
  day.post("09:04", "moss", "[HANDLING: T1]");
  day.post("09:05", "moss", "[RELEASE: T1]");
  day.post("09:06", "wren", "[HANDLING: T1]");
  expect({ work: day.work, mail: mailOf(day, "wren") }).toEqual({ work: ["offered -"], mail: [] });
});

test("a requester outside the thread hears that its task is done, and gets no other word of the entry", () => {
  const day = withThread();
  day.post("09:02", "wren", handoff("moss", "price it"));
  day.post("09:03", "moss", "Between us, it was a mess.\n[DONE: T1]", { thread });
  expect(mailOf(day, "wren")).toMatchObject([
    { role: "referee", text: "T1 “price it” is done, after a private message from moss." },
  ]);
});

test("a dispute in a thread and one in its room stay apart", () => {
  const day = withThread();
  day.post("09:02", "wren", "[PROPOSAL: bill monthly]");
  day.post("09:03", "kit", "[PROPOSAL: shard by tenant]", { thread });
  expect(day.post("09:04", "moss", "[DISAGREE: by region]", { thread }).about).toEqual(["D2"]);
  expect(day.post("09:05", "moss", "[DISAGREE: yearly]").about).toEqual(["D1"]);
});

test("a ruling on a public matter is public, though the owner gave it in a direct message", () => {
  const day = new Scenario(INBOXES);
  day.post("09:01", "kit", "[ESCALATE: which region]");
  day.say("09:02", "ann", "/resolve I1 the nearer one", DIRECT);
  expect(day.do("09:03", (ctx) => explain(ctx, "wren", "I1")).entries.at(-1).detail).toContain("the nearer one");
  expect(day.records.noteTexts.get("watchbill/rulings/R1.md").text).toContain("> the nearer one");
});

const taskFor = (day: Scenario, viewer: string) =>
  day.do("09:10", (ctx) => taskViewFor(ctx, viewer, ctx.records.tasks.get("T1")));

test("what is said of a thread's task in another thread is not for the first one's other members", () => {
  const day = withThread();
  day.post("09:02", "kit", handoff("moss", "split the ledger"), { thread, to: ["wren"] });
  day.post("09:03", "moss", "[BLOCKED: T1 secret reason]", { thread: "aside", to: ["kit"] });
  expect({ kit: taskFor(day, "kit").blockedBy, wren: taskFor(day, "wren").blockedBy }).toEqual({
    kit: expect.stringContaining("secret reason"),
    wren: "(private)",
  });
});

test("a statement that is held in a thread stays private, before and after an answer in the room", () => {
  const day = withThread();
  day.post("09:02", "ann", handoff("moss", "rotate the logs"));
  day.post("09:02", "wren", handoff("moss", "renew the cert"));
  day.post("09:03", "moss", "[HANDLING: T1]\n[HANDLING: T2]");
  day.post("09:04", "moss", "Between us.\n[BLOCKED: secret reason]", { thread });
  expect({ kit: taskFor(day, "kit"), wren: taskFor(day, "wren") }).toMatchObject({
    kit: { held: expect.stringContaining("secret reason") },
    wren: { title: "rotate the logs", held: "(private)" },
  });
  day.post("09:11", "moss", "T2");
  expect(day.work).toEqual(["handling moss", "blocked moss"]);
  expect(
    mailOf(day, "wren")
      .map(({ text }) => text)
      .join(),
  ).not.toContain("Between us");
});

test("an agent that is asked for its status from a thread learns that, and nothing else", () => {
  const day = withThread();
  day.post("09:02", "kit", "@wren [STATUS]\nI have secret doubts.", { thread });
  expect(mailOf(day, "wren")).toMatchObject([{ role: "referee", text: "kit asks for your status." }]);
});

test("a gateway's error in a direct message stays out of the public record of the agent going down", () => {
  const day = new Scenario(INBOXES);
  for (const time of ["09:01", "09:02"]) day.say(time, "kit", "⚠️ Agent failed before reply: secret fault", DIRECT);
  const shownTo = (viewer: string) =>
    day.do("12:00", (ctx) => incidentViewFor(ctx, viewer, ctx.records.incidents.get("I1"))).details.join();
  expect(shownTo("ann")).toContain("secret fault");
  expect(shownTo("wren") + day.records.noteTexts.get("watchbill/agent-down/I1-kit.md").text).not.toContain("secret");
});

test("a failed wake's error output is for owners", () => {
  const day = new Scenario(INBOXES);
  const text = failureText({ reason: "It exited with 1.", output: "secret mail" }, []);
  day.do("09:01", (ctx) => ctx.journal("kit", "wake.failed", text));
  const shownTo = (viewer: string) => day.do("09:02", (ctx) => explain(ctx, viewer, "kit")).entries.at(-1).detail;
  expect({ ann: shownTo("ann"), wren: shownTo("wren") }).toEqual({
    ann: text,
    wren: "It exited with 1. Its error output ended: (private)",
  });
});
