import { describe, expect, test } from "vitest";
import { mention } from "../../../protocols/core/text.ts";
import { writeToInboxes } from "../../../protocols/notifications/inbox.ts";
import { failure } from "../../fakes/scripted-adapters.ts";
import { VirtualClock } from "../../fakes/virtual-clock.ts";
import { EngineHarness, hang, line } from "../engine/harness.ts";

const numbered = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const notice = (text, route = {}) => line(text, route, { kind: "notice" });
const board = (text) => ({ kind: "board", text: [text], route: { via: "board", room: "work" } });
const react = (mark) => ({
  kind: "receipt",
  text: [],
  route: { via: "reaction", source: { platform: "red", ref: "m" }, mark },
});
const ring = (about, urgent = false) => ({
  kind: "wake",
  to: ["vega"],
  about,
  text: [],
  route: { via: "wake", agent: "vega", urgent },
});
const MINUTE = 60_000;

describe("order and pace", () => {
  test("urgent lines go first, the board last, and the rest in order across the rooms of one lane", async () => {
    const harness = await new EngineHarness().start();
    await harness.send(
      board("board"),
      line("a"),
      line("b", { room: "side" }),
      line("c"),
      line("urgent", { urgent: true }),
    );
    expect(harness.red.posted).toEqual(["urgent", "a", "b", "c", "board"]);
  });

  test("no budget is overspent, and an urgent line finds some of it left", async () => {
    const harness = await new EngineHarness().start();
    harness.red.budgets = [
      { count: 1, perMs: 1000 },
      { count: 20, perMs: MINUTE },
    ];
    await harness.send(...numbered(50, (i) => notice(`n${i}`)));
    await harness.clock.advance(30_000);
    await harness.send(line("urgent", { urgent: true }));
    expect(harness.red.posted.at(-1)).toBe("urgent");
    await harness.clock.advance(4 * MINUTE);
    expect(harness.red.posted.filter((text) => text !== "urgent")).toEqual(numbered(50, (i) => `n${i}`));
    const times = harness.red.calls.map(({ at }) => at);
    for (const { count, perMs } of harness.red.budgets)
      for (let i = count; i < times.length; i++) expect(times[i] - times[i - count]).toBeGreaterThanOrEqual(perMs);
  });

  test("a platform's own wait holds the whole lane, and the wall clock does not shorten or stretch it", async () => {
    const harness = await new EngineHarness().start();
    harness.red.answerNext(failure("retry", { retryAfterMs: 7000 }));
    await harness.send(line("a"));
    harness.clock.jump(-60 * MINUTE);
    await harness.send(line("b", { room: "side" }));
    await harness.clock.advance(MINUTE);
    expect(harness.red.calls.map(({ text, at }) => `${text} ${at}`)).toEqual(["a 0", "a 7000", "b 7000"]);
  });

  test("a dead room is tried ever less often, delays no other, and keeps its order", async () => {
    const harness = await new EngineHarness().start();
    harness.blue.answerNext(hang());
    harness.red.usual = ({ to }) => to.room === "work" && failure("retry");
    await harness.send(notice("a", { platforms: ["blue", "red"] }), notice("b"), notice("elsewhere", { room: "side" }));
    expect(harness.red.posted).toEqual(["elsewhere"]);
    await harness.clock.advance(4 * MINUTE);
    expect(harness.red.calls.length).toBeLessThan(30);
    harness.red.usual = () => undefined;
    await harness.clock.advance(30_000);
    expect(harness.red.posted).toEqual(["elsewhere", "a", "b"]);
  });
});

describe("attempts", () => {
  test("the key is the same after a restart, and only a send that may have happened says so", async () => {
    const harness = await new EngineHarness().start();
    const queuedAt = harness.clock.now();
    harness.red.answerNext(failure("retry"), hang(), {}, failure("unknown"));
    await harness.send(notice("a"), notice("b"));
    await harness.clock.advance(1000);
    await harness.crash();
    await harness.start();
    await harness.clock.advance(2000);
    const tries = harness.red.calls.map(({ text, attempt }) => [text, attempt.maybeSentSince]);
    expect(tries).toEqual([
      ["a", undefined],
      ["a", undefined],
      ["a", queuedAt],
      ["b", undefined],
      ["b", queuedAt],
    ]);
    const keys = harness.red.calls.map(({ attempt }) => attempt.key);
    expect(keys).toEqual([keys[0], keys[0], keys[0], keys[3], keys[3]]);
    expect(keys[0]).not.toBe(keys[3]);
    expect(keys[0]).toMatch(/^[a-z0-9-]{1,25}$/);

    const other = await new EngineHarness({ clock: new VirtualClock({ seed: 2 }) }).start();
    await other.send(notice("a"));
    expect(other.red.calls[0].attempt.key).not.toBe(keys[0]);
  });

  test("a long message resumes at the part in flight, with its buttons on the last", async () => {
    const harness = await new EngineHarness().start();
    harness.red.limit = 6;
    harness.red.answerNext({}, hang());
    await harness.send(notice("first\nthen\nlast", { buttons: [{ label: "Board", command: "/board" }] }));
    await harness.crash();
    await harness.start();
    await harness.clock.advance(1000);
    expect(harness.red.calls.map(({ text }) => text.trim())).toEqual(["first", "then", "then", "last"]);
    expect(new Set(harness.red.calls.map(({ attempt }) => attempt.key)).size).toBe(3);
    expect(harness.red.calls.map(({ message }) => message.buttons?.length)).toEqual([
      undefined,
      undefined,
      undefined,
      1,
    ]);
    expect(harness.red.calls.at(-1).attempt.maybeSentSince).toBeUndefined();
  });
});

