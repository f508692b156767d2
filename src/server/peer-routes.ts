import { hash } from "node:crypto";
import type { FastifyRequest, onRequestHookHandler } from "fastify";
import type { Engine } from "../engine/engine.ts";
import { type ForwardedCall, PEER_PATH, SECRET_HEADER } from "../forwarding/peer-client.ts";
import { disconnectSignal, type RouteGroup } from "../http/context.ts";
import { internalErrorProblem, MAX_REQUEST_BYTES, sendProblem } from "../http/problems.ts";

/** Whether another node sent this. It shows the secret that only the store gives. */
export function isFromPeer(engine: Engine, { headers }: FastifyRequest): boolean {
  const shown = headers[SECRET_HEADER];
  return typeof shown === "string" && hash("sha256", shown) === hash("sha256", engine.secret);
}

/** Where a standby passes its calls. They name their callers, so only a node may. */
export const peerRoutes: RouteGroup = (app, { engine, forwarder, log }) => {
  if (!engine.shared) return;
  const onRequest: onRequestHookHandler = (request, reply, next) => {
    if (isFromPeer(engine, request)) next();
    else sendProblem(reply, { status: 403, detail: "This path is for this team's other nodes. Use /v1 or /mcp." });
  };
  app.get(PEER_PATH, { onRequest }, () => forwarder.performLocally(undefined));
  // A forwarded call can be longer than its request, since it adds fields and encodes the JSON again.
  app.post<{ Body: ForwardedCall }>(PEER_PATH, { onRequest, bodyLimit: 6 * MAX_REQUEST_BYTES }, (request, reply) =>
    forwarder
      .performLocally(request.body, disconnectSignal(reply))
      .catch((error) => ({ problem: internalErrorProblem(error, log) })),
  );
};
