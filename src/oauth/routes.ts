import { tidyUnderEachConfig } from "../engine/tidying.ts";
import { delegateThrough } from "../forwarding/errands.ts";
import { sendProblem } from "../http/problems.ts";
import type { Part } from "../http/site.ts";
import { endLapsed } from "./grants.ts";
import { issuerOf, PATHS, resourceMetadata, serverMetadata } from "./issuer.ts";
import { GRANTS } from "./records.ts";
import type { Visit } from "./visit.ts";

const OFF = "Sign-in for hosted MCP clients is off. To turn it on, set http.publicUrl to an https address.";

/** OAuth 2.1 for hosted MCP clients. The library is loaded by the first request that needs it. */
export const oauth: Part = (app, { engine, forwarder }) => {
  const delegate = delegateThrough((errand) => forwarder.perform(errand));
  const stopFollowing = tidyUnderEachConfig(engine, GRANTS, (ctx) => endLapsed(ctx, engine.config));
  app.addHook("onClose", async () => stopFollowing());
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("*", { parseAs: "string" }, (_request, body, done) => done(null, body));

  const route = (method: "GET" | "POST", url: string, answer: (visit: Visit) => unknown): void => {
    app.route({
      method,
      url,
      // Only the consent page reads a cookie, so only there could another site borrow anybody's rights.
      config: { anyNode: true, ownOriginCheck: url !== PATHS.authorize },
      async handler(request, reply) {
        const issuer = issuerOf(engine.config.http);
        if (!issuer) return sendProblem(reply, { status: 404, detail: OFF });
        return answer({ engine, delegate, issuer, request, reply: reply.header("cache-control", "no-store") });
      },
    });
  };

  // A client puts the path of the resource or the issuer after the well-known name, and there is one of each.
  for (const rest of ["", "/*"]) {
    route("GET", PATHS.resourceMetadata + rest, ({ issuer }) => resourceMetadata(issuer));
    route("GET", PATHS.serverMetadata + rest, ({ issuer }) => serverMetadata(issuer));
  }
  route("GET", PATHS.authorize, async (visit) => (await import("./consent.ts")).authorize(visit));
  route("POST", PATHS.authorize, async (visit) => (await import("./consent.ts")).authorize(visit));
  for (const name of ["register", "token", "revoke"] as const) {
    route("POST", PATHS[name], async (visit) => (await import("./endpoints.ts")).serveEndpoint(name, visit));
  }
};
