import { z } from "zod";
import { quote } from "../../protocols/context/formatting.ts";
import { refuse } from "../../protocols/core/refusal.ts";
import { MAX_MESSAGE_BYTES } from "../../protocols/core/rule-defaults.ts";
import { listUnread } from "../../protocols/messages/read-receipts.ts";
import { HOUR } from "../../protocols/time/duration.ts";
import { toIso } from "../../protocols/time/instant.ts";
import { listWaiting, UNDELIVERABLE } from "../outbox/undeliverable.ts";
import { arrayOf, nameField, pageSize, timeField } from "./field-schemas.ts";
import { MESSAGE_VIEW, messagesWithin, messageView } from "./message-view.ts";
import { defineOperation } from "./operation.ts";

export const unreadOf = defineOperation({
  summary: "An agent's oldest unread messages, and its latest wakes. It marks nothing.",
  who: "owner",
  input: z.strictObject({ agent: nameField.toLowerCase(), limit: pageSize(200).default(50) }),
  output: z.object({
    messages: arrayOf(MESSAGE_VIEW),
    remaining: z.int(),
    wakes: arrayOf(timeField).describe("Those of the last hour."),
  }),
  run: ({ engine }, _caller, { agent, limit }) =>
    engine.read((ctx) => {
      if (!ctx.team.agents.has(agent)) return refuse("not-found", `There is no agent ${quote(agent, 40)}.`);
      const { messages, remaining } = listUnread(ctx, agent, { limit });
      const shown = messagesWithin(messages, MAX_MESSAGE_BYTES);
      const wakes = ctx.records.wakeStates.getOpen(agent)?.rings.filter((at) => at > ctx.now - HOUR) ?? [];
      return {
        messages: shown.map(messageView),
        remaining: remaining + messages.length - shown.length,
        wakes: wakes.map(toIso),
      };
    }),
});

export const waitingDeliveries = defineOperation({
  summary: "Some of the deliveries that wait to go out, and are not listed as undeliverable.",
  who: "owner",
  input: z.strictObject({ limit: pageSize(200).default(50) }),
  output: z.object({ deliveries: arrayOf(UNDELIVERABLE.omit({ failedAt: true, reason: true })) }),
  run: ({ engine }, _caller, { limit }) => engine.read(({ records }) => ({ deliveries: listWaiting(records, limit) })),
});
