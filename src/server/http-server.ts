import type { AddressInfo, Socket } from "node:net";
import Fastify, { type FastifyError, type FastifyInstance } from "fastify";
import { MAX_MESSAGE_BYTES } from "../../protocols/core/rule-defaults.ts";
import type { Config } from "../config/config.ts";
import { issuerOf, localUrlOf } from "../config/urls.ts";
import type { Engine } from "../engine/engine.ts";
import { Forwarder } from "../forwarding/forwarder.ts";
import { checkHostAndOrigin } from "../http/allowed-hosts.ts";
import { configTokenAuthenticator, createAuthHook } from "../http/authentication.ts";
import type { HttpContext, RouteGroup } from "../http/context.ts";
import { MAX_REQUEST_BYTES, refuseMalformedRequest, sendError, sendProblem } from "../http/problems.ts";
import { oauthRoutes } from "../oauth/routes.ts";
import { InboxWaiters } from "../operations/inbox-waiters.ts";
import { RateLimiter } from "../operations/rate-limiter.ts";
import { systemClock } from "../system/clock.ts";
import type { Logger } from "../system/log.ts";
import { yieldIfDue } from "../system/slices.ts";
import { acknowledgeRoutes } from "./acknowledge-routes.ts";
import { apiRoutes } from "./api-routes.ts";
import { dashboardRoutes } from "./dashboard-routes.ts";
import { fileRoutes } from "./file-routes.ts";
import { healthRoutes, metricsRoutes } from "./health-routes.ts";
import { createLargeBodyHook } from "./large-bodies.ts";
import { mcpRoutes } from "./mcp-routes.ts";
import { isFromPeer, peerRoutes } from "./peer-routes.ts";
import { reloadRoutes } from "./reload-routes.ts";
import { signInRoutes } from "./sign-in-routes.ts";

const ROUTE_GROUPS: readonly RouteGroup[] = [
  healthRoutes,
  peerRoutes,
  reloadRoutes,
  signInRoutes,
  oauthRoutes,
  apiRoutes,
  fileRoutes,
  mcpRoutes,
  dashboardRoutes,
  metricsRoutes,
  acknowledgeRoutes,
];

const METHODS = ["GET", "POST", "PUT", "DELETE"] as const;
const CLOSE_WITHIN_MS = 3000;
const UTF8 = new TextDecoder("utf-8", { fatal: true });
const NOT_JSON = `The body is not JSON in UTF-8. Send an object, as in: curl -d '{"text": "hello"}'`;

/** Operations check their own input, and Fastify's compilers would cost memory for nothing. */
const noCompiler = (): never => {
  throw new Error("Routes here take no JSON Schema: describe the input with zod.");
};

function createApp(context: HttpContext): FastifyInstance {
  const { engine, log, authenticate } = context;
  const app = Fastify({
    bodyLimit: MAX_REQUEST_BYTES,
    requestTimeout: 60_000,
    return503OnClosing: false,
    routerOptions: { ignoreTrailingSlash: true, maxParamLength: 1024 },
    schemaController: { compilersFactory: { buildValidator: noCompiler, buildSerializer: noCompiler } },
    clientErrorHandler: refuseMalformedRequest,
    frameworkErrors: (error, _request, reply) => void sendError(reply, error, log),
  });
  app.decorateRequest("caller", "");
  app.addHook("onRequest", (request, reply, next) => {
    const { http } = engine.config;
    const route = request.headers.origin ? request.routeOptions.config : undefined;
    const anyOrigin = route?.anyOrigin || (route?.ownOriginCheck && issuerOf(http));
    const problem = checkHostAndOrigin(request.raw, http, Boolean(anyOrigin));
    // Another node may call this one by an address that the config does not list.
    if (problem && !isFromPeer(engine, request)) sendProblem(reply, problem);
    else next();
  });

  app.addHook("preParsing", createLargeBodyHook(systemClock));
  // `curl -d` calls its body a form, so every body is read as JSON whatever it is called.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("*", { parseAs: "buffer" }, (_request, body: Buffer, done) => {
    const parse = (): void => {
      let parsed: unknown;
      try {
        parsed = body.length > 0 ? JSON.parse(UTF8.decode(body)) : undefined;
      } catch {
        return done(Object.assign(new Error(NOT_JSON), { statusCode: 400 }));
      }
      done(null, parsed);
    };
    if (body.length > MAX_MESSAGE_BYTES) void yieldIfDue().then(parse);
    else parse();
  });

  app.setErrorHandler((error: FastifyError, _request, reply) => sendError(reply, error, log));
  const unknown = (scope: FastifyInstance): unknown =>
    scope.setNotFoundHandler(({ url }, reply) => {
      const allowed = METHODS.filter((method) => app.findRoute({ method, url })).join(", ");
      if (!allowed)
        return sendProblem(reply, { status: 404, detail: "There is no such path. /openapi.json lists them." });
      return sendProblem(reply.header("allow", allowed), { status: 405, detail: `This path takes only ${allowed}.` });
    });
  unknown(app);
  app.register(async (scope) => void unknown(scope.addHook("onRequest", authenticate)), { prefix: "/v1" });
  return app;
}

async function listen(app: FastifyInstance, { host, port }: Config["http"]): Promise<string> {
  try {
    await app.listen({ host, port });
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException;
    if (!syscall) throw error;
    if (code === "EADDRINUSE") {
      throw new Error(`Port ${port} on ${host} is in use. Stop what is using it, or change http.port in the config.`);
    }
    throw new Error(`Cannot listen on ${host}, port ${port} (${code}). Change http.host or http.port in the config.`);
  }
  return localUrlOf({ host, port: (app.server.address() as AddressInfo).port });
}

/** Node alone would wait on a connection that has yet to send a request, or that is kept alive after its answer. */
function gracefulCloser(app: FastifyInstance): () => Promise<void> {
  const sockets = new Set<Socket>();
  app.server.on("connection", (socket) => sockets.add(socket.once("close", () => sockets.delete(socket))));
  return async () => {
    const sweep = setInterval(() => {
      app.server.closeIdleConnections();
      for (const socket of sockets) if (socket.bytesRead === 0) socket.destroy();
    }, 10);
    const limit = setTimeout(() => app.server.closeAllConnections(), CLOSE_WITHIN_MS);
    await app.close();
    clearInterval(sweep);
    clearTimeout(limit);
  };
}

/** Serves the API until closed. Closing answers the long polls, and lets running requests finish. */
export async function serveHttp(engine: Engine, log: Logger): Promise<{ url: string; close(): Promise<void> }> {
  const services = { engine, rateLimiter: new RateLimiter(), inboxWaiters: new InboxWaiters(engine) };
  const forwarder = new Forwarder(services);
  const authenticators = [configTokenAuthenticator(() => engine.config)];
  const context: HttpContext = {
    engine,
    log,
    authenticators,
    authenticate: createAuthHook(authenticators),
    perform: (call, cancelled) => forwarder.perform(call, cancelled),
    forwarder,
  };
  const app = createApp(context);
  for (const addRoutes of ROUTE_GROUPS) app.register(async (scope) => addRoutes(scope, context));

  const closeApp = gracefulCloser(app);
  const close = (): Promise<void> => {
    forwarder.close();
    services.inboxWaiters.close();
    return closeApp();
  };
  try {
    return { url: await listen(app, engine.config.http), close };
  } catch (error) {
    await close();
    throw error;
  }
}
