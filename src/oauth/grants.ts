import { quote } from "../../protocols/context/formatting.ts";
import type { RuleContext } from "../../protocols/context/rule-context.ts";
import type { Handle, Team } from "../../protocols/core/team.ts";
import { HOUR, MINUTE } from "../../protocols/time/duration.ts";
import type { Instant } from "../../protocols/time/instant.ts";
import type { Config } from "../config/config.ts";
import type { Engine } from "../engine/engine.ts";
import { issuerOf, resourceOf } from "./issuer.ts";
import { CLIENTS, type Client, digestOf, GRANTS, type Grant, stored, TOKENS, type Token } from "./records.ts";

export const MOST_UNAPPROVED_CLIENTS = 200;
/** How long a registration is safe from being pushed out, which is an owner's time to approve it. */
const TIME_TO_APPROVE = 10 * MINUTE;
export const MOST_GRANTS_PER_AGENT = 20;
/** How long a refresh token still works after its first use. A client's parallel calls and processes each send it. */
const REUSE_WITHIN = HOUR;
/** Refresh tokens that were issued this recently may come from one burst, and the client may keep any one of them. */
const BURST = 5 * MINUTE;

type Issued = Omit<Token, "grant">;

/** Whether this owner may let a client act as this agent. An agent that cannot sign in has no inbox. */
export function mayGrant(team: Team, owner: Handle, handle: Handle): boolean {
  const agent = team.agents.get(handle);
  return agent?.owner === owner && agent.hasToken;
}

/** Why an open grant no longer holds, if it does not. */
export function lapseOf(grant: Grant, { team, http }: Config, now: Instant): string | undefined {
  if (grant.expiresAt <= now) return "it went unused";
  if (!mayGrant(team, grant.owner, grant.agent)) return "the agent was removed, changed owner or lost its inbox";
  const issuer = issuerOf(http);
  return issuer && grant.resource === resourceOf(issuer) ? undefined : "the public URL changed";
}

/** The record of a code or token, with its grant, while that holds. The token itself may be spent or out of date. */
export async function lookUp(engine: Engine, secret: string): Promise<{ token: Token; grant: Grant } | undefined> {
  const token = await stored(engine, TOKENS, digestOf(secret));
  const grant = token && (await stored(engine, GRANTS, token.grant));
  const holds = grant && grant.closedAt === undefined && !lapseOf(grant, engine.config, Date.now());
  return holds ? { token, grant } : undefined;
}

export function endGrant(ctx: RuleContext, grant: Grant, why: string, by?: Handle): Grant {
  ctx.journal(grant.agent, "grant.ended", `The sign-in ${grant.id} of ${quote(grant.clientName)} ended: ${why}.`, {
    by,
  });
  return ctx.records.table(GRANTS).put({ ...grant, closedAt: ctx.now });
}

/** Makes lapses final, so that an agent that returns to the config does not bring old tokens back with it. */
export function endLapsed(ctx: RuleContext, config: Config): void {
  for (const grant of [...ctx.records.table(GRANTS).all()]) {
    const why = lapseOf(grant, config, ctx.now);
    if (why) endGrant(ctx, grant, why);
  }
}

/** Keeps a client, in place of the oldest unapproved one if need be. Where it cannot yet, it gives the wait in ms. */
export function register(ctx: RuleContext, client: Omit<Client, "registeredAt">): { readonly wait: number } {
  const clients = ctx.records.table(CLIENTS);
  if (!clients.getOpen(client.id) && clients.size >= MOST_UNAPPROVED_CLIENTS) {
    const oldest = [...clients.all()].reduce((a, b) => (b.registeredAt < a.registeredAt ? b : a));
    const wait = oldest.registeredAt + TIME_TO_APPROVE - ctx.now;
    if (wait > 0) return { wait };
    clients.remove(oldest.id);
  }
  clients.put({ ...client, registeredAt: ctx.now });
  return { wait: 0 };
}

function keep(ctx: RuleContext, grant: Grant, tokens: readonly Issued[]): void {
  const { records } = ctx;
  const client = records.table(CLIENTS).get(grant.client);
  if (client)
    records.table(CLIENTS).put({ ...client, neededUntil: Math.max(client.neededUntil ?? 0, grant.expiresAt) });
  for (const token of tokens) records.table(TOKENS).put({ ...token, grant: grant.id, issuedAt: ctx.now });
  records.table(GRANTS).put(grant);
}

type Approval = Pick<Grant, "client" | "clientName" | "redirectUri" | "owner" | "agent" | "resource">;

/** Opens a grant with its code. At an agent's limit, the grant nearest to lapsing gives way. */
export function approve(ctx: RuleContext, { code, ...approval }: Approval & { readonly code: Issued }): void {
  const others = ctx.records.table(GRANTS).list(approval.agent);
  for (const stale of others.sort((a, b) => b.expiresAt - a.expiresAt).slice(MOST_GRANTS_PER_AGENT - 1)) {
    endGrant(ctx, stale, "newer sign-ins took its place");
  }
  const id = ctx.records.nextId("G");
  keep(ctx, { ...approval, id, createdAt: ctx.now, unspent: code.id, expiresAt: code.expiresAt }, [code]);
  const detail = `${quote(approval.clientName)} may act as ${approval.agent}, by the sign-in ${id}.`;
  ctx.journal(approval.agent, "grant.approved", detail, { by: approval.owner });
}

interface Exchange {
  readonly grant: string;
  /** The digest of the code or refresh token that is given up. */
  readonly spent: string;
  readonly access: Issued;
  readonly refresh: Issued;
}

/** Why presenting this code or refresh token shows that it has been copied, if it does. */
function signOfTheft(grant: Grant, token: Token, now: Instant): string | undefined {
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
export function exchange(ctx: RuleContext, { grant: id, spent, access, refresh }: Exchange): boolean {
  const { records, now } = ctx;
  const grant = records.table(GRANTS).getOpen(id);
  const token = records.table(TOKENS).get(spent);
  if (!grant || !token) return false;
  const theft = signOfTheft(grant, token, now);
  if (theft) {
    endGrant(ctx, grant, theft);
    return false;
  }
  const firstUse = token.usedAt === undefined;
  if (firstUse) records.table(TOKENS).put({ ...token, usedAt: now });
  const replacedBefore = firstUse ? now - BURST : grant.replacedBefore;
  const renewed = { ...grant, unspent: refresh.id, replacedBefore, expiresAt: refresh.expiresAt, renewedAt: now };
  keep(ctx, renewed, [access, refresh]);
  return true;
}

/** Ends a grant at its client's own request. */
export function surrender(ctx: RuleContext, id: string): void {
  const grant = ctx.records.table(GRANTS).getOpen(id);
  if (grant) endGrant(ctx, grant, "the client signed out");
}
