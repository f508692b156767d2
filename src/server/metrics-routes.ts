import type { RouteGroup } from "../http/context.ts";

/** Prometheus at /metrics. Its client is loaded by the first scrape. */
export const metricsRoutes: RouteGroup = (app, { engine, authenticate }) => {
  app.get("/metrics", { onRequest: authenticate }, async (_request, reply) => {
    const { METRICS_TYPE, renderMetrics } = await import("../monitoring/metrics.ts");
    const text = await renderMetrics(engine);
    return reply.header("cache-control", "no-store").type(METRICS_TYPE).send(text);
  });
};
