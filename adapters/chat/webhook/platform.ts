import { z } from "zod";
import { endpointSecrets, signedEndpoint } from "../../http/settings.ts";
import type { ChatSetup, Platform } from "../port.ts";
import { gatewayId } from "./ref.ts";

const LISTEN = "must be a port, such as 8471, or a host and a port, such as 0.0.0.0:8471";

const listen = z
  .union([z.number(), z.string()], { error: LISTEN })
  .default(8471)
  .transform((typed) => {
    const [, host, port] = /^(?:\[?([\w.:-]*)\]?:)?(\d+)$/.exec(String(typed).trim()) ?? [];
    return { host: host || "127.0.0.1", port: Number(port) };
  })
  .refine(({ port }) => port >= 1 && port <= 65_535, LISTEN)
  .describe("Where the gateway posts to: a port on loopback, or host:port.");

const settings = signedEndpoint.extend({
  listen,
  self: gatewayId.optional().describe("The account that Watchbill posts as, if the gateway echoes its posts."),
  maxLength: z.int().min(200).default(4000).describe("The most characters in one message."),
  perMinute: z.int().positive().default(600).describe("The most messages a minute to one chat."),
  pingSeconds: z.number().min(0.1).max(3600).default(15).describe("How often to ask whether the gateway is up."),
});

const address = z.strictObject({ channel: gatewayId });

export type WebhookSettings = z.output<typeof settings>;
export type WebhookAddress = z.output<typeof address>;
export type WebhookSetup = ChatSetup<WebhookSettings, WebhookAddress>;

export const webhook: Platform<WebhookSettings, WebhookAddress> = {
  name: "webhook",
  title: "Webhook chat",
  settings,
  address,
  account: gatewayId,
  secrets: endpointSecrets,
  load: () => import("./adapter.ts"),
};
