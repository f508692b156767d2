import { describe, expect, test } from "vitest";
import { mention } from "../../../protocols/core/text.ts";
import { writeToInboxes } from "../../../protocols/notifications/inbox.ts";
import { failure } from "../../fakes/scripted-adapters.ts";
import { VirtualClock } from "../../fakes/virtual-clock.ts";
import { hang, line, Rig } from "../engine/rig.ts";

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
    const rig = await new Rig().start();
    await rig.send(board("board"), line("a"), line("b", { room: "side" }), line("c"), line("urgent", { urgent: true }));
    expect(rig.red.posted).toEqual(["urgent", "a", "b", "c", "board"]);
  });

  test("no budget is overspent, and an urgent line finds some of it left", async () => {
    const rig = await new Rig().start();
    rig.red.budgets = [
      { count: 1, perMs: 1000 },
      { count: 20, perMs: MINUTE },
    ];
    await rig.send(...numbered(50, (i) => notice(`n${i}`)));
    await rig.clock.advance(30_000);
    await rig.send(line("urgent", { urgent: true }));
    expect(rig.red.posted.at(-1)).toBe("urgent");
    await rig.clock.advance(4 * MINUTE);
    expect(rig.red.posted.filter((text) => text !== "urgent")).toEqual(numbered(50, (i) => `n${i}`));
    const times = rig.red.calls.map(({ at }) => at);
    for (const { count, perMs } of rig.red.budgets)
      for (let i = count; i < times.length; i++) expect(times[i] - times[i - count]).toBeGreaterThanOrEqual(perMs);
  });

  test("a platform's own wait holds the whole lane, and the wall clock does not shorten or stretch it", async () => {
    const rig = await new Rig().start();
    rig.red.answerNext(failure("retry", { retryAfterMs: 7000 }));
    await rig.send(line("a"));
    rig.clock.jump(-60 * MINUTE);
    await rig.send(line("b", { room: "side" }));
    await rig.clock.advance(MINUTE);
    expect(rig.red.calls.map(({ text, at }) => `${text} ${at}`)).toEqual(["a 0", "a 7000", "b 7000"]);
  });

  test("a dead room is tried ever less often, delays no other, and keeps its order", async () => {
    const rig = await new Rig().start();
    rig.blue.answerNext(hang());
    rig.red.usual = ({ to }) => to.room === "work" && failure("retry");
    await rig.send(notice("a", { platforms: ["blue", "red"] }), notice("b"), notice("elsewhere", { room: "side" }));
    expect(rig.red.posted).toEqual(["elsewhere"]);
    await rig.clock.advance(4 * MINUTE);
    expect(rig.red.calls.length).toBeLessThan(30);
    rig.red.usual = () => undefined;
    await rig.clock.advance(30_000);
    expect(rig.red.posted).toEqual(["elsewhere", "a", "b"]);
  });
});

describe("attempts", () => {
  test("the key is the same after a restart, and only a send that may have happened says so", async () => {
    const rig = await new Rig().start();
    const queuedAt = rig.clock.now();
    rig.red.answerNext(failure("retry"), hang(), {}, failure("unknown"));
    await rig.send(notice("a"), notice("b"));
    await rig.clock.advance(1000);
    await rig.crash();
    await rig.start();
    await rig.clock.advance(2000);
    const tries = rig.red.calls.map(({ text, attempt }) => [text, attempt.maybeSentSince]);
    expect(tries).toEqual([
      ["a", undefined],
      ["a", undefined],
      ["a", queuedAt],
      ["b", undefined],
      ["b", queuedAt],
    ]);
    const keys = rig.red.calls.map(({ attempt }) => attempt.key);
    expect(keys).toEqual([keys[0], keys[0], keys[0], keys[3], keys[3]]);
    expect(keys[0]).not.toBe(keys[3]);
    expect(keys[0]).toMatch(/^[a-z0-9-]{1,25}$/);

    const other = await new Rig({ clock: new VirtualClock({ seed: 2 }) }).start();
    await other.send(notice("a"));
    expect(other.red.calls[0].attempt.key).not.toBe(keys[0]);
  });

  test("a long message resumes at the part in flight, with its buttons on the last", async () => {
    const rig = await new Rig().start();
    rig.red.limit = 6;
    rig.red.answerNext({}, hang());
    await rig.send(notice("first\nthen\nlast", { buttons: [{ label: "Board", command: "/board" }] }));
    await rig.crash();
    await rig.start();
    await rig.clock.advance(1000);
    expect(rig.red.calls.map(({ text }) => text.trim())).toEqual(["first", "then", "then", "last"]);
    expect(new Set(rig.red.calls.map(({ attempt }) => attempt.key)).size).toBe(3);
    expect(rig.red.calls.map(({ message }) => message.buttons?.length)).toEqual([undefined, undefined, undefined, 1]);
    expect(rig.red.calls.at(-1).attempt.maybeSentSince).toBeUndefined();
  });
});

