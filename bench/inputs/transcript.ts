import type { SuiteRun } from "../harness/suite-run.ts";
import { AGENTS, DOERS, type Draft, PLANNERS } from "./team.ts";
import type { Handoff } from "./workload.ts";

const START = Date.parse("2027-03-01T09:00:00Z");

/** JSON Lines for `replay`, a few seconds apart: overlapping tasks that get done, among standups, reports and talk. */
export function transcript(
  { random, work }: SuiteRun,
  count: number,
  agents = AGENTS,
): { text: string; tasks: number } {
  const drafts: Draft[] = [];
  const claimed: Handoff[] = [];
  const [planners = [], doers = []] = [PLANNERS, DOERS].map((all) => all.filter((agent) => agents.includes(agent)));
  let tasks = 0;
  while (drafts.length < count) {
    const from = random.pick(agents);
    const roll = random.fraction();
    if (roll < 0.5) {
      const handoff = work.handoff({ from: random.pick(planners), to: random.pick(doers) });
      drafts.push(handoff, work.claim(handoff));
      tasks++;
      if (claimed.push(handoff) > doers.length) drafts.push(work.done(claimed.shift() as Handoff));
    } else if (roll < 0.65) drafts.push(work.standup(from));
    else if (roll < 0.75) drafts.push(work.report(from));
    else drafts.push({ from, text: roll < 0.85 ? "thanks 👍" : work.prose(random.between(1, 3)) });
  }
  let at = START;
  const lines = drafts.slice(0, count).map(({ from, text }, index) => {
    at += random.between(1000, 9000);
    return JSON.stringify({ at: new Date(at), from, text, id: `m${index}` });
  });
  // The cut may have fallen just before a handoff's claim, but never before the handoff.
  return { text: `${lines.join("\n")}\n`, tasks };
}
