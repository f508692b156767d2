import { setTimeout as sleep } from "node:timers/promises";
import { type Finding, fail, ok } from "../../adapters/results.ts";
import type { Handle } from "../../protocols/core/team.ts";
import type { AgentView } from "../../protocols/reports/views.ts";
import { createHttpCaller } from "../client/http-client.ts";
import type { Config } from "../config/config.ts";
import { localUrlOf } from "../config/urls.ts";
import type { CallApi, Output } from "../operations/catalogue.ts";

export const TEST_SECONDS = 120;
const POLL_MS = 200;
const STILL_OPEN: readonly string[] = ["offered", "handling"];
/** The journal's reasons that say why an agent cannot answer. */
const FAILURES: readonly string[] = ["wake.failed", "agent.erroring", "runner.failing"];

/** An owner's token, since only owners see a wake's error output, or else the agent's own. */
function tokenFor({ tokens, team }: Config, agent: Handle): string | undefined {
  const held = [...tokens];
  return (held.find(([, handle]) => team.owners.has(handle)) ?? held.find(([, handle]) => handle === agent))?.[0];
}

/** Waits until the task has its answer or has run out of time. Gives the cause, if the agent fails before that. */
async function waitForAnswer(call: CallApi, agent: Handle, test: Output<"task">): Promise<string | undefined> {
  while (STILL_OPEN.includes((await call("task", { id: test.id })).status)) {
    const { entries } = await call("why", { id: agent });
    const failure = entries.find(({ at, reason }) => at >= String(test.createdAt) && FAILURES.includes(reason));
    if (failure) return failure.detail;
    await sleep(POLL_MS);
  }
  return undefined;
}

/** What to do if the agent may never have been woken. */
function wakeCure({ wakesPerHour, wakesLastHour }: AgentView): string | undefined {
  const isSpent = wakesPerHour !== null && wakesLastHour >= wakesPerHour - Math.floor(wakesPerHour / 5);
  return isSpent ? "It has used up this hour's wakes. Wait, or raise its `wake.perHour`." : undefined;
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
    const cause = await waitForAnswer(call, agent, test);
    const { id, status } = await call("endTest", { id: test.id });
    const took = ((performance.now() - began) / 1000).toFixed(1);
    if (status === "done") return ok(`${agent} answered the test handoff ${id} in ${took} s`);
    const unanswered = status === "cancelled" ? ` within ${seconds} s` : `, which is ${status}`;
    const what = `${agent} did not finish the test handoff ${id}${cause ? `: ${cause}` : unanswered}`;
    return fail(what, `${(!cause && view && wakeCure(view)) || cure} ${again}`);
  } catch (error) {
    return fail(`The test handoff to ${agent} could not be made`, (error as Error).message);
  }
}
