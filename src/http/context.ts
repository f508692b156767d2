import type { FastifyInstance, FastifyReply, onRequestAsyncHookHandler } from "fastify";
import type { Engine } from "../engine/engine.ts";
import type { Forwarder } from "../forwarding/forwarder.ts";
import type { Perform } from "../operations/perform.ts";
import type { Logger } from "../system/log.ts";
import type { Authenticator } from "./authentication.ts";

/** What each part of the web server is given. */
export interface HttpContext {
  readonly engine: Engine;
  readonly log: Logger;
  /** Performs a call on whichever node leads. */
  readonly perform: Perform;
  readonly forwarder: Forwarder;
  /** The `onRequest` hook of every route that needs a caller. */
  readonly authenticate: onRequestAsyncHookHandler;
  /** The ways of signing in that `authenticate` tries, in order. A part may add its own. */
  readonly authenticators: Authenticator[];
}

/** Adds routes. Its hooks and body parsers apply to those routes alone. */
export type RouteGroup = (app: FastifyInstance, context: HttpContext) => void | Promise<void>;

/** A signal that aborts if the client leaves before it has its answer. */
export function disconnectSignal(reply: FastifyReply): AbortSignal {
  const controller = new AbortController();
  reply.raw.once("close", () => reply.raw.writableEnded || controller.abort());
  return controller.signal;
}
