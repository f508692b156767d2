import type { ReactionTypeEmoji } from "grammy/types";
import type { Reaction } from "../../../protocols/core/chat-event.ts";
import type { CallResult, Failure } from "../../results.ts";
import type { ChatAction, ChatAdapter, ChatListener, RateLimit } from "../port.ts";
import { type ApiResult, createApiCall } from "./client.ts";
import { Poller } from "./connection.ts";
import { Directory } from "./directory.ts";
import { DiscoveryPoller } from "./discovery-poller.ts";
import { Outbound, toPortFailure } from "./outbound.ts";
import type { TelegramSetup } from "./platform.ts";
import { type MessageRef, parseRef } from "./ref.ts";
import { split } from "./render.ts";

export { check, inviteSteps } from "./checks.ts";
export { openFile } from "./files.ts";

/** Bots may react only from a fixed set, which has no tick, cross or siren. */
const EMOJI: Record<Reaction, ReactionTypeEmoji["emoji"]> = {
  seen: "👀",
  taken: "🫡",
  done: "👍",
  stuck: "🤔",
  alarm: "🔥",
};

const GROUP: RateLimit["budgets"] = [
  { count: 20, perMs: 60_000 },
  { count: 5, perMs: 1000 },
];
const PRIVATE: RateLimit["budgets"] = [{ count: 5, perMs: 5000 }];
const REACTIONS: RateLimit["budgets"] = [{ count: 10, perMs: 1000 }];

/** All of a chat's topics draw on one budget. Groups have negative ids. */
function rateLimitOf(chat: number, action: ChatAction): RateLimit {
  return { key: `telegram:${action}:${chat}`, budgets: action === "react" ? REACTIONS : chat < 0 ? GROUP : PRIVATE };
}

const NOWHERE: Failure = {
  ok: false,
  kind: "permanent",
  reason: "That destination is not on Telegram. Give the room a telegram address in the config.",
};

async function onMessage(ref: string, act: (target: MessageRef) => Promise<ApiResult<unknown>>): Promise<CallResult> {
  const target = parseRef(ref);
  if (!target) return { ok: false, kind: "gone", reason: "That is not a Telegram message." };
  const answer = await act(target);
  return answer.ok || answer.cause === "unchanged" ? { ok: true } : toPortFailure(answer);
}

export function connect(setup: TelegramSetup): ChatAdapter {
  const call = createApiCall(setup.settings);
  const directory = new Directory(setup);
  let running: { readonly poller: Poller | DiscoveryPoller; readonly listener: ChatListener } | undefined;
  // If this commit fails, the next batch of updates carries the same cursors.
  const outbound = new Outbound(call, directory, () => running?.listener.commit([], directory.cursors).catch(() => {}));
  return {
    mentionsSingly: true,
    start(listener, cursors) {
      directory.restore(cursors);
      running ??= {
        poller: new (setup.discovering ? DiscoveryPoller : Poller)(setup.settings, directory, listener, cursors),
        listener,
      };
    },
    async stop() {
      await running?.poller.stop();
      running = undefined;
    },
    rateLimit: (to, action) => rateLimitOf(directory.currentChatId(directory.address(to)?.chat ?? 0), action),
    split,
    async send(to, message, { key }) {
      const address = directory.address(to);
      return address ? outbound.send(address, message, key) : NOWHERE;
    },
    edit: (ref, message) => onMessage(ref, (target) => outbound.edit(target, message)),
    react: (ref, reaction) =>
      onMessage(ref, ({ chat: chat_id, message: message_id }) =>
        call("setMessageReaction", { chat_id, message_id, reaction: [{ type: "emoji", emoji: EMOJI[reaction] }] }),
      ),
    pin: (ref) =>
      onMessage(ref, ({ chat, message }) =>
        call("pinChatMessage", { chat_id: chat, message_id: message, disable_notification: true }),
      ),
  };
}
