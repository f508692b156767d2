import { standInFor } from "../context/cover-chain.ts";
import type { RuleContext } from "../context/rule-context.ts";
import type { Handle } from "../core/team.ts";

/** The owners who answer for these members: an agent's owner, or an owner in person. Cover does not change this. */
function ownersOf({ team }: RuleContext, members: readonly Handle[]): Handle[] {
  const owners = members.map((handle) => team.agents.get(handle)?.owner ?? handle);
  return [...new Set(owners)].filter((owner) => team.owners.has(owner));
}

/** The owners who are paged for these members now: each one's owner, or the colleague who covers for that owner. */
export function ownersPagedFor(ctx: RuleContext, members: readonly Handle[]): Handle[] {
  return [...new Set(ownersOf(ctx, members).map((owner) => standInFor(ctx, owner)))];
}

/** This includes the owners who have cover. */
export const everyOwner = (ctx: RuleContext): Handle[] => [...ctx.team.owners.keys()];

/**
 * The owners of an incident about these members. If it is about nobody on the roster, that is every owner. Cover is
 * applied to each page, so the incident is theirs again when the cover ends.
 */
export function chooseOwners(ctx: RuleContext, members: readonly Handle[]): Handle[] {
  const owners = ownersOf(ctx, members);
  return owners.length > 0 ? owners : everyOwner(ctx);
}
