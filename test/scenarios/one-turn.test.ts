import { describe, expect, test } from "vitest";
import { listUnread, markRead } from "../../protocols/messages/read-receipts.ts";
import { recordWakeEnd } from "../../protocols/notifications/wake-attempts.ts";
import { startTestHandoff } from "../../protocols/tasks/test-handoff.ts";
import { bell, given, handoff, instant, type Scenario, token } from "./scenario.ts";

const MOSS = "22";
const everyWay = { ...token("moss"), ...bell() };
const offer = (priority = "P2") => handoff("moss", "rebuild the queue", priority, "Context: it lost an index");

/** The minutes at which Watchbill gave moss a reason for a turn. */
const turnsOf = (day: Scenario) => ({
  relays: day.times("relay", { to: "moss" }),
  notices: day.times("notice", { to: "moss" }),
  wakes: day.times("wake", { to: "moss" }),
});
const only = (some: object) => ({ relays: [], notices: [], wakes: [], ...some });

describe("an agent with a chat account and a wake", () => {
  const team = (moss = everyWay) => given({ kit: token("kit"), moss });

  test("gets only the relay of a handoff that it answers, and does not find it unread later", () => {
    const day = team();
    day.post("09:01", "kit", offer());
    day.say("09:02", "moss", "[DONE: T1]").until("12:00");
    expect(turnsOf(day)).toEqual(only({ relays: ["09:01"] }));
    expect(day.inbox("moss")).toEqual([]);
  });

  test.for([
    { priority: "P1", wakeAt: "09:02" },
    { priority: "P2", wakeAt: "09:04" },
  ])("is woken once for a $priority whose relay it does not answer", ({ priority, wakeAt }) => {
    const day = team();
    day.post("09:01", "kit", offer(priority));
    day.until(`${wakeAt}:30`);
    expect(turnsOf(day)).toEqual(only({ relays: ["09:01"], wakes: [wakeAt] }));
    expect(day.inbox("moss")).toMatchObject([{ id: "M1" }]);
  });

  test("is woken after a restart in the wait", () => {
    const day = team();
    day.post("09:01", "kit", offer());
    day.until("09:02").restart("09:10").caughtUp("09:10").until("09:12");
    expect(turnsOf(day).wakes).toEqual(["09:10"]);
  });

  test.for(["down", "refusing"] as const)("is woken in seconds if the platform is %s", (state) => {
    const day = team().service("09:00:30", "telegram", state);
    day.post("09:01", "kit", offer());
    expect(turnsOf(day.until("09:01:25"))).toEqual(only({ wakes: ["09:01"] }));
  });

  test("is woken at once in a known outage", () => {
    const day = team().outage("09:00:30");
    day.post("09:01", "kit", offer());
    expect(turnsOf(day.until("09:01:01"))).toEqual(only({ wakes: ["09:01"] }));
  });

  test("is not woken while its gateway shows that it is working", () => {
    const day = team();
    day.post("09:01", "kit", offer());
    for (const minute of [3, 5, 7]) day.say(`09:0${minute}`, "moss", `🛠️ Exec: step ${minute}`);
    expect(turnsOf(day.say("09:09", "moss", "[DONE: T1]").until("10:00")).wakes).toEqual([]);
  });

  test("is woken at once if its gateway answers with an error", () => {
    const day = team();
    day.post("09:01", "kit", offer());
    day.say("09:01:05", "moss", "⚠️ API rate limit reached. Please try again later.");
    expect(turnsOf(day.until("09:01:10")).wakes).toEqual(["09:01"]);
  });

  test("gets a test handoff once, and by its wake in time if the mention brings no answer", () => {
    const [answered, silent] = [team(), team()];
    for (const day of [answered, silent])
      day.do("09:01", (ctx) => startTestHandoff(ctx, "moss", instant("09:03"), "bob"));
    answered.say("09:01:30", "moss", "[DONE: T1]");
    expect(turnsOf(answered.until("10:00"))).toEqual(only({ notices: ["09:01"] }));
    expect(turnsOf(silent.until("10:00"))).toEqual(only({ notices: ["09:01"], wakes: ["09:02"] }));
  });

  test("is still woken if it talks only of other things", () => {
    const day = team();
    day.post("09:01", "kit", offer());
    day.say("09:02", "moss", "The weather is mild today.").say("09:03:30", "moss", "Lunch is at noon.");
    expect(turnsOf(day.until("09:05")).wakes).toEqual(["09:04"]);
  });

  test("is not woken for a handoff that it has read, or that was cancelled", () => {
    const [read, cancelled] = [team(), team()];
    for (const day of [read, cancelled]) day.post("09:01", "kit", offer());
    read.do("09:02", (ctx) => markRead(ctx, "moss", ["M1"]));
    cancelled.post("09:02", "kit", "[CANCEL: T1]");
    expect(turnsOf(read.until("09:10")).wakes).toEqual([]);
    expect(
      cancelled
        .until("09:10")
        .times("wake")
        .filter((at) => at > "09:02"),
    ).toEqual([]);
  });

  test("gets only the notice of a task that an owner assigns", () => {
    const day = team().say("09:01", "kit", handoff("wren", "rebuild the queue")).say("09:02", "ann", "/assign T1 moss");
    day.say("09:03", "moss", "[DONE: T1]").until("10:00");
    expect(turnsOf(day)).toEqual(only({ notices: ["09:02"] }));
  });

  test.for([
    { how: "mentions its account", mentions: [MOSS], hearsChat: "mention", wakes: [] },
    { how: "mentions its username", mentions: ["@Moss_Bot"], hearsChat: "mention", wakes: [] },
    { how: "has only its handle", mentions: ["@moss"], hearsChat: "mention", wakes: ["09:01"] },
    { how: "has only its handle", mentions: [], hearsChat: "handle", wakes: [] },
    { how: "mentions its account", mentions: [MOSS], hearsChat: "never", wakes: ["09:01"] },
  ])("gets one turn where a chat handoff $how, and it hears $hearsChat", ({ mentions, hearsChat, wakes }) => {
    const day = team({ ...everyWay, ...bell({ hearsChat }) });
    day.say("09:00:30", "moss", "Good morning.", { sender: { username: "moss_bot" } });
    day.say("09:01", "kit", offer(), { mentions }).say("09:01:50", "moss", "[DONE: T1]").until("09:15");
    expect(turnsOf(day)).toEqual(only({ wakes }));
  });

  test("is mentioned if the wake that was chosen fails", () => {
    const day = team().service("09:00:30", "doorbell moss", "refusing").say("09:01", "kit", offer(), { mentions: [] });
    const wake = { agent: "moss", about: ["T1"], urgent: false, key: "k" };
    day.do("09:01:05", (ctx) => recordWakeEnd(ctx, wake, { kind: "permanent", reason: "It answered 404." }, true));
    expect(turnsOf(day.until("09:02"))).toEqual(only({ notices: ["09:01"] }));
  });

  test("still has an edit to read that came before its answer", () => {
    const day = team().say("09:01", "kit", offer(), { id: "a", mentions: [MOSS] });
    day.say("09:01:10", "kit", offer("P1"), { id: "a", mentions: [MOSS] }).say("09:01:20", "moss", "[HANDLING: T1]");
    const { messages } = day.do("09:01:30", (ctx) => listUnread(ctx, "moss", { limit: 9 }));
    expect(messages.map(({ id }) => id)).toContain("M1");
  });
});

