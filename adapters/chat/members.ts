import type { Handle } from "../../protocols/core/team.ts";
import type { ChatSetup } from "./port.ts";

/** The handles on each account, in the roster's order. Agents may share one. */
export function handlesByAccount(members: ChatSetup["members"]): ReadonlyMap<string, readonly Handle[]> {
  const handles = new Map<string, Handle[]>();
  for (const { account, handle } of members) handles.set(account, [...(handles.get(account) ?? []), handle]);
  return handles;
}
