import { memoized } from "../core/memo.ts";
import type { Handle } from "../core/team.ts";

const MOST_NAMES_KEPT = 10_000;

/** Group names are cached for each member, since a newly built string must be hashed again at each look-up. */
export function perMember(kind: string): (handle: Handle) => string {
  return memoized(MOST_NAMES_KEPT, (handle) => `${kind} ${handle}`);
}
