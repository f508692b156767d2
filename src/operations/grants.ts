import { z } from "zod";
import { refuse } from "../../protocols/core/refusal.ts";
import { compareIds } from "../../protocols/ledger/id-list.ts";
import { toIso, toIsoOrNull } from "../../protocols/time/instant.ts";
import { endGrant, lapseReason } from "../auth/oauth-grants.ts";
import { GRANTS, type Grant } from "../auth/oauth-records.ts";
import { arrayOf, idField, timeField } from "./field-schemas.ts";
import { defineOperation, type Services } from "./operation.ts";

const GRANT = z.object({
  id: z.string(),
  agent: z.string(),
  owner: z.string(),
  client: z.string().describe("The name that the client gave itself."),
  redirectUri: z.string(),
  createdAt: timeField,
  renewedAt: timeField.nullable().describe("When it last took tokens."),
  expiresAt: timeField.describe("When it lapses, unless it is renewed first."),
});

function grantView(grant: Grant): z.output<typeof GRANT> {
  const { id, agent, owner, clientName: client, redirectUri, createdAt, renewedAt, expiresAt } = grant;
  const times = { createdAt: toIso(createdAt), renewedAt: toIsoOrNull(renewedAt), expiresAt: toIso(expiresAt) };
  return { id, agent, owner, client, redirectUri, ...times };
}

export const grants = defineOperation({
  summary: "The hosted MCP clients that are signed in, oldest first.",
  who: "owner",
  input: z.strictObject({}),
  output: z.object({ grants: arrayOf(GRANT) }),
  run: ({ engine }: Services) =>
    engine.read(({ records, now }) => {
      const holding = [...records.table(GRANTS).all()].filter((grant) => !lapseReason(grant, engine.config, now));
      return { grants: holding.sort((a, b) => compareIds(a.id, b.id)).map(grantView) };
    }),
});

export const revokeGrant = defineOperation({
  summary: "Sign a hosted MCP client out. Its tokens stop working at once.",
  who: "owner",
  input: z.strictObject({ id: idField("G") }),
  output: GRANT,
  run: ({ engine }: Services, caller, { id }) =>
    engine.decide((ctx) => {
      const grant = ctx.records.table(GRANTS).get(id);
      if (!grant) return refuse("not-found", `There is no grant ${id}. \`watchbill grants\` lists them.`);
      return grantView(grant.closedAt === undefined ? endGrant(ctx, grant, "an owner revoked it", caller) : grant);
    }),
});