describe("merging", () => {
  test("a burst goes out in few messages, each line once and in order", async () => {
    const harness = await new EngineHarness().start();
    harness.red.limit = 200;
    await harness.send(...numbered(100, (i) => line(`line ${i}`)));
    expect(harness.red.posted.join("\n\n").split("\n\n")).toEqual(numbered(100, (i) => `line ${i}`));
    expect(harness.red.posted.length).toBeLessThan(8);
  });

  test("a post that may have been sent is never changed, even by a restart", async () => {
    const harness = await new EngineHarness().start();
    harness.red.answerNext(hang());
    await harness.send(...numbered(8, (i) => line(`old ${i}`)));
    await harness.send(...numbered(8, (i) => line(`new ${i}`)));
    await harness.crash();
    await harness.start();
    await harness.clock.advance(1000);
    const [first, again, rest] = harness.red.calls;
    expect(again.text).toEqual(first.text);
    expect(again.attempt.key).toEqual(first.attempt.key);
    expect(first.text.split("\n\n").length).toEqual(8);
    expect(rest.text.split("\n\n").length).toEqual(8);
  });

  test("reminders merge only for the same agent, and one whose task was answered is dropped", async () => {
    const harness = await new EngineHarness().start();
    const task = (id, awaiting) => ({
      id,
      title: id,
      from: "juno",
      assignee: "atlas",
      status: "offered",
      priority: "P5",
      awaiting,
      room: "work",
      createdAt: 0,
      offeredAt: 0,
      breached: false,
      respondBy: null,
      deadline: null,
    });
    const reminder = (to, id) => line(`${to} ${id}`, { hail: true }, { kind: "reminder", to: [to], about: [id] });
    await harness.decide(({ records }) => ["T1", "T2", "T3", "T4"].map((id) => records.tasks.put(task(id, true))));
    harness.red.answerNext(harness.clock.sleep(6000));
    await harness.send(
      notice("slow"),
      reminder("atlas", "T1"),
      reminder("atlas", "T2"),
      reminder("atlas", "T3"),
      reminder("juno", "T4"),
      reminder("twin", "T2"),
    );
    await harness.decide(({ records }) => records.tasks.put(task("T2", false)));
    await harness.clock.advance(6000);
    expect(harness.red.posted).toEqual(["slow", "atlas T1\n\natlas T3", "juno T4"]);
  });

  test("a newer reaction replaces one that waits, or that failed while it was in flight", async () => {
    const harness = await new EngineHarness().start();
    harness.red.answerNext(harness.clock.sleep(10).then(() => failure("retry")));
    await harness.send(react("seen"));
    await harness.send(react("taken"), react("done"));
    await harness.clock.advance(1000);
    expect(harness.red.calls.map(({ mark }) => mark)).toEqual(["seen", "done"]);
  });
});

describe("addressing", () => {
  test("mentions get the account and username, and a hail goes once to each account where it must", async () => {
    const harness = new EngineHarness();
    harness.red.mentionsSingly = true;
    await harness.start();
    await harness.decide((ctx) =>
      ctx.records.presence.put({
        ...ctx.presenceOf("juno"),
        usernames: { red: "juno_bot" },
        lastRefs: { "red work": "m9" },
      }),
    );
    const to = ["juno", "atlas", "twin", "vega"];
    await harness.send({
      ...line("", { hail: true, platforms: ["red", "blue"] }),
      kind: "reminder",
      to,
      text: [mention("juno"), mention("vega")],
    });
    expect(harness.red.calls.map(({ message }) => message.mention)).toEqual([
      { account: "2", username: "juno_bot", lastRef: "m9" },
      { account: "3" },
    ]);
    expect(harness.red.calls[0].message.text).toEqual([
      { ...mention("juno"), account: "2", username: "juno_bot" },
      mention("vega"),
    ]);
    expect(harness.blue.calls.map(({ message }) => message.mention)).toEqual([undefined]);
  });

  test("a reply goes beside its message", async () => {
    const harness = await new EngineHarness().start();
    await harness.send({
      kind: "hint",
      text: ["no"],
      route: { via: "reply", source: { platform: "blue", ref: "m4" }, room: null },
    });
    expect(harness.blue.calls).toMatchObject([{ to: { type: "beside", ref: "m4" }, message: { replyTo: "m4" } }]);
  });
});

