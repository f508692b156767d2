import type { RouteGroup } from "../http/context.ts";

/** Neither needs a token: a monitor or a load balancer asks. */
export const healthRoutes: RouteGroup = (app, { engine, forwarder }) => {
  app.get("/healthz", async () => ({ alive: true }));
  app.get("/readyz", async (_request, reply) => {
    const reason = await forwarder.notReadyReason();
    if (reason) reply.code(503).header("retry-after", 1);
    return { ...engine.health(), ready: !reason, reason };
  });
};
