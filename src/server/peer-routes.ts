import { hash } from "node:crypto";
import type { FastifyRequest, onRequestHookHandler } from "fastify";
import type { Engine } from "../engine/engine.ts";
import { type ForwardedCall, HOST_HEADER, PEER_PATH, SECRET_HEADER } from "../forwarding/peer-client.ts";
import { disconnectSignal, type HttpContext, type RouteGroup } from "../http/context.ts";
import { internalErrorProblem, MAX_REQUEST_BYTES, sendProblem } from "../http/problems.ts";

declare module "fastify" {
  interface FastifyContextConfig {
    /** This route reaches the records only by `perform`, `delegate` or `peek`, so a standby need not pass on the whole request. */
    anyNode?: boolean;
  }
}

/** A standby answers these itself too. */
const OWN_PATHS = new Set(["/healthz", "/readyz", "/metrics", "/openapi.json", "/mcp", PEER_PATH]);

/** Whether another node sent this. It shows the secret that only the store gives. */
export function isFromPeer(engine: Engine, { headers }: FastifyRequest): boolean {
  const shown = headers[SECRET_HEADER];
  return typeof shown === "string" && hash("sha256", shown) === hash("sha256", engine.secret);
}

/** A hook by which a standby passes every other request, such as a sign-in, to the leader whole. */
export function proxyToLeader({ engine, forwarder }: HttpContext): onRequestHookHandler {
  return (request, reply, next) => {
    const { headers } = request;
    // What one node has passed on, no other does.
    if (headers[SECRET_HEADER] !== undefined) {
      if (headers[HOST_HEADER] && isFromPeer(engine, request)) headers.host = String(headers[HOST_HEADER]);
      return next();
    }
    if (engine.ready || request.is404) return next();
    const { url = "", config } = request.routeOptions;
    if (config.anyNode || OWN_PATHS.has(url)) return next();
    forwarder
      .proxy(request.raw, () => reply.hijack().raw, disconnectSignal(reply))
      .then((result) => {
        if (result === "ours") next();
        else if (result !== "answered") sendProblem(reply, result);
      }, next);
  };
}

/** Where a standby passes its calls. They name their callers, so only a node may. */
export const peerRoutes: RouteGroup = (app, { engine, forwarder, log }) => {
  if (!engine.shared) return;
  const onRequest: onRequestHookHandler = (request, reply, next) => {
    if (isFromPeer(engine, request)) next();
    else sendProblem(reply, { status: 403, detail: "This path is for this team's other nodes. Use /v1 or /mcp." });
  };
  app.get(PEER_PATH, { onRequest }, () => forwarder.performLocally(undefined));
  // A call is a request's body and more, and may have been spelt more briefly.
  app.post<{ Body: ForwardedCall }>(PEER_PATH, { onRequest, bodyLimit: 6 * MAX_REQUEST_BYTES }, (request, reply) =>
    forwarder
      .performLocally(request.body, disconnectSignal(reply))
      .catch((error) => ({ problem: internalErrorProblem(error, log) })),
  );
};
