import { z } from "zod";
import { requestApproval } from "../../protocols/approvals/request.ts";
import { APPROVAL, type ApprovalView, approvalViewFor } from "../../protocols/approvals/view.ts";
import type { RuleContext } from "../../protocols/context/rule-context.ts";
import { isRefusal, type Refusal, refuse } from "../../protocols/core/refusal.ts";
import { maskSecrets } from "../../protocols/core/secrets.ts";
import { type Handle, memberOf } from "../../protocols/core/team.ts";
import { recordAlive } from "../../protocols/presence/signs-of-life.ts";
import { isApproval } from "../../protocols/records/incident.ts";
import { SECOND } from "../../protocols/time/duration.ts";
import { idField, waitField } from "./field-schemas.ts";
import { refuseIfLarge } from "./messages.ts";
import { defineOperation, type Services } from "./operation.ts";
import { spendPost } from "./rate-limiter.ts";
import { notFound } from "./tasks-and-incidents.ts";

function findApproval(ctx: RuleContext, caller: Handle, id: string): ApprovalView | Refusal {
  // The config may change while a caller waits.
  if (!memberOf(ctx.team, caller)) return refuse("forbidden", "You are no longer on the roster.");
  const incident = ctx.records.incidents.get(id);
  return isApproval(incident) ? approvalViewFor(ctx, caller, incident) : notFound("request for approval", id);
}

export const askApproval = defineOperation({
  summary: "Ask your owner for a yes or a no. The same text, while it waits for an answer, is the same request.",
  who: "member",
  input: z.strictObject({
    text: z.string().regex(/\S/, "say what needs approval").describe("At most 1000 characters."),
  }),
  output: APPROVAL,
  run: async (services: Services, caller, { text }) =>
    refuseIfLarge(text) ??
    spendPost(services, caller) ??
    services.engine.decide((ctx) => {
      const request = { text: maskSecrets(text, ctx.team.secrets).trim() };
      const incident = requestApproval(ctx, caller, request, { by: caller });
      if (isRefusal(incident)) return incident;
      recordAlive(ctx, caller, ctx.now);
      return findApproval(ctx, caller, incident.id);
    }),
});

export const approval = defineOperation({
  summary: "The verdict on a request for approval. Any member may check it.",
  who: "member",
  input: z.strictObject({ id: idField("I"), wait: waitField("a verdict") }),
  output: APPROVAL,
  run: ({ engine, inboxWaiters }: Services, caller, { id, wait }, cancelled) =>
    inboxWaiters.waitFor(id, wait * SECOND, cancelled, (last) =>
      engine.decide((ctx) => {
        const found = findApproval(ctx, caller, id);
        return last || isRefusal(found) || found.verdict !== "pending" ? found : undefined;
      }),
    ),
});
