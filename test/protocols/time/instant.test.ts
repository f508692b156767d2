import fc from "fast-check";
import { expect, test } from "vitest";
import { toIso } from "../../../protocols/time/instant.ts";

test("gives what toISOString gives, also for a second time in the same minute", () => {
  const times = fc.tuple(fc.integer({ min: -1e14, max: 3e14 }), fc.integer({ min: 0, max: 2000 }));
  fc.assert(
    fc.property(times, ([at, later]) => {
      for (const time of [at, at + later, at + 0.5]) expect(toIso(time)).toBe(new Date(time).toISOString());
    }),
    { seed: 1, numRuns: 500 },
  );
});
