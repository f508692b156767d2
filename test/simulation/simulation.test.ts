import { expect, test, vi } from "vitest";
import { report, simulate } from "./simulate.ts";

const SEEDS_PER_TEST = 25;

vi.setConfig({ testTimeout: 120_000 });

test.each([1, 26])("every invariant holds for 25 seeds from %i", async (first) => {
  for (let seed = first; seed < first + SEEDS_PER_TEST; seed++) {
    const faults = await simulate(seed);
    expect(faults, report(seed, faults)).toEqual([]);
  }
});

test("a seed replays step for step", async () => {
  const traceOf = async (seed) => {
    const lines = [];
    await simulate(seed, { print: (line) => lines.push(line) });
    return lines;
  };
  const trace = await traceOf(7);
  expect(await traceOf(7)).toEqual(trace);
  expect(await traceOf(8)).not.toEqual(trace);
});

test.each([
  ["acknowledges before it commits", "early-ack", /was acknowledged .*but is not on disk/],
  ["takes a commit from a node that has lost the lease", "no-fence", /two writers|not on disk|messages were said/],
  ["sends again without looking for an earlier try", "blind-resend", /sent twice/],
])("it notices a store or adapter that %s", async (_, plant, symptom) => {
  let faults = [];
  for (let seed = 1; seed <= 250 && !faults.some((fault) => symptom.test(fault)); seed++)
    faults = await simulate(seed, { plant });
  expect(faults).toContainEqual(expect.stringMatching(symptom));
});
