import { describe, expect, test } from "vitest";
import { FORMAT_VERSION } from "../../../adapters/store/port.ts";
import { postMessage } from "../../../protocols/messages/api-post.ts";
import { Unavailable } from "../../../src/engine/unavailable.ts";
import { formatRow } from "../../../src/store/format.ts";
import { hang, line, Rig } from "./rig.ts";

const handoff = (title, priority = "P2") => `@atlas HANDOFF:\n- Task: ${title}\n- Priority: ${priority}`;
const handOff = (rig, title, priority?) =>
  rig.engine.decide((ctx) => postMessage(ctx, "juno", { text: handoff(title, priority) }));
const titles = (rig) => rig.decide(({ records }) => [...records.tasks.all()].map((task) => task.title));
const breached = (rig) => rig.disk.commits.flat().some(([key]) => key.startsWith("o/incident/"));
const chat = (rig, ref, text) => ({
  type: "message",
  ref,
  text,
  at: rig.clock.now(),
  place: { room: "work", direct: false, address: {} },
  sender: { account: "2", bot: true },
});
const MINUTE = 60_000;

describe("batches", () => {
  test("inputs that arrive together share a commit, and one that throws fails alone", async () => {
    const rig = await new Rig().start({ platforms: [] });
    const before = rig.disk.commits.length;
    const broken = (ctx) => {
      postMessage(ctx, "juno", { text: handoff("half made") });
      throw new Error("broken");
    };
    const all = Promise.allSettled([handOff(rig, "first"), rig.engine.decide(broken), handOff(rig, "second")]);
    expect((await rig.clock.finish(all)).map(({ status }) => status)).toEqual(["fulfilled", "rejected", "fulfilled"]);
    expect(rig.disk.commits.length - before).toBe(1);
    expect(await titles(rig)).toEqual(["first", "second"]);
  });

  test("nobody is answered, told or sent anything before the commit", async () => {
    const rig = await new Rig().start();
    const seen = [];
    rig.engine.onCommit(() => seen.push("listener"));
    rig.store.afterCommit = () => rig.clock.sleep(50);
    rig.engine.decide((ctx) => ctx.send({ to: [], about: [], ...line("hello") })).then(() => seen.push("answer"));
    await rig.clock.advance(49);
    rig.engine.read(() => seen.push("read"));
    await rig.clock.advance();
    expect([seen, rig.red.calls]).toEqual([[], []]);
    await rig.clock.advance(1);
    expect(seen.slice(0, 3).sort()).toEqual(["answer", "listener", "read"]);
    expect(rig.red.posted).toEqual(["hello"]);
  });

  test("a read fetches the closed records that it names, and commits nothing", async () => {
    const rig = await new Rig().start({ platforms: [] });
    const { id } = await rig.clock.finish(handOff(rig, "look me up"));
    const before = rig.disk.commits.length;
    const text = await rig.clock.finish(rig.engine.read(({ records }) => records.messages.get(id).text));
    expect(text).toContain("look me up");
    expect(rig.disk.commits.length).toBe(before);
  });

  test("an input that comes while the engine starts waits for it", async () => {
    const rig = new Rig();
    const started = rig.start();
    const early = handOff(rig, "early");
    await started;
    expect((await early).about).toEqual(["T1"]);
  });

  test("a listener that throws costs nobody their answer", async () => {
    const rig = await new Rig().start();
    rig.engine.onCommit(() => JSON.parse("{"));
    expect(await rig.decide(() => 7)).toBe(7);
    expect(rig.engine.health().ready).toBe(true);
  });
});

