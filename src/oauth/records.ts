import { hash, randomBytes } from "node:crypto";
import { z } from "zod";
import type { StoreReader } from "../../adapters/store/port.ts";
import { handleField, type Infer, instantField } from "../../protocols/ledger/schema-fields.ts";
import { CLOSED, OPEN, type StoredRecord, type TableSpec } from "../../protocols/ledger/table.ts";
import { parseRecord } from "../../protocols/ledger/validation.ts";

/** A program that has registered. Anybody can, so it has no rights, and its name is only its own claim. */
const clientSchema = z.object({
  id: z.string(),
  name: z.string(),
  redirectUris: z.array(z.string()),
  /** Absent for a public client. */
  secretDigest: z.string().optional(),
  registeredAt: instantField,
  /** When its latest grant lapses. Absent until an owner approves it. */
  neededUntil: instantField.optional(),
});
export type Client = Infer<typeof clientSchema>;

/** An owner's word that a client is one of its agents. Every token stands or falls with its grant. */
const grantSchema = z.object({
  id: z.string(),
  client: z.string(),
  clientName: z.string(),
  redirectUri: z.string(),
  owner: handleField,
  agent: handleField,
  resource: z.string(),
  createdAt: instantField,
  /** When tokens were last issued. */
  renewedAt: instantField.optional(),
  /** The newest code or refresh token. */
  unspent: z.string(),
  /** An unused refresh token that was issued before this has been replaced by another. */
  replacedBefore: instantField.optional(),
  expiresAt: instantField,
  closedAt: instantField.optional(),
});
export type Grant = Infer<typeof grantSchema>;

/** A code or a token, known only by its digest, which is its id. */
const tokenSchema = z.object({
  id: z.string(),
  kind: z.enum(["code", "access", "refresh"]),
  grant: z.string(),
  expiresAt: instantField,
  /** A code's PKCE challenge. */
  challenge: z.string().optional(),
  issuedAt: instantField.optional(),
  /** When it was first exchanged. */
  usedAt: instantField.optional(),
});
export type Token = Infer<typeof tokenSchema>;

/** The open ones are those that no owner has approved, which is how they are counted. */
export const CLIENTS: TableSpec<Client> = {
  name: "oauthClient",
  schema: clientSchema,
  isOpen: (client) => client.neededUntil === undefined,
  closedAt: (client) => client.neededUntil ?? client.registeredAt,
};

export const GRANTS: TableSpec<Grant> = {
  name: "oauthGrant",
  schema: grantSchema,
  isOpen: (grant) => grant.closedAt === undefined,
  groups: (grant) => [grant.agent],
  closedAt: (grant) => grant.closedAt ?? grant.expiresAt,
};

export const TOKENS: TableSpec<Token> = {
  name: "oauthToken",
  schema: tokenSchema,
  isOpen: () => false,
  closedAt: (token) => token.expiresAt,
};

export const OAUTH_TABLES = [CLIENTS, GRANTS, TOKENS];

/** The prefix lets the referee mask one that is posted by mistake. */
export const newSecret = (): string => `wbo_${randomBytes(32).toString("base64url")}`;

export const digestOf = (secret: string): string => hash("sha256", secret, "base64url");

/** A record as committed, open or closed. It comes from the store, so a standby can read it too. */
export async function stored<R extends StoredRecord>(
  engine: { peek: StoreReader["get"] },
  spec: TableSpec<R>,
  id: string,
): Promise<R | undefined> {
  const [open, closed] = await engine.peek([OPEN, CLOSED].map((state) => `${state}${spec.name}/${id}`));
  const json = open ?? closed;
  return json === undefined
    ? undefined
    : parseRecord(spec.schema, `${open === undefined ? CLOSED : OPEN}${spec.name}/${id}`, json);
}
