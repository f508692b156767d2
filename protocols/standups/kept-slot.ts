import type { Handle, Team } from "../core/team.ts";
import { isInWindow, nextSlot } from "../time/calendar.ts";
import type { Instant } from "../time/instant.ts";
import { standupWindowOf } from "./window.ts";

/** The agent's slot whose window holds this time. A standup outside every window counts for no slot. */
export function slotKeptAt(team: Team, agent: Handle, at: Instant): Instant | undefined {
  const policy = team.agents.get(agent)?.standups;
  if (!policy) return undefined;
  const { early, late } = standupWindowOf(team.rules, policy);
  const slot = nextSlot(team.timezone, at - late - 1, policy.every);
  const isActive = !policy.activeHours || isInWindow(team.timezone, slot, policy.activeHours);
  return at >= slot - early && isActive ? slot : undefined;
}
