import type { ChatAdapter, Destination } from "../port.ts";
import { createGatewayCall } from "./client.ts";
import { GatewayConnection } from "./connection.ts";
import { actOnMessage, send } from "./outbound.ts";
import type { WebhookSetup } from "./platform.ts";
import { type GatewayChat, parseRef } from "./ref.ts";
import { render, split } from "./render.ts";

export { check } from "./checks.ts";
export { openFile } from "./files.ts";

function chatOf(to: Destination, { rooms }: WebhookSetup): GatewayChat | undefined {
  if (to.type === "direct") return { user: to.account };
  return to.type === "room" ? rooms.get(to.room) : parseRef(to.ref)?.to;
}

export function connect(setup: WebhookSetup): ChatAdapter {
  const { maxLength, perMinute } = setup.settings;
  const call = createGatewayCall(setup.settings);
  let connection: GatewayConnection | undefined;
  return {
    mentionsSingly: false,
    start(listener) {
      connection ??= new GatewayConnection(setup, call, listener);
    },
    async stop() {
      await connection?.stop();
      connection = undefined;
    },
    rateLimit: (to, action) => ({
      key: `webhook:${action}:${JSON.stringify(chatOf(to, setup))}`,
      budgets: [{ count: perMinute, perMs: 60_000 }],
    }),
    split: (text, lead) => split(text, lead, maxLength),
    async send(to, message, attempt) {
      const chat = chatOf(to, setup);
      if (!chat) return { ok: false, kind: "permanent", reason: "Give that room a webhook channel in the config." };
      const result = await send(call, chat, message, attempt.key);
      if (!result.ok && result.retryAfterMs === undefined) connection?.pingNow();
      return result;
    },
    edit: (ref, message) => actOnMessage(call, "message.edit", ref, render(message)),
    react: (ref, reaction) => actOnMessage(call, "message.react", ref, { mark: reaction }),
    pin: (ref) => actOnMessage(call, "message.pin", ref, {}),
  };
}
