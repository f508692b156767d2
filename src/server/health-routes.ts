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

/** Prometheus at /metrics. Its client is loaded by the first scrape. */
export const metricsRoutes: RouteGroup = (app, { engine, authenticate }) => {
  app.get("/metrics", { onRequest: authenticate }, async (_request, reply) => {
    const { METRICS_TYPE, renderMetrics } = await import("../monitoring/metrics.ts");
    const text = await renderMetrics(engine);
    return reply.header("cache-control", "no-store").type(METRICS_TYPE).send(text);
  });
};
