import { WebClient } from "@slack/web-api";
import { type Finding, fail, ok } from "../../results.ts";
import { botClient, clientOptions } from "./client.ts";
import { isBotId } from "./directory.ts";
import { codeOf, diagnose, FIXES, SOCKET_MODE_OFF, type TokenKey, warnsOfSocketMode } from "./errors.ts";
import type { SlackSetup } from "./platform.ts";

/** Each scope, how much its absence matters, and what is lost without it. */
const SCOPES: readonly (readonly [scope: string, status: "warn" | "fail", loss: string])[] = [
  ["chat:write", "fail", "post"],
  ["channels:history", "warn", "hear public channels"],
  ["groups:history", "warn", "hear private channels"],
  ["im:history", "fail", "hear an owner's answer to a page"],
  ["im:write", "fail", "open a direct message for a page"],
  ["channels:read", "warn", "check public channels"],
  ["groups:read", "warn", "check private channels"],
  ["users:read", "warn", "match a bot's two ids"],
  ["reactions:write", "warn", "give receipts"],
  ["files:read", "warn", "fetch the files on messages"],
  ["pins:write", "warn", "pin the board"],
];

type ChatMember = SlackSetup["members"][number];

function failedFinding(subject: string, error: unknown, token: TokenKey = "botToken"): Finding {
  const { cause, cure } = diagnose(error, token);
  return fail(`${subject}: ${cause}`, cure ?? "Try again in a minute, then compare the app with the manifest.");
}

function checkScopes(granted: readonly string[] | undefined): Finding[] {
  if (!granted) return [];
  const missing = SCOPES.filter(([scope]) => !granted.includes(scope));
  if (missing.length === 0) return [ok("The Slack app has every scope it needs")];
  return missing.map(([scope, status, loss]) => ({
    status,
    what: `The Slack app lacks the scope ${scope}, so it cannot ${loss}`,
    cure: FIXES.scope,
  }));
}

/** Asks for a socket's address, but never connects: a second socket would take events from a running server. */
async function checkAppToken({ settings }: SlackSetup): Promise<Finding> {
  try {
    const opened = await new WebClient(settings.appToken, clientOptions(settings)).apps.connections.open();
    return warnsOfSocketMode(opened) ? fail(SOCKET_MODE_OFF, FIXES.socketMode) : ok("The Slack app-level token works");
  } catch (error) {
    return failedFinding("Socket Mode", error, "appToken");
  }
}

/** Rethrows unless the error only means that this optional look-up is not open to us. */
function ignoreIfUnavailable(error: unknown): undefined {
  if (!["missing_scope", "unknown_method"].includes(codeOf(error) ?? "")) throw error;
}

async function checkRoom(web: WebClient, room: string, channel: string): Promise<Finding> {
  const subject = `Room ${room} (Slack channel ${channel})`;
  try {
    const info = (await web.conversations.info({ channel }).catch(ignoreIfUnavailable))?.channel;
    if (info?.is_archived) return fail(`${subject} is archived`, FIXES.archive);
    if (info?.is_member === false) return fail(`${subject}: the app is not a member`, FIXES.invite);
    await web.conversations.history({ channel, limit: 1 });
    return ok(`${subject}: the app is a member, and can read it`);
  } catch (error) {
    return failedFinding(subject, error);
  }
}

async function checkMember(web: WebClient, member: ChatMember, ownIds: readonly unknown[]): Promise<Finding> {
  const { handle, role, account } = member;
  const subject = `${role === "owner" ? "Owner" : "Agent"} ${handle} (Slack ${account})`;
  if (ownIds.includes(account))
    return fail(`${subject} is Watchbill's own account, whose posts it ignores`, FIXES.ownApp);
  try {
    const found: { deleted?: boolean; is_bot?: boolean } | undefined = isBotId(account)
      ? { is_bot: true, ...(await web.bots.info({ bot: account }).catch(ignoreIfUnavailable))?.bot }
      : (await web.users.info({ user: account }).catch(ignoreIfUnavailable))?.user;
    if (found?.deleted) return fail(`${subject} is deactivated`, FIXES.account);
    if (role === "agent") return ok(`${subject} ${found ? "exists" : "was not looked up"}`);
    if (found?.is_bot) return fail(`${subject} is a bot, and cannot be paged`, FIXES.account);
    await web.conversations.open({ users: account });
    return ok(`${subject} can be sent a direct message`);
  } catch (error) {
    return failedFinding(subject, error);
  }
}

async function checkBot(setup: SlackSetup): Promise<Finding[]> {
  const web = botClient(setup.settings);
  try {
    const self = await web.auth.test();
    if (setup.settings.botToken.startsWith("xoxp-"))
      return [fail("The Slack bot token is a person's token, whose messages would be ignored", FIXES.botToken)];
    return [
      ok(`The Slack bot token works, as @${self.user ?? self.user_id}`),
      ...checkScopes(self.response_metadata?.scopes),
      ...(await Promise.all([
        ...[...setup.rooms].map(([room, { channel }]) => checkRoom(web, room, channel)),
        ...setup.members.map((member) => checkMember(web, member, [self.user_id, self.bot_id])),
      ])),
    ];
  } catch (error) {
    return [failedFinding("Signing in", error)];
  }
}

export async function inviteSteps(settings: SlackSetup["settings"]): Promise<string[]> {
  const web = botClient(settings);
  const self = await web.auth.test().catch(() => undefined);
  return [`Type /invite @${self?.user ?? "watchbill"} in each channel that is to be a room.`];
}

export async function check(setup: SlackSetup): Promise<Finding[]> {
  return (await Promise.all([checkAppToken(setup), checkBot(setup)])).flat();
}
