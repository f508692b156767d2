import { expect, test } from "vitest";
import { postMessage } from "../../../protocols/messages/api-post.ts";
import { EngineHarness } from "./harness.ts";

test("a wall clock that is set back during an outage takes no time from a response limit", async () => {
  const harness = new EngineHarness();
  const { agents } = harness.config().team;
  await harness.start({ team: { agents: agents.set("atlas", { ...agents.get("atlas"), hasToken: false }) } });
  const task = () => harness.decide(({ records }) => records.tasks.getOpen("T1"));
  await harness.decide((ctx) =>
    postMessage(ctx, "juno", { text: "@atlas HANDOFF:\n- Task: renew the cert\n- Priority: P1" }),
  );
  harness.red.listener.connection({ up: false, reason: "no answer", lasting: false });
  expect((await task()).stoppedAt).toBeDefined();
  harness.clock.jump(-3_600_000);
  await task();
  await harness.clock.advance(1_200_000);
  harness.red.listener.connection({ up: true });
  expect(await task()).toMatchObject({
    respondBy: harness.clock.now() + 300_000,
    breached: false,
    stoppedAt: undefined,
  });
});
