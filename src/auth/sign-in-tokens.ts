import { hash, randomBytes } from "node:crypto";
import { z } from "zod";
import type { RuleContext } from "../../protocols/context/rule-context.ts";
import { type Refusal, refuse } from "../../protocols/core/refusal.ts";
import type { Handle } from "../../protocols/core/team.ts";
import { handleField, type Infer, instantField } from "../../protocols/ledger/schema-fields.ts";
import type { TableSpec } from "../../protocols/ledger/table.ts";
import { DAY, MINUTE } from "../../protocols/time/duration.ts";

export const LIFETIME_MS = { link: 10 * MINUTE, session: 30 * DAY } as const;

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

/** Stored ids have this encoding (hex), so it cannot change. */
export const tokenIdOf = (secret: string): string => hash("sha256", secret);

export const isValidToken = ({ team, now }: Pick<RuleContext, "team" | "now">, token: SignInToken): boolean =>
  token.expiresAt > now && team.owners.has(token.owner);

/** Removes the links and sessions that have expired, and those of owners who have left the roster. */
export function removeInvalidTokens(ctx: RuleContext): void {
  const tokens = ctx.records.table(SIGN_IN_TOKENS);
  for (const token of [...tokens.all()]) if (!isValidToken(ctx, token)) tokens.remove(token.id);
}

/** Returns the secret of a new link or session. Only its digest is stored. */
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

/** The owner of a link or session, if it is still valid. */
function ownerOfToken(ctx: RuleContext, kind: Kind, secret: string): Handle | undefined {
  const token = ctx.records.table(SIGN_IN_TOKENS).getOpen(tokenIdOf(secret));
  return token?.kind === kind && isValidToken(ctx, token) ? token.owner : undefined;
}

export const ownerOfLink = (ctx: RuleContext, link: string): Handle | undefined => ownerOfToken(ctx, "link", link);

/** Ends a link or session, and returns its owner if it was valid. */
function revokeSignInToken(ctx: RuleContext, kind: Kind, secret: string): Handle | undefined {
  const owner = ownerOfToken(ctx, kind, secret);
  if (owner) ctx.records.table(SIGN_IN_TOKENS).remove(tokenIdOf(secret));
  return owner;
}

/** Uses up a link, ends the browser's earlier session, and returns the secret of a new session. */
export function startSession(ctx: RuleContext, given: { link: string; session: string }): string | Refusal {
  const owner = revokeSignInToken(ctx, "link", given.link);
  if (!owner) return refuse("forbidden", "That link has been used, or has expired.");
  revokeSignInToken(ctx, "session", given.session);
  ctx.journal(owner, "owner.signed-in", `${owner} signed in with a link`, { by: owner });
  return issueSignInToken(ctx, "session", owner);
}

/** Ends a session. With `everywhere`, it ends all its owner's links and sessions. */
export function endSession(ctx: RuleContext, { session, everywhere }: { session: string; everywhere: boolean }): void {
  const owner = revokeSignInToken(ctx, "session", session);
  if (!owner) return;
  const tokens = ctx.records.table(SIGN_IN_TOKENS);
  if (everywhere) for (const token of [...tokens.all()]) if (token.owner === owner) tokens.remove(token.id);
  ctx.journal(owner, "owner.signed-out", `${owner} signed out${everywhere ? " everywhere" : ""}`, { by: owner });
}

/** A new sign-in link to the server at `base`. It works once the step that makes it is committed. */
export function issueSignInLink(ctx: RuleContext, base: string, owner: Handle): string {
  // Under the name `token`, the secret is masked in any message that it is pasted into.
  return `${base}/sign-in?token=${issueSignInToken(ctx, "link", owner)}`;
}
