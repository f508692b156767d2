import { setTimeout } from "node:timers/promises";
import { expect, it, vi } from "vitest";
import { createBackoff } from "../../../adapters/chat/backoff.ts";

vi.mock("node:timers/promises", { spy: true });

it("doubles to a ceiling, obeys a longer demand, starts again on reset, and ends on abort", async () => {
  vi.spyOn(Math, "random").mockReturnValue(0);
  const pause = createBackoff({ firstMs: 100_000, maxMs: 400_000 });
  const aborted = AbortSignal.abort();
  for (const atLeast of [0, 0, 0, 0, 900_000]) await pause.wait(aborted, atLeast);
  pause.reset();
  await pause.wait(aborted);
  expect(vi.mocked(setTimeout).mock.calls.map(([ms = 0]) => ms / 1000)).toEqual([50, 100, 200, 200, 900, 50]);
});
