import OAuth2Server from "@node-oauth/oauth2-server";
import { DAY, HOUR, SECOND } from "../../protocols/time/duration.ts";
import { digestOf, newSecret, type OAuthToken } from "../auth/oauth-records.ts";
import { Unavailable } from "../store/unavailable.ts";
import { findClient, registerClient } from "./clients.ts";
import { findToken } from "./find-token.ts";
import { GRANT_TYPES } from "./metadata.ts";
import { asOAuthError, checkResource, type OAuthParams, type OAuthRequest, oauthError, paramsOf } from "./request.ts";

const TOKEN_OPTIONS = {
  accessTokenLifetime: HOUR / SECOND,
  refreshTokenLifetime: (90 * DAY) / SECOND,
  requirePKCE: true,
  // Each client is held to its own secret, if it has one, by `authenticateClient`.
  requireClientAuthentication: { authorization_code: false, refresh_token: false },
};

/** The id of the client that sent this, by HTTP Basic or in the form. Ids and secrets need no percent-decoding. */
async function authenticateClient({ engine, request, reply }: OAuthRequest, fields: OAuthParams): Promise<string> {
  const basic = /^basic +(\S+)$/i.exec(request.headers.authorization ?? "")?.[1];
  const [id, secret = ""] = basic
    ? Buffer.from(basic, "base64").toString().split(":")
    : [fields.client_id, fields.client_secret];
  const client = await findClient(engine, id);
  if (client && (client.secretDigest === undefined || client.secretDigest === digestOf(secret))) return client.id;
  reply.header("www-authenticate", 'Basic realm="watchbill"');
  throw oauthError("invalid_client", "The client is unknown, or its secret is wrong. Register again.", 401);
}

function tokenModel({ engine, callLeader }: OAuthRequest, client: string): OAuth2Server.ServerOptions["model"] {
  const findPresented = async (kind: OAuthToken["kind"], secret: string): Promise<object | undefined> => {
    const found = await findToken(engine, secret);
    if (found?.token.kind !== kind) return undefined;
    const { token, grant } = found;
    const expiresAt = new Date(token.expiresAt);
    const common = { client: { id: grant.client }, user: { grant: grant.id, spent: token.id } };
    return kind === "code"
      ? { ...common, expiresAt, redirectUri: grant.redirectUri, codeChallenge: token.challenge }
      : { ...common, refreshTokenExpiresAt: expiresAt };
  };
  const tokenRecord = (kind: OAuthToken["kind"], secret: string, expiresAt: Date): Omit<OAuthToken, "grant"> => ({
    id: digestOf(secret),
    kind,
    expiresAt: expiresAt.getTime(),
  });
  const model = {
    getClient: async () => ({ id: client, grants: GRANT_TYPES }),
    getAuthorizationCode: (code: string) => findPresented("code", code),
    getRefreshToken: (token: string) => findPresented("refresh", token),
    // `saveToken` marks the old token as used. So after a failed commit the client can try again, and only a request
    // that is right in every other way counts as a second use.
    revokeAuthorizationCode: async () => true,
    revokeToken: async () => true,
    generateAccessToken: async () => newSecret(),
    generateRefreshToken: async () => newSecret(),
    async saveToken(token: Required<OAuth2Server.Token>, holder: OAuth2Server.Client, user: OAuth2Server.User) {
      const access = tokenRecord("access", token.accessToken, token.accessTokenExpiresAt);
      const refresh = tokenRecord("refresh", token.refreshToken, token.refreshTokenExpiresAt);
      const terms = { grant: user.grant, spent: user.spent, access, refresh };
      if (await callLeader("exchange", terms)) return { ...token, client: holder, user };
      throw oauthError("invalid_grant", "That was already used, or has been revoked. Sign in again.");
    },
  };
  // The library's types ask for the methods of its other handlers too.
  return model as unknown as OAuth2Server.RefreshTokenModel;
}

async function issueTokens(oauth: OAuthRequest): Promise<object> {
  const { issuer, request } = oauth;
  const fields = paramsOf(request);
  const client = await authenticateClient(oauth, fields);
  if (!GRANT_TYPES.includes(fields.grant_type ?? "")) {
    throw oauthError("unsupported_grant_type", `Set grant_type to ${GRANT_TYPES.join(" or ")}.`);
  }
  checkResource(issuer, fields);
  const body = { ...fields, client_id: client };
  const response = new OAuth2Server.Response();
  const tokenRequest = new OAuth2Server.Request({ method: "POST", headers: request.headers, query: {}, body });
  await new OAuth2Server({ model: tokenModel(oauth, client) }).token(tokenRequest, response, TOKEN_OPTIONS);
  return response.body;
}

/** RFC 7009, which the library lacks. Either kind of token ends the whole grant, and an unknown one is no error. */
async function revokeToken(oauth: OAuthRequest): Promise<object> {
  const { engine, callLeader, request } = oauth;
  const fields = paramsOf(request);
  const client = await authenticateClient(oauth, fields);
  if (fields.token === undefined) throw oauthError("invalid_request", "Missing parameter: `token`");
  const grant = (await findToken(engine, fields.token))?.grant;
  if (!grant) return {};
  if (grant.client !== client) throw oauthError("invalid_grant", "That token was issued to another client.");
  await callLeader("signOut", grant.id);
  return {};
}

const ENDPOINTS = { register: registerClient, token: issueTokens, revoke: revokeToken };

/** Answers one of the requests that a client makes by itself, without its owner's browser. */
export async function serveEndpoint(endpoint: keyof typeof ENDPOINTS, oauth: OAuthRequest): Promise<object> {
  try {
    return await ENDPOINTS[endpoint](oauth);
  } catch (error) {
    // After any other error, a client would discard its tokens and ask its owner to sign in again.
    const cause = (error as OAuth2Server.OAuthError).inner ?? error;
    const passing = cause instanceof Unavailable && oauthError("temporarily_unavailable", cause.message, 503);
    if (passing) oauth.reply.header("retry-after", 1);
    const { code, name, message } = passing || asOAuthError(error);
    oauth.reply.code(code);
    return { error: name, error_description: message };
  }
}
