import { rosterNames } from "../../protocols/context/member-names.ts";
import { maskSecrets } from "../../protocols/core/secrets.ts";
import type { Team } from "../../protocols/core/team.ts";
import { parse } from "../../protocols/grammar/parse.ts";

const SAMPLE =
  "🚨 SOS\n- Issue: the disk is full, see https://example.com\n- Impact: no backups\n- Action needed: a look";

/** Does at the start what is slow only the first time, so that no page waits for it. */
export async function warmUp(team: Team): Promise<void> {
  if ([...team.agents.values()].some(({ hasToken }) => hasToken)) await import("../mcp/endpoint.ts");
  // A pattern is compiled at its first use, and again, to machine code, at its second.
  for (let use = 0; use < 2; use++) parse(maskSecrets(SAMPLE, team.secrets), rosterNames(team));
}
