import { randomUUID } from "node:crypto";
import type { HttpResult } from "../../http/post.ts";
import { type SignedPost, signedPostTo } from "../../http/signed.ts";
import type { WebhookSettings } from "./platform.ts";

export function createGatewayCall(settings: WebhookSettings): SignedPost {
  return signedPostTo(settings, "The chat gateway");
}

/** Asks whether the gateway is there. With `catchUp`, it says yes only once it has delivered all that it held. */
export function ping(call: SignedPost, catchUp: boolean, signal?: AbortSignal): Promise<HttpResult> {
  return call(randomUUID(), "ping", { catchUp }, { signal });
}
