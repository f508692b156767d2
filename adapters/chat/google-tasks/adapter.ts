import { HOUR } from "../../../protocols/time/duration.ts";
import type { CallResult } from "../../results.ts";
import type { ChatAdapter, Destination, RateLimit } from "../port.ts";
import { Poller } from "./connection.ts";
import { Outbound } from "./outbound.ts";
import type { GoogleTasksSetup } from "./platform.ts";
import { parseRef } from "./ref.ts";
import { split } from "./render.ts";

export { check } from "./checks.ts";

/** All lists share a quota of 50,000 calls a day. At two calls each, writes stay within half of it. */
const RATE_LIMIT: RateLimit = {
  key: "account",
  budgets: [
    { count: 5, perMs: 1000 },
    { count: 500, perMs: HOUR },
  ],
};

const unsupported = async (what: string): Promise<CallResult<never>> => ({
  ok: false,
  kind: "permanent",
  reason: `Google Tasks has no ${what}.`,
});

function listOf(to: Destination, { rooms }: GoogleTasksSetup): string | undefined {
  if (to.type === "direct") return undefined;
  return to.type === "room" ? rooms.get(to.room)?.list : parseRef(to.ref).list;
}

export function connect(setup: GoogleTasksSetup): ChatAdapter {
  const outbound = new Outbound(setup);
  let poller: Poller | undefined;
  return {
    mentionsSingly: false,
    isTodoList: true,
    start(listener, cursors) {
      poller ??= new Poller(setup, outbound, listener, cursors);
    },
    async stop() {
      await poller?.stop();
      poller = undefined;
    },
    rateLimit: () => RATE_LIMIT,
    split,
    send(to, message, attempt) {
      const list = listOf(to, setup);
      if (list !== undefined) return outbound.send(list, message, attempt);
      return unsupported(to.type === "direct" ? "direct messages" : "list for that room: give it one in the config");
    },
    edit: (ref, message) => outbound.edit(ref, message),
    react: () => unsupported("reactions"),
    pin: () => unsupported("pins"),
  };
}
