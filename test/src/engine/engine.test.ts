import { describe, expect, test } from "vitest";
import { FORMAT_VERSION } from "../../../adapters/store/port.ts";
import { postMessage } from "../../../protocols/messages/api-post.ts";
import { formatRow } from "../../../src/store/format.ts";
import { Unavailable } from "../../../src/store/unavailable.ts";
import { EngineHarness, hang, line } from "./harness.ts";

const handoff = (title, priority = "P2") => `@atlas HANDOFF:\n- Task: ${title}\n- Priority: ${priority}`;
const handOff = (harness, title, priority?) =>
  harness.engine.decide((ctx) => postMessage(ctx, "juno", { text: handoff(title, priority) }));
const titles = (harness) => harness.decide(({ records }) => [...records.tasks.all()].map((task) => task.title));
const breached = (harness) => harness.disk.commits.flat().some(([key]) => key.startsWith("o/incident/"));
const chat = (harness, ref, text) => ({
  type: "message",
  ref,
  text,
  at: harness.clock.now(),
  place: { room: "work", direct: false, address: {} },
  sender: { account: "2", bot: true },
});
const MINUTE = 60_000;

describe("batches", () => {
  test("inputs that arrive together share a commit, and one that throws fails alone", async () => {
    const harness = await new EngineHarness().start({ platforms: [] });
    const before = harness.disk.commits.length;
    const broken = (ctx) => {
      postMessage(ctx, "juno", { text: handoff("half made") });
      throw new Error("broken");
    };
    const all = Promise.allSettled([
      handOff(harness, "first"),
      harness.engine.decide(broken),
      handOff(harness, "second"),
    ]);
    expect((await harness.clock.finish(all)).map(({ status }) => status)).toEqual([
      "fulfilled",
      "rejected",
      "fulfilled",
    ]);
    expect(harness.disk.commits.length - before).toBe(1);
    expect(await titles(harness)).toEqual(["first", "second"]);
  });

  test("nobody is answered, told or sent anything before the commit", async () => {
    const harness = await new EngineHarness().start();
    const seen = [];
    harness.engine.onCommit(() => seen.push("listener"));
    harness.store.afterCommit = () => harness.clock.sleep(50);
    harness.engine.decide((ctx) => ctx.send({ to: [], about: [], ...line("hello") })).then(() => seen.push("answer"));
    await harness.clock.advance(49);
    harness.engine.read(() => seen.push("read"));
    await harness.clock.advance();
    expect(seen).toEqual([]);
    expect(harness.red.calls).toEqual([]);
    await harness.clock.advance(1);
    expect(seen.slice(0, 3).sort()).toEqual(["answer", "listener", "read"]);
    expect(harness.red.posted).toEqual(["hello"]);
  });

  test("a read fetches the closed records that it names, and commits nothing", async () => {
    const harness = await new EngineHarness().start({ platforms: [] });
    const { id } = await harness.clock.finish(handOff(harness, "look me up"));
    const before = harness.disk.commits.length;
    const text = await harness.clock.finish(harness.engine.read(({ records }) => records.messages.get(id).text));
    expect(text).toContain("look me up");
    expect(harness.disk.commits.length).toBe(before);
  });

  test("an input that comes while the engine starts waits for it", async () => {
    const harness = new EngineHarness();
    const started = harness.start();
    const early = handOff(harness, "early");
    await started;
    expect((await early).about).toEqual(["T1"]);
  });

  test("a listener that throws costs nobody their answer", async () => {
    const harness = await new EngineHarness().start();
    harness.engine.onCommit(() => JSON.parse("{"));
    expect(await harness.decide(() => 7)).toBe(7);
    expect(harness.engine.health().ready).toBe(true);
  });
});

