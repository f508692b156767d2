import { describe, expect, test } from "vitest";
import { reopenThread } from "../../protocols/commands/reopen.ts";
import { closeThread, readThread } from "../../protocols/conversations/threads.ts";
import { deleteNote, writeNote } from "../../protocols/notes/notes.ts";
import { applyItemAction } from "../../protocols/notes/queue.ts";
import { explain } from "../../protocols/reports/explain.ts";
import { bell, given, handoff, sos, token } from "./scenario.ts";

const withInboxes = (more = {}) =>
  given({
    ...Object.fromEntries(
      ["kit", "moss", "wren"].map((handle) => [handle, { ...token(handle), ...bell({ hearsChat: "never" }) }]),
    ),
    rules: { wakeCovers: "1s" },
    ...more,
  });

/** What each agent got from `act`: the texts that are new in its inbox, and whether it was woken. */
function effectsOf(day, act: () => unknown) {
  const agents = ["kit", "moss", "wren"];
  const before = agents.map((to) => ({ mail: day.inbox(to).length, wakes: day.sent("wake", { to }).length }));
  act();
  const got = agents.map((to, i) => ({
    told: day
      .inbox(to)
      .slice(before[i].mail)
      .map(({ text }) => text)
      .join("\n"),
    woken: day.sent("wake", { to }).length > before[i].wakes,
  }));
  return Object.fromEntries(agents.map((handle, i) => [handle, got[i]]));
}

const NOTHING = { told: "", woken: false };
const told = (pattern: RegExp) => ({ told: expect.stringMatching(pattern), woken: false });
const woken = (pattern: RegExp) => ({ told: expect.stringMatching(pattern), woken: true });
const order = (day, time: string, text: string, to = {}) => effectsOf(day, () => day.post(time, "ann", text, to));
const reasons = (day, subject: string) => day.journal(subject).map(({ reason }) => reason);

/** kit has asked moss for T1. */
function offered(priority = "P2", ...fields: string[]) {
  const day = withInboxes();
  day.post("09:01", "kit", handoff("moss", "rebuild the queue", priority, ...fields));
  return day;
}

function inHand(priority = "P2") {
  const day = offered(priority);
  day.post("09:02", "moss", "[HANDLING: T1]");
  return day;
}

function parked() {
  const day = inHand();
  day.post("09:03", "moss", "[ESCALATE: T1 needs a budget]");
  return day.until("+1 09:00");
}

describe("/assign", () => {
  test.each([
    ["offered", offered, "09:05"],
    ["handling", inHand, "09:05"],
    ["parked", parked, "+1 09:01"],
  ])("to the same agent leaves a task that is %s as it was", (status, start, time) => {
    const day = start().until(time);
    const before = day.records.tasks.getOpen("T1");
    expect(before.status).toBe(status);
    expect(day.post(time, "ann", "/assign T1 moss").notes).toEqual([expect.stringContaining("already with moss")]);
    expect(day.records.tasks.getOpen("T1")).toEqual(before);
  });

  test("tells the requester, and wakes only those who must act", () => {
    expect(order(inHand(), "09:05", "/assign T1 wren")).toEqual({
      kit: told(/ann has given T1 .* to wren/),
      moss: woken(/no longer yours/),
      wren: woken(/hands you T1/),
    });
  });

  test("tells a requester that reads only the room", () => {
    const day = given()
      .say("09:01", "kit", handoff("moss", "rebuild the queue"))
      .say("09:05", "ann", "/assign T1 wren");
    expect(day.until("09:06").texts("notice", { to: "kit" })).toEqual([expect.stringContaining("to wren")]);
  });
});

describe("/priority", () => {
  test.each([
    ["offered", offered],
    ["in hand", inHand],
  ])("that lowers a task %s tells its agent and its requester, and wakes neither", (_, start) => {
    expect(order(start("P1"), "09:03", "/priority T1 P3")).toEqual({
      kit: told(/ann has made T1 P3/),
      moss: told(/ann has made T1 P3/),
      wren: NOTHING,
    });
  });

  test("that raises it wakes its agent alone", () => {
    expect(order(inHand("P3"), "09:05", "/priority T1 P1")).toMatchObject({ kit: told(/P1/), moss: woken(/P1/) });
  });

  test("tells the priority that a task keeps while other work waits for it", () => {
    const day = inHand("P1");
    day.post("09:03", "kit", handoff("wren", "send the invoices", "P2", "After: T1"));
    expect(order(day, "09:05", "/priority T1 P4")).toMatchObject({ moss: told(/T1 P2/), wren: NOTHING });
  });
});