describe("the board", () => {
  const story = (harness) =>
    harness.red.calls.map(({ method, ref, text }) => [method, ref, text].filter(Boolean).join(" "));

  test("it is posted silently once, pinned, and edited from then on, across a restart", async () => {
    const harness = await new EngineHarness().start();
    harness.red.answerNext(harness.clock.sleep(10));
    await harness.send(board("v1"));
    await harness.send(board("v2"), board("v3"));
    await harness.clock.advance(10);
    await harness.crash();
    await harness.start();
    await harness.send(board("v4"), board("v5"));
    expect(story(harness)).toEqual(["send r1 v1", "pin r1", "edit r1 v3", "edit r1 v5"]);
    expect(harness.red.calls[0].message.silent).toBe(true);
  });

  test("once deleted it is posted anew, and an edit that is refused is only logged", async () => {
    const harness = await new EngineHarness().start();
    await harness.send(board("v1"));
    harness.red.answerNext(failure("permanent"), failure("gone"));
    await harness.send(board("v2"));
    await harness.send(board("v3"));
    expect(story(harness).slice(2)).toEqual(["edit r1 v2", "edit r1 v3", "send r2 v3", "pin r2"]);
    expect(await harness.undeliverable()).toEqual([]);
    expect(harness.logged).toContainEqual(expect.objectContaining({ kind: "board", cause: "It failed (permanent)." }));
  });

  test("a room that refuses it has one entry for that, which goes when it works", async () => {
    const harness = await new EngineHarness().start();
    harness.red.answerNext(failure("permanent"), failure("permanent"));
    await harness.send(board("v1"));
    await harness.send(board("v2"));
    expect(await harness.undeliverable()).toMatchObject([{ text: "v2" }]);
    await harness.send(board("v3"));
    expect(await harness.undeliverable()).toEqual([]);
  });
});

describe("wakes", () => {
  test("rings that wait become one", async () => {
    const harness = await new EngineHarness().start();
    await harness.decide((ctx) => writeToInboxes(ctx, { to: ["vega"], about: [], text: "unread" }));
    harness.wakeSender.answerNext(harness.clock.sleep(10));
    await harness.send(ring(["M1"]));
    await harness.send(ring(["M2"], true), ring(["M3"]));
    await harness.clock.advance(10);
    expect(harness.wakeSender.calls).toMatchObject([
      { team: "acme", agent: "vega", about: ["M1"], urgent: false },
      { about: ["M2", "M3"], urgent: true },
    ]);
  });
});

describe("undeliverables", () => {
  test("a permanent failure is kept, counted and logged without its words, and can be retried or dismissed", async () => {
    const harness = await new EngineHarness().start();
    harness.red.answerNext(failure("permanent"), failure("permanent"));
    await harness.send(notice("private one"), notice("private two"), notice("fine"));
    await harness.crash();
    await harness.start();
    const [one, two] = await harness.undeliverable();
    expect(one).toMatchObject({
      text: "private one",
      destination: "the room work on red",
      reason: "It failed (permanent).",
    });
    const count = () => harness.decide(({ records }) => records.undeliverableCount.getOpen("team").undeliverable);
    expect(await count()).toEqual(2);
    expect(harness.engine.health().outbox).toEqual({ waiting: 0, undeliverable: 2 });
    expect(JSON.stringify(harness.logged)).toContain("Undeliverable");
    expect(JSON.stringify(harness.logged)).not.toContain("private");

    await harness.clock.finish(Promise.all([harness.engine.retry(one.id), harness.engine.dismiss(two.id)]));
    expect(harness.red.posted).toEqual(["fine", "private one"]);
    expect(await count()).toEqual(0);
    expect(await harness.clock.finish(harness.engine.retry(one.id))).toMatchObject({ refused: "not-found" });
  });

  test("a receipt that is refused is only logged", async () => {
    const harness = await new EngineHarness().start();
    harness.red.answerNext(failure("permanent"));
    await harness.send(react("seen"));
    expect(harness.engine.health().outbox).toEqual({ waiting: 0, undeliverable: 0 });
  });

  test("a post that went astray is shown, and its retry is a new message", async () => {
    const harness = await new EngineHarness().start();
    harness.red.answerNext({ warning: "The topic is closed, so it went to General." });
    await harness.send(notice("astray"));
    const [{ id, reason }] = await harness.undeliverable();
    expect(reason).toContain("topic is closed");
    await harness.clock.finish(harness.engine.retry(id));
    expect(new Set(harness.red.calls.map(({ attempt }) => attempt.key)).size).toBe(2);
  });

  test("an adapter that throws loses nothing and blocks nothing", async () => {
    const harness = await new EngineHarness().start();
    harness.red.usual = ({ text }) => text === "bad" && JSON.parse("{");
    await harness.send(notice("bad"), notice("good"));
    expect(harness.red.posted).toEqual(["good"]);
    expect((await harness.undeliverable()).map(({ text }) => text)).toEqual(["bad"]);
  });
});
