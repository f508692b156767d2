import { z } from "zod";
import { joinList, quote } from "../../protocols/context/formatting.ts";
import { refuse } from "../../protocols/core/refusal.ts";
import { toIso } from "../../protocols/time/instant.ts";
import { issueSignInLink, LIFETIME_MS } from "../auth/sign-in-tokens.ts";
import { nameField, timeField } from "./field-schemas.ts";
import { defineOperation, type Services } from "./operation.ts";

export const login = defineOperation({
  summary: "Make a link that signs a browser in to the dashboard, once.",
  who: "owner",
  input: z.strictObject({
    owner: nameField.toLowerCase().optional().describe("By default, you. Another owner only if they have no token."),
  }),
  output: z.object({ owner: z.string(), url: z.string(), expiresAt: timeField }),
  run: ({ engine }: Services, caller, { owner = caller }) =>
    engine.decide((ctx) => {
      const wanted = ctx.team.owners.get(owner);
      const owners = joinList([...ctx.team.owners.keys()]);
      if (!wanted) return refuse("not-found", `There is no owner ${quote(owner, 40)}. The owners are ${owners}.`);
      if (owner !== caller && wanted.hasToken)
        return refuse("forbidden", `${owner} has a token of their own. Ask for the link with that one.`);
      ctx.journal(owner, "owner.link-issued", `${caller} asked for a sign-in link for ${owner}`, { by: caller });
      const url = issueSignInLink(ctx, engine.publicUrl, owner);
      return { owner, url, expiresAt: toIso(ctx.now + LIFETIME_MS.link) };
    }),
});
