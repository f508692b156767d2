import type { Handle, Team } from "../core/team.ts";
import type { Names } from "../grammar/statement.ts";
import type { Records } from "../records/records.ts";
import type { RuleContext } from "./rule-context.ts";

/** The names that the config gives. */
export function rosterNames(team: Pick<Team, "agents" | "owners">): Map<string, Handle> {
  const names = new Map<string, Handle>();
  for (const agent of team.agents.values()) for (const alias of agent.aliases) names.set(alias, agent.handle);
  for (const handle of [...team.agents.keys(), ...team.owners.keys()]) names.set(handle, handle);
  return names;
}

const known = new WeakMap<Records, { team: Team; version: number; names: Names }>();

/** The config's names, and the usernames learnt from members' own messages. A username never replaces a config name. */
export function namesOf({ team, records }: RuleContext): Names {
  const cached = known.get(records);
  if (cached?.team === team && cached.version === records.usernamesVersion) return cached.names;
  const names = rosterNames(team);
  for (const { id, usernames } of records.presence.all()) {
    if (names.get(id) !== id) continue;
    for (const name of Object.values(usernames))
      if (name && !names.has(name.toLowerCase())) names.set(name.toLowerCase(), id);
  }
  known.set(records, { team, version: records.usernamesVersion, names });
  return names;
}

/** The member that a typed name means, with or without `@`, in any case. */
export function handleOf(ctx: RuleContext, name: string): Handle | undefined {
  return namesOf(ctx).get(name.trim().replace(/^@/, "").toLowerCase());
}

/** Names such as t3.large and t5-base are not ids. */
const TASK_ID = /(?<![\w/.-])(?!t\d{1,9}-[a-z])[Tt][1-9]\d{0,8}(?!\w|[.:-]\d|\.[a-z])/g;
const INCIDENT_ID = /(?<![\w/.-])I[1-9]\d{0,8}\b/gi;

/** The ids of one series in a text, such as T1 and t2 for `T`, in capitals and without repeats. */
export function idsIn(text: string, series: "T" | "I"): string[] {
  const found = text.match(series === "T" ? TASK_ID : INCIDENT_ID);
  return found ? [...new Set(found.map((id) => id.toUpperCase()))] : [];
}
