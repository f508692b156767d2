import { join } from "node:path";
import { type Finding, fail } from "../../results.ts";
import type { Change, ConnectTarget, Runtime, RuntimePlan } from "../port.ts";
import { joinChats, type OpenClawAgent } from "./chats.ts";
import { planSave, readSettings } from "./config-file.ts";
import { checkHook, enableHook, type Hook, hookOf, keepSession, waitForReload } from "./hook.ts";
import type { Edit } from "./settings.ts";
import { addTools, otherConnections } from "./tools.ts";

interface Saved {
  /** OpenClaw's config. */
  readonly file: string;
  readonly edits: readonly Edit[];
}

/** The agent whose id is the handle, or else the default one. */
async function chooseAgent({ agent: handle, run }: ConnectTarget): Promise<OpenClawAgent> {
  const agents: OpenClawAgent[] = JSON.parse(await run(["agents", "list", "--json"]));
  const chosen = agents.find(({ id }) => id === handle) ?? agents.find(({ isDefault }) => isDefault);
  if (chosen) return chosen;
  const ids = agents.map(({ id }) => id).join(", ");
  throw new Error(
    `OpenClaw has no agent ${handle} and no default. Use one of ${ids}, or run \`openclaw agents add ${handle}\`.`,
  );
}

async function plan(target: ConnectTarget): Promise<RuntimePlan> {
  const { name, agent: handle, env, run } = target;
  const saved = target.saved as Saved | undefined;
  const file: string = JSON.parse(await run(["config", "file", "--json"])).path;
  if (saved && saved.file !== file)
    throw new Error(`${handle} is connected to the OpenClaw of ${saved.file}, not ${file}. Use --remove first.`);
  const settings = readSettings(file);
  const agent = await chooseAgent(target);
  const token = settings.get(["hooks", "token"]);
  // Starting from the user's own settings drops what is no longer needed, such as a member who has left.
  settings.undo(saved?.edits ?? []);
  addTools(settings, target, agent.id);
  const sessionKey = keepSession(settings, name);
  enableHook(settings, agent.id, token);
  const { listens, notes } = await joinChats(settings, target, agent);
  const hook = hookOf(settings, file, env) as Hook;
  const variable = `${name.toUpperCase().replaceAll("-", "_")}_HOOK_TOKEN`;
  const andReload = ({ description, apply }: Change): Change => ({
    description,
    async apply() {
      await apply();
      await waitForReload(hook);
    },
  });
  return {
    changes: planSave(target, settings).map(andReload),
    wake: {
      type: "openclaw",
      url: hook.url,
      token: `\${${variable}}`,
      agentId: agent.id,
      waitForRun: true,
      ...(sessionKey && { sessionKey }),
      hearsChat: listens ? "handle" : "never",
    },
    secrets: { [variable]: hook.token },
    briefFile: join(agent.workspace, "skills", name, "SKILL.md"),
    saved: { file, edits: settings.edits } satisfies Saved,
    notes,
  };
}

async function planRemoval(target: ConnectTarget): Promise<readonly Change[]> {
  const { file, edits } = target.saved as Saved;
  const settings = readSettings(file);
  const isHookShared = otherConnections(settings, target.name).length > 0;
  settings.undo(edits.filter(({ path }) => !(isHookShared && path[0] === "hooks")));
  return planSave(target, settings);
}

async function check({ name, agent, env, saved }: ConnectTarget): Promise<Finding[]> {
  const { file } = saved as Saved;
  const settings = readSettings(file);
  const hook = settings.get(["hooks", "enabled"]) === true && hookOf(settings, file, env);
  if (hook && settings.get(["mcp", "servers", name])) return [await checkHook(hook)];
  return [fail(`${file} no longer has ${agent}'s tools and wake`, `Run \`watchbill connect openclaw ${agent}\`.`)];
}

export const openclawRuntime: Runtime = { plan, planRemoval, check };
