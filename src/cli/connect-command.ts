import { type Finding, fail, warn } from "../../adapters/results.ts";
import type { RuntimeKind } from "../../adapters/runtimes/port.ts";
import type { Config } from "../config/config.ts";
import { loadConfig } from "../config/load.ts";
import { localUrlOf } from "../config/urls.ts";
import { type ConnectPlan, planConnect, planDisconnect } from "../connect/connect.ts";
import { reloadServer } from "../connect/reload.ts";
import { runtimeNamed } from "../connect/target.ts";
import { runTestHandoff, TEST_SECONDS } from "../connect/test-handoff.ts";
import { anyFailed, checkTimeout } from "../setup/findings.ts";
import { findingLines } from "../setup/print-findings.ts";
import { print, printJson } from "../system/terminal.ts";
import type { ConfigChoice } from "./program.ts";

interface ConnectOptions extends ConfigChoice {
  readonly owner?: string;
  readonly folder?: string;
  readonly remove?: boolean;
  readonly dryRun?: boolean;
  readonly timeout?: number;
  readonly json?: boolean;
}

const readConfigFile = (file: string): Config => loadConfig(file, { secrets: "optional" });

async function applyChanges({ changes }: ConnectPlan): Promise<void> {
  for (const change of changes) {
    try {
      await change.apply();
    } catch (error) {
      const cure = "Once that is put right, run this again. --remove takes back what was done.";
      throw new Error(`This step failed: ${change.description}. ${(error as Error).message} ${cure}`);
    }
  }
}

/** Has the server take the saved config, and then tests the agent, unless it was removed. */
async function* finish(kind: RuntimeKind, agent: string, options: ConnectOptions): AsyncGenerator<Finding> {
  const config = readConfigFile(options.config);
  const reloaded = await reloadServer(config);
  if (reloaded) yield reloaded;
  if (reloaded && config.store.includes("://"))
    yield warn("Only this node has read the new config", "Give any other node the same files, and reload it.");
  if (options.remove || reloaded?.status === "fail") return;
  const cure = `Start it with \`watchbill run\`. Then run \`watchbill doctor --test-handoff ${agent}\`.`;
  yield reloaded
    ? await runTestHandoff(config, agent, options.timeout ?? TEST_SECONDS, kind.cure)
    : fail(`${agent} is set up but not tested, since Watchbill is not running at ${localUrlOf(config.http)}`, cure);
}

export async function connectCommand(runtime: string, agent: string, options: ConnectOptions): Promise<void> {
  const { owner, folder, remove, dryRun, json } = options;
  checkTimeout(options.timeout);
  const kind = runtimeNamed(runtime);
  const request = { config: readConfigFile(options.config), kind, agent, owner, folder };
  const plan = await (remove ? planDisconnect : planConnect)(request);
  const changes = plan.changes.map(({ description }) => description);
  const heading = changes.length === 0 ? "Nothing needs to change." : dryRun ? "This would:" : "Changes:";
  const notes = plan.notes.map((note) => `Note: ${note}`);
  if (!json) print([heading, ...changes.map((line) => `- ${line}`), ...notes].join("\n"));

  const checks: Finding[] = [];
  if (!dryRun) {
    await applyChanges(plan);
    for await (const finding of finish(kind, plan.agent, options)) {
      checks.push(finding);
      if (!json) process.stdout.write(`${findingLines([finding]).join("\n")}\n`);
    }
  }
  if (json) printJson({ ok: !anyFailed(checks), agent: plan.agent, changes, notes: plan.notes, checks });
  process.exitCode = anyFailed(checks) ? 1 : 0;
}