describe("clocks", () => {
  test("a deadline fires on time, and survives a restart", async () => {
    const harness = await new EngineHarness().start({ platforms: [] });
    await harness.clock.finish(handOff(harness, "restore the database", "P1"));
    await harness.crash();
    await harness.start({ platforms: [] });
    await harness.clock.advance(5 * MINUTE - 1 - harness.clock.elapsed());
    expect(breached(harness)).toBe(false);
    await harness.clock.advance(1);
    expect(breached(harness)).toBe(true);
  });

  test("a jump of the wall clock, either way, takes no response time from a handoff in an inbox", async () => {
    const harness = await new EngineHarness().start({ platforms: [] });
    await harness.clock.finish(handOff(harness, "restore the database", "P1"));
    harness.clock.jump(-10 * MINUTE);
    await harness.clock.advance(4 * MINUTE);
    expect(breached(harness)).toBe(false);
    // A machine that slept looks the same, and its agents could not read their inboxes.
    harness.clock.jump(10 * MINUTE);
    await harness.clock.advance(MINUTE - 1);
    expect(breached(harness)).toBe(false);
    await harness.clock.advance(40_000);
    expect(breached(harness)).toBe(true);
  });

  test("an idle engine neither commits nor renews a lease that nobody could take", async () => {
    const harness = await new EngineHarness().start();
    await harness.clock.advance(MINUTE);
    const [commits, wakeUps] = [harness.disk.commits.length, harness.clock.wakeUps];
    await harness.clock.advance(10 * MINUTE);
    expect(harness.disk.commits.length).toBe(commits);
    expect(harness.store.leaseCalls).toBe(1);
    expect(harness.clock.wakeUps - wakeUps).toBeLessThanOrEqual(125);
  });

  test("a clock that throws is tried once a minute, holds up no other, and fires once it is mended", async () => {
    const harness = await new EngineHarness().start({ platforms: [] });
    await harness.clock.finish(
      Promise.all(["bad one", "bad two", "good"].map((title) => handOff(harness, title, "P1"))),
    );
    let mended = false;
    await harness.decide(({ records }) => {
      const put = records.tasks.put.bind(records.tasks);
      records.tasks.put = (task) => {
        put(task);
        if (task.title.startsWith("bad") && !mended) throw new Error("broken");
        return task;
      };
    });
    const late = () =>
      harness.decide(({ records }) => ["T1", "T2", "T3"].map((id) => records.tasks.getOpen(id).breached));
    await harness.clock.advance(5 * MINUTE);
    expect(await late()).toEqual([false, false, true]);
    expect(harness.bugs.length).toBe(6);
    mended = true;
    await harness.clock.advance(MINUTE);
    expect(await late()).toEqual([true, true, true]);
  });
});

describe("platforms", () => {
  test("cursors are committed with their events, and come back at the next start", async () => {
    const harness = await new EngineHarness().start();
    await harness.clock.finish(
      harness.red.listener.commit([chat(harness, "1", "hello atlas")], { offset: "5", old: "x" }),
    );
    const keys = harness.disk.commits
      .findLast((writes) => writes.some(([key]) => key.includes("cursor")))
      .map(([key]) => key);
    expect(keys).toContain("c/post/red 1");
    await harness.clock.finish(harness.red.listener.commit([], { old: null }));
    await harness.crash();
    await harness.start();
    expect(harness.red.starts.at(-1)).toEqual({ offset: "5" });
    expect(harness.blue.starts.at(-1)).toEqual({});
  });

  test("an event that the rules throw on is kept, masked, with its cursor, and the owner is told once", async () => {
    const harness = await new EngineHarness().start({ team: { secrets: ["hunter2hunter2"] } });
    const poison = { ...chat(harness, "1", "my private words hunter2hunter2"), place: null };
    await harness.clock.finish(
      harness.red.listener.commit([poison, poison, chat(harness, "2", handoff("after it"))], { offset: "3" }),
    );
    await harness.clock.advance(3000);
    expect(await titles(harness)).toEqual(["after it"]);
    expect(harness.bugs[0]).toMatchObject({ platform: "red", ref: "1" });
    expect(JSON.stringify(harness.logged)).not.toContain("private words");
    const commit = new Map(
      harness.disk.commits.find((writes) => writes.some(([key]) => key === "o/cursor/red offset")),
    );
    const kept = JSON.parse(commit.get("c/message/M0000000001"));
    expect(kept).toMatchObject({
      from: "juno",
      about: ["I1"],
      text: expect.stringMatching(/^my private words (?!hunter)/),
    });
    expect(await harness.decide(({ records }) => records.lastNumber("M"))).toBe(2);
    expect(harness.red.posted.filter((text) => text.includes("M1 from juno was kept but not applied"))).toHaveLength(1);
  });

  test("a message that throws as it settles is shown to the owner, and holds up no other", async () => {
    const harness = await new EngineHarness().start();
    await harness.decide(({ records }) => {
      const put = records.tasks.put.bind(records.tasks);
      records.tasks.put = (task) => (task.title === "bad" ? JSON.parse("{") : put(task));
    });
    const late = (ref, title, ago) => ({ ...chat(harness, ref, handoff(title)), at: harness.clock.now() - ago });
    await harness.clock.finish(harness.red.listener.commit([late("1", "good", MINUTE), late("2", "bad", 2 * MINUTE)]));
    await harness.clock.advance(3000);
    expect(await titles(harness)).toEqual(["good"]);
    expect(await harness.decide(({ records }) => records.messages.size)).toEqual(0);
    expect(harness.red.posted.find((text) => text.includes("M2 from juno was kept"))).toContain("bad");
  });

  test("health tells of each platform", async () => {
    const harness = await new EngineHarness().start();
    harness.blue.listener.connection({ up: false, reason: "The token is revoked.", lasting: true });
    const platforms = { red: { state: "up" }, blue: { state: "down", reason: "The token is revoked." } };
    expect(harness.engine.health()).toMatchObject({ ready: true, role: "leader", store: "ok", platforms });
  });
});