describe("an agent with only a chat account", () => {
  const unmentioned = (priority = "P1") => given().say("09:01", "kit", offer(priority), { mentions: [] });

  test("is mentioned in seconds for a handoff that did not mention it, and its clock starts then", () => {
    const day = unmentioned().until("09:06:15");
    expect(day.sent("notice", { to: "moss" })).toMatchObject([
      {
        at: "2027-06-07T09:01:22.000Z",
        text: expect.stringMatching(/@moss kit handed you T1.*rebuild.*\n.*lost an index/),
      },
    ]);
    expect(day.incidents).toEqual([]);
    expect(day.until("09:06:30").incidents).toEqual(["breach open"]);
  });

  test("is not blamed if that mention cannot be delivered", () => {
    const day = unmentioned().service("09:01:05", "telegram", "refusing").until("09:20");
    expect(day.incidents).toEqual(["undelivered open"]);
  });

  test("gets one mention for the handoffs of one message", () => {
    const day = given().say("09:01", "kit", `${offer()}\n\n${handoff("moss", "rotate the keys")}`, { mentions: [] });
    expect(day.until("09:10").sent("notice", { to: "moss" })).toMatchObject([{ about: ["T1", "T2"] }]);
  });

  test("gets nothing more if it answers, and more time from then on", () => {
    const day = unmentioned("P2").say("09:01:15", "moss", "[DONE: T1]");
    day.say("09:10", "kit", handoff("moss", "rotate the keys"), { mentions: [] }).say("09:12", "moss", "[DONE: T2]");
    expect(turnsOf(day.until("12:00"))).toEqual(only({}));
  });

  test("gets nothing more where the handoff mentioned its account", () => {
    expect(
      turnsOf(
        given()
          .say("09:01", "kit", offer(), { mentions: [MOSS] })
          .until("09:20"),
      ),
    ).toEqual(only({}));
  });

  test("is mentioned when its pause ends, and not before", () => {
    const day = given().say("09:00:30", "bob", "/pause moss").say("09:01", "kit", offer(), { mentions: [] });
    day.say("09:10", "bob", "/resume moss").until("09:15");
    expect(day.times("notice", { to: "moss", about: "T1" })).toEqual(["09:10"]);
  });

  test("is not blamed for the time in which Watchbill was stopped", () => {
    const day = given().until("09:01").restart("09:30");
    day.say("09:30", "kit", offer("P1"), { mentions: [], written: "09:05" }).caughtUp("09:30").until("09:35");
    expect({ notices: turnsOf(day).notices, incidents: day.incidents }).toEqual({ notices: ["09:30"], incidents: [] });
  });
});
