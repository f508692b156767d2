import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import type { Change, RuntimeKind } from "../../adapters/runtimes/port.ts";
import type { Handle } from "../../protocols/core/team.ts";
import type { Config } from "../config/config.ts";
import { planGitIgnore } from "../config/git-ignore.ts";
import { normalizeName } from "../config/roster.ts";
import { localUrlOf } from "../config/urls.ts";
import { planBriefRemoval } from "../connections/briefs.ts";
import {
  type Connection,
  connectionFile,
  connectionName,
  deleteConnection,
  listConnections,
} from "../connections/connection-file.ts";
import { privatePathsOf, realPathOf } from "../connections/private-paths.ts";
import { ownTokenOf, planConnectionFiles } from "../connections/renew.ts";
import { AgentEntry } from "./agent-entry.ts";
import { planExcludeRemoval } from "./git.ts";
import { findProgram, isProgram, targetOf } from "./target.ts";
import { planConfigSave, planEnvAdditions, planEnvRemovals } from "./team-files.ts";
import { defaultFolderOf, planWorkspace, planWorkspaceRemoval, refuseIfPrivate, workspaceOf } from "./work-folder.ts";

export interface ConnectRequest {
  readonly config: Config;
  readonly kind: RuntimeKind;
  /** A handle or an alias, as it was typed. */
  readonly agent: string;
  readonly owner?: string | undefined;
  readonly folder?: string | undefined;
}

/** All that `connect` will do, in order. Nothing has been changed yet. */
export interface ConnectPlan {
  readonly agent: Handle;
  readonly changes: readonly Change[];
  readonly notes: readonly string[];
}

export function handleIn({ team }: Config, typed: string): Handle {
  const name = normalizeName(typed);
  return [...team.agents.values()].find(({ aliases }) => aliases.includes(name))?.handle ?? name;
}

function begin({ config, kind, agent }: ConnectRequest): { entry: AgentEntry; earlier: Connection | undefined } {
  const handle = handleIn(config, agent);
  const earlier = listConnections(config).find((each) => each.agent === handle);
  if (earlier && earlier.runtime !== kind.name) throw connectedElsewhere(earlier);
  return { entry: new AgentEntry(config, readFileSync(config.file, "utf8"), handle, earlier?.edits), earlier };
}

function connectedElsewhere({ agent, runtime, folder }: Connection): Error {
  const cure = `Run \`watchbill connect ${runtime} ${agent} --remove\` first.`;
  return new Error(`${agent} is already connected to ${runtime} in ${folder}. ${cure}`);
}

function folderFor({ config, kind, folder: typed }: ConnectRequest, agent: Handle, earlier?: Connection): string {
  const wanted = typed ?? earlier?.folder ?? (kind.hasOwnFolders ? "." : defaultFolderOf(config, agent));
  const folder = realPathOf(wanted);
  if (folder !== workspaceOf(config, agent) && !statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new Error(`There is no folder ${wanted}. Create it, or name another with --folder.`);
  if (earlier && earlier.folder !== folder) throw connectedElsewhere(earlier);
  if (kind.hasOwnFolders) return folder;
  refuseIfPrivate(config, folder, "--folder");
  const other = listConnections(config).find(
    (each) => each.agent !== agent && each.runtime === kind.name && each.folder === folder,
  );
  if (other)
    throw new Error(
      `${other.agent} already works in ${folder}, and a session there would act as both agents. Give ${agent} another folder with --folder, such as a git worktree.`,
    );
  return folder;
}

export async function planConnect(request: ConnectRequest): Promise<ConnectPlan> {
  const { config, kind } = request;
  if (config.http.port === 0) throw new Error("http.port is 0, so an agent cannot find the server. Set a fixed port.");
  const { entry, earlier } = begin(request);
  const agent = entry.handle;
  const folder = folderFor(request, agent, earlier);
  const program = findProgram(kind);
  if (!program) throw new Error(`${kind.title}'s command, \`${kind.program}\`, is not on the path. ${kind.install}`);
  entry.add(request.owner);
  entry.provideToken();
  // Each standup would cost an idle agent a turn, and one given for it would claim a model that has not run.
  if (!entry.has("standups")) entry.set("standups", false);

  const name = earlier?.name ?? connectionName(config, agent);
  const place = { name, agent, folder, program };
  const plan = await (await kind.load()).plan(targetOf(entry.load(), { ...place, saved: earlier?.saved }));
  Object.assign(entry.variables, plan.secrets);
  if (plan.wake) entry.set("wake", plan.wake, ["perHour"]);
  const next = entry.load();
  const connection: Connection = {
    ...place,
    runtime: kind.name,
    config: realpathSync(config.file),
    url: localUrlOf(next.http),
    token: ownTokenOf(next, agent) as string,
    privatePaths: privatePathsOf(next),
    briefFile: plan.briefFile,
    saved: plan.saved,
    turnEnv: plan.turnEnv,
    edits: entry.edits,
    variables: [...new Set([...(earlier?.variables ?? []), ...Object.keys(entry.variables)])],
  };
  const notes = [...(plan.notes ?? [])];
  if (next.team.agents.get(agent)?.standups)
    notes.push(`${agent} has its own \`standups\` in the config. Each one wakes it, even when it is idle.`);
  if (!kind.hasOwnFolders) notes.push(`${agent} works in ${folder}. A session that you open there acts as ${agent}.`);
  // The connection comes first, so that `--remove` can undo a run that failed halfway.
  const changes = [
    ...planGitIgnore(config),
    ...planWorkspace(folder),
    ...planConnectionFiles(next, connection),
    ...plan.changes,
    ...planEnvAdditions(config, entry.variables),
    ...planConfigSave(config, entry),
  ];
  return { agent, changes, notes };
}

export async function planDisconnect(request: ConnectRequest): Promise<ConnectPlan> {
  const { config, kind } = request;
  const { entry, earlier } = begin(request);
  const agent = entry.handle;
  if (!earlier) return { agent, changes: [], notes: [`${agent} is not connected to ${kind.title}.`] };
  const program = isProgram(earlier.program) ? earlier.program : findProgram(kind);
  const isThere = program !== undefined && existsSync(earlier.folder);
  const inRuntime = isThere ? await (await kind.load()).planRemoval(targetOf(config, { ...earlier, program })) : [];
  entry.undo();
  const file = connectionFile(config, earlier.name);
  const changes = [
    ...inRuntime,
    ...planExcludeRemoval(earlier),
    ...planBriefRemoval(earlier),
    ...(earlier.folder === workspaceOf(config, agent) ? planWorkspaceRemoval(earlier.folder) : []),
    ...planConfigSave(config, entry),
    ...planEnvRemovals(config, earlier.variables, entry.text),
    { description: `Delete ${file}`, apply: () => deleteConnection(file) },
  ];
  const left = `${kind.title} or ${earlier.folder} is gone, so its own settings may still name ${earlier.name}.`;
  return { agent, changes, notes: isThere ? [] : [left] };
}
