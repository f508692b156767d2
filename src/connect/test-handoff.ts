import { setTimeout as sleep } from "node:timers/promises";
import { type Finding, fail, ok } from "../../adapters/results.ts";
import { NO_TOOL_USED } from "../../adapters/runtimes/port.ts";
import type { Handle } from "../../protocols/core/team.ts";
import type { AgentView } from "../../protocols/reports/views.ts";
import { createHttpCaller } from "../client/http-client.ts";
import type { Config } from "../config/config.ts";
import { localUrlOf } from "../config/urls.ts";
import type { CallApi, Output } from "../operations/catalogue.ts";

export const TEST_SECONDS = 120;
const POLL_MS = 200;
/** A DONE that is written in a chat arrives some time after its turn has ended. */
const CHAT_ANSWERS_WITHIN_MS = 15_000;
const RAN_CURE =
  "Its wake and its model work. Read its last turn in its own log, and check that it has its brief, that it may use Watchbill's tools, and that no instruction of its own tells it to stay silent.";
const STILL_OPEN: readonly string[] = ["offered", "handling"];
/** The journal's reasons that say why an agent cannot answer. */
const FAILURES: readonly string[] = ["wake.failed", "agent.erroring", "runner.failing"];

/** An owner's token, since only owners see a wake's error output, or else the agent's own. */
function tokenFor({ tokens, team }: Config, agent: Handle): string | undefined {
  const held = [...tokens];
  return (held.find(([, handle]) => team.owners.has(handle)) ?? held.find(([, handle]) => handle === agent))?.[0];
}

/** What the journal says of a test that got no DONE. */
interface Outcome {
  /** Why the agent failed. */
  readonly cause?: string;
  /** Its model ran. */
  readonly ran: boolean;
}

/** Waits until the task has its answer or has run out of time, the agent has failed, or its turn has ended. */
async function waitForAnswer(call: CallApi, config: Config, agent: Handle, test: Output<"task">): Promise<Outcome> {
  const wake = config.wakes.get(agent);
  const ends = ["test.turn-ended", ...(wake?.method.waitsForTurn?.(wake.settings) ? ["test.wake-ended"] : [])];
  const grace = Object.keys(config.team.agents.get(agent)?.accounts ?? {}).length > 0 ? CHAT_ANSWERS_WITHIN_MS : 0;
  let ran = false;
  let giveUpAt = Number.POSITIVE_INFINITY;
  while (STILL_OPEN.includes((await call("task", { id: test.id })).status) && performance.now() < giveUpAt) {
    const { entries } = await call("why", { id: agent });
    const failure = entries.find(({ at, reason }) => at >= String(test.createdAt) && FAILURES.includes(reason));
    if (failure) return { cause: failure.detail, ran: failure.detail.includes(NO_TOOL_USED) };
    const reasons: string[] = (await call("why", { id: test.id })).entries.map(({ reason }) => reason);
    const hasEnded = ends.some((end) => reasons.includes(end));
    ran = hasEnded || reasons.includes("test.turn-started");
    if (hasEnded) giveUpAt = Math.min(giveUpAt, performance.now() + grace);
    await sleep(POLL_MS);
  }
  return { ran };
}

/** What to do if the agent may never have been woken. */
function wakeCure({ wakesPerHour, wakesLastHour }: AgentView): string | undefined {
  const isSpent = wakesPerHour !== null && wakesLastHour >= wakesPerHour - Math.floor(wakesPerHour / 5);
  return isSpent ? "It has used up this hour's wakes. Wait, or raise its `wake.perHour`." : undefined;
}

/** The approval that holds up the turn of an agent's runner. */
async function awaitedApproval(call: CallApi, agent: Handle): Promise<string | undefined> {
  const view = (await call("roster", {})).agents.find((each) => each.handle === agent);
  if (view?.runner?.state !== "turn") return undefined;
  const { incidents } = await call("incidents", { agent, open: true });
  return incidents.findLast(({ verdict }) => verdict === "pending")?.id;
}

/** Hands the agent a task through the running server, and waits for its DONE. No task is left open. */
export async function runTestHandoff(config: Config, agent: Handle, seconds: number, cure: string): Promise<Finding> {
  const token = tokenFor(config, agent);
  if (!token) return fail(`${agent} cannot be tested without a token`, "Give it or an owner a `token` in the config.");
  const call = createHttpCaller({ url: localUrlOf(config.http), token });
  const again = `Then run \`watchbill doctor --test-handoff ${agent}\`.`;
  const began = performance.now();
  try {
    const view = (await call("roster", {})).agents.find((each) => each.handle === agent);
    if (view?.paused) return fail(`${agent} is paused, so it was not tested`, `Give the command /resume. ${again}`);
    const test = await call("startTest", { agent, seconds });
    const { cause, ran } = await waitForAnswer(call, config, agent, test);
    const approval = await awaitedApproval(call, agent);
    const { id, status } = await call("endTest", { id: test.id });
    const took = ((performance.now() - began) / 1000).toFixed(1);
    if (status === "done") return ok(`${agent} answered the test handoff ${id} in ${took} s`);
    if (approval && status === "cancelled") {
      const what = `${agent} did not finish the test handoff ${id}, since it is waiting for approval ${approval}`;
      return fail(what, `Give the command /approve ${approval} or /deny ${approval}. ${again}`);
    }
    if (ran && status === "cancelled") {
      const what = `${agent} ran, but did not answer the test handoff ${id} with [DONE: ${id}]`;
      return fail(cause ? `${what}: ${cause}` : what, `${RAN_CURE} ${again}`);
    }
    const unanswered = status === "cancelled" ? ` within ${seconds} s` : `, which is ${status}`;
    const what = `${agent} did not finish the test handoff ${id}${cause ? `: ${cause}` : unanswered}`;
    return fail(what, `${(!cause && view && wakeCure(view)) || cure} ${again}`);
  } catch (error) {
    return fail(`The test handoff to ${agent} could not be made`, (error as Error).message);
  }
}
