import OAuth2Server from "@node-oauth/oauth2-server";
import type { FastifyReply } from "fastify";
import type { Handle } from "../../protocols/core/team.ts";
import { MINUTE, SECOND } from "../../protocols/time/duration.ts";
import { mayGrant } from "../auth/oauth-grants.ts";
import { digestOf, newSecret, type OAuthClient } from "../auth/oauth-records.ts";
import { resourceOf } from "../config/urls.ts";
import { sendSignInPage, sessionOwner } from "../http/session.ts";
import { findClient } from "./clients.ts";
import { sendConsentPage, sendRefusalPage } from "./consent-page.ts";
import { GRANT_TYPES, OAUTH_PATHS } from "./metadata.ts";
import { matchesRedirect } from "./redirects.ts";
import { asOAuthError, checkResource, type OAuthParams, type OAuthRequest, oauthError, paramsOf } from "./request.ts";

const CODE_LIFETIME = 5 * MINUTE;
const S256_CHALLENGE = /^[\w-]{43}$/;

/** A request whose client and redirect address are known to belong together. */
interface AuthRequest {
  readonly client: OAuthClient;
  readonly redirectUri: string;
  readonly fields: OAuthParams;
}

async function readAuthorization({ engine, request }: OAuthRequest): Promise<AuthRequest> {
  const fields = paramsOf(request);
  const client = await findClient(engine, fields.client_id);
  const cure = "Remove Watchbill from the assistant, and add it again.";
  if (!client) throw oauthError("invalid_client", `This client is not registered. ${cure}`);
  const { redirect_uri: redirectUri = "" } = fields;
  if (client.redirectUris.some((uri) => matchesRedirect(uri, redirectUri))) return { client, redirectUri, fields };
  throw oauthError("invalid_request", `The redirect_uri is not one that this client registered. ${cure}`);
}

/** The client's address with an answer. `iss` tells it which server answered, as in RFC 9207. */
function redirectUrl(issuer: string, { redirectUri, fields }: AuthRequest, answer: OAuthParams): string {
  const url = new URL(redirectUri);
  for (const [name, value] of Object.entries({ ...answer, state: fields.state, iss: issuer })) {
    if (value !== undefined) url.searchParams.set(name, value);
  }
  return url.href;
}

/** Has the library check the request and make a code, which works only once it is stored. */
function draftCode(issuer: string, authorization: AuthRequest): Promise<OAuth2Server.AuthorizationCode> {
  const { client, redirectUri, fields } = authorization;
  checkResource(issuer, fields);
  // The library would take a missing method for S256, where RFC 7636 says that it means `plain`.
  if (fields.code_challenge_method !== "S256" || !S256_CHALLENGE.test(fields.code_challenge ?? "")) {
    throw oauthError("invalid_request", "Send a PKCE code_challenge, with code_challenge_method=S256.");
  }
  const model = {
    getClient: async () => ({ id: client.id, redirectUris: [redirectUri], grants: GRANT_TYPES }),
    generateAuthorizationCode: async () => newSecret(),
    saveAuthorizationCode: async (code: object) => code,
  };
  const server = new OAuth2Server({ model: model as unknown as OAuth2Server.AuthorizationCodeModel });
  const request = new OAuth2Server.Request({ method: "GET", headers: {}, query: fields });
  const options = { authorizationCodeLifetime: CODE_LIFETIME / SECOND, allowEmptyState: true };
  return server.authorize(request, new OAuth2Server.Response(), {
    ...options,
    authenticateHandler: { handle: () => ({}) },
  });
}

/** Shows the question on a GET, and takes the owner's answer on a POST. */
async function handleConsent(oauth: OAuthRequest, authorization: AuthRequest, owner: Handle): Promise<FastifyReply> {
  const { engine, issuer, request, reply } = oauth;
  const { client, redirectUri, fields } = authorization;
  const { authorizationCode, expiresAt, codeChallenge } = await draftCode(issuer, authorization);
  const terms = { owner, clientName: client.name, redirectUri };
  if (request.method !== "POST") {
    const denial = redirectUrl(issuer, authorization, { error: "access_denied" });
    return sendConsentPage(engine.config, reply, { ...terms, fields, denial });
  }
  const { agent = "" } = fields;
  if (!mayGrant(engine.config.team, owner, agent)) {
    const cause = "You can choose only among your own agents that can sign in. Go back, and reload.";
    return sendRefusalPage(reply, 403, cause);
  }
  const id = digestOf(authorizationCode);
  const code = { id, kind: "code" as const, expiresAt: expiresAt.getTime(), challenge: codeChallenge };
  await oauth.callLeader("approve", { ...terms, client: client.id, agent, resource: resourceOf(issuer), code });
  return reply.redirect(redirectUrl(issuer, authorization, { code: authorizationCode }), 303);
}

/** The authorization endpoint. Anybody can register an address, so only a signed-in owner is ever redirected to one. */
export async function authorize(oauth: OAuthRequest): Promise<FastifyReply> {
  const { engine, issuer, request, reply } = oauth;
  let authorization: AuthRequest | undefined;
  try {
    authorization = await readAuthorization(oauth);
    const owner = await sessionOwner(engine, request);
    if (owner) return await handleConsent(oauth, authorization, owner);
    const returnTo = `${OAUTH_PATHS.authorize}?${new URLSearchParams(authorization.fields as Record<string, string>)}`;
    return sendSignInPage(engine.config, reply, { returnTo, title: "Sign in to connect an assistant" });
  } catch (error) {
    const { code, name, message } = asOAuthError(error);
    if (!authorization) return sendRefusalPage(reply, code, message);
    return reply.redirect(redirectUrl(issuer, authorization, { error: name, error_description: message }), 303);
  }
}
