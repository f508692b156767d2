import { setMaxListeners } from "node:events";
import { Routes } from "discord-api-types/v10";
import type { Reaction } from "../../../protocols/core/chat-event.ts";
import { HOUR } from "../../../protocols/time/duration.ts";
import type { CallResult } from "../../results.ts";
import type { ChatAction, ChatAdapter, Destination, RateLimit } from "../port.ts";
import { type ApiResult, DiscordApi } from "./client.ts";
import { stayConnected } from "./connection.ts";
import { Directory } from "./directory.ts";
import { EventSequencer } from "./event-sequencer.ts";
import { Outbound } from "./outbound.ts";
import type { DiscordSetup } from "./platform.ts";
import { parseRef, timeOfId } from "./ref.ts";
import { render, split } from "./render.ts";

export { check, inviteSteps } from "./checks.ts";
export { openFile } from "./files.ts";

const EMOJI: Readonly<Record<Reaction, string>> = { seen: "👀", taken: "🫡", done: "✅", stuck: "🚧", alarm: "🚨" };

/** Each channel's usual limits. Discord publishes none, and the limits in its response headers override these. */
const BUDGETS: Readonly<Record<ChatAction, RateLimit["budgets"]>> = {
  send: [{ count: 5, perMs: 5_000 }],
  edit: [{ count: 5, perMs: 5_000 }],
  react: [{ count: 1, perMs: 250 }],
};

/** Edits of messages over an hour old have a limit of their own, said to be three in 20 s for each channel. */
const OLD_EDITS: RateLimit["budgets"] = [{ count: 2, perMs: 20_000 }];

function isOld(ref: string): boolean {
  return Date.now() - timeOfId(parseRef(ref).message) > HOUR;
}

const toCallResult = (answer: ApiResult<unknown>): CallResult => (answer.ok ? { ok: true } : answer);

export function connect(setup: DiscordSetup): ChatAdapter {
  const api = new DiscordApi(setup.settings);
  const directory = new Directory(api);
  const outbound = new Outbound(setup, api, directory);
  let running: { readonly control: AbortController; readonly ended: Promise<void> } | undefined;

  function limitKey(to: Destination): string {
    if (to.type === "direct") return `@${to.account}`;
    return to.type === "room" ? (setup.rooms.get(to.room)?.channel ?? to.room) : parseRef(to.ref).channel;
  }

  return {
    mentionsSingly: false,
    start(listener, cursors) {
      running?.control.abort();
      const control = new AbortController();
      const { signal } = control;
      // Every room is read at once, and each request listens for the stop.
      setMaxListeners(0, signal);
      const sequencer = new EventSequencer({ setup, api, directory, listener, cursors, signal });
      signal.addEventListener("abort", () => sequencer.reportDown("Stopped", false));
      running = { control, ended: stayConnected(api, sequencer, signal) };
    },
    async stop() {
      running?.control.abort();
      await running?.ended;
    },
    rateLimit: (to, action) =>
      action === "edit" && to.type === "beside" && isOld(to.ref)
        ? { key: `old-edit:${limitKey(to)}`, budgets: OLD_EDITS }
        : { key: `${action}:${limitKey(to)}`, budgets: BUDGETS[action] },
    split,
    send: (to, message, attempt) => outbound.send(to, message, attempt),
    async edit(ref, outgoing) {
      const { channel, message } = parseRef(ref);
      return toCallResult(await api.call("PATCH", Routes.channelMessage(channel, message), { body: render(outgoing) }));
    },
    async react(ref, reaction) {
      const { channel, message } = parseRef(ref);
      return toCallResult(await api.call("PUT", Routes.channelMessageOwnReaction(channel, message, EMOJI[reaction])));
    },
    async pin(ref) {
      const { channel, message } = parseRef(ref);
      return toCallResult(await api.call("PUT", Routes.channelMessagesPin(channel, message)));
    },
  };
}
