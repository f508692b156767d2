import { existsSync } from "node:fs";
import { type Finding, fail, ok, warn } from "../../adapters/results.ts";
import type { ConnectTarget, Runtime } from "../../adapters/runtimes/port.ts";
import { joinList } from "../../protocols/context/formatting.ts";
import type { Handle } from "../../protocols/core/team.ts";
import type { Config } from "../config/config.ts";
import { quoteSafely, suggestFix } from "../config/suggestion.ts";
import { type Connection, hasMoved, listConnections } from "../connections/connection-file.ts";
import { planRenewal } from "../connections/renew.ts";
import { runCheck, USUAL_TIMEOUT_SECONDS } from "../setup/findings.ts";
import { handleIn } from "./connect.ts";
import { isProgram, runtimeNamed, targetOf } from "./target.ts";
import { runTestHandoff, TEST_SECONDS } from "./test-handoff.ts";
import { privatePathIn } from "./work-folder.ts";

export interface AgentCheckOptions {
  /** The agents to test, or true for all. */
  readonly testHandoff?: readonly string[] | true | undefined;
  readonly timeout?: number | undefined;
}

const USUAL_CURE = "Start the agent, and check that it has its brief and its wake. `watchbill connect` sets those up.";

/** The first step that `connect` would have to take again, or why it could not plan. */
function findMissingSetUp(runtime: Runtime, target: ConnectTarget): Promise<string | undefined> {
  return runtime.plan(target).then(
    ({ changes: [first] }) => first && `This step is missing: ${first.description}`,
    (error: Error) => error.message,
  );
}

/** Whether all that `connect` set up is still in place. It costs no model call. */
async function checkConnection(config: Config, connection: Connection): Promise<Finding[]> {
  const { agent, runtime, program, folder } = connection;
  const kind = runtimeNamed(runtime);
  const command = `watchbill connect ${runtime} ${agent}`;
  if (!config.team.agents.has(agent))
    return [
      warn(`${agent} has left the config, but ${kind.title} is still set up for it`, `Run \`${command} --remove\`.`),
    ];
  if (hasMoved(config, connection))
    return [fail(`${agent} was connected before the config's folder moved`, `Run \`${command}\`.`)];
  if (!existsSync(folder))
    return [fail(`${agent}'s folder ${folder} is gone`, `Run \`${command} --remove\`, and connect it again.`)];
  if (!isProgram(program))
    return [fail(`${agent}'s program ${program} is gone`, `${kind.install} Run \`${command}\`.`)];
  const exposed = !kind.hasOwnFolders && privatePathIn(config, folder);
  if (exposed)
    return [
      fail(`${agent}'s folder holds ${exposed}`, `Move that out, or run \`${command} --remove\` and connect it again.`),
    ];
  const [loaded, target] = [await kind.load(), targetOf(config, connection)];
  const missing = loaded.check ? undefined : await findMissingSetUp(loaded, target);
  if (missing) return [warn(`${agent}'s set-up in ${kind.title} has changed. ${missing}`, `Run \`${command}\`.`)];
  const stale = planRenewal(config, connection).length > 0;
  return [
    stale
      ? warn(`${agent}'s brief or token is older than the config`, `Reload Watchbill, or run \`${command}\`.`)
      : ok(`${agent} is connected to ${kind.title} in ${folder}`),
    ...((await loaded.check?.(target)) ?? []),
  ];
}

function agentsToTest(config: Config, asked: AgentCheckOptions["testHandoff"]): Handle[] {
  const all = [...config.team.agents.keys()];
  const named = asked === true ? all : (asked ?? []).map((typed) => handleIn(config, typed));
  const unknown = named.find((handle) => !all.includes(handle));
  if (unknown !== undefined) throw new Error(`There is no agent ${quoteSafely(unknown)}. ${suggestFix(unknown, all)}.`);
  return [...new Set(named)];
}

/** Checks each connection, and makes the test handoffs that were asked for. It names the agents that were not tested. */
export async function checkAgents(config: Config, { testHandoff, timeout }: AgentCheckOptions): Promise<Finding[]> {
  const tested = agentsToTest(config, testHandoff);
  const setUp = await runCheck("The connected agents", timeout ?? USUAL_TIMEOUT_SECONDS, async () =>
    (await Promise.all(listConnections(config).map((each) => checkConnection(config, each)))).flat(),
  );
  const tests = tested.map((agent) => {
    const connection = listConnections(config).find((each) => each.agent === agent);
    const cure = connection ? runtimeNamed(connection.runtime).cure : USUAL_CURE;
    return runTestHandoff(config, agent, timeout ?? TEST_SECONDS, cure);
  });
  const untested = [...config.team.agents.keys()].filter((agent) => !tested.includes(agent));
  const cure = "Run `watchbill doctor --test-handoff`. It costs each agent one turn.";
  return [
    ...setUp,
    ...(await Promise.all(tests)),
    ...(untested.length > 0 ? [warn(`Nothing here proves that ${joinList(untested)} can answer now`, cure)] : []),
  ];
}