describe("clocks", () => {
  test("a deadline fires on time, and survives a restart", async () => {
    const rig = await new Rig().start({ platforms: [] });
    await rig.clock.finish(handOff(rig, "restore the database", "P1"));
    await rig.crash();
    await rig.start({ platforms: [] });
    await rig.clock.advance(5 * MINUTE - 1 - rig.clock.elapsed());
    expect(breached(rig)).toBe(false);
    await rig.clock.advance(1);
    expect(breached(rig)).toBe(true);
  });

  test("a jump of the wall clock is noticed within seconds, and one backwards fires nothing early", async () => {
    const rig = await new Rig().start({ platforms: [] });
    await rig.clock.finish(handOff(rig, "restore the database", "P1"));
    rig.clock.jump(-10 * MINUTE);
    await rig.clock.advance(5 * MINUTE - 1);
    expect(breached(rig)).toBe(false);
    rig.clock.jump(10 * MINUTE);
    await rig.clock.advance(5000);
    expect(breached(rig)).toBe(true);
  });

  test("an idle engine neither commits nor renews a lease that nobody could take", async () => {
    const rig = await new Rig().start();
    await rig.clock.advance(MINUTE);
    const [commits, wakeUps] = [rig.disk.commits.length, rig.clock.wakeUps];
    await rig.clock.advance(10 * MINUTE);
    expect(rig.disk.commits.length).toBe(commits);
    expect(rig.store.leaseCalls).toBe(1);
    expect(rig.clock.wakeUps - wakeUps).toBeLessThanOrEqual(125);
  });

  test("a clock that throws is tried once a minute, holds up no other, and fires once it is mended", async () => {
    const rig = await new Rig().start({ platforms: [] });
    await rig.clock.finish(Promise.all(["bad one", "bad two", "good"].map((title) => handOff(rig, title, "P1"))));
    let mended = false;
    await rig.decide(({ records }) => {
      const put = records.tasks.put.bind(records.tasks);
      records.tasks.put = (task) => {
        put(task);
        if (task.title.startsWith("bad") && !mended) throw new Error("broken");
        return task;
      };
    });
    const late = () => rig.decide(({ records }) => ["T1", "T2", "T3"].map((id) => records.tasks.getOpen(id).breached));
    await rig.clock.advance(5 * MINUTE);
    expect(await late()).toEqual([false, false, true]);
    expect(rig.bugs.length).toBe(6);
    mended = true;
    await rig.clock.advance(MINUTE);
    expect(await late()).toEqual([true, true, true]);
  });
});

describe("platforms", () => {
  test("cursors are committed with their events, and come back at the next start", async () => {
    const rig = await new Rig().start();
    await rig.clock.finish(rig.red.listener.commit([chat(rig, "1", "hello atlas")], { offset: "5", old: "x" }));
    const keys = rig.disk.commits
      .findLast((writes) => writes.some(([key]) => key.includes("cursor")))
      .map(([key]) => key);
    expect(keys).toContain("c/post/red 1");
    await rig.clock.finish(rig.red.listener.commit([], { old: null }));
    await rig.crash();
    await rig.start();
    expect([rig.red.starts.at(-1), rig.blue.starts.at(-1)]).toEqual([{ offset: "5" }, {}]);
  });

  test("an event that the rules throw on is kept, masked, with its cursor, and the owner is told once", async () => {
    const rig = await new Rig().start({ team: { secrets: ["hunter2hunter2"] } });
    const poison = { ...chat(rig, "1", "my private words hunter2hunter2"), place: null };
    await rig.clock.finish(
      rig.red.listener.commit([poison, poison, chat(rig, "2", handoff("after it"))], { offset: "3" }),
    );
    await rig.clock.advance(3000);
    expect(await titles(rig)).toEqual(["after it"]);
    expect(rig.bugs[0]).toMatchObject({ platform: "red", ref: "1" });
    expect(JSON.stringify(rig.logged)).not.toContain("private words");
    const commit = new Map(rig.disk.commits.find((writes) => writes.some(([key]) => key === "o/cursor/red offset")));
    const kept = JSON.parse(commit.get("c/message/M0000000001"));
    expect(kept).toMatchObject({
      from: "juno",
      about: ["I1"],
      text: expect.stringMatching(/^my private words (?!hunter)/),
    });
    expect(await rig.decide(({ records }) => records.lastNumber("M"))).toBe(2);
    expect(rig.red.posted.filter((text) => text.includes("M1 from juno was kept but not applied"))).toHaveLength(1);
  });

  test("a message that throws as it settles is shown to the owner, and holds up no other", async () => {
    const rig = await new Rig().start();
    await rig.decide(({ records }) => {
      const put = records.tasks.put.bind(records.tasks);
      records.tasks.put = (task) => (task.title === "bad" ? JSON.parse("{") : put(task));
    });
    const late = (ref, title, ago) => ({ ...chat(rig, ref, handoff(title)), at: rig.clock.now() - ago });
    await rig.clock.finish(rig.red.listener.commit([late("1", "good", MINUTE), late("2", "bad", 2 * MINUTE)]));
    await rig.clock.advance(3000);
    expect([await titles(rig), await rig.decide(({ records }) => records.messages.size)]).toEqual([["good"], 0]);
    expect(rig.red.posted.find((text) => text.includes("M2 from juno was kept"))).toContain("bad");
  });

  test("health tells of each platform", async () => {
    const rig = await new Rig().start();
    rig.blue.listener.connection({ up: false, reason: "The token is revoked.", lasting: true });
    const platforms = { red: { state: "up" }, blue: { state: "down", reason: "The token is revoked." } };
    expect(rig.engine.health()).toMatchObject({ ready: true, role: "leader", store: "ok", platforms });
  });
});

