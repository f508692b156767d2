import { DiscordAPIError, HTTPError, RateLimitError } from "@discordjs/rest";
import { type Failure, wasNeverSent } from "../../results.ts";

/** A failure, with Discord's own error code where it gave one. */
export interface DiscordFailure extends Failure {
  readonly code?: number;
}

export const OLD_MESSAGE_THROTTLED = 30046;
export const CANNOT_REPLY = 160002;
export const UNKNOWN_CHANNEL = 10003;
/** Missing Access and Missing Permissions. */
export const NO_ACCESS_CODES: readonly (number | undefined)[] = [50001, 50013];

export const TOKEN_CURE = "reset the token on the Bot page of the Developer Portal, and set platforms.discord.token";
export const INTENT_CURE = "turn on Message Content Intent on the Bot page of the Developer Portal";
export const DIRECT_CURE = "have them join the bot's server, allow direct messages from it, and unblock the bot";
const BAD_TOKEN = `Discord rejected the bot token: ${TOKEN_CURE}`;
const TOKEN_REFUSED: Failure = { ok: false, kind: "permanent", reason: BAD_TOKEN, unauthorized: true };

const REFUSALS: Readonly<Record<number, readonly [Failure["kind"], string]>> = {
  [UNKNOWN_CHANNEL]: ["gone", "Discord knows no such channel: check the room's channel id"],
  10008: ["gone", "The Discord message was deleted"],
  10013: ["permanent", "Discord knows no such user: check the member's discord id"],
  30003: ["permanent", "The Discord channel is at its limit of pins: unpin some messages"],
  // Reported as gone, so that a fresh message takes its place.
  [OLD_MESSAGE_THROTTLED]: ["gone", "Discord is throttling edits of this message, which is over an hour old"],
  40003: ["retry", "Discord says that the bot is opening direct messages too fast"],
  50001: ["permanent", "The bot cannot see the Discord channel: invite it to the server and allow View Channel"],
  50007: ["permanent", `Discord will not let the bot message this user: ${DIRECT_CURE}`],
  50008: ["permanent", "The Discord channel takes no messages of its own, as in a forum: use a text channel"],
  50013: ["permanent", "The bot lacks a permission in the Discord channel: `watchbill doctor` says which"],
  50083: ["gone", "The Discord thread is archived"],
  50278: ["permanent", `The bot shares no Discord server with this user: ${DIRECT_CURE}`],
  160005: ["permanent", "The Discord thread is locked: unlock it"],
  [CANNOT_REPLY]: ["permanent", "The bot cannot reply in the Discord channel: allow Read Message History"],
};

function failureOfApiError({ status, code }: DiscordAPIError): DiscordFailure {
  if (status === 401) return TOKEN_REFUSED;
  const number = Number(code) || 0;
  const [kind, reason] = REFUSALS[number] ?? [
    status === 408 ? "retry" : "permanent",
    `Discord refused the request (HTTP ${status}, code ${number})`,
  ];
  return { ok: false, kind, reason, code: number };
}

/** Reasons quote nothing from the error, which may hold an interaction token or the message. */
export function failureOf(error: unknown): DiscordFailure {
  if (error instanceof RateLimitError) {
    const retryAfterMs = Math.ceil(Math.max(error.retryAfter, error.timeToReset, 1));
    return { ok: false, kind: "retry", reason: "Discord is rate limiting the bot", retryAfterMs };
  }
  if (error instanceof DiscordAPIError) return failureOfApiError(error);
  if (error instanceof HTTPError)
    return { ok: false, kind: "unknown", reason: `Discord answered HTTP ${error.status}` };
  const code = (error as { code?: unknown } | undefined)?.code;
  if (code === "UND_ERR_INVALID_ARG") return TOKEN_REFUSED;
  if (wasNeverSent(code))
    return { ok: false, kind: "retry", reason: `Discord cannot be reached (${code}): check the network` };
  return { ok: false, kind: "unknown", reason: "Discord gave no usable answer in time" };
}

const FATAL_CLOSES: Readonly<Record<number, string>> = {
  4004: BAD_TOKEN,
  4011: "The bot is in too many Discord servers for one connection: give Watchbill a bot of its own",
  4012: "Discord no longer serves this version of its gateway: upgrade Watchbill",
  4013: "Discord no longer knows the intents asked for: upgrade Watchbill",
  4014: `Discord will not let the bot read messages: ${INTENT_CURE}`,
};

/** Why the gateway closed. */
export function closeFailure(code: number | undefined): Failure {
  const fatal = FATAL_CLOSES[code ?? 0];
  if (fatal) return { ok: false, kind: "permanent", reason: fatal };
  return { ok: false, kind: "retry", reason: `The connection to Discord closed${code ? ` (${code})` : ""}` };
}
