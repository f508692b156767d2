import type { Handle } from "../core/team.ts";
import type { RuleContext } from "./rule-context.ts";

/** The owner, then the colleague who covers for them, then that colleague's cover, and so on. Nobody comes twice. */
export function coverChainOf({ team, records }: Pick<RuleContext, "team" | "records">, owner: Handle): Handle[] {
  const chain = [owner];
  let next = records.covers.getOpen(owner)?.colleague;
  while (next !== undefined && team.owners.has(next) && !chain.includes(next)) {
    chain.push(next);
    next = records.covers.getOpen(next)?.colleague;
  }
  return chain;
}

/** Who is paged in place of this owner now. Without cover, that is the owner. */
export const standInFor = (ctx: Pick<RuleContext, "team" | "records">, owner: Handle): Handle =>
  coverChainOf(ctx, owner).at(-1) ?? owner;
