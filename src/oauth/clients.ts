import { randomUUID } from "node:crypto";
import { z } from "zod";
import { truncate } from "../../protocols/context/formatting.ts";
import { SECOND } from "../../protocols/time/duration.ts";
import { digestOf, newSecret, OAUTH_CLIENTS, type OAuthClient } from "../auth/oauth-records.ts";
import type { Engine } from "../engine/engine.ts";
import { peekRecord } from "../store/rows.ts";
import { AUTH_METHODS, GRANT_TYPES } from "./metadata.ts";
import { isSafeRedirect } from "./redirects.ts";
import { type OAuthRequest, oauthError, rawParamsOf } from "./request.ts";

const LONGEST_NAME = 80;

const redirectUri = z
  .string()
  .max(512)
  .refine(isSafeRedirect, "must be https, http on localhost, or an app's own scheme")
  .refine((uri) => URL.canParse(uri) && !/[^!-~]|[#\\*]|^[^/]*\/\/[^/?]*@/.test(uri), {
    error: "must be a whole URL in ASCII, with no user name, wildcard or fragment",
  });

/** A list of which only `needed` is honoured. */
const listIncluding = (needed: string): z.ZodType =>
  z
    .array(z.string())
    .refine((items) => items.includes(needed), `must include ${needed}`)
    .nullish();

/** What else a client says of itself, such as a logo's URL, is neither kept nor fetched. */
const METADATA = z.object({
  redirect_uris: z.array(redirectUri).min(1).max(10),
  client_name: z.string().nullish(),
  token_endpoint_auth_method: z.enum(AUTH_METHODS).nullish(),
  grant_types: listIncluding("authorization_code"),
  response_types: listIncluding("code"),
});

function readMetadata(text: string): z.output<typeof METADATA> {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    throw oauthError("invalid_client_metadata", "The body is not JSON. Send an object with redirect_uris.");
  }
  const result = METADATA.safeParse(json);
  if (result.success) return result.data;
  const { path, message } = result.error.issues[0] as z.core.$ZodIssue;
  const name = path[0] === "redirect_uris" ? "invalid_redirect_uri" : "invalid_client_metadata";
  throw oauthError(name, `${path.join(".") || "The body"}: ${message}.`);
}

/** One short line, without the invisible marks that could reorder the words around it. */
function sanitizeName(claimed: string): string {
  const line = claimed.replace(/\s+/g, " ").replace(/\p{C}/gu, "").trim();
  return truncate(line, LONGEST_NAME) || "Unnamed client";
}

/** RFC 7591. */
export async function registerClient({ callLeader, request, reply }: OAuthRequest): Promise<object> {
  const metadata = readMetadata(rawParamsOf(request));
  const method = metadata.token_endpoint_auth_method ?? "client_secret_basic";
  const secret = method === "none" ? undefined : newSecret();
  const client = {
    id: randomUUID(),
    name: sanitizeName(metadata.client_name ?? ""),
    redirectUris: metadata.redirect_uris,
    secretDigest: secret && digestOf(secret),
  };
  const { wait } = await callLeader("register", client);
  if (wait > 0) {
    const seconds = Math.ceil(wait / SECOND);
    reply.header("retry-after", seconds);
    throw oauthError("temporarily_unavailable", `Too many clients await approval. Try again in ${seconds} s.`, 429);
  }
  reply.code(201);
  return {
    client_id: client.id,
    client_id_issued_at: Math.floor(Date.now() / SECOND),
    ...(secret && { client_secret: secret, client_secret_expires_at: 0 }),
    client_name: client.name,
    redirect_uris: client.redirectUris,
    token_endpoint_auth_method: method,
    grant_types: GRANT_TYPES,
    response_types: ["code"],
  };
}

export async function findClient(engine: Engine, id: string | undefined): Promise<OAuthClient | undefined> {
  const { data } = z.uuid().safeParse(id);
  return data === undefined ? undefined : peekRecord(engine, OAUTH_CLIENTS, data);
}
