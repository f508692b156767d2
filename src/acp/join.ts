import { mkdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Change } from "../../adapters/runtimes/port.ts";
import type { Config } from "../config/config.ts";
import { planGitIgnore } from "../config/git-ignore.ts";
import { loadConfig } from "../config/load.ts";
import { localUrlOf } from "../config/urls.ts";
import { AgentEntry } from "../connect/agent-entry.ts";
import { handleIn } from "../connect/connect.ts";
import { reloadServer } from "../connect/reload.ts";
import { planConfigSave, planEnvAdditions, planEnvRemovals } from "../connect/team-files.ts";
import { ownTokenOf } from "../connections/renew.ts";

/** How a runner reaches Watchbill, and the team's config if this machine has it. */
export interface Access {
  readonly url: string | undefined;
  readonly token: string;
  readonly config: Config | undefined;
  /** Set if the agent has just been added to the config. */
  readonly added?: AgentEntry | undefined;
}

/** A lock that is older than this was left by a process that was killed. */
const LOCK_LASTS_MS = 30_000;

/** Runners are often started together, and one must not save the config over another's change. */
async function withConfigLocked<T>(file: string, work: () => Promise<T>): Promise<T> {
  const lock = `${file}.lock`;
  // This gives undefined if the folder is already there.
  while (mkdirSync(lock, { recursive: true }) === undefined) {
    const age = Date.now() - (statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Date.now());
    if (Math.abs(age) > LOCK_LASTS_MS) rmSync(lock, { recursive: true, force: true });
    await sleep(50);
  }
  return work().finally(() => rmSync(lock, { recursive: true, force: true }));
}

async function applyAll(changes: readonly Change[], log: (line: string) => void): Promise<void> {
  for (const change of changes) {
    log(change.description);
    await change.apply();
  }
}

function planJoin(file: string, agent: string, owner: string | undefined): { access: Access; changes: Change[] } {
  const before = loadConfig(file, { secrets: "optional" });
  const url = process.env.WATCHBILL_URL || (before.http.port === 0 ? undefined : localUrlOf(before.http));
  if (!url) throw new Error("http.port is 0, so the config does not say where the server is. Set WATCHBILL_URL.");
  const entry = new AgentEntry(before, readFileSync(before.file, "utf8"), handleIn(before, agent));
  entry.add(owner);
  entry.provideToken();
  const config = entry.load();
  const added = before.team.agents.has(entry.handle) ? undefined : entry;
  const changes = [
    ...planGitIgnore(before),
    ...planEnvAdditions(before, entry.variables),
    ...planConfigSave(before, entry),
  ];
  return { access: { url, token: ownTokenOf(config, entry.handle) as string, config, added }, changes };
}

/** The access of an agent in the config. An agent that is new, or has no token, is first added and given one. */
export async function joinAs(
  file: string,
  agent: string,
  owner: string | undefined,
  log: (line: string) => void,
): Promise<Access> {
  const first = planJoin(file, agent, owner);
  if (first.changes.length === 0) return first.access;
  return withConfigLocked(file, async () => {
    const { access, changes } = planJoin(file, agent, owner);
    await applyAll(changes, log);
    return access;
  });
}

/** Takes an agent that `joinAs` has added out of the config again, with its token. */
export async function undoJoin(file: string, added: AgentEntry, log: (line: string) => void): Promise<void> {
  await withConfigLocked(file, () => {
    const config = loadConfig(file, { secrets: "optional" });
    const entry = new AgentEntry(config, readFileSync(config.file, "utf8"), added.handle, added.edits);
    entry.undo();
    const removals = planEnvRemovals(config, Object.keys(added.variables), entry.text);
    return applyAll([...planConfigSave(config, entry), ...removals], log);
  });
  await reloadConfig(file);
}

/** Has the server read the config again, so that it knows the new token. */
export async function reloadConfig(file: string): Promise<void> {
  const reloaded = await withConfigLocked(file, () => reloadServer(loadConfig(file, { secrets: "optional" })));
  if (reloaded?.status === "fail") throw new Error(`${reloaded.what}. ${reloaded.cure}`);
}