describe("/pause", () => {
  test("of the team is in each agent's journal and the team's, once", () => {
    const day = given();
    for (const [i, text] of ["/pause", "/pause", "/resume"].entries()) day.post(`09:0${i + 1}`, "ann", text);
    const both = ["pause.started", "pause.ended"];
    const team = day.do("09:05", (ctx) => explain(ctx, "ann", "team")).entries.map(({ reason }) => reason);
    expect({ team, wren: reasons(day, "wren") }).toEqual({ team: both, wren: both });
  });

  test("of one agent outlasts the team's, however often that is ended", () => {
    const day = withInboxes();
    day.post("09:01", "ann", "/pause moss");
    day.post("09:02", "ann", "/pause");
    day.post("09:03", "kit", "@moss @wren the index is ready");
    day.say("09:04", "ann", "/resume").say("09:05", "bob", "/resume team").until("09:06");
    expect(day.texts("notice", { to: "ann" })).toContainEqual(expect.stringMatching(/moss stays paused/));
    expect(day.sent("wake").map(({ to }) => to)).toEqual([["wren"]]);
    expect(day.say("09:07", "ann", "/resume moss").until("09:08").times("wake", { to: "moss" })).toEqual(["09:07"]);
  });
});

describe("/reopen of a task", () => {
  test.each(["/done T1", "/cancel T1"])("after %s puts it back in hand, and tells both sides again", (close) => {
    const day = inHand();
    day.post("09:05", "ann", close);
    expect(order(day, "09:06", "/reopen T1")).toEqual({
      kit: woken(/ann has reopened T1/),
      moss: woken(/ann has reopened T1.*in hand again/),
      wren: NOTHING,
    });
    expect(day.tasks).toMatchObject([{ status: "handling", assignee: "moss", priority: "P2" }]);
    expect(day.journal("T1").at(-1)).toMatchObject({ reason: "task.reopened", detail: "reopened by ann" });
  });

  test("blames nobody for the time in which it was closed", () => {
    const day = offered("P2", "Deadline: 11:00");
    day.post("09:05", "ann", "/cancel T1");
    day.post("12:00", "ann", "/reopen T1");
    expect(day.until("12:05").tasks).toMatchObject([{ status: "offered", respondBy: "13:00", breached: false }]);
    expect(day.incidents).toEqual([]);
  });

  test("makes the work that waited for it wait again", () => {
    const day = inHand();
    day.post("09:03", "kit", handoff("wren", "send the invoices", "P2", "After: T1"));
    day.post("09:05", "ann", "/done T1");
    expect(order(day, "09:06", "/reopen T1").wren).toEqual(woken(/T1 is open again.*T2 .* waits for it/));
    expect(day.records.tasks.getOpen("T2")).toMatchObject({ waitsFor: ["T1"], respondBy: null });
  });

  test("keeps it blocked, or parked", () => {
    const blocked = inHand();
    blocked.post("09:03", "moss", "[BLOCKED: T1 no disk space]");
    const states = [blocked, parked()].map((day) => {
      day.post("+1 09:05", "ann", "/cancel T1");
      day.post("+1 09:06", "ann", "/reopen T1");
      return day.records.tasks.getOpen("T1");
    });
    expect(states).toMatchObject([
      { status: "blocked", blocked: { reason: expect.stringContaining("disk") } },
      { status: "parked" },
    ]);
  });

  test("offers again what its agent finished, and refuses what is open", () => {
    const day = inHand();
    expect(day.post("09:03", "ann", "/reopen T1")).toMatchObject({
      failed: true,
      notes: [expect.stringContaining("not closed")],
    });
    day.post("09:04", "moss", "[DONE: T1]");
    expect(order(day, "09:06", "/reopen T1").moss).toEqual(woken(/HANDLING: T1/));
    expect(day.work).toEqual(["offered moss"]);
  });
});

describe("/task", () => {
  test("reads After, Deadline and Priority, and keeps other lines as context", () => {
    const day = inHand();
    const text = "/task wren send the invoices\n- After: T1\nDeadline: 17:00\nPriority: P2\nHost: db2";
    expect(order(day, "09:05", text).wren).toEqual(told(/Finish by 17:00.*waits for T1.*Context: “Host: db2”/s));
    expect(day.tasks[1]).toMatchObject({ waitsFor: ["T1"], deadline: "17:00", priority: "P2", respondBy: null });
    expect(order(day, "09:10", "/done T1").wren).toEqual(woken(/T2 .* can start/));
  });
});

/** A thread of kit and moss. With `next: "owner"`, it is stopped as I1. */
function threadOf(last = {}, to = ["moss"]) {
  const day = withInboxes();
  day.post("09:01", "kit", "Four shards or eight?", { thread: "shards", to });
  day.post("09:02", "moss", "Eight, for the growth.", { thread: "shards", ...last });
  return day;
}
const STOPPED = { next: "owner" };
const IN_THREAD = { thread: "shards" };
const read = (day, as = "kit") => day.do("10:00", (ctx) => readThread(ctx, as, "shards", { limit: 50 }));
const close = (day) => effectsOf(day, () => day.do("09:05", (ctx) => closeThread(ctx, "ann", "shards")));