describe("a failing store", () => {
  test("the batch is refused whole, none of it is sent, and the engine recovers with nobody asking", async () => {
    const harness = await new EngineHarness().start();
    harness.store.failing = "commit";
    const attempts = [
      handOff(harness, "lost"),
      harness.red.listener.commit([chat(harness, "1", "🚨 SOS db down")], { offset: "2" }),
    ];
    for (const { reason } of await harness.clock.finish(Promise.allSettled(attempts)))
      expect(reason).toBeInstanceOf(Unavailable);
    await harness.clock.advance(MINUTE);
    expect(harness.engine.health()).toMatchObject({ ready: false, store: "The disk is full. Free some space." });
    await expect(handOff(harness, "refused")).rejects.toThrow("The disk is full");
    expect(harness.logged.filter(({ level }) => level === "error")).toHaveLength(1);

    harness.store.failing = undefined;
    await harness.clock.advance(2000);
    expect(harness.engine.health()).toMatchObject({ ready: true, store: "ok" });
    // The second start only looked for an SOS during the outage.
    expect(harness.red.starts).toEqual([{}, { offset: "2" }, {}]);
    const onlyThePage = [expect.stringContaining("unable to write to its store")];
    expect({ tasks: await titles(harness), red: harness.red.posted, blue: harness.blue.posted }).toEqual({
      tasks: [],
      red: onlyThePage,
      blue: onlyThePage,
    });
    expect((await harness.clock.finish(handOff(harness, "kept"))).about).toEqual(["T1"]);
  });

  test("a commit that was applied but not answered is found, so a keyed retry does not double it", async () => {
    const harness = await new EngineHarness().start();
    const keyed = (ctx) => postMessage(ctx, "juno", { text: "hello atlas", key: "k" });
    harness.store.failing = "answer";
    await expect(harness.decide(keyed)).rejects.toThrow(Unavailable);
    harness.store.failing = undefined;
    await harness.clock.advance(2000);
    expect(await harness.decide(keyed)).toMatchObject({ id: "M1", repeat: true });
  });

  test("a send whose outcome could not be committed is not made again", async () => {
    const harness = await new EngineHarness().start();
    harness.red.answerNext(harness.clock.sleep(10));
    await harness.send(line("once"), line("next"));
    harness.store.failing = "commit";
    await harness.clock.advance(5000);
    harness.store.failing = undefined;
    await harness.clock.advance(5000);
    expect(harness.red.posted).toEqual(["once", "next"]);
  });

  test("a damaged record stops the start with one line", async () => {
    const harness = new EngineHarness();
    harness.disk.rows.set(...formatRow({ version: FORMAT_VERSION }));
    harness.disk.rows.set("o/task/T0000000001", "{oops");
    await expect(harness.start()).rejects.toThrow("The stored record o/task/T0000000001 is damaged");
    expect(harness.logged).toEqual([]);
  });
});

describe("observing", () => {
  test("it records, sends nothing then or later, and leaves an earlier run's queue alone", async () => {
    const harness = await new EngineHarness().start();
    harness.red.usual = () => ({ ok: false, kind: "retry", reason: "Down." });
    await harness.send(line("from before"));
    await harness.crash();
    harness.red.usual = () => undefined;
    harness.red.calls.length = 0;

    await harness.start({ observe: true });
    await harness.clock.finish(handOff(harness, "observed"));
    await harness.clock.advance(MINUTE);
    expect(await titles(harness)).toEqual(["observed"]);
    expect(harness.red.calls).toEqual([]);
    expect(harness.blue.calls).toEqual([]);
    await harness.crash();
    await harness.start();
    await harness.clock.advance(MINUTE);
    expect(harness.red.posted).toEqual(["from before"]);
    expect(harness.blue.posted).toEqual([]);
  });
});