describe("a failing store", () => {
  test("the batch is refused whole, none of it is sent, and the engine recovers with nobody asking", async () => {
    const rig = await new Rig().start();
    rig.store.failing = "commit";
    const attempts = [
      handOff(rig, "lost"),
      rig.red.listener.commit([chat(rig, "1", "🚨 SOS db down")], { offset: "2" }),
    ];
    for (const { reason } of await rig.clock.finish(Promise.allSettled(attempts)))
      expect(reason).toBeInstanceOf(Unavailable);
    await rig.clock.advance(MINUTE);
    expect(rig.engine.health()).toMatchObject({ ready: false, store: "The disk is full. Free some space." });
    await expect(handOff(rig, "refused")).rejects.toThrow("The disk is full");
    expect(rig.logged.filter(({ level }) => level === "error")).toHaveLength(1);

    rig.store.failing = undefined;
    await rig.clock.advance(2000);
    expect(rig.engine.health()).toMatchObject({ ready: true, store: "ok" });
    expect(rig.red.starts).toEqual([{}, {}]);
    const onlyThePage = [expect.stringContaining("unable to write to its store")];
    expect({ tasks: await titles(rig), red: rig.red.posted, blue: rig.blue.posted }).toEqual({
      tasks: [],
      red: onlyThePage,
      blue: onlyThePage,
    });
    expect((await rig.clock.finish(handOff(rig, "kept"))).about).toEqual(["T1"]);
  });

  test("a commit that was applied but not answered is found, so a keyed retry does not double it", async () => {
    const rig = await new Rig().start();
    const keyed = (ctx) => postMessage(ctx, "juno", { text: "hello atlas", key: "k" });
    rig.store.failing = "answer";
    await expect(rig.decide(keyed)).rejects.toThrow(Unavailable);
    rig.store.failing = undefined;
    await rig.clock.advance(2000);
    expect(await rig.decide(keyed)).toMatchObject({ id: "M1", repeat: true });
  });

  test("a send whose outcome could not be committed is not made again", async () => {
    const rig = await new Rig().start();
    rig.red.answerNext(rig.clock.sleep(10));
    await rig.send(line("once"), line("next"));
    rig.store.failing = "commit";
    await rig.clock.advance(5000);
    rig.store.failing = undefined;
    await rig.clock.advance(5000);
    expect(rig.red.posted).toEqual(["once", "next"]);
  });

  test("a damaged record stops the start with one line", async () => {
    const rig = new Rig();
    rig.disk.rows.set(...formatRow({ version: FORMAT_VERSION }));
    rig.disk.rows.set("o/task/T0000000001", "{oops");
    await expect(rig.start()).rejects.toThrow("The stored record o/task/T0000000001 is damaged");
    expect(rig.logged).toEqual([]);
  });
});

describe("observing", () => {
  test("it records, sends nothing then or later, and leaves an earlier run's queue alone", async () => {
    const rig = await new Rig().start();
    rig.red.usual = () => ({ ok: false, kind: "retry", reason: "Down." });
    await rig.send(line("from before"));
    await rig.crash();
    rig.red.usual = () => undefined;
    rig.red.calls.length = 0;

    await rig.start({ observe: true });
    await rig.clock.finish(handOff(rig, "observed"));
    await rig.clock.advance(MINUTE);
    expect([await titles(rig), rig.red.calls, rig.blue.calls]).toEqual([["observed"], [], []]);
    await rig.crash();
    await rig.start();
    await rig.clock.advance(MINUTE);
    expect([rig.red.posted, rig.blue.posted]).toEqual([["from before"], []]);
  });
});

