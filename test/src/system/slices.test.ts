import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { restFor, yieldIfDue } from "../../../src/system/slices.ts";

test("a rest lets several turns of other work pass long work, but does not stop it for good", async () => {
  const order: string[] = [];
  restFor(3_600_000);
  onTestFinished(() => restFor(0));
  const otherWork = async () => {
    for (let i = 0; i < 3; i++) await nextTurn();
    order.push("other work");
  };
  await Promise.all([yieldIfDue().then(() => order.push("long work")), otherWork()]);
  expect(order).toEqual(["other work", "long work"]);
});
