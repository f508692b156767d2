import type { StartAgent } from "../adapters/acp/port.ts";
import { discord } from "../adapters/chat/discord/platform.ts";
import { googleTasks } from "../adapters/chat/google-tasks/platform.ts";
import type { Platform } from "../adapters/chat/port.ts";
import { slack } from "../adapters/chat/slack/platform.ts";
import { telegram } from "../adapters/chat/telegram/platform.ts";
import { webhook as webhookChat } from "../adapters/chat/webhook/platform.ts";
import { ntfy } from "../adapters/pagers/ntfy/kind.ts";
import { pagerduty } from "../adapters/pagers/pagerduty/kind.ts";
import type { PagerKind } from "../adapters/pagers/port.ts";
import { webhook as webhookPager } from "../adapters/pagers/webhook/kind.ts";
import type { CallResult, Finding } from "../adapters/results.ts";
import type { ClosableReader, Store, StoreSetup } from "../adapters/store/port.ts";
import { claudeRoutine } from "../adapters/wake/claude-routine/method.ts";
import { command } from "../adapters/wake/command/method.ts";
import { openclaw } from "../adapters/wake/openclaw/method.ts";
import type { WakeMethod } from "../adapters/wake/port.ts";
import { webhook as webhookWake } from "../adapters/wake/webhook/method.ts";

export const PLATFORMS: readonly Platform[] = [telegram, slack, discord, googleTasks, webhookChat];

export const WAKE_METHODS: readonly WakeMethod[] = [webhookWake, openclaw, claudeRoutine, command];

export const PAGER_KINDS: readonly PagerKind[] = [ntfy, pagerduty, webhookPager];

/** The platform that the starter config shows in comments, with a sample of each of its parts. */
export const STARTER_PLATFORM = {
  name: telegram.name,
  title: telegram.title,
  settings: `{ token: "\${TELEGRAM_TOKEN}" }`,
  work: "{ chat: -1001234567890, topic: 2 }",
  mirror: "{ chat: -1001234567890, topic: 3 }",
  owner: "111111111 # your numeric user id",
  agent: "222222222 # the digits before the colon in its bot's token",
};

/** A store's location is a URL with one of these schemes, or else a file. */
export const STORE_SCHEMES: readonly string[] = ["redis", "rediss", "redis+sentinel", "rediss+sentinel"];

interface StoreModule {
  openStore(setup: StoreSetup): Promise<Store>;
  openReader(setup: StoreSetup): Promise<ClosableReader>;
  openSnapshot(setup: StoreSetup): Promise<ClosableReader>;
  check(setup: StoreSetup): Promise<Finding[]>;
}

export function loadStoreModule({ location }: StoreSetup): Promise<StoreModule> {
  return STORE_SCHEMES.some((scheme) => location.startsWith(`${scheme}://`))
    ? import("../adapters/store/redis/store.ts")
    : import("../adapters/store/sqlite/store.ts");
}

/** Only `watchbill acp` loads the ACP SDK. */
export async function loadAcpAdapter(): Promise<StartAgent> {
  return (await import("../adapters/acp/session.ts")).startAgent;
}

/** Calls a dead-man URL, once. Every such service takes a GET. */
export async function callMonitor(url: string, signal: AbortSignal): Promise<CallResult> {
  const { sendHttp } = await import("../adapters/http/post.ts");
  return sendHttp({ service: "The monitor", method: "GET", url, body: "", signal });
}
