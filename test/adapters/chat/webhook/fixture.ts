import { webhook } from "../../../../adapters/chat/webhook/platform.ts";

export const agent = { handle: "juno", role: "agent", account: "@juno:example.org" };
export const owner = { handle: "mara", role: "owner", account: "447700900123" };

export const setupFor = (settings) => ({
  settings: webhook.settings.parse(settings),
  rooms: new Map([["work", { channel: "work" }]]),
  members: [agent, owner],
});

export const connect = async (settings) => (await webhook.load()).connect(setupFor(settings));
