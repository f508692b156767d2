import { z } from "zod";

/** An id that the gateway chose. Numbers are taken as their digits. */
export const gatewayId = z
  .union([z.string(), z.int().transform(String)], { error: "must be an id: put it in quotes" })
  .refine((id) => /^\P{Cc}{1,256}$/u.test(id), "must be an id of 1 to 256 characters, on one line");

/** A channel, or the direct chat with one user. */
export type GatewayChat = { readonly channel: string } | { readonly user: string };

export interface MessageRef {
  readonly to: GatewayChat;
  readonly id: string;
}

/** Holds the chat, since many services number each chat's messages apart. */
export function formatRef({ to, id }: MessageRef): string {
  return JSON.stringify("channel" in to ? ["channel", to.channel, id] : ["user", to.user, id]);
}

export function parseRef(ref: string | undefined): MessageRef | undefined {
  if (!ref?.startsWith('["')) return undefined;
  const [kind, chat, id] = JSON.parse(ref) as [string, string, string];
  return { to: kind === "channel" ? { channel: chat } : { user: chat }, id };
}
