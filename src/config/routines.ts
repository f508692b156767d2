import { rosterNames } from "../../protocols/context/member-names.ts";
import type { Routine } from "../../protocols/core/routine.ts";
import type { Handle, Team } from "../../protocols/core/team.ts";
import { nextCronTime } from "../../protocols/time/cron.ts";
import { parseDeadline } from "../../protocols/time/deadline.ts";
import type { Checker } from "./checker.ts";
import type { ConfigPath } from "./document.ts";
import { normalizeName } from "./roster.ts";
import type { ConfigOutline } from "./schema.ts";
import { quoteSafely, suggestFix } from "./suggestion.ts";
import { formatPath } from "./zod-issues.ts";

type Roster = Pick<Team, "owners" | "agents">;

const NAME = /^[\p{L}\p{N}][\p{L}\p{N}\p{M}_.-]{0,63}$/u;
const CRON_EXAMPLE = 'Write minute, hour, day, month and weekday, as in "0 9 * * 1-5"';
/** Two starts of a day, years apart. Schedules are tried at these, so that a config is valid whenever it is read. */
const SAMPLE_TIMES = [Date.UTC(2001, 0, 1), Date.UTC(2101, 0, 1)];

/** What is wrong with a cron expression, if anything. */
function findCronFault(cron: string): string | undefined {
  if (!/^(?:@\w+|[^\s:]+(?:\s+[^\s:]+){4})$/.test(cron)) return "does not have five fields";
  try {
    return nextCronTime(cron, "UTC", 0) === undefined ? "names a day that never comes" : undefined;
  } catch (error) {
    return `is not valid (${(error as Error).message.replace(/^Cron\w+: /, "").replace(/\.$/, "")})`;
  }
}

/** Whether the words give a time after every firing. A date does not. */
const isRelativeDeadline = (text: string): boolean =>
  SAMPLE_TIMES.every((at) => parseDeadline(text, at, "UTC") !== undefined) && !/\b20\d\d\b/.test(text);

function readMember(roster: Roster, typed: string, path: ConfigPath, checker: Checker): Handle {
  const names = rosterNames(roster);
  const name = normalizeName(typed);
  if (!names.has(name) && !checker.document.isUnset(typed)) {
    const cause = `${formatPath(path)} is ${quoteSafely(typed)}, who is not on the roster`;
    checker.report(path, cause, suggestFix(name, [...names.keys()]));
  }
  return names.get(name) ?? name;
}

/** The routines of a config by name, each checked against the roster. */
export function readRoutines(outline: ConfigOutline, roster: Roster, checker: Checker): Map<string, Routine> {
  const routines = new Map<string, Routine>();
  for (const [key, entry] of Object.entries(outline.routines)) {
    const pathOf = (field: string): ConfigPath => ["routines", key, field];
    const report = (field: "cron" | "deadline" | "from", fault: string, cure: string): void => {
      if (!checker.document.isUnset(entry[field]))
        checker.report(pathOf(field), `${formatPath(pathOf(field))} ${fault}`, cure);
    };
    const name = normalizeName(key);
    if (!NAME.test(name) || routines.has(name)) {
      const cure = "Use one word of letters, digits, - and _ that no other routine has";
      checker.report(["routines", key], `${quoteSafely(key)} cannot be a routine's name`, cure);
    }
    const cronFault = findCronFault(entry.cron);
    if (cronFault) report("cron", cronFault, CRON_EXAMPLE);
    if (entry.deadline !== undefined && !isRelativeDeadline(entry.deadline))
      report("deadline", "is not a time that follows each firing", 'Write one such as 2h, "17:00" or EOD');
    const to = readMember(roster, entry.to, pathOf("to"), checker);
    const agent = roster.agents.get(to);
    const from =
      entry.from === undefined ? (agent?.owner ?? to) : readMember(roster, entry.from, pathOf("from"), checker);
    if (agent?.reportOnly && from !== to && roster.agents.has(from))
      report("from", `is an agent, but ${to} is report-only`, "Name an owner, or leave it out");
    routines.set(name, { ...entry, name, to, from });
  }
  return routines;
}
