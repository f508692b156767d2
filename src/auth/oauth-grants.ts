import { quote } from "../../protocols/context/formatting.ts";
import type { RuleContext } from "../../protocols/context/rule-context.ts";
import type { Handle, Team } from "../../protocols/core/team.ts";
import { HOUR, MINUTE } from "../../protocols/time/duration.ts";
import type { Instant } from "../../protocols/time/instant.ts";
import type { Config } from "../config/config.ts";
import { issuerOf, resourceOf } from "../config/urls.ts";
import type { Grant, OAuthClient, OAuthToken } from "./oauth-records.ts";
import { GRANTS, OAUTH_CLIENTS, OAUTH_TOKENS } from "./oauth-records.ts";

export const MOST_UNAPPROVED_CLIENTS = 200;
/** How long a registration is safe from being pushed out, which is an owner's time to approve it. */
const TIME_TO_APPROVE = 10 * MINUTE;
export const MOST_GRANTS_PER_AGENT = 20;
/** How long a refresh token still works after its first use. A client's parallel calls and processes each send it. */
const REUSE_WITHIN = HOUR;
/** Refresh tokens that were issued this recently may come from one burst, and the client may keep any one of them. */
const BURST = 5 * MINUTE;

type IssuedToken = Omit<OAuthToken, "grant">;

/** Whether this owner may let a client act as this agent. An agent that cannot sign in has no inbox. */
export function mayGrant(team: Team, owner: Handle, handle: Handle): boolean {
  const agent = team.agents.get(handle);
  return agent?.owner === owner && agent.hasToken;
}

/** Why an open grant is no longer valid, if it is not. */
export function lapseReason(grant: Grant, { team, http }: Config, now: Instant): string | undefined {
  if (grant.expiresAt <= now) return "it went unused";
  if (!mayGrant(team, grant.owner, grant.agent)) return "the agent was removed, changed owner or lost its inbox";
  const issuer = issuerOf(http);
  return issuer && grant.resource === resourceOf(issuer) ? undefined : "the public URL changed";
}

export function endGrant(ctx: RuleContext, grant: Grant, why: string, by?: Handle): Grant {
  const detail = `The sign-in ${grant.id} of ${quote(grant.clientName)} ended: ${why}.`;
  ctx.journal(grant.agent, "grant.ended", detail, { by });
  return ctx.records.table(GRANTS).put({ ...grant, closedAt: ctx.now });
}

/** Makes lapses final, so that an agent that returns to the config does not bring old tokens back with it. */
export function endLapsedGrants(ctx: RuleContext, config: Config): void {
  for (const grant of [...ctx.records.table(GRANTS).all()]) {
    const why = lapseReason(grant, config, ctx.now);
    if (why) endGrant(ctx, grant, why);
  }
}

/** Keeps a client, in place of the oldest unapproved one if need be. Where it cannot yet, it gives the wait in ms. */
export function saveClient(ctx: RuleContext, client: Omit<OAuthClient, "registeredAt">): { readonly wait: number } {
  const clients = ctx.records.table(OAUTH_CLIENTS);
  if (!clients.getOpen(client.id) && clients.size >= MOST_UNAPPROVED_CLIENTS) {
    const oldest = [...clients.all()].reduce((a, b) => (b.registeredAt < a.registeredAt ? b : a));
    const wait = oldest.registeredAt + TIME_TO_APPROVE - ctx.now;
    if (wait > 0) return { wait };
    clients.remove(oldest.id);
  }
  clients.put({ ...client, registeredAt: ctx.now });
  return { wait: 0 };
}

function saveGrant(ctx: RuleContext, grant: Grant, tokens: readonly IssuedToken[]): void {
  const { records } = ctx;
  const client = records.table(OAUTH_CLIENTS).get(grant.client);
  if (client)
    records.table(OAUTH_CLIENTS).put({ ...client, neededUntil: Math.max(client.neededUntil ?? 0, grant.expiresAt) });
  for (const token of tokens) records.table(OAUTH_TOKENS).put({ ...token, grant: grant.id, issuedAt: ctx.now });
  records.table(GRANTS).put(grant);
}

type Approval = Pick<Grant, "client" | "clientName" | "redirectUri" | "owner" | "agent" | "resource">;

/** Opens a grant with its code. At an agent's limit, the grant that would lapse first is ended. */
export function approveGrant(ctx: RuleContext, { code, ...approval }: Approval & { readonly code: IssuedToken }): void {
  const others = ctx.records.table(GRANTS).list(approval.agent);
  for (const stale of others.sort((a, b) => b.expiresAt - a.expiresAt).slice(MOST_GRANTS_PER_AGENT - 1)) {
    endGrant(ctx, stale, "newer sign-ins took its place");
  }
  const id = ctx.records.nextId("G");
  saveGrant(ctx, { ...approval, id, createdAt: ctx.now, unspent: code.id, expiresAt: code.expiresAt }, [code]);
  const detail = `${quote(approval.clientName)} may act as ${approval.agent}, by the sign-in ${id}.`;
  ctx.journal(approval.agent, "grant.approved", detail, { by: approval.owner });
}

interface TokenExchange {
  readonly grant: string;
  /** The digest of the code or refresh token that is given up. */
  readonly spent: string;
  readonly access: IssuedToken;
  readonly refresh: IssuedToken;
}

/** Why presenting this code or refresh token shows that it has been copied, if it does. */
function theftReason(grant: Grant, token: OAuthToken, now: Instant): string | undefined {
  if (token.id === grant.unspent) return undefined;
  if (token.kind === "code") return "a code was used twice";
  if (token.usedAt !== undefined)
    return now - token.usedAt > REUSE_WITHIN ? "a refresh token was used again after more than an hour" : undefined;
  const current = token.issuedAt !== undefined && token.issuedAt >= (grant.replacedBefore ?? 0);
  return current ? undefined : "a refresh token was used after another had replaced it";
}

/**
 * Takes a code or refresh token and keeps its successors, in one commit. The first use of a token replaces every unused
 * one but the most recent, so two holders cannot both go on refreshing. Nobody can tell which of them is the thief, so
 * the grant ends.
 */
export function exchangeToken(ctx: RuleContext, { grant: id, spent, access, refresh }: TokenExchange): boolean {
  const { records, now } = ctx;
  const grant = records.table(GRANTS).getOpen(id);
  const token = records.table(OAUTH_TOKENS).get(spent);
  if (!grant || !token) return false;
  const theft = theftReason(grant, token, now);
  if (theft) {
    endGrant(ctx, grant, theft);
    return false;
  }
  const firstUse = token.usedAt === undefined;
  if (firstUse) records.table(OAUTH_TOKENS).put({ ...token, usedAt: now });
  const replacedBefore = firstUse ? now - BURST : grant.replacedBefore;
  const renewed = { ...grant, unspent: refresh.id, replacedBefore, expiresAt: refresh.expiresAt, renewedAt: now };
  saveGrant(ctx, renewed, [access, refresh]);
  return true;
}

/** Ends a grant at its client's own request. */
export function signOutGrant(ctx: RuleContext, id: string): void {
  const grant = ctx.records.table(GRANTS).getOpen(id);
  if (grant) endGrant(ctx, grant, "the client signed out");
}
