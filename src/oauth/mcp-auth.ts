import type { onRequestAsyncHookHandler } from "fastify";
import type { Grant } from "../auth/oauth-records.ts";
import { issuerOf } from "../config/urls.ts";
import type { Engine } from "../engine/engine.ts";
import { checkHostAndOrigin } from "../http/allowed-hosts.ts";
import { bearerTokenOf, configTokenAuthenticator } from "../http/authentication.ts";
import type { HttpContext } from "../http/context.ts";
import { sendProblem } from "../http/problems.ts";
import { findToken } from "./find-token.ts";
import { OAUTH_PATHS } from "./metadata.ts";
import { hasAppScheme } from "./redirects.ts";

declare module "fastify" {
  interface FastifyContextConfig {
    /** While sign-in is on, this route reads no cookie, and judges another site's Origin by itself. */
    ownOriginCheck?: boolean;
  }
}

async function grantOfAccessToken(engine: Engine, secret: string): Promise<Grant | undefined> {
  const found = await findToken(engine, secret);
  return found?.token.kind === "access" && found.token.expiresAt > Date.now() ? found.grant : undefined;
}

/**
 * Sets `request.caller` at /mcp. No other route takes an access token. Another site's Origin passes
 * only with a token whose grant redirects to that site; with no good token it gets the 401 that starts a sign-in.
 */
export function createMcpAuthHook({ engine, authenticate }: HttpContext): onRequestAsyncHookHandler {
  const configured = configTokenAuthenticator(() => engine.config);
  return async (request, reply) => {
    const { http } = engine.config;
    const issuer = issuerOf(http);
    if (!issuer) return authenticate.call(request.server, request, reply);
    const secret = bearerTokenOf(request);
    const member = await configured(request);
    const grant = secret && !member ? await grantOfAccessToken(engine, secret) : undefined;
    const caller = member ?? grant?.agent;
    if (caller === undefined) {
      const metadata = new URL(`${issuer}${OAUTH_PATHS.resourceMetadata}/mcp`).href;
      const error = secret ? ', error="invalid_token"' : "";
      reply.header("www-authenticate", `Bearer realm="watchbill", resource_metadata="${metadata}"${error}`);
      const cause = secret ? "That token is unknown, out of date or revoked." : "This needs a token.";
      const detail = `${cause} Sign in with OAuth, or send a token from the config.`;
      return sendProblem(reply, { status: 401, detail });
    }
    // An app's own scheme has the origin "null", which any sandboxed page can send.
    const approvedSite =
      grant && !hasAppScheme(grant.redirectUri) && request.headers.origin === new URL(grant.redirectUri).origin;
    const problem = approvedSite ? undefined : checkHostAndOrigin(request.raw, http);
    if (problem) return sendProblem(reply, problem);
    request.caller = caller;
    // An access token that only expires during a wait was good for that call.
    request.isStillCaller = async () =>
      (secret && grant ? (await findToken(engine, secret))?.grant.agent : await configured(request)) === caller;
  };
}
