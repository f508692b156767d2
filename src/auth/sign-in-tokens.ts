import { hash, randomBytes } from "node:crypto";
import { z } from "zod";
import type { RuleContext } from "../../protocols/context/rule-context.ts";
import type { Handle } from "../../protocols/core/team.ts";
import { handleField, type Infer, instantField } from "../../protocols/ledger/schema-fields.ts";
import type { TableSpec } from "../../protocols/ledger/table.ts";

const MINUTE = 60_000;

export const LIFETIME_MS = { link: 10 * MINUTE, session: 30 * 24 * 60 * MINUTE } as const;

/** Past this many links, or sessions, an owner's oldest is withdrawn. */
const MOST_HELD = 20;

/** A link is used once, to get a session. */
type Kind = keyof typeof LIFETIME_MS;

/** An owner's link or session. Its id is the digest of a secret that only the holder has. */
const signInTokenSchema = z.object({
  id: z.string(),
  kind: z.enum(["link", "session"]),
  owner: handleField,
  expiresAt: instantField,
});
type SignInToken = Infer<typeof signInTokenSchema>;

export const SIGN_IN_TOKENS: TableSpec<SignInToken> = {
  name: "pass",
  schema: signInTokenSchema,
  isOpen: () => true,
  groups: ({ kind, owner }) => [`${kind} ${owner}`],
};

export const tokenIdOf = (secret: string): string => hash("sha256", secret);

export const isValidToken = ({ team, now }: Pick<RuleContext, "team" | "now">, token: SignInToken): boolean =>
  token.expiresAt > now && team.owners.has(token.owner);

/** Forgets the passes that have expired, and those of owners who have left the roster. */
export function removeInvalidTokens(ctx: RuleContext): void {
  const tokens = ctx.records.table(SIGN_IN_TOKENS);
  for (const token of [...tokens.all()]) if (!isValidToken(ctx, token)) tokens.remove(token.id);
}

/** Gives the secret of a new pass. It cannot be had again. */
export function issueSignInToken(ctx: RuleContext, kind: Kind, owner: Handle): string {
  removeInvalidTokens(ctx);
  const tokens = ctx.records.table(SIGN_IN_TOKENS);
  const newestFirst = tokens.list(`${kind} ${owner}`).sort((a, b) => b.expiresAt - a.expiresAt);
  for (const { id } of newestFirst.slice(MOST_HELD - 1)) tokens.remove(id);
  // Hex, since chat apps read dashes and underscores at a link's end as punctuation or markup.
  const secret = randomBytes(24).toString("hex");
  tokens.put({ id: tokenIdOf(secret), kind, owner, expiresAt: ctx.now + LIFETIME_MS[kind] });
  return secret;
}

/** The owner whose pass this is, while it stands. */
export function ownerOfToken(ctx: RuleContext, kind: Kind, secret: string): Handle | undefined {
  const token = ctx.records.table(SIGN_IN_TOKENS).getOpen(tokenIdOf(secret));
  return token?.kind === kind && isValidToken(ctx, token) ? token.owner : undefined;
}

/** Ends a pass, and gives the owner whose it was if it stood. */
export function revokeSignInToken(ctx: RuleContext, kind: Kind, secret: string): Handle | undefined {
  const owner = ownerOfToken(ctx, kind, secret);
  if (owner) ctx.records.table(SIGN_IN_TOKENS).remove(tokenIdOf(secret));
  return owner;
}

/** Ends every link and session of one owner's. */
export function revokeAllTokens({ records }: RuleContext, owner: Handle): void {
  const tokens = records.table(SIGN_IN_TOKENS);
  for (const token of [...tokens.all()]) if (token.owner === owner) tokens.remove(token.id);
}

/** A new sign-in link to the server at `base`. It works once the step that makes it is committed. */
export function issueSignInLink(ctx: RuleContext, base: string, owner: Handle): string {
  // Under the name `token`, the secret is masked in any message that it is pasted into.
  return `${base}/sign-in?token=${issueSignInToken(ctx, "link", owner)}`;
}