describe("merging", () => {
  test("a burst goes out in few messages, each line once and in order", async () => {
    const rig = await new Rig().start();
    rig.red.limit = 200;
    await rig.send(...numbered(100, (i) => line(`line ${i}`)));
    expect(rig.red.posted.join("\n\n").split("\n\n")).toEqual(numbered(100, (i) => `line ${i}`));
    expect(rig.red.posted.length).toBeLessThan(8);
  });

  test("a post that may have been sent is never changed, even by a restart", async () => {
    const rig = await new Rig().start();
    rig.red.answerNext(hang());
    await rig.send(...numbered(8, (i) => line(`old ${i}`)));
    await rig.send(...numbered(8, (i) => line(`new ${i}`)));
    await rig.crash();
    await rig.start();
    await rig.clock.advance(1000);
    const [first, again, rest] = rig.red.calls;
    expect([again.text, again.attempt.key]).toEqual([first.text, first.attempt.key]);
    expect([first.text.split("\n\n").length, rest.text.split("\n\n").length]).toEqual([8, 8]);
  });

  test("reminders merge only for the same agent, and one whose task was answered is dropped", async () => {
    const rig = await new Rig().start();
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
    await rig.decide(({ records }) => ["T1", "T2", "T3", "T4"].map((id) => records.tasks.put(task(id, true))));
    rig.red.answerNext(rig.clock.sleep(6000));
    await rig.send(
      notice("slow"),
      reminder("atlas", "T1"),
      reminder("atlas", "T2"),
      reminder("atlas", "T3"),
      reminder("juno", "T4"),
      reminder("twin", "T2"),
    );
    await rig.decide(({ records }) => records.tasks.put(task("T2", false)));
    await rig.clock.advance(6000);
    expect(rig.red.posted).toEqual(["slow", "atlas T1\n\natlas T3", "juno T4"]);
  });

  test("a newer reaction replaces one that waits, or that failed while it was in flight", async () => {
    const rig = await new Rig().start();
    rig.red.answerNext(rig.clock.sleep(10).then(() => failure("retry")));
    await rig.send(react("seen"));
    await rig.send(react("taken"), react("done"));
    await rig.clock.advance(1000);
    expect(rig.red.calls.map(({ mark }) => mark)).toEqual(["seen", "done"]);
  });
});

describe("addressing", () => {
  test("mentions get the account and username, and a hail goes once to each account where it must", async () => {
    const rig = new Rig();
    rig.red.hailsSingly = true;
    await rig.start();
    await rig.decide((ctx) =>
      ctx.records.presence.put({
        ...ctx.presenceOf("juno"),
        usernames: { red: "juno_bot" },
        lastRefs: { "red work": "m9" },
      }),
    );
    const to = ["juno", "atlas", "twin", "vega"];
    await rig.send({
      ...line("", { hail: true, platforms: ["red", "blue"] }),
      kind: "reminder",
      to,
      text: [mention("juno"), mention("vega")],
    });
    expect(rig.red.calls.map(({ message }) => message.hail)).toEqual([
      { account: "2", username: "juno_bot", lastRef: "m9" },
      { account: "3" },
    ]);
    expect(rig.red.calls[0].message.text).toEqual([
      { ...mention("juno"), account: "2", username: "juno_bot" },
      mention("vega"),
    ]);
    expect(rig.blue.calls.map(({ message }) => message.hail)).toEqual([undefined]);
  });

  test("a reply goes beside its message", async () => {
    const rig = await new Rig().start();
    await rig.send({
      kind: "hint",
      text: ["no"],
      route: { via: "reply", source: { platform: "blue", ref: "m4" }, room: null },
    });
    expect(rig.blue.calls).toMatchObject([{ to: { type: "beside", ref: "m4" }, message: { replyTo: "m4" } }]);
  });
});

