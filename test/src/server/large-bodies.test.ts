import { PassThrough } from "node:stream";
import { expect, test, vi } from "vitest";
import { createLargeBodyHook } from "../../../src/server/large-bodies.ts";
import { VirtualClock } from "../../fakes/virtual-clock.ts";

test("large bodies are read one at a time, a slow one is passed, and a small one does not wait", async () => {
  const clock = new VirtualClock();
  const hook = createLargeBodyHook(clock);
  const started: string[] = [];
  const send = (name: string, bytes: number) => {
    const body = new PassThrough();
    hook.call(undefined, { headers: { "content-length": String(bytes) } }, undefined, body, () => {
      started.push(name);
      body.resume();
    });
    return body;
  };
  const [first] = ["first", "slow", "third"].map((name) => send(name, 1_000_000));
  send("small", 100);
  const expectStarted = async (names: string[]) => {
    await vi.waitUntil(() => started.length >= names.length, { interval: 5, timeout: 30_000 });
    expect(started).toEqual(names);
  };
  await expectStarted(["small", "first"]);
  first.end();
  await expectStarted(["small", "first", "slow"]);
  await clock.advance(20);
  await expectStarted(["small", "first", "slow", "third"]);
});
