import { GrammyError, HttpError } from "grammy";
import { type Failure, wasNeverSent } from "../../results.ts";

/** The refusals that a caller can act on. */
type Cause = "token" | "webhook" | "conflict" | "migrated" | "topic" | "reply" | "entity" | "unchanged" | "unreachable";

export interface TelegramFailure extends Failure {
  readonly cause?: Cause | undefined;
  /** What went wrong, and what fixes it: the two halves of `reason`. */
  readonly what: string;
  readonly cure?: string | undefined;
  readonly migratedTo?: number | undefined;
}

type Diagnosis = Partial<Pick<TelegramFailure, "kind" | "cause" | "cure">>;

const START_THE_BOT = "That person must open a chat with the bot and press Start, or unblock it.";

/** The Bot API tells its 400s, 403s and 409s apart by their wording alone. The first match wins. */
const BY_WORDING: readonly (readonly [RegExp, Diagnosis])[] = [
  [
    /webhook/i,
    { cause: "webhook", cure: "Give Watchbill a bot of its own, or remove the webhook with deleteWebhook." },
  ],
  [/not modified/i, { cause: "unchanged" }],
  [/(replied|reply)( message)? not found|REPLY_MESSAGE_ID_INVALID/i, { cause: "reply" }],
  [
    /thread not found|TOPIC_(CLOSED|DELETED|ID_INVALID)/i,
    { cause: "topic", cure: "Reopen the topic, or correct `topic` in the config." },
  ],
  [/message (to \w+ )?not found|message can't be edited|MESSAGE_ID_INVALID/i, { kind: "gone" }],
  [/\bentit(y|ies)/i, { cause: "entity" }],
  [/initiate conversation|blocked by the user/i, { cause: "unreachable", cure: START_THE_BOT }],
  [/deactivated/i, { cause: "unreachable", cure: "Put that person's current Telegram id in the config." }],
  [/REACTION_INVALID/i, { cure: "Allow all reactions in the group's settings." }],
  [/kicked|not a member/i, { cure: "Add the bot to the group again, as an admin." }],
  [/rights|CHAT_(ADMIN_REQUIRED|WRITE_FORBIDDEN)/i, { cure: "Make the bot an admin that may post and pin messages." }],
];

function diagnose({ error_code: status, description, parameters, payload }: GrammyError): Diagnosis {
  if (status === 429) return { kind: "retry" };
  if (!(status < 500)) return { kind: "unknown" };
  if (status === 401) return { cause: "token", cure: "Copy the token from @BotFather into platforms.telegram.token." };
  if (status === 404) return { cause: "token", cure: "Check the token and apiRoot under platforms.telegram." };
  const newId = parameters.migrate_to_chat_id;
  if (newId) return { cause: "migrated", kind: "gone", cure: `Change \`chat\` to ${newId} in the config.` };
  const known = BY_WORDING.find(([wording]) => wording.test(description))?.[1];
  if (known) return known;
  if (status === 409)
    return { cause: "conflict", cure: "Stop the other program that uses this token, or give Watchbill its own bot." };
  if (!/chat not found|PEER_ID_INVALID/i.test(description)) return {};
  return Number(payload.chat_id) > 0
    ? { cause: "unreachable", cure: START_THE_BOT }
    : { cure: "Add the bot to the group, and check `chat` in the config." };
}

function toFailure(what: string, diagnosis: Diagnosis): TelegramFailure {
  const reason = diagnosis.cure ? `${what}. ${diagnosis.cure}` : `${what}.`;
  return { ok: false, kind: "permanent", what, reason, ...diagnosis };
}

/** Says what a call's error means. The result never holds the token. */
export function failureOf(error: unknown, token: string): TelegramFailure {
  if (error instanceof GrammyError) {
    const diagnosis = diagnose(error);
    // A complaint about an entity quotes the message, and a proxy's may quote the URL.
    const said = diagnosis.cause === "entity" ? "formatting refused" : String(error.description ?? "no reason given");
    const line = said.replaceAll(token, "[token]").replace(/\s+/g, " ").slice(0, 200);
    const { retry_after: seconds, migrate_to_chat_id: migratedTo } = error.parameters;
    return {
      ...toFailure(`Telegram answered ${error.error_code ?? "with an error"} (${line})`, diagnosis),
      migratedTo,
      retryAfterMs: seconds === undefined ? undefined : seconds * 1000,
    };
  }
  // The inner error's message holds the URL, and so the token: only its code may be shown.
  const code = error instanceof HttpError ? (error.error as NodeJS.ErrnoException | undefined)?.code : undefined;
  return toFailure(`No usable answer from Telegram${code ? ` (${code})` : ""}`, {
    kind: wasNeverSent(code) ? "retry" : "unknown",
    cure: "If it goes on, check the network and any apiRoot.",
  });
}
