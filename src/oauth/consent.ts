import OAuth2Server from "@node-oauth/oauth2-server";
import type { FastifyReply } from "fastify";
import type { Handle } from "../../protocols/core/team.ts";
import { MINUTE, SECOND } from "../../protocols/time/duration.ts";
import { askToSignIn, sessionOwner } from "../sign-in/session.ts";
import { findClient } from "./clients.ts";
import { sendConsentPage, sendRefusalPage } from "./consent-page.ts";
import { mayGrant } from "./grants.ts";
import { GRANT_TYPES, PATHS, resourceOf } from "./issuer.ts";
import { type Client, digestOf, newSecret } from "./records.ts";
import { matchesRedirect } from "./redirects.ts";
import { asRefusal, checkResource, type Fields, fieldsOf, refusal, type Visit } from "./visit.ts";

const CODE_LIFETIME = 5 * MINUTE;
const S256_CHALLENGE = /^[\w-]{43}$/;

/** A request whose client and redirect address are known to belong together. */
interface Asking {
  readonly client: Client;
  readonly redirectUri: string;
  readonly fields: Fields;
}

async function readAsking({ engine, request }: Visit): Promise<Asking> {
  const fields = fieldsOf(request);
  const client = await findClient(engine, fields.client_id);
  if (!client) {
    throw refusal(
      "invalid_client",
      "This client is not registered. Remove Watchbill from the assistant, and add it again.",
    );
  }
  const { redirect_uri: redirectUri = "" } = fields;
  if (client.redirectUris.some((uri) => matchesRedirect(uri, redirectUri))) return { client, redirectUri, fields };
  throw refusal(
    "invalid_request",
    "The redirect_uri is not one that this client registered. Remove Watchbill from the assistant, and add it again.",
  );
}

/** The client's address with an answer. `iss` tells it which server answered, as in RFC 9207. */
function answerUrl(issuer: string, { redirectUri, fields }: Asking, answer: Fields): string {
  const url = new URL(redirectUri);
  for (const [name, value] of Object.entries({ ...answer, state: fields.state, iss: issuer })) {
    if (value !== undefined) url.searchParams.set(name, value);
  }
  return url.href;
}

/** Has the library check the request and draw up a code, which is worth nothing until it is stored. */
function draftCode(issuer: string, { client, redirectUri, fields }: Asking): Promise<OAuth2Server.AuthorizationCode> {
  checkResource(issuer, fields);
  // The library would take a missing method for S256, where RFC 7636 says that it means `plain`.
  if (fields.code_challenge_method !== "S256" || !S256_CHALLENGE.test(fields.code_challenge ?? "")) {
    throw refusal("invalid_request", "Send a PKCE code_challenge, with code_challenge_method=S256.");
  }
  const model = {
    getClient: async () => ({ id: client.id, redirectUris: [redirectUri], grants: GRANT_TYPES }),
    generateAuthorizationCode: async () => newSecret(),
    saveAuthorizationCode: async (code: object) => code,
  };
  return new OAuth2Server({ model: model as unknown as OAuth2Server.AuthorizationCodeModel }).authorize(
    new OAuth2Server.Request({ method: "GET", headers: {}, query: fields }),
    new OAuth2Server.Response(),
    {
      authenticateHandler: { handle: () => ({}) },
      authorizationCodeLifetime: CODE_LIFETIME / SECOND,
      allowEmptyState: true,
    },
  );
}

/** Shows the question on a GET, and takes the owner's answer on a POST. */
async function consent(visit: Visit, asking: Asking, owner: Handle): Promise<FastifyReply> {
  const { engine, issuer, request, reply } = visit;
  const { client, redirectUri, fields } = asking;
  const { authorizationCode, expiresAt, codeChallenge } = await draftCode(issuer, asking);
  const terms = { owner, clientName: client.name, redirectUri };
  if (request.method !== "POST") {
    const denial = answerUrl(issuer, asking, { error: "access_denied" });
    return sendConsentPage(engine.config, reply, { ...terms, fields, denial });
  }
  const { agent = "" } = fields;
  if (!mayGrant(engine.config.team, owner, agent)) {
    return sendRefusalPage(
      reply,
      403,
      "You can choose only among your own agents that can sign in. Go back, and reload.",
    );
  }
  const code = {
    id: digestOf(authorizationCode),
    kind: "code" as const,
    expiresAt: expiresAt.getTime(),
    challenge: codeChallenge,
  };
  await visit.delegate("approve", { ...terms, client: client.id, agent, resource: resourceOf(issuer), code });
  return reply.redirect(answerUrl(issuer, asking, { code: authorizationCode }), 303);
}

/** The authorization endpoint. Anybody can register an address, so only a signed-in owner is ever redirected to one. */
export async function authorize(visit: Visit): Promise<FastifyReply> {
  const { engine, issuer, request, reply } = visit;
  let asking: Asking | undefined;
  try {
    asking = await readAsking(visit);
    const owner = await sessionOwner(engine, request);
    if (owner) return await consent(visit, asking, owner);
    const returnTo = `${PATHS.authorize}?${new URLSearchParams(asking.fields as Record<string, string>)}`;
    return askToSignIn(engine.config, reply, { returnTo, title: "Sign in to connect an assistant" });
  } catch (error) {
    const { code, name, message } = asRefusal(error);
    if (!asking) return sendRefusalPage(reply, code, message);
    return reply.redirect(answerUrl(issuer, asking, { error: name, error_description: message }), 303);
  }
}
