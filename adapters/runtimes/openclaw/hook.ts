import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { sendHttp } from "../../http/post.ts";
import { type Finding, fail, ok } from "../../results.ts";
import type { Environment } from "../port.ts";
import { resolveText } from "./config-file.ts";
import type { Settings } from "./settings.ts";

const USUAL_PORT = 18789;
const TOKEN = ["hooks", "token"];
/** OpenClaw's own keys for the sessions of hooks start with this, so no chat's session does. */
const SESSION_PREFIX = "hook:";
/** The gateway blocks a caller after 20 wrong tokens in a minute. */
const RELOAD_CHECKS = 15;
const RELOAD_CHECK_EVERY_MS = 700;

/** Where the gateway takes wakes. */
export interface Hook {
  readonly url: string;
  readonly token: string;
}

/** Undefined while the hooks have no token. */
export function hookOf(settings: Settings, file: string, env: Environment): Hook | undefined {
  if (settings.get(["gateway", "mode"]) === "remote")
    throw new Error("This OpenClaw uses a remote gateway. Run `connect` on the gateway's machine.");
  const token = resolveText(settings, TOKEN, file, env);
  const scheme = settings.get(["gateway", "tls", "enabled"]) === true ? "https" : "http";
  const port = env.OPENCLAW_GATEWAY_PORT || (settings.get(["gateway", "port"]) ?? USUAL_PORT);
  const path = String(settings.get(["hooks", "path"]) ?? "hooks").replace(/^\/+|\/+$/g, "");
  return token ? { url: `${scheme}://127.0.0.1:${port}/${path}/agent`, token } : undefined;
}

/**
 * The session that all the agent's wakes share. In a new one, OpenClaw starts its MCP servers before it calls the model.
 * Undefined if others have the hook token, and may not choose a session: that must stay so. Call it before `enableHook`.
 */
export function keepSession(settings: Settings, name: string): string | undefined {
  const [isAllowed, prefixes] = [
    ["hooks", "allowRequestSessionKey"],
    ["hooks", "allowedSessionKeyPrefixes"],
  ];
  if (settings.keys(["hooks"]).every((key) => key === "internal")) {
    settings.set(isAllowed, true);
    settings.set(prefixes, [SESSION_PREFIX]);
  }
  const allowed = (settings.get(isAllowed) === true && settings.get(prefixes)) || [];
  return (allowed as string[]).includes(SESSION_PREFIX) ? SESSION_PREFIX + name : undefined;
}

/** Lets Watchbill wake the agent. A token that is there stays, since others may use it. `ownToken` is an earlier run's. */
export function enableHook(settings: Settings, agentId: string, ownToken: unknown): void {
  if (!settings.get(TOKEN)) settings.set(TOKEN, ownToken || randomBytes(24).toString("hex"));
  settings.set(["hooks", "enabled"], true);
  const allowed = settings.get(["hooks", "allowedAgentIds"]);
  if (Array.isArray(allowed) && !allowed.includes("*")) settings.add(["hooks", "allowedAgentIds"], [agentId]);
}

/** The gateway's answer to a call with no message, which starts no run. It is 400 if the token is right. */
async function probe({ url, token }: Hook): Promise<number | undefined> {
  const headers = { authorization: `Bearer ${token}` };
  return (await sendHttp({ service: "OpenClaw", url, body: "{}", headers })).status;
}

/** Waits until a running gateway has loaded its new settings. One that is not running loads them when it starts. */
export async function waitForReload(hook: Hook): Promise<void> {
  for (let left = RELOAD_CHECKS; left > 0; left--) {
    const status = await probe(hook);
    if (status === 400 || status === undefined) return;
    await sleep(RELOAD_CHECK_EVERY_MS);
  }
}

export async function checkHook(hook: Hook): Promise<Finding> {
  const status = await probe(hook);
  const gateway = `OpenClaw's gateway at ${new URL(hook.url).host}`;
  if (status === 400) return ok(`${gateway} takes wakes`);
  return status === undefined
    ? fail(`${gateway} does not answer`, "Start it with `openclaw gateway run`.")
    : fail(`${gateway} refuses wakes with status ${status}`, "Restart it, so that it loads its settings.");
}