describe("reloading", () => {
  test("only a platform whose set-up changed is restarted", async () => {
    const harness = await new EngineHarness().start();
    await harness.clock.finish(harness.blue.listener.commit([], { offset: "9" }));
    const config = harness.config({ settings: { blue: "a new token" }, team: { timezone: "Asia/Tokyo" } });
    await harness.clock.finish(harness.engine.reload(config));
    expect(harness.red.starts).toEqual([{}]);
    expect(harness.blue.starts).toEqual([{}, { offset: "9" }]);
    await harness.clock.advance();
    const states = (name) =>
      harness.disk.commits.flat().flatMap(([key, json]) => (key === `o/hearing/${name}` ? JSON.parse(json).state : []));
    expect(states("red")).toEqual(["catching-up", "up"]);
    expect(states("blue")).toEqual(["catching-up", "up", "catching-up", "up"]);
    expect(harness.engine.config).toEqual(config);
    expect(await harness.decide((ctx) => ctx.team.timezone)).toEqual("Asia/Tokyo");
  });

  test.each([
    ["store", (config) => ({ ...config, store: "elsewhere" })],
    ["team", (config) => ({ ...config, team: { ...config.team, name: "other" } })],
    ["http.port", (config) => ({ ...config, http: { ...config.http, port: 1 } })],
  ])("a change of %s is refused", async (key, change) => {
    const harness = await new EngineHarness().start();
    const { config } = harness.engine;
    await expect(harness.clock.finish(harness.engine.reload(change(config)))).rejects.toThrow(
      `\`${key}\` cannot change`,
    );
    expect(harness.engine.config).toBe(config);
  });

  test("what waits for a room or platform that is gone is kept, and goes once it is back", async () => {
    const harness = await new EngineHarness().start();
    harness.red.budgets = harness.blue.budgets = [{ count: 1, perMs: 1000 }];
    await harness.send(
      line("first", { platforms: ["red", "blue"] }),
      line("a", { room: "side" }),
      line("b", { platforms: ["blue"] }),
    );
    await harness.clock.finish(harness.engine.reload(harness.config({ rooms: ["work"], platforms: ["red"] })));
    const kept = await harness.undeliverable();
    expect(kept.map(({ reason }) => reason.split(".")[0])).toEqual([
      "The config no longer has the room side on red",
      "The config no longer has the platform blue",
    ]);
    expect(harness.blue.listener).toBeUndefined();
    await harness.clock.finish(harness.engine.reload(harness.config()));
    for (const { id } of kept) await harness.clock.finish(harness.engine.retry(id));
    await harness.clock.advance(1000);
    expect(harness.red.posted).toEqual(["first", "a"]);
    expect(harness.blue.posted).toEqual(["first", "b"]);
  });
});

describe("stopping", () => {
  test("it finishes the input and the send in hand, starts no other, and refuses what comes later", async () => {
    const harness = await new EngineHarness().start({ shared: true });
    harness.red.answerNext(harness.clock.sleep(4000));
    await harness.send(line("in flight"), line("waiting"));
    const inHand = handOff(harness, "in hand");
    const stopped = harness.engine.stop();
    await expect(handOff(harness, "too late")).rejects.toThrow(Unavailable);
    await harness.clock.finish(Promise.all([inHand, stopped]));
    expect(harness.red.posted).toEqual(["in flight"]);
    expect(harness.red.listener).toEqual(undefined);
    expect(harness.disk.lease).toEqual(undefined);
    await harness.start({ shared: true });
    expect(harness.red.posted.slice(0, 2)).toEqual(["in flight", "waiting"]);
    expect(await titles(harness)).toEqual(["in hand"]);
  });

  test("a send that never ends does not hold it for long", async () => {
    const harness = await new EngineHarness().start();
    harness.red.answerNext(hang());
    await harness.send(line("stuck"));
    await harness.clock.finish(harness.engine.stop());
    expect(harness.clock.elapsed()).toBeLessThan(6000);
  });
});
