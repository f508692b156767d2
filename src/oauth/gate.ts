import type { onRequestAsyncHookHandler } from "fastify";
import type { Engine } from "../engine/engine.ts";
import { bearerOf, configuredTokens } from "../http/authentication.ts";
import { refuseIfForeign } from "../http/hosts.ts";
import { sendProblem } from "../http/problems.ts";
import type { Site } from "../http/site.ts";
import { lookUp } from "./grants.ts";
import { issuerOf, PATHS } from "./issuer.ts";
import type { Grant } from "./records.ts";
import { hasAppScheme } from "./redirects.ts";

declare module "fastify" {
  interface FastifyContextConfig {
    /** While sign-in is on, this route reads no cookie, and judges another site's Origin by itself. */
    ownOriginCheck?: boolean;
  }
}

async function grantBehind(engine: Engine, secret: string): Promise<Grant | undefined> {
  const found = await lookUp(engine, secret);
  return found?.token.kind === "access" && found.token.expiresAt > Date.now() ? found.grant : undefined;
}

/**
 * Sets `request.caller` at /mcp. No other route takes an access token. Another site's Origin passes
 * only with a token whose grant redirects to that site; with no good token it gets the 401 that starts a sign-in.
 */
export function mcpGate({ engine, authenticate }: Site): onRequestAsyncHookHandler {
  const configured = configuredTokens(() => engine.config);
  return async (request, reply) => {
    const { http } = engine.config;
    const issuer = issuerOf(http);
    if (!issuer) return authenticate.call(request.server, request, reply);
    const secret = bearerOf(request);
    const member = await configured(request);
    const grant = secret && !member ? await grantBehind(engine, secret) : undefined;
    const caller = member ?? grant?.agent;
    if (caller === undefined) {
      const metadata = new URL(`${issuer}${PATHS.resourceMetadata}/mcp`).href;
      const error = secret ? ', error="invalid_token"' : "";
      reply.header("www-authenticate", `Bearer realm="watchbill", resource_metadata="${metadata}"${error}`);
      const cause = secret ? "That token is unknown, out of date or revoked." : "This needs a token.";
      return sendProblem(reply, {
        status: 401,
        detail: `${cause} Sign in with OAuth, or send a token from the config.`,
      });
    }
    // An app's own scheme has the origin "null", which any sandboxed page can send.
    const approvedSite =
      grant && !hasAppScheme(grant.redirectUri) && request.headers.origin === new URL(grant.redirectUri).origin;
    const problem = approvedSite ? undefined : refuseIfForeign(request.raw, http);
    if (problem) return sendProblem(reply, problem);
    request.caller = caller;
    // An access token that only expires during a wait was good for that call.
    request.isStillCaller = async () =>
      (secret && grant ? (await lookUp(engine, secret))?.grant.agent : await configured(request)) === caller;
  };
}
