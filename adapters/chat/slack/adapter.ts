import type { ChatAdapter } from "../port.ts";
import { SlackConnection } from "./connection.ts";
import { Directory } from "./directory.ts";
import { Outbound } from "./outbound.ts";
import type { SlackSetup } from "./platform.ts";
import { split } from "./render.ts";

export { check, inviteSteps } from "./checks.ts";
export { openFile } from "./files.ts";

/** Slack allows a post a second in each channel, with short bursts. */
const POSTS = [{ count: 5, perMs: 5000 }];
/** Edits and reactions each have one rate limit for the whole workspace. */
const TIER_3 = [{ count: 50, perMs: 60_000 }];

export function connect(setup: SlackSetup): ChatAdapter {
  let connection: SlackConnection | undefined;
  const directory = new Directory(setup);
  const outbound = new Outbound(setup, directory, () => connection);
  return {
    mentionsSingly: false,
    split,
    start(listener, cursors) {
      connection = new SlackConnection(setup, directory, listener, cursors);
    },
    stop: async () => connection?.stop(),
    rateLimit(to, action) {
      if (action !== "send") return { key: action, budgets: TIER_3 };
      return { key: `send:${to.type === "direct" ? to.account : outbound.channel(to)}`, budgets: POSTS };
    },
    send: (to, message, attempt) => outbound.send(to, message, attempt),
    edit: (ref, message) => outbound.edit(ref, message),
    react: (ref, reaction) => outbound.react(ref, reaction),
    pin: (ref) => outbound.pin(ref),
  };
}
