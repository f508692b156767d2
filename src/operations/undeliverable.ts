import { z } from "zod";
import { MOST_AT_ONCE, restoreDeliveries, UNDELIVERABLE, undeliverableIds } from "../outbox/undeliverable.ts";
import { arrayOf, cursorField, nameField, pageSize } from "./field-schemas.ts";
import { defineOperation, type Services } from "./operation.ts";
import { firstPage } from "./pagination.ts";

export const undeliverable = defineOperation({
  summary: "Deliveries that have failed for good, or have been failing for five minutes, oldest first.",
  who: "owner",
  input: z.strictObject({ limit: pageSize(1000).default(100), after: nameField.optional() }),
  output: z.object({ deliveries: arrayOf(UNDELIVERABLE), next: cursorField }),
  async run({ engine }: Services, _caller, { limit, after }) {
    const { page, next } = firstPage(await engine.undeliverable({ limit: limit + 1, after }), limit);
    return { deliveries: page, next };
  },
});

const deliveryOperation = (action: "retry" | "dismiss", summary: string) =>
  defineOperation({
    summary,
    who: "owner",
    input: z.strictObject({ id: nameField }),
    output: UNDELIVERABLE,
    run: ({ engine }: Services, caller, { id }) => engine[action](id, caller),
  });

export const retry = deliveryOperation("retry", "Try a failed delivery again.");
export const dismiss = deliveryOperation("dismiss", "Give up a failed delivery.");

export const restore = defineOperation({
  summary: "Take back a dismissal: list these deliveries as undeliverable again.",
  who: "owner",
  input: z.strictObject({ ids: z.array(z.string().regex(/^OUT\d{1,10}$/, "give an id such as OUT1")).max(1000) }),
  output: z.object({ count: z.int().describe("How many of them had been dismissed.") }),
  run: ({ engine }: Services, caller, { ids }) =>
    engine.decide((ctx) => ({ count: restoreDeliveries(ctx, ids, caller) })),
});

/** Covers those that are listed when it begins, so one that fails again is not tried twice. */
const bulkOperation = (action: "retry" | "dismiss", summary: string) =>
  defineOperation({
    summary,
    who: "owner",
    input: z.strictObject({}),
    output: z.object({ count: z.int() }),
    async run({ engine }: Services, caller) {
      const ids = await engine.read(({ records }) => undeliverableIds(records));
      let count = 0;
      while (ids.length > 0) {
        const results = await Promise.all(ids.splice(0, MOST_AT_ONCE).map((id) => engine[action](id, caller)));
        count += results.filter((result) => !("refused" in result)).length;
      }
      return { count };
    },
  });

export const retryAll = bulkOperation("retry", "Try every failed delivery again, oldest first.");
export const dismissAll = bulkOperation("dismiss", "Give up every failed delivery.");