describe("a thread", () => {
  test.each([
    ["@moss what would it cost?", {}],
    ["@moss, check that with @kit", {}],
    ["What does @moss think?", {}],
    ["What would it cost?", { to: ["moss"] }],
    ["What would it cost?", { replyTo: "M2" }],
  ])("gives the turn to the member that an owner names in %j %j", (text, to) => {
    for (const day of [threadOf(), threadOf(STOPPED)]) {
      const effects = order(day, "09:05", text, { ...IN_THREAD, ...to });
      expect(effects).toEqual({ kit: told(/./), moss: woken(/./), wren: NOTHING });
      expect(read(day).thread).toMatchObject({ state: "open", turn: "moss" });
    }
  });

  test("gives the turn to the member that an agent addresses", () => {
    const day = threadOf({}, ["moss", "wren"]);
    const effects = effectsOf(day, () => day.post("09:05", "kit", "@wren, what would it cost?", IN_THREAD));
    expect(effects).toMatchObject({ moss: told(/cost/), wren: woken(/cost/) });
  });

  test("wakes nobody for an owner's words to an outsider", () => {
    const effects = order(threadOf(), "09:05", "@wren what would it cost?", IN_THREAD);
    expect(effects).toEqual({ kit: told(/cost/), moss: told(/cost/), wren: NOTHING });
  });

  test("that is closed tells its members, in private, and wakes those who awaited a ruling", () => {
    const closed = /ann has closed the thread “shards”/;
    expect(close(threadOf())).toEqual({ kit: told(closed), moss: told(closed), wren: NOTHING });
    const day = threadOf(STOPPED);
    expect(close(day)).toEqual({ kit: woken(/no ruling/), moss: woken(/no ruling/), wren: NOTHING });
    expect(day.texts("notice", { text: /closed the thread/ })).toEqual([]);
  });

  test("that is reopened waits again for the ruling that it awaited", () => {
    const day = threadOf(STOPPED);
    close(day);
    const again = told(/ann has reopened the thread “shards”. It waits for an owner again \(I1\)/);
    expect(effectsOf(day, () => day.do("09:06", (ctx) => reopenThread(ctx, "ann", "shards")))).toEqual({
      kit: again,
      moss: again,
      wren: NOTHING,
    });
    expect({ state: read(day).thread.state, incidents: day.incidents }).toEqual({
      state: "needs-owner",
      incidents: ["escalation open"],
    });
  });

  test("that an owner's post reopens says so to all, and in its journal", () => {
    const day = threadOf();
    close(day);
    const { notes } = day.post("09:06", "ann", "One more thing.", IN_THREAD);
    expect(notes).toEqual([expect.stringMatching(/was closed.*reopened/)]);
    expect(day.inbox("moss").map(({ text }) => text)).toContainEqual(
      expect.stringMatching(/ann has reopened the thread/),
    );
    expect(reasons(day, "thread:shards").at(-1)).toBe("thread.reopened");
  });

  test("holds its ruling once, and stops again when that is taken back", () => {
    const day = threadOf(STOPPED);
    day.post("09:05", "ann", "/resolve I1 Use eight.");
    day.post("09:06", "ann", "/reopen I1");
    const { thread, messages } = read(day);
    expect(thread).toMatchObject({ state: "needs-owner", incident: "I1", turn: null });
    expect(messages.slice(2)).toMatchObject([
      { from: "ann", role: "owner", text: expect.stringContaining("Use eight.") },
      { from: "ann", role: "owner", text: expect.stringContaining("R1 is withdrawn") },
    ]);
  });

  test("holds the ruling on an escalation that was raised in it", () => {
    const day = threadOf();
    day.post("09:03", "kit", "[ESCALATE: who pays for the shards]", IN_THREAD);
    day.post("09:05", "ann", "/resolve I1 The search budget.");
    expect(read(day, "moss").messages.at(-1).text).toContain("The search budget.");
  });

  test.each(["Use eight.", "[DECISION: Use eight.]"])("takes an owner's %j as one ruling and one entry", (text) => {
    const day = threadOf(STOPPED);
    expect(day.post("09:05", "ann", text, IN_THREAD).about.filter((id) => id.startsWith("R"))).toEqual(["R1"]);
    expect({ entries: read(day).messages.length, incidents: day.incidents }).toEqual({
      entries: 3,
      incidents: ["escalation resolved"],
    });
  });
});