describe("reloading", () => {
  test("only a platform whose set-up changed is restarted", async () => {
    const rig = await new Rig().start();
    await rig.clock.finish(rig.blue.listener.commit([], { offset: "9" }));
    const config = rig.config({ settings: { blue: "a new token" }, team: { timezone: "Asia/Tokyo" } });
    await rig.clock.finish(rig.engine.reload(config));
    expect([rig.red.starts, rig.blue.starts]).toEqual([[{}], [{}, { offset: "9" }]]);
    await rig.clock.advance();
    const states = (name) =>
      rig.disk.commits.flat().flatMap(([key, json]) => (key === `o/hearing/${name}` ? JSON.parse(json).state : []));
    expect([states("red"), states("blue")]).toEqual([
      ["catching-up", "up"],
      ["catching-up", "up", "catching-up", "up"],
    ]);
    expect([rig.engine.config, await rig.decide((ctx) => ctx.team.timezone)]).toEqual([config, "Asia/Tokyo"]);
  });

  test.each([
    ["store", (config) => ({ ...config, store: "elsewhere" })],
    ["team", (config) => ({ ...config, team: { ...config.team, name: "other" } })],
    ["http.port", (config) => ({ ...config, http: { ...config.http, port: 1 } })],
  ])("a change of %s is refused", async (key, change) => {
    const rig = await new Rig().start();
    const { config } = rig.engine;
    await expect(rig.clock.finish(rig.engine.reload(change(config)))).rejects.toThrow(`\`${key}\` cannot change`);
    expect(rig.engine.config).toBe(config);
  });

  test("what waits for a room or platform that is gone is kept, and goes once it is back", async () => {
    const rig = await new Rig().start();
    rig.red.budgets = rig.blue.budgets = [{ count: 1, perMs: 1000 }];
    await rig.send(
      line("first", { platforms: ["red", "blue"] }),
      line("a", { room: "side" }),
      line("b", { platforms: ["blue"] }),
    );
    await rig.clock.finish(rig.engine.reload(rig.config({ rooms: ["work"], platforms: ["red"] })));
    const kept = await rig.undeliverable();
    expect(kept.map(({ reason }) => reason.split(".")[0])).toEqual([
      "The config no longer has the room side on red",
      "The config no longer has the platform blue",
    ]);
    expect(rig.blue.listener).toBeUndefined();
    await rig.clock.finish(rig.engine.reload(rig.config()));
    for (const { id } of kept) await rig.clock.finish(rig.engine.retry(id));
    await rig.clock.advance(1000);
    expect([rig.red.posted, rig.blue.posted]).toEqual([
      ["first", "a"],
      ["first", "b"],
    ]);
  });
});

describe("stopping", () => {
  test("it finishes the input and the send in hand, starts no other, and refuses what comes later", async () => {
    const rig = await new Rig().start({ shared: true });
    rig.red.answerNext(rig.clock.sleep(4000));
    await rig.send(line("in flight"), line("waiting"));
    const inHand = handOff(rig, "in hand");
    const stopped = rig.engine.stop();
    await expect(handOff(rig, "too late")).rejects.toThrow(Unavailable);
    await rig.clock.finish(Promise.all([inHand, stopped]));
    expect([rig.red.posted, rig.red.listener, rig.disk.lease]).toEqual([["in flight"], undefined, undefined]);
    await rig.start({ shared: true });
    expect(rig.red.posted.slice(0, 2)).toEqual(["in flight", "waiting"]);
    expect(await titles(rig)).toEqual(["in hand"]);
  });

  test("a send that never ends does not hold it for long", async () => {
    const rig = await new Rig().start();
    rig.red.answerNext(hang());
    await rig.send(line("stuck"));
    await rig.clock.finish(rig.engine.stop());
    expect(rig.clock.elapsed()).toBeLessThan(6000);
  });
});
