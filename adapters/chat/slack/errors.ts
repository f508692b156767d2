import {
  type WebAPICallResult,
  WebAPIHTTPError,
  WebAPIPlatformError,
  WebAPIRateLimitedError,
  WebAPIRequestError,
} from "@slack/web-api";
import { type Failure, isTransient, wasNeverSent } from "../../results.ts";

export type TokenKey = "botToken" | "appToken";

export const FIXES = {
  botToken: "Reinstall the app, and set platforms.slack.botToken to its Bot User OAuth Token (xoxb-…).",
  appToken:
    "Turn Socket Mode on, and set platforms.slack.appToken to an app-level token (xapp-…) with connections:write.",
  socketMode: "Turn it on under Socket Mode in the app's settings.",
  invite: "Check the channel id, and invite the app to the channel with /invite.",
  account: "Check the id in the config: open the member's profile and choose Copy member ID.",
  archive: "Unarchive the channel, or point the room at another.",
  scope: "Add the scope under OAuth & Permissions, and reinstall the app.",
  network: "Check the network, platforms.slack.apiRoot and Slack's status.",
  ownApp: "Give Watchbill a Slack app of its own.",
} as const;

export const SOCKET_MODE_OFF = "Socket Mode is off for the Slack app, so it gets no events";

/** With Socket Mode off, Slack still gives out a socket, and only adds a warning to its answer. */
export const warnsOfSocketMode = ({ response_metadata }: WebAPICallResult): boolean =>
  response_metadata?.messages?.some((message) => message.includes("Socket Mode is not turned on")) ?? false;

const REFUSED_TOKEN = new Set([
  "invalid_auth",
  "not_authed",
  "token_revoked",
  "token_expired",
  "account_inactive",
  "not_allowed_token_type",
  "team_disabled",
]);
/** A workspace can limit how long a message may be edited. After that, a new message has to replace it. */
const GONE = new Set(["message_not_found", "thread_not_found", "edit_window_closed", "cant_update_message"]);
const NOT_NOW = new Set([
  "ratelimited",
  "rate_limited",
  "service_unavailable",
  "team_added_to_org",
  "org_login_required",
]);
const MAY_HAVE_SUCCEEDED = new Set(["internal_error", "fatal_error", "request_timeout"]);

const CURE_BY_CODE = new Map([
  ["channel_not_found", FIXES.invite],
  ["not_in_channel", FIXES.invite],
  ["user_not_found", FIXES.account],
  ["bot_not_found", FIXES.account],
  ["missing_scope", FIXES.scope],
  ["is_archived", FIXES.archive],
  ["messages_tab_disabled", "Turn on the Messages Tab on the app's App Home page."],
  ["restricted_action", "Let the app post there, in the channel's posting permissions."],
  ["too_many_pins", "Unpin something in the channel."],
]);

/** Slack's name for the error, such as `not_in_channel`. */
export function codeOf(error: unknown): string | undefined {
  // The library puts a body that is not JSON in the same field, and that could hold anything.
  return error instanceof WebAPIPlatformError && /^[a-z_]{1,60}$/.test(error.data.error) ? error.data.error : undefined;
}

export const refusesToken = (error: unknown): boolean => REFUSED_TOKEN.has(codeOf(error) ?? "");

/** Whether Slack says outright that the app may not read a channel. A proxy that lacks the method says something else. */
export const deniesAccess = (error: unknown): boolean =>
  ["not_in_channel", "channel_not_found", "missing_scope"].includes(codeOf(error) ?? "");

export interface Diagnosis {
  readonly kind: Failure["kind"];
  readonly cause: string;
  readonly cure?: string | undefined;
  readonly retryAfterMs?: number | undefined;
}

function diagnoseCode(code: string, token: TokenKey, needed: string | undefined): Diagnosis {
  if (REFUSED_TOKEN.has(code) || (token === "appToken" && code === "missing_scope")) {
    const name = token === "botToken" ? "bot token" : "app-level token";
    return { kind: "permanent", cause: `Slack refused the ${name} (${code})`, cure: FIXES[token] };
  }
  const cause = `Slack answered ${code}${needed && /^[\w:.,]+$/.test(needed) ? ` (${needed})` : ""}`;
  if (GONE.has(code)) return { kind: "gone", cause };
  if (NOT_NOW.has(code)) return { kind: "retry", cause };
  if (MAY_HAVE_SUCCEEDED.has(code)) return { kind: "unknown", cause };
  return { kind: "permanent", cause, cure: CURE_BY_CODE.get(code) };
}

/** Never quotes the error's own message, which can hold a token. */
export function diagnose(error: unknown, token: TokenKey = "botToken"): Diagnosis {
  const code = codeOf(error);
  if (code && error instanceof WebAPIPlatformError) {
    const seconds = error.data.response_metadata?.retryAfter;
    const retryAfterMs = seconds && seconds * 1000;
    return { ...diagnoseCode(code, token, (error.data as { needed?: string }).needed), retryAfterMs };
  }
  // A 429 without Retry-After comes as a bare Error.
  if (error instanceof WebAPIRateLimitedError || (error instanceof Error && error.message.startsWith("Retry header"))) {
    const seconds = error instanceof WebAPIRateLimitedError ? error.retryAfter : 1;
    return { kind: "retry", cause: "Slack is limiting the app's rate", retryAfterMs: seconds * 1000 };
  }
  if (error instanceof WebAPIHTTPError) {
    const kind = error.statusCode >= 500 || error.statusCode === 408 ? "unknown" : "permanent";
    return { kind, cause: `Slack answered HTTP ${error.statusCode}`, cure: FIXES.network };
  }
  const system = error instanceof WebAPIRequestError && (error.original.cause as { code?: string } | undefined)?.code;
  return wasNeverSent(system)
    ? { kind: "retry", cause: `Slack could not be reached (${system})`, cure: FIXES.network }
    : { kind: "unknown", cause: "Slack gave no usable answer", cure: FIXES.network };
}

export function failureOf(error: unknown, token: TokenKey = "botToken"): Failure {
  const { kind, cause, cure, retryAfterMs } = diagnose(error, token);
  const reason = cure ? `${cause}. ${cure}` : `${cause}.`;
  return { ok: false, kind, reason, retryAfterMs, ...(refusesToken(error) && { unauthorized: true }) };
}

/** Whether the same look-up may work later. Slack names each error, so JSON that names none is a proxy that lacks it. */
export function isTransientError(error: unknown): boolean {
  return !(error instanceof WebAPIPlatformError && error.data.error === undefined) && isTransient(diagnose(error));
}
