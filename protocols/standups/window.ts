import type { Rules } from "../core/rule-defaults.ts";
import type { StandupPolicy } from "../core/team.ts";

export interface Window {
  readonly early: number;
  readonly remind: number;
  readonly late: number;
}

/** How far around a slot a standup counts. At a cadence too quick for the usual window, it shrinks in proportion. */
export function standupWindowOf({ standupEarly, standupRemind, standupLate }: Rules, { every }: StandupPolicy): Window {
  const scale = Math.min(1, every / (standupEarly + standupLate));
  const scaled = (span: number): number => Math.round(span * scale);
  return { early: scaled(standupEarly), remind: scaled(standupRemind), late: scaled(standupLate) };
}
