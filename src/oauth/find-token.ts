import { lapseReason } from "../auth/oauth-grants.ts";
import { digestOf, GRANTS, type Grant, OAUTH_TOKENS, type OAuthToken } from "../auth/oauth-records.ts";
import type { Engine } from "../engine/engine.ts";
import { peekRecord } from "../store/rows.ts";

type FoundToken = { token: OAuthToken; grant: Grant };

/** The record of a code or token, with its grant, while the grant is valid. The token itself may be used or expired. */
export async function findToken(engine: Engine, secret: string): Promise<FoundToken | undefined> {
  const token = await peekRecord(engine, OAUTH_TOKENS, digestOf(secret));
  const grant = token && (await peekRecord(engine, GRANTS, token.grant));
  const holds = grant && grant.closedAt === undefined && !lapseReason(grant, engine.config, Date.now());
  return holds ? { token, grant } : undefined;
}
