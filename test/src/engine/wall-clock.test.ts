import { expect, test } from "vitest";
import { postMessage } from "../../../protocols/messages/api-post.ts";
import { Rig } from "./rig.ts";

test("a wall clock that is set back during an outage takes no time from a response limit", async () => {
  const rig = new Rig();
  const { agents } = rig.config().team;
  await rig.start({ team: { agents: agents.set("atlas", { ...agents.get("atlas"), hasToken: false }) } });
  const task = () => rig.decide(({ records }) => records.tasks.getOpen("T1"));
  await rig.decide((ctx) =>
    postMessage(ctx, "juno", { text: "@atlas HANDOFF:\n- Task: renew the cert\n- Priority: P1" }),
  );
  rig.red.listener.connection({ up: false, reason: "no answer", lasting: false });
  expect((await task()).stoppedAt).toBeDefined();
  rig.clock.jump(-3_600_000);
  await task();
  await rig.clock.advance(1_200_000);
  rig.red.listener.connection({ up: true });
  expect(await task()).toMatchObject({ respondBy: rig.clock.now() + 300_000, breached: false, stoppedAt: undefined });
});
