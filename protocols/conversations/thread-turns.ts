import type { MessageContext } from "../context/message-context.ts";
import type { Handle } from "../core/team.ts";
import { openingNames } from "../visibility/private-messages.ts";

/**
 * The agents that an entry is addressed to, whether or not they are in the thread. For an owner, a mention of a member
 * or a reply to one counts too. Agents mention and answer each other in passing, so for them it does not.
 */
export function addressedAgents(incoming: MessageContext, members: readonly Handle[]): Handle[] {
  const { ctx, by, message, parsed, replied } = incoming;
  const inPassing = by.role === "owner" ? [parsed.mentions, replied ? [replied.from] : []] : [];
  const ways = [
    message.next === undefined ? [] : [message.next],
    message.addressed ?? [],
    openingNames(incoming),
    ...inPassing.map((handles) => handles.filter((handle) => members.includes(handle))),
  ];
  const isOtherAgent = (handle: Handle): boolean => handle !== by.handle && ctx.team.agents.has(handle);
  return ways.map((handles) => handles.filter(isOtherAgent)).find((handles) => handles.length > 0) ?? [];
}
