import { endLapsedGrants } from "../auth/oauth-grants.ts";
import { GRANTS } from "../auth/oauth-records.ts";
import { issuerOf } from "../config/urls.ts";
import { cleanUpOnConfigChange } from "../engine/config-cleanup.ts";
import type { RouteGroup } from "../http/context.ts";
import { sendProblem } from "../http/problems.ts";
import { OAUTH_PATHS, resourceMetadata, serverMetadata } from "./metadata.ts";
import type { OAuthRequest } from "./request.ts";

const OFF = "Sign-in for hosted MCP clients is off. To turn it on, set http.publicUrl to an https address.";

/** OAuth 2.1 for hosted MCP clients. The library is loaded by the first request that needs it. */
export const oauthRoutes: RouteGroup = (app, { engine, forwarder: { callLeader } }) => {
  const stopCleanup = cleanUpOnConfigChange(engine, GRANTS, (ctx) => endLapsedGrants(ctx, engine.config));
  app.addHook("onClose", async () => stopCleanup());
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("*", { parseAs: "string" }, (_request, body, done) => done(null, body));

  const route = (method: "GET" | "POST", url: string, answer: (oauth: OAuthRequest) => unknown): void => {
    app.route({
      method,
      url,
      // Only the consent page reads a cookie, so only there could another site borrow anybody's rights.
      config: { ownOriginCheck: url !== OAUTH_PATHS.authorize },
      async handler(request, reply) {
        const issuer = issuerOf(engine.config.http);
        if (!issuer) return sendProblem(reply, { status: 404, detail: OFF });
        return answer({ engine, callLeader, issuer, request, reply: reply.header("cache-control", "no-store") });
      },
    });
  };

  // A client puts the path of the resource or the issuer after the well-known name, and there is one of each.
  for (const rest of ["", "/*"]) {
    route("GET", OAUTH_PATHS.resourceMetadata + rest, ({ issuer }) => resourceMetadata(issuer));
    route("GET", OAUTH_PATHS.serverMetadata + rest, ({ issuer }) => serverMetadata(issuer));
  }
  route("GET", OAUTH_PATHS.authorize, async (oauth) => (await import("./consent.ts")).authorize(oauth));
  route("POST", OAUTH_PATHS.authorize, async (oauth) => (await import("./consent.ts")).authorize(oauth));
  for (const name of ["register", "token", "revoke"] as const) {
    route("POST", OAUTH_PATHS[name], async (oauth) => (await import("./endpoints.ts")).serveEndpoint(name, oauth));
  }
};
