import { expect, test, vi } from "vitest";
import { simulate } from "./simulate.ts";

vi.setConfig({ testTimeout: 120_000 });

/** The name of the one rule that is wrong on purpose. */
const planted = vi.hoisted(() => ({
  rule: "",
  /** The module, with one function that gives way to `wrong` while it is the planted one. */
  in(module, name: string, wrong: (right, ...args) => unknown) {
    const right = module[name];
    return { ...module, [name]: (...args) => (planted.rule === name ? wrong(right, ...args) : right(...args)) };
  },
}));

vi.mock("../../protocols/incidents/add-fault.ts", async (original) =>
  planted.in(await original(), "addFault", (_, ctx, incident) => ctx.records.incidents.put(incident)),
);
vi.mock("../../protocols/incidents/page-text.ts", async (original) =>
  planted.in(await original(), "composePage", (right, ctx, items) => ({
    text: right(ctx, items.slice(0, 4)).text,
    incidents: items.map(({ incident }) => incident),
  })),
);
vi.mock("../../protocols/incidents/shown-pages.ts", async (original) =>
  planted.in(await original(), "isShownTo", () => true),
);
vi.mock("../../protocols/recovery/clock-set-back.ts", async (original) =>
  planted.in(await original(), "clampWaits", () => {}),
);
vi.mock("../../src/outbox/task-order.ts", async (original) => planted.in(await original(), "predecessorOf", () => {}));

test.each([
  ["lets a fault join an acknowledged incident in silence", "addFault", "relapse", /no page named I\d+ (T|gripe)/],
  ["leaves incidents out of a page", "composePage", "flood", /no page named|past its bound/],
  ["acknowledges what no page has shown", "isShownTo", "flood", /never saw/],
  ["waits out a clock that was set back", "clampWaits", "setBack", /never applied|no page named|past its bound/],
  ["lets a message overtake another about its task", "predecessorOf", "backlog", /out of order/],
])("the simulation notices a rule that %s", async (_, rule, episode, symptom) => {
  planted.rule = rule;
  let faults = [];
  let seed = 0;
  while (seed < 100 && !faults.some((fault) => symptom.test(fault))) faults = await simulate(++seed, { episode });
  expect(faults).toContainEqual(expect.stringMatching(symptom));
  planted.rule = "";
  expect(await simulate(seed, { episode })).toEqual([]);
});