describe("an owner's DECISION", () => {
  function dispute(day, subject: string, minute: number, fields = "\n- Authority: yes") {
    day.say(`09:0${minute}`, "kit", `[PROPOSAL: ${subject}]`);
    return day.say(`09:0${minute + 1}`, "moss", `[DISAGREE: too costly]${fields}`);
  }

  test.each(["work", "watch"])("in the room %s ends the dispute's incident, and reaches both sides", (room) => {
    const day = dispute(given(), "move to Redis", 1).say("09:05", "ann", "[DECISION: keep SQLite]", { room });
    expect(day.until("09:06").incidents).toEqual(["escalation resolved"]);
    expect(day.sent("notice", { text: /Ruling R1 on I1.*keep SQLite/ })).toMatchObject([{ to: ["kit", "moss"] }]);
  });

  test("reaches both sides whole, with the words around it and its lines", () => {
    const day = dispute(withInboxes(), "move to Redis", 1).until("09:04");
    const text = `[DECISION: keep SQLite${", and index it".repeat(300)}]\nReasons:\n1. cost\n2. backups`;
    const whole = { told: expect.stringContaining(text), woken: true };
    expect(order(day, "09:05", text)).toEqual({ kit: whole, moss: whole, wren: NOTHING });
    expect(day.records.rulings.get("R1").text).toContain(", and index it".repeat(300));
  });

  test("ends a dispute that has no incident yet", () => {
    const day = dispute(withInboxes(), "move to Redis", 1, "").until("09:04");
    const decided = woken(/keep SQLite/);
    expect(order(day, "09:05", "[DECISION: keep SQLite]")).toEqual({ kit: decided, moss: decided, wren: NOTHING });
    expect(day.records.topics.size).toBe(0);
  });

  test.each([
    ["[DECISION: stay off Redis]", ["escalation resolved", "escalation open"]],
    ["[DECISION: I1 no]", ["escalation resolved", "escalation open"]],
    ["[DECISION: no]", ["escalation open", "escalation open"]],
  ])("%s, among two disputes, settles only one that it identifies", (text, incidents) => {
    const day = dispute(dispute(given(), "move to Redis", 1), "drop the nightly backup", 3);
    expect(day.say("09:06", "ann", text).until("09:07").incidents).toEqual(incidents);
    const asked = day.texts("notice", { to: "ann", text: /Which.*I1.*I2/ });
    expect(asked).toHaveLength(incidents[0].endsWith("open") ? 1 : 0);
  });

  test("leaves a dispute of another room alone, and comes undone with /reopen", () => {
    const day = dispute(given(), "move to Redis", 1).say("09:04", "ann", "[DECISION: lunch at noon]", { room: "lab" });
    expect(day.until("09:05").incidents).toEqual(["escalation open"]);
    day.say("09:05", "ann", "[DECISION: keep SQLite]").say("09:06", "ann", "/reopen I1");
    day.say("09:07", "ann", "[DECISION: use Redis]").until("09:08");
    expect(day.texts("notice", { to: "moss", text: /withdrawn|Ruling R3 on I1/ })).toHaveLength(2);
  });
});

describe("an owner's words", () => {
  const steps = ["Do this:", "", "1. drain the queue", "   slowly", ...Array(200).fill("then check each shard"), "END"];
  const words = steps.join("\n");

  test.each([
    [sos(), "/resolve I1"],
    [sos(), "/ask I1"],
    ["[APPROVAL: drop the table]", "/deny I1"],
  ])("after %j and %s reach the inbox and the room whole, with their lines", (raised, command) => {
    const day = withInboxes();
    day.post("09:01", "kit", raised);
    expect(order(day, "09:05", `${command} ${words}`).kit.told).toContain(words);
    expect(day.texts("notice", { to: "kit" }).at(-1)).toContain(words);
  });

  test("on a private incident show no line in the room", () => {
    const day = threadOf(STOPPED);
    expect(order(day, "09:05", "/resolve I1 Use eight.\nThe budget is secret.").kit.told).toContain(".\nThe budget");
    expect(day.delivered().filter(({ kind, text }) => kind === "notice" && /eight|secret/.test(text))).toEqual([]);
  });
});

test.each([
  ["releases", (ctx) => applyItemAction(ctx, "ann", "queue/faq.md", "release"), woken(/ann has released/)],
  ["deletes", (ctx) => deleteNote(ctx, "ann", "queue/faq.md", {}), woken(/ann has deleted/)],
  ["rewrites", (ctx) => writeNote(ctx, "ann", { path: "queue/faq.md", text: "Shorter" }), told(/ann has changed/)],
])("an item's holder is told when an owner %s it", (_, act, moss) => {
  const day = withInboxes();
  day.do("09:01", (ctx) => writeNote(ctx, "kit", { path: "queue/faq.md", text: "Write it", state: "ready" }));
  day.do("09:02", (ctx) => applyItemAction(ctx, "moss", "queue/faq.md", "claim"));
  expect(effectsOf(day, () => day.do("09:05", act))).toEqual({ kit: NOTHING, moss, wren: NOTHING });
});
