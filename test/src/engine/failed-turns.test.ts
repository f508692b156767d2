import { describe, expect, test } from "vitest";
import { toPlainText } from "../../../protocols/core/text.ts";
import { postMessage } from "../../../protocols/messages/api-post.ts";
import { markRead } from "../../../protocols/messages/read-receipts.ts";
import { currentDigest } from "../../../protocols/notifications/digest-counts.ts";
import { recordWakeTurn } from "../../../protocols/presence/failed-turns.ts";
import { drawBoard } from "../../../protocols/reports/board.ts";
import { startTestHandoff } from "../../../protocols/tasks/test-handoff.ts";
import { DAY, HOUR, MINUTE, SECOND } from "../../../protocols/time/duration.ts";
import { failure } from "../../fakes/scripted-adapters.ts";
import { EngineHarness } from "./harness.ts";

const SECRET = "the-owners-token-0123456789";
const SHAPE = { rooms: ["work", "humans"], platforms: ["red"], team: { secrets: [SECRET] } };

/** vega has the wake. */
async function team() {
  const harness = new EngineHarness();
  await harness.start(SHAPE);
  const failedTurn = async () => {
    await harness.decide((ctx) => recordWakeTurn(ctx, "vega", { failure: `401: the key ${SECRET} is wrong` }));
    return failure("retry", { reason: "It exited with status 2." });
  };
  return {
    harness,
    failedTurn,
    say: (text: string, from = "juno") => harness.decide((ctx) => postMessage(ctx, from, { text })),
    pass: (ms: number) => harness.clock.advance(ms),
    board: () => harness.decide((ctx) => toPlainText(drawBoard(ctx))),
    startTest: () => harness.decide((ctx) => startTestHandoff(ctx, "vega", ctx.now + 2 * MINUTE, "lead")),
    state: () =>
      harness.decide((ctx) => ({
        task: ctx.records.tasks.get("T1").status,
        incidents: [...ctx.records.incidents.all()].map(({ kind }) => kind),
        unread: ctx.records.inbox.count("vega"),
        wakes: harness.wakeSender.calls.length,
      })),
  };
}

const HANDOFF = "@vega HANDOFF:\n- Task: renew the cert\n- Priority: P2";

describe("a wake whose turn fails", () => {
  test("is on the board at once, and is one incident past the handoff's limit, until the model runs", async () => {
    const { harness, failedTurn, say, pass, board, state } = await team();
    harness.wakeSender.usual = failedTurn;
    await say(HANDOFF);
    await pass(SECOND);
    expect(await board()).toMatch(/vega.*401: the key/);
    expect(await board()).not.toContain(SECRET);
    expect(await state()).toMatchObject({ incidents: [] });
    await pass(3 * HOUR);
    expect(await state()).toMatchObject({ incidents: ["agent-down"] });
    expect(await harness.decide((ctx) => ctx.records.incidents.getOpen("I1").details.join("\n"))).toMatch(
      /401: the key.*Not delivered: T1/s,
    );
    await say("[DONE: T1]", "vega");
    expect(await state()).toMatchObject({ task: "done", incidents: [] });
  });

  test("opens no incident if the next turn works", async () => {
    const { harness, say, pass, board, state } = await team();
    harness.wakeSender.answerNext(failure("retry", { reason: "Its run failed.", turnFailed: true }));
    await say(HANDOFF);
    await pass(MINUTE);
    expect(await state()).toMatchObject({ incidents: [], wakes: 2 });
    expect(await board()).not.toContain("failed");
  });

  test("does not make the agent down if its model ran", async () => {
    const { harness, failedTurn, say, pass, state } = await team();
    harness.wakeSender.usual = () => harness.decide((ctx) => markRead(ctx, "vega", [])).then(failedTurn);
    await say(HANDOFF);
    await pass(10 * MINUTE);
    expect(await harness.decide((ctx) => ctx.records.incidents.get("I1"))).toBeUndefined();
    expect(await state()).toMatchObject({ wakes: 5 });
  });
});

describe("a test handoff", () => {
  test("that nobody waits for ends by itself, across a restart, with no incident and no later wake", async () => {
    const { harness, failedTurn, startTest, pass, state } = await team();
    harness.wakeSender.usual = failedTurn;
    await startTest();
    await pass(MINUTE);
    await harness.crash().then(() => harness.start(SHAPE));
    await pass(DAY);
    expect(await state()).toEqual({ task: "cancelled", incidents: [], unread: 0, wakes: 4 });
  });

  test("replaces the one before, wakes at once, and is not counted as work", async () => {
    const { harness, startTest, say, pass, state } = await team();
    for (const _ of ["first", "second"]) await startTest().then(() => pass(SECOND));
    expect(await state()).toMatchObject({ task: "cancelled", unread: 1, wakes: 2 });
    await say("[DONE: T2]", "vega");
    expect(
      await harness.decide((ctx) => ({
        status: ctx.records.tasks.get("T2").status,
        finished: currentDigest(ctx).finished,
      })),
    ).toEqual({ status: "done", finished: 0 });
  });
});
