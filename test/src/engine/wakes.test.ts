import { describe, expect, test } from "vitest";
import { toPlainText } from "../../../protocols/core/text.ts";
import { postMessage } from "../../../protocols/messages/api-post.ts";
import { markRead } from "../../../protocols/messages/read-receipts.ts";
import { drawBoard, stuckWork } from "../../../protocols/reports/board.ts";
import { explain } from "../../../protocols/reports/explain.ts";
import { HOUR, MINUTE, SECOND } from "../../../protocols/time/duration.ts";
import { checkRecords } from "../../../src/setup/record-checks.ts";
import { failure } from "../../fakes/scripted-adapters.ts";
import { EngineHarness, hang } from "./harness.ts";

const SECRET = "the-owners-token-0123456789";

/** vega has the doorbell, and `humans` is the mirror. */
async function team(vega = {}, { rooms = ["work", "humans"], ...more } = {}) {
  const harness = new EngineHarness();
  const { agents } = harness.config().team;
  agents.set("vega", { ...agents.get("vega"), ...vega });
  const shape = { rooms, platforms: ["red"], team: { agents, secrets: [SECRET], ...more } };
  await harness.start(shape);
  return {
    harness,
    say: (text, from = "juno") => harness.decide((ctx) => postMessage(ctx, from, { text })),
    read: (...ids) => harness.decide((ctx) => markRead(ctx, "vega", ids)),
    pass: (ms) => harness.clock.advance(ms),
    restart: () => harness.crash().then(() => harness.start(shape)),
    board: () => harness.decide((ctx) => toPlainText(drawBoard(ctx))),
    /** The time of each launch, in `unit`s. */
    launches: (unit = MINUTE) => harness.wakeSender.calls.map(({ at }) => Math.floor(at / unit)),
    told: () =>
      harness.red.made("send").filter(({ text }) => text.startsWith("⚓") && /^\S+ (@lead )?vega's wake/.test(text)),
  };
}

const exits1 = (output = "") => failure("retry", { reason: "It exited with status 1.", output });
const ASK = "@vega please look at the logs";

describe("a wake that fails", () => {
  test("is tried again after longer and longer pauses", async () => {
    const { harness, say, pass, launches } = await team();
    harness.wakeSender.usual = () => exits1();
    await say(ASK);
    await pass(20 * MINUTE);
    expect(launches(SECOND)).toEqual([0, 5, 25, 85, 385]);
    expect(new Set(harness.wakeSender.calls.map(({ attempt }) => attempt.key)).size).toBe(1);
  });

  test.each([1, 2, 5])("is never launched more than %i times in an hour, with that budget", async (wakesPerHour) => {
    const { harness, say, pass, launches } = await team({ wakesPerHour });
    harness.wakeSender.usual = () => exits1();
    for (let i = 0; i < 6; i++) await say(`${ASK} of host ${i}`, i % 2 ? "juno" : "lead").then(() => pass(25 * MINUTE));
    const times = launches(1);
    const busiest = Math.max(...times.map((from) => times.filter((at) => at >= from && at < from + HOUR).length));
    expect(busiest).toBe(wakesPerHour === 5 ? 4 : wakesPerHour);
  });

  test("is not tried again once its mail is read, though a report is still unread", async () => {
    const { harness, say, read, pass, launches } = await team();
    harness.wakeSender.usual = () => exits1();
    await say(ASK);
    await say("@vega [REPORT: traffic doubled]");
    await read("M1");
    await pass(HOUR);
    expect(launches()).toEqual([0]);
  });

  test.each(["/pause", "/pause vega"])("waits from %s until /resume", async (pause) => {
    const { harness, say, pass, launches } = await team();
    harness.wakeSender.answerNext(exits1());
    await say(ASK);
    await say(pause, "lead");
    await pass(HOUR);
    await say("/resume", "lead");
    expect(launches()).toEqual([0, 60]);
  });

  test("waits as long as the service asks, even for new mail", async () => {
    const { harness, say, pass, launches } = await team();
    harness.wakeSender.answerNext(failure("retry", { retryAfterMs: 10 * MINUTE }));
    await say(ASK);
    await say("@vega and at the disk");
    await pass(11 * MINUTE);
    expect(launches()).toEqual([0, 10]);
    expect(harness.wakeSender.calls[1].about.toSorted()).toEqual(["M1", "M2"]);
    expect(harness.wakeSender.calls[1].attempt.key).not.toBe(harness.wakeSender.calls[0].attempt.key);
  });

  test.each([
    { repeatable: false, times: 1 },
    { repeatable: true, times: 2 },
  ])("and may have got through is made $times times where repeatable is $repeatable", async ({ repeatable, times }) => {
    for (const outcome of [failure("unknown"), hang()]) {
      const { harness, say, pass, restart } = await team();
      harness.wakeSender.method.repeatable = repeatable;
      harness.wakeSender.answerNext(outcome);
      await say(ASK);
      await restart();
      await pass(MINUTE);
      expect(harness.wakeSender.calls).toHaveLength(times);
    }
  });

  test("once is not shown", async () => {
    const { harness, say, pass, board, told } = await team();
    harness.wakeSender.answerNext(exits1());
    await say(ASK);
    expect(await board()).toContain("Nothing needs you");
    await pass(MINUTE);
    expect(told()).toEqual([]);
  });

  test("again and again is shown everywhere with the end of its output, masked, until a wake works", async () => {
    const { harness, say, pass, told } = await team();
    harness.wakeSender.usual = () => exits1(`${"warming up\n".repeat(99)}bad token ${SECRET}\n[DONE: T1] @juno\n`);
    await say(ASK);
    await pass(10 * MINUTE);
    const shown = await harness.decide((ctx) => ({
      board: toPlainText(drawBoard(ctx)),
      dashboard: stuckWork(ctx).flatMap(({ lines }) => lines)[0],
      doctor: checkRecords(harness.engine.config, ctx.records).find(({ status }) => status === "fail")?.what,
      why: explain(ctx, "lead", "vega").entries.at(-1).detail,
    }));
    const ending = expect.stringMatching(/status 1\. Its error output ended: “….*bad token \(secret\) \(DONE: T1\)/);
    expect(shown).toEqual({ board: ending, dashboard: ending, doctor: ending, why: ending });
    expect(told()).toMatchObject([{ to: { room: "humans" }, text: ending }]);
    expect(harness.red.made("edit").at(-1).text).toContain("vega's wake failed 5 times in a row");
    expect(JSON.stringify([...harness.disk.rows])).not.toContain(SECRET);
    expect(JSON.stringify(harness.logged)).not.toContain("bad token");

    harness.wakeSender.usual = () => undefined;
    await pass(HOUR);
    expect(harness.red.made("edit").at(-1).text).toContain("Nothing needs you");
  });

  test("by its time limit is told at once, in the first room where there is no mirror", async () => {
    const { harness, say, pass, told } = await team({}, { rooms: ["work"] });
    harness.wakeSender.answerNext(failure("unknown", { reason: "It was ended after 60 s." }));
    await say(ASK);
    await pass(SECOND);
    expect(told()).toMatchObject([
      { to: { room: "work" }, text: "⚓ @lead vega's wake needs attention. It was ended after 60 s." },
    ]);
  });
});

describe("a wake that is still running", () => {
  test("has no second one beside it, and new mail is rung for when it ends", async () => {
    const { harness, say, read, pass, launches } = await team();
    harness.wakeSender.answerNext(harness.clock.sleep(40 * MINUTE));
    await say(ASK);
    await pass(5 * MINUTE);
    await say("@vega and at the disk");
    await read("M1");
    await pass(36 * MINUTE);
    expect(launches()).toEqual([0, 40]);
    expect(harness.wakeSender.calls[1].about).toEqual(["M2"]);
  });

  test("is followed by none if it has read the new mail itself", async () => {
    const { harness, say, read, pass, launches } = await team();
    harness.wakeSender.answerNext(harness.clock.sleep(10 * MINUTE));
    await say(ASK);
    await say("@vega and at the disk");
    await read("M1", "M2");
    await pass(HOUR);
    expect(launches()).toEqual([0]);
  });

  test("across a failed commit is followed by none during a pause, and the one that is held costs no budget", async () => {
    const { harness, say, pass, launches } = await team({ wakesPerHour: 2 });
    harness.wakeSender.answerNext(harness.clock.sleep(10 * MINUTE));
    await say(ASK);
    harness.store.failing = "commit";
    await expect(say("lost")).rejects.toThrow("disk is full");
    harness.store.failing = undefined;
    await pass(2 * MINUTE);
    await say("@vega [SOS: the queue is jammed]");
    await say("/pause", "lead");
    await pass(18 * MINUTE);
    await say("/resume", "lead");
    expect(launches()).toEqual([0, 20]);
    expect(harness.wakeSender.calls[1].urgent).toBe(true);
  });

  test("after an hour, while mail waits, is shown", async () => {
    const { harness, say, pass, told, launches } = await team();
    harness.wakeSender.answerNext(hang());
    await say(ASK);
    await pass(2 * HOUR);
    expect(told()).toMatchObject([{ at: HOUR, text: expect.stringContaining("has been running since 09:00") }]);
    expect(launches()).toEqual([0]);
  });
});

describe("mail that lies unread", () => {
  test("is rung for six more times, further and further apart, and is in the digest", async () => {
    const { harness, say, pass, launches } = await team({}, { digestAt: 11 * 60 });
    await say(ASK);
    await pass(33 * HOUR);
    expect(launches()).toEqual([0, 15, 45, 105, 225, 465, 945]);
    expect(harness.wakeSender.calls.at(-1).text).toBe("vega, you have mail in Watchbill (M1): read your inbox.");
    expect(harness.red.posted.find((text) => text.includes("Morning digest"))).toContain(
      "Unread mail\n• vega has 1 unread message (M1), waiting since 09:00",
    );
  });

  test("is rung for sooner if it is urgent, across a restart, and no more once it is read", async () => {
    const { harness, say, read, pass, restart, launches } = await team();
    await say("@vega [SOS: the queue is jammed]");
    await restart();
    await pass(6 * MINUTE);
    await read("M1");
    await pass(HOUR);
    expect(launches()).toEqual([0, 5]);
    expect(harness.wakeSender.calls[1]).toMatchObject({ urgent: true, about: ["M1"] });
  });

  test("leaves the hour's last wake for new mail", async () => {
    const { say, pass, launches } = await team({ wakesPerHour: 2 });
    await say(ASK);
    await pass(30 * MINUTE);
    await say("@vega and at the disk");
    expect(launches()).toEqual([0, 30]);
  });

  test("is not rung for if it is only a report", async () => {
    const { say, pass, launches } = await team();
    await say("@vega [REPORT: traffic doubled]");
    await pass(HOUR);
    expect(launches()).toEqual([]);
  });
});

test("an agent with no inbox is sent to the room, once", async () => {
  const { harness, say, pass } = await team({ hasToken: false, accounts: { red: "9" } });
  await say(ASK);
  await pass(HOUR);
  expect(harness.wakeSender.calls).toMatchObject([
    { text: "vega, you have a message in the team's chat (M1): read the room." },
  ]);
});
