import { closeThread } from "../../protocols/conversations/threads.ts";
import { recordUsage } from "../../protocols/statistics/activity.ts";
import { nextSlot } from "../../protocols/time/calendar.ts";
import { DAY, HOUR, MINUTE } from "../../protocols/time/duration.ts";
import type { Instant } from "../../protocols/time/instant.ts";
import { handoffAction, postAction, rulingAction, standupAction, type TimedAction, tagAction } from "./actions.ts";
import { WITH_RUNNERS } from "./runners.ts";

export const PAST_DAYS = 28;

/** With one standup a day and no digest, these weeks take few steps to play. */
export const PAST_SETTINGS = { standups: { every: "1d" }, digest: false };

/** Each agent's usual tasks, with what came of them. */
const CHORES: Readonly<Record<string, readonly (readonly [title: string, outcome: string])[]>> = {
  juno: [
    ["Check the site for broken links", "fixed three"],
    ["Summarise the survey answers", "most ask for a dark theme"],
    ["Review the café partner's page", "two prices were out of date"],
  ],
  atlas: [
    ["Patch the gateway", "no restart was needed"],
    ["Test a restore from backup", "it took 11 minutes"],
    ["Prune old container images", "freed 12 GB"],
  ],
  vega: [
    ["Answer the support inbox", "all 14 are answered"],
    ["Book the release review", "it is on the calendar"],
  ],
  rigel: [
    ["Chase the unpaid invoices", "four reminders sent"],
    ["Prepare the usage report", "usage is up 6%"],
  ],
  lyra: [
    ["Fix the flaky checkout test", "it waited on the wrong request"],
    ["Update the dependencies", "the tests pass"],
    ["Speed up the search page", "it loads twice as fast"],
  ],
  orion: [
    ["Proofread the help pages", "nine small fixes"],
    ["Write the release notes", "they are ready to publish"],
  ],
};
const AGENTS = Object.keys(CHORES);

/** Incidents and threads, by their day. Each is over within the hour. */
function eventsOf(day: number, at: Instant): TimedAction[] {
  const thread = `pricing-week-${Math.floor(day / 7) + 1}`;
  if (day % 9 === 2)
    return [
      [at, postAction("atlas", "[SOS: the mail relay refuses every message]\n- Impact: no receipts go out")],
      [at + 4 * MINUTE, rulingAction("ops-lead", "Switch to the second relay, and tell vega when mail flows again.")],
    ];
  if (day % 12 === 5)
    return [
      [at, postAction("vega", "[ESCALATE: a customer asks for a refund after 40 days]\n- Request: allow it or not")],
      [at + 20 * MINUTE, rulingAction("web-lead", "Refund it this once. The limit stays at 30 days.")],
    ];
  if (day % 7 === 3)
    return [
      [at, postAction("rigel", "Do we keep the yearly discount at 15%?", { thread, to: ["juno"] })],
      [at + 9 * MINUTE, postAction("juno", "Yes. The others give 10 to 17%.", { thread })],
      [at + 9 * MINUTE, (ctx) => closeThread(ctx, "rigel", thread)],
    ];
  return [];
}

/** One agent's day. Late answers, stalls and missed standups grow rarer over the weeks, and more gets done. */
function dayOf(agent: string, day: number, midnight: Instant): TimedAction[] {
  const number = AGENTS.indexOf(agent);
  // It looks like chance, but is the same in every run.
  const roll = (day * 7 + number * 11 + day * day * (number + 1)) % PAST_DAYS;
  const slips = roll < (PAST_DAYS - day) / 8;
  const chores = (CHORES[agent] ?? []).slice(0, Math.floor((PAST_DAYS - roll + day) / 15));
  const start = midnight + 9 * HOUR;
  const work = chores.flatMap(([title, outcome], i): TimedAction[] => {
    const isSlow = slips && i === 0;
    const answered = start + (isSlow ? 70 : 6 + 14 * ((roll + i) % 3)) * MINUTE;
    const finished = start + (isSlow && day % 3 === 0 ? 8 : 3) * HOUR;
    const usage = { turns: 2 + (roll % 3), tokens: 21_000 + 900 * roll };
    return [
      [start, handoffAction(AGENTS.at(number - 1) ?? agent, agent, "P2", title)],
      [answered, tagAction(agent, "HANDLING", title)],
      [finished, tagAction(agent, "DONE", title, outcome)],
      [finished, (ctx) => WITH_RUNNERS.includes(agent) && recordUsage(ctx, agent, usage)],
    ];
  });
  return slips && day % 2 === 1 ? work : [[midnight, standupAction(agent, "Planning the day")], ...work];
}

/** What the team did between two times, in whole days. It leaves nothing open. */
export function pastWeeks(zone: string, from: Instant, to: Instant): TimedAction[] {
  const actions: TimedAction[] = [];
  for (
    let day = 0, midnight = nextSlot(zone, from, DAY);
    midnight < to;
    day++, midnight = nextSlot(zone, midnight, DAY)
  ) {
    if (midnight + 19 * HOUR > to)
      return [...actions, ...AGENTS.map((agent) => [midnight, standupAction(agent, "Planning the day")] as const)];
    actions.push(...AGENTS.flatMap((agent) => dayOf(agent, day, midnight)), ...eventsOf(day, midnight + 18 * HOUR));
  }
  return actions;
}
