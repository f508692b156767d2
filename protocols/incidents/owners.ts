import type { RuleContext } from "../context/rule-context.ts";
import type { Handle } from "../core/team.ts";

/**
 * The owners who are paged for these members: an agent's owner, or an owner in person. Every choice of owners and every
 * queued page passes through here. So it must give its own result back unchanged.
 */
export function ownersPagedFor({ team }: RuleContext, members: readonly Handle[]): Handle[] {
  const owners = members.map((handle) => team.agents.get(handle)?.owner ?? handle);
  return [...new Set(owners)].filter((owner) => team.owners.has(owner));
}

export const everyOwner = (ctx: RuleContext): Handle[] => ownersPagedFor(ctx, [...ctx.team.owners.keys()]);

/** The owners of an incident about these members. If it is about nobody on the roster, that is every owner. */
export function chooseOwners(ctx: RuleContext, members: readonly Handle[]): Handle[] {
  const owners = ownersPagedFor(ctx, members);
  return owners.length > 0 ? owners : everyOwner(ctx);
}