describe("the board", () => {
  const story = (rig) => rig.red.calls.map(({ method, ref, text }) => [method, ref, text].filter(Boolean).join(" "));

  test("it is posted silently once, pinned, and edited from then on, across a restart", async () => {
    const rig = await new Rig().start();
    rig.red.answerNext(rig.clock.sleep(10));
    await rig.send(board("v1"));
    await rig.send(board("v2"), board("v3"));
    await rig.clock.advance(10);
    await rig.crash();
    await rig.start();
    await rig.send(board("v4"), board("v5"));
    expect(story(rig)).toEqual(["send r1 v1", "pin r1", "edit r1 v3", "edit r1 v5"]);
    expect(rig.red.calls[0].message.silent).toBe(true);
  });

  test("once deleted it is posted anew, and an edit that is refused is only logged", async () => {
    const rig = await new Rig().start();
    await rig.send(board("v1"));
    rig.red.answerNext(failure("permanent"), failure("gone"));
    await rig.send(board("v2"));
    await rig.send(board("v3"));
    expect(story(rig).slice(2)).toEqual(["edit r1 v2", "edit r1 v3", "send r2 v3", "pin r2"]);
    expect(await rig.undeliverable()).toEqual([]);
    expect(rig.logged).toContainEqual(expect.objectContaining({ kind: "board", cause: "It failed (permanent)." }));
  });

  test("a room that refuses it has one entry for that, which goes when it works", async () => {
    const rig = await new Rig().start();
    rig.red.answerNext(failure("permanent"), failure("permanent"));
    await rig.send(board("v1"));
    await rig.send(board("v2"));
    expect(await rig.undeliverable()).toMatchObject([{ text: "v2" }]);
    await rig.send(board("v3"));
    expect(await rig.undeliverable()).toEqual([]);
  });
});

describe("wakes", () => {
  test("rings that wait become one", async () => {
    const rig = await new Rig().start();
    await rig.decide((ctx) => writeToInboxes(ctx, { to: ["vega"], about: [], text: "unread" }));
    rig.doorbell.answerNext(rig.clock.sleep(10));
    await rig.send(ring(["M1"]));
    await rig.send(ring(["M2"], true), ring(["M3"]));
    await rig.clock.advance(10);
    expect(rig.doorbell.calls).toMatchObject([
      { team: "acme", agent: "vega", about: ["M1"], urgent: false },
      { about: ["M2", "M3"], urgent: true },
    ]);
  });
});

describe("undeliverables", () => {
  test("a permanent failure is kept, counted and logged without its words, and can be retried or dismissed", async () => {
    const rig = await new Rig().start();
    rig.red.answerNext(failure("permanent"), failure("permanent"));
    await rig.send(notice("private one"), notice("private two"), notice("fine"));
    await rig.crash();
    await rig.start();
    const [one, two] = await rig.undeliverable();
    expect(one).toMatchObject({
      text: "private one",
      destination: "the room work on red",
      reason: "It failed (permanent).",
    });
    const count = () => rig.decide(({ records }) => records.undeliverableCount.getOpen("team").undeliverable);
    expect([await count(), rig.engine.health().outbox]).toEqual([2, { waiting: 0, undeliverable: 2 }]);
    expect(JSON.stringify(rig.logged)).toContain("Undeliverable");
    expect(JSON.stringify(rig.logged)).not.toContain("private");

    await rig.clock.finish(Promise.all([rig.engine.retry(one.id), rig.engine.dismiss(two.id)]));
    expect([rig.red.posted, await count()]).toEqual([["fine", "private one"], 0]);
    expect(await rig.clock.finish(rig.engine.retry(one.id))).toMatchObject({ refused: "not-found" });
  });

  test("a receipt that is refused is only logged", async () => {
    const rig = await new Rig().start();
    rig.red.answerNext(failure("permanent"));
    await rig.send(react("seen"));
    expect(rig.engine.health().outbox).toEqual({ waiting: 0, undeliverable: 0 });
  });

  test("a post that went astray is shown, and its retry is a new message", async () => {
    const rig = await new Rig().start();
    rig.red.answerNext({ warning: "The topic is closed, so it went to General." });
    await rig.send(notice("astray"));
    const [{ id, reason }] = await rig.undeliverable();
    expect(reason).toContain("topic is closed");
    await rig.clock.finish(rig.engine.retry(id));
    expect(new Set(rig.red.calls.map(({ attempt }) => attempt.key)).size).toBe(2);
  });

  test("an adapter that throws loses nothing and blocks nothing", async () => {
    const rig = await new Rig().start();
    rig.red.usual = ({ text }) => text === "bad" && JSON.parse("{");
    await rig.send(notice("bad"), notice("good"));
    expect([rig.red.posted, (await rig.undeliverable()).map(({ text }) => text)]).toEqual([["good"], ["bad"]]);
  });
});
