import OAuth2Server from "@node-oauth/oauth2-server";
import type { FastifyReply, FastifyRequest } from "fastify";
import { resourceOf } from "../config/urls.ts";
import type { Engine } from "../engine/engine.ts";
import type { CallLeader } from "../forwarding/internal-calls.ts";

/** One request to the authorization server. Its body, if any, is text. */
export interface OAuthRequest {
  readonly engine: Engine;
  readonly callLeader: CallLeader;
  readonly issuer: string;
  readonly request: FastifyRequest;
  readonly reply: FastifyReply;
}

export type OAuthParams = Readonly<Record<string, string | undefined>>;

const MAX_CHARACTERS = 16_384;

/** An OAuth error with the code `name`. */
export const oauthError = (name: string, message: string, code = 400): OAuth2Server.OAuthError =>
  new OAuth2Server.OAuthError(message, { name, code });

/** The error, if it is one to tell the client. Our own error, or the store's, is unwrapped and thrown. */
export function asOAuthError(error: unknown): OAuth2Server.OAuthError {
  if (error instanceof OAuth2Server.OAuthError && error.code < 500) return error;
  throw (error as OAuth2Server.OAuthError).inner ?? error;
}

/** The query of a GET, or else the body. */
export function rawParamsOf({ method, url, body = "" }: FastifyRequest): string {
  const text = method === "POST" ? String(body) : url.replace(/^[^?]*/, "");
  if (text.length <= MAX_CHARACTERS) return text;
  throw oauthError("invalid_request", `The request is past the limit of ${MAX_CHARACTERS} characters. Send less.`, 413);
}

/** A request's parameters. An empty one counts as absent, and so does `scope`, since a grant is all that its agent can do. */
export function paramsOf(request: FastifyRequest): OAuthParams {
  const all = [...new URLSearchParams(rawParamsOf(request))];
  const pairs = all.filter(([name, value]) => value !== "" && name !== "scope");
  const fields = Object.fromEntries(pairs);
  if (Object.keys(fields).length < pairs.length) throw oauthError("invalid_request", "Send each parameter only once.");
  return fields;
}

/** RFC 8707. A client that names no resource gets the only one. */
export function checkResource(issuer: string, { resource }: OAuthParams): void {
  const ours = resourceOf(issuer);
  if (resource === undefined || URL.parse(resource)?.href.replace(/\/$/, "") === ours) return;
  throw oauthError("invalid_target", `Tokens are issued only for the resource ${ours}.`);
}
