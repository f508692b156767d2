import type { FastifyRequest } from "fastify";
import { disconnectSignal, type RouteGroup } from "../http/context.ts";
import { baseUrlFor, withFileUrls } from "../http/files.ts";
import { createOversizePostHook } from "../http/oversize-post.ts";
import { sendProblem } from "../http/problems.ts";
import { OPERATIONS } from "../operations/catalogue.ts";
import type { Operation } from "../operations/operation.ts";
import { withCallerRecheck } from "../operations/recheck-caller.ts";
import { OPERATION_NAMES, ROUTES } from "../operations/routes.ts";

/** The query, body, headers and path as one object. A body that is no object is passed on alone, to be refused. */
function inputOf(request: FastifyRequest, headers: readonly [header: string, field: string][]): unknown {
  const { body = {} } = request;
  if (typeof body !== "object" || body === null || Array.isArray(body)) return body;
  const { "*": path, ...params } = request.params as Record<string, string>;
  const input: Record<string, unknown> = { ...(request.query as object), ...body, ...params, ...(path && { path }) };
  for (const [header, field] of headers) if (request.headers[header]) input[field] = request.headers[header];
  return input;
}

/** A route for each operation. */
export const apiRoutes: RouteGroup = (app, context) => {
  for (const name of OPERATION_NAMES) {
    const [method, url] = ROUTES[name];
    const operation: Operation = OPERATIONS[name];
    const headers = Object.entries(operation.headers ?? {});
    const waits = "wait" in operation.input.shape;
    app.route({
      method,
      url: url.replace(/:path$/, "*"),
      onRequest: context.authenticate,
      preParsing: name === "post" ? [createOversizePostHook(context)] : [],
      async handler(request, reply) {
        const perform = withFileUrls(context.perform, baseUrlFor(context, request));
        const call = { operation: name, caller: request.caller, input: inputOf(request, headers) };
        const result = await (waits
          ? withCallerRecheck(perform, request.isStillCaller)(call, disconnectSignal(reply))
          : perform(call));
        if (method === "GET") reply.header("cache-control", "no-store");
        if ("problem" in result) return sendProblem(reply, result.problem);
        const { etag } = result.output as { etag?: string };
        if (etag) reply.header("etag", etag);
        return result.output;
      },
    });
  }
  app.get("/openapi.json", async () => (await import("./openapi.ts")).OPENAPI);
};
