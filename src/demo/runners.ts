import type { RuleContext } from "../../protocols/context/rule-context.ts";
import { isRefusal } from "../../protocols/core/refusal.ts";
import type { Turn } from "../../protocols/records/runner.ts";
import { claimRunner, recordReport } from "../../protocols/runners/reports.ts";
import { beginTurn, endTurn } from "../../protocols/runners/turns.ts";
import { MINUTE, SECOND } from "../../protocols/time/duration.ts";
import type { Instant } from "../../protocols/time/instant.ts";
import type { TimedAction } from "./actions.ts";

/** The agents that are run as if over ACP, and for how long their runners have been up. */
export const WITH_RUNNERS = ["lyra", "orion"];
export const RUNNERS_UP_MS = 5 * MINUTE;
export const STEP_EVERY_MS = 10 * SECOND;
const TURN_MS = 90 * SECOND;
const PROCESS = { id: "demo", host: "demo", pid: 1 };

function takeTurn(ctx: RuleContext, agent: string): Turn | undefined {
  claimRunner(ctx, agent, PROCESS);
  recordReport(ctx, agent, PROCESS.id, { mode: "default", running: true });
  const turn = beginTurn(ctx, agent, { process: PROCESS.id, session: "demo", brief: "demo" });
  return isRefusal(turn) ? undefined : turn;
}

/** Does what `watchbill acp` would for two agents, with no model. lyra finishes each task, and orion's key is refused. */
export function stepRunners(ctx: RuleContext): void {
  const process = PROCESS.id;
  const working = takeTurn(ctx, "lyra");
  if (working) recordReport(ctx, "lyra", process, { activity: "tool" });
  if (working && ctx.now - working.startedAt >= TURN_MS) {
    const own = working.tasks.filter((id) => ctx.records.tasks.getOpen(id)?.assignee === "lyra");
    const text = own.map((id) => `[DONE: ${id} the tests pass]`).join("\n");
    endTurn(ctx, "lyra", { process, turn: working.number, end: "finished", text, tokens: 18_400 });
  }
  const failing = takeTurn(ctx, "orion");
  if (failing)
    endTurn(ctx, "orion", { process, turn: failing.number, end: "failed", text: "401: the API key is invalid" });
}

/** The runners' steps up to `now`. */
export const runnerActions = (now: Instant): TimedAction[] =>
  Array.from({ length: 11 }, (_, i) => [now - (i * RUNNERS_UP_MS) / 10, stepRunners]);
