import { hash, randomBytes } from "node:crypto";
import { z } from "zod";
import { handleField, type Infer, instantField } from "../../protocols/ledger/schema-fields.ts";
import type { TableSpec } from "../../protocols/ledger/table.ts";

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
export type OAuthClient = Infer<typeof clientSchema>;

/** An owner's approval of a client as one of its agents. Every token is valid only while its grant is. */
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
export type OAuthToken = Infer<typeof tokenSchema>;

/** The open ones are those that no owner has approved, which is how they are counted. */
export const OAUTH_CLIENTS: TableSpec<OAuthClient> = {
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

export const OAUTH_TOKENS: TableSpec<OAuthToken> = {
  name: "oauthToken",
  schema: tokenSchema,
  isOpen: () => false,
  closedAt: (token) => token.expiresAt,
};

export const OAUTH_TABLES = [OAUTH_CLIENTS, GRANTS, OAUTH_TOKENS];

/** The prefix lets the referee mask one that is posted by mistake. */
export const newSecret = (): string => `wbo_${randomBytes(32).toString("base64url")}`;

/** Stored ids have this encoding, so it cannot change. */
export const digestOf = (secret: string): string => hash("sha256", secret, "base64url");
