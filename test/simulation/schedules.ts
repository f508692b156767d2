import { DateTime } from "luxon";
import type { Entry } from "./page-checks.ts";
import { SECOND } from "./random.ts";
import type { World } from "./world.ts";

const ROUTINE_TASK = "sweep the attic";

/** Whether a seed's team has a routine and cover. It draws no random number, so the other seeds stay as they are. */
export const hasSchedules = (seed: number) => seed % 4 === 0;

/** A routine for the first three minutes of the run, so that the run still comes to rest. */
export function routinesFor({ timezone, agents }, now: number) {
  const { minute, hour } = DateTime.fromMillis(now + 60 * SECOND, { zone: timezone });
  const [{ handle: to, owner: from }] = agents.values();
  const cron = `${minute}-${Math.min(59, minute + 2)} ${hour} * * *`;
  return new Map([["sweep", { name: "sweep", cron, to, from, task: ROUTINE_TASK, priority: "P2" }]]);
}

/** What the owners say, in order: each asks another for cover, hands out a task, and may come back early. */
export function scheduleCommands({ random, team }: World) {
  const owners = [...team.owners.values()];
  return owners.flatMap((owner, i) => [
    { owner, text: `/cover ${owners.at(i - 1).handle} ${random.between(10, 60)}s` },
    { owner, text: `/task ${random.pick([...team.agents.keys()])} P2 polish the brass of ${owner.handle}` },
    ...(random.odds(0.3) ? [{ owner, text: "/cover off" }] : []),
  ]);
}

/** Judges cover and routines by the journal and by the direct messages that the platforms received. */
export function* scheduleFaults({ platforms }: World, journal: readonly Entry[]) {
  const direct = platforms.flatMap((platform) => platform.messages()).filter(({ to }) => to.type === "direct");
  const away = new Map<string, Entry>();
  const routineTasks = new Map<string, boolean>();
  for (const [i, entry] of journal.entries()) {
    const { subject, reason, after } = entry;
    if (reason === "cover.started") away.set(subject, entry);
    if (reason === "cover.ended") away.delete(subject);
    if (reason === "cover.started" && [...away.values()].some(({ detail }) => detail.startsWith(`${subject} covers`)))
      if (away.has(entry.detail.split(" ")[0])) yield `${subject} and a colleague cover for each other`;

    if (reason === "task.offered" && after.title === ROUTINE_TASK) {
      if ([...routineTasks.values()].includes(true)) yield `the routine made ${subject} while a task of its was open`;
      routineTasks.set(subject, true);
    } else if (routineTasks.has(subject) && after.closedAt !== undefined) routineTasks.set(subject, false);

    if (reason !== "incident.escalation" && reason !== "incident.breach") continue;
    // Until the cover ends, only an urgent incident, or one that reached nobody, may page the owner who is away.
    const later = journal.slice(i);
    const own = later.filter((each) => each.subject === subject);
    if (own.some((each) => each.after?.urgent || each.reason === "incident.unpaged")) continue;
    for (const owner of away.keys()) {
      const end = later.find((each) => each.subject === owner && each.reason === "cover.ended")?.elapsed ?? Infinity;
      const isPage = ({ to, text, elapsed }) =>
        to.account.startsWith(`${owner}@`) && elapsed < end && new RegExp(`\\b${subject}\\b`).test(text);
      const asked = later.some(({ by }) => by === owner);
      if (!asked && direct.some(isPage)) yield `${owner} was paged about ${subject} during their cover`;
    }
  }
  for (const owner of away.keys()) yield `the cover for ${owner} never ended`;
}
