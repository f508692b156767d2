import type { AddressInfo, Socket } from "node:net";
import Fastify, { type FastifyError, type FastifyInstance } from "fastify";
import type { Config } from "../config/config.ts";
import type { Engine } from "../engine/engine.ts";
import { Forwarder } from "../forwarding/forwarder.ts";
import type { Logger } from "../log.ts";
import { issuerOf } from "../oauth/issuer.ts";
import { oauth } from "../oauth/routes.ts";
import { Allowance } from "../operations/allowance.ts";
import { MailWatch } from "../operations/mail-watch.ts";
import { signIn } from "../sign-in/routes.ts";
import { acknowledge } from "./acknowledge.ts";
import { api } from "./api.ts";
import { authenticator, configuredTokens } from "./authentication.ts";
import { dashboard } from "./dashboard.ts";
import { health } from "./health.ts";
import { refuseIfForeign, urlOf } from "./hosts.ts";
import { mcp } from "./mcp.ts";
import { metrics } from "./metrics.ts";
import { isFromPeer, peers, relayToLeader } from "./peers.ts";
import { MAX_REQUEST_BYTES, refuseUnreadable, sendError, sendProblem } from "./problems.ts";
import type { Part, Site } from "./site.ts";

const PARTS: readonly Part[] = [health, peers, signIn, oauth, api, mcp, dashboard, metrics, acknowledge];

const METHODS = ["GET", "POST", "PUT", "DELETE"] as const;
const CLOSE_WITHIN_MS = 3000;
const UTF8 = new TextDecoder("utf-8", { fatal: true });
const NOT_JSON = `The body is not JSON in UTF-8. Send an object, as in: curl -d '{"text": "hello"}'`;

/** Operations check their own input, and Fastify's compilers would cost memory for nothing. */
const noCompiler = (): never => {
  throw new Error("Routes here take no JSON Schema: describe the input with zod.");
};

function createApp(site: Site): FastifyInstance {
  const { engine, log, authenticate } = site;
  const app = Fastify({
    bodyLimit: MAX_REQUEST_BYTES,
    requestTimeout: 60_000,
    return503OnClosing: false,
    routerOptions: { ignoreTrailingSlash: true, maxParamLength: 1024 },
    schemaController: { compilersFactory: { buildValidator: noCompiler, buildSerializer: noCompiler } },
    clientErrorHandler: refuseUnreadable,
    frameworkErrors: (error, _request, reply) => void sendError(reply, error, log),
  });
  app.decorateRequest("caller", "");
  app.addHook("onRequest", (request, reply, next) => {
    const { http } = engine.config;
    const route = request.headers.origin ? request.routeOptions.config : undefined;
    const anyOrigin = route?.anyOrigin || (route?.ownOriginCheck && issuerOf(http));
    const problem = refuseIfForeign(request.raw, http, Boolean(anyOrigin));
    // The node that passed it on has judged it, by the address that it came in on.
    if (problem && !isFromPeer(engine, request)) sendProblem(reply, problem);
    else next();
  });
  if (engine.shared) app.addHook("onRequest", relayToLeader(site));

  // `curl -d` calls its body a form, so every body is read as JSON whatever it is called.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("*", { parseAs: "buffer" }, (_request, body: Buffer, done) => {
    let parsed: unknown;
    try {
      parsed = body.length > 0 ? JSON.parse(UTF8.decode(body)) : undefined;
    } catch {
      return done(Object.assign(new Error(NOT_JSON), { statusCode: 400 }));
    }
    done(null, parsed);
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
  return urlOf({ host, port: (app.server.address() as AddressInfo).port });
}

/** Node alone would wait on a connection that has yet to send a request, or that is kept alive after its answer. */
function closer(app: FastifyInstance): () => Promise<void> {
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

/** Serves the API until closed. Closing answers the long polls, and lets requests in hand finish. */
export async function serveHttp(engine: Engine, log: Logger): Promise<{ url: string; close(): Promise<void> }> {
  const serving = { engine, allowance: new Allowance(), mail: new MailWatch(engine) };
  const forwarder = new Forwarder(serving);
  const credentials = [configuredTokens(() => engine.config)];
  const site: Site = {
    engine,
    log,
    credentials,
    authenticate: authenticator(credentials),
    perform: (call, left) => forwarder.perform(call, left),
    forwarder,
  };
  const app = createApp(site);
  for (const part of PARTS) app.register(async (scope) => part(scope, site));

  const closeApp = closer(app);
  const close = (): Promise<void> => {
    forwarder.close();
    serving.mail.close();
    return closeApp();
  };
  try {
    return { url: await listen(app, engine.config.http), close };
  } catch (error) {
    await close();
    throw error;
  }
}
