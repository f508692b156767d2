import { hash } from "node:crypto";
import type { FastifyReply, FastifyRequest, onRequestAsyncHookHandler } from "fastify";
import type { Handle } from "../../protocols/core/team.ts";
import type { Config } from "../config/config.ts";
import { sendProblem } from "./problems.ts";

declare module "fastify" {
  interface FastifyRequest {
    /** The authenticated member, on a route behind `authenticate`. */
    caller: Handle;
    /** Whether the credential that named `caller` still does. */
    isStillCaller: () => Promise<boolean>;
  }
}

/** One way to tell who sent a request. It gives undefined where the request holds no credential that it accepts. */
export type Authenticator = (request: FastifyRequest) => Handle | undefined | Promise<Handle | undefined>;

export const bearerTokenOf = (request: FastifyRequest): string | undefined =>
  /^bearer +(\S.*)$/i.exec(request.headers.authorization ?? "")?.[1];

/** The config's tokens. Only their digests are compared, so the time taken says nothing of any token. */
export function configTokenAuthenticator(current: () => Config): Authenticator {
  const holders = new WeakMap<Config, ReadonlyMap<string, Handle>>();
  return (request) => {
    const config = current();
    if (!holders.has(config)) {
      holders.set(config, new Map([...config.tokens].map(([token, handle]) => [hash("sha256", token), handle])));
    }
    const token = bearerTokenOf(request);
    return token && holders.get(config)?.get(hash("sha256", token));
  };
}

function refuse(request: FastifyRequest, reply: FastifyReply): FastifyReply {
  const sent = bearerTokenOf(request) !== undefined;
  const detail = sent
    ? "That token is not one of this team's. Use the `token` of your own entry in the config."
    : "This needs a token. Send the header `Authorization: Bearer TOKEN`.";
  reply.header("www-authenticate", `Bearer realm="watchbill"${sent ? ', error="invalid_token"' : ""}`);
  return sendProblem(reply, { status: 401, detail });
}

/** A hook that sets `request.caller` by the first credential that knows it, or answers 401 before the body is read. */
export function createAuthHook(authenticators: readonly Authenticator[]): onRequestAsyncHookHandler {
  return async (request, reply) => {
    for (const authenticator of authenticators) {
      const caller = await authenticator(request);
      if (caller === undefined) continue;
      request.caller = caller;
      request.isStillCaller = async () => (await authenticator(request)) === caller;
      return;
    }
    return refuse(request, reply);
  };
}
