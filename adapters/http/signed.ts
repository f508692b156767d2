import { Webhook } from "standardwebhooks";
import { type HttpCall, type HttpResult, sendHttp } from "./post.ts";
import type { SignedEndpoint } from "./settings.ts";

/** A secret is read as the receiver's library will read it: as base64, with or without `whsec_`. Else it is a passphrase. */
export function signerOf(secret: string): Webhook {
  try {
    return new Webhook(secret);
  } catch {
    return new Webhook(Buffer.from(secret), { format: "raw" });
  }
}

/** Posts one Standard Webhooks event. `id` must be the same on every try. */
export type SignedPost = (
  id: string,
  type: string,
  data: object,
  options?: Pick<HttpCall, "readAnswer" | "signal">,
) => Promise<HttpResult>;

/** One event as the body and the headers of a request, signed now. */
export function signEvent(signer: Webhook, id: string, type: string, data: object): Pick<HttpCall, "body" | "headers"> {
  const now = new Date();
  const body = JSON.stringify({ type, timestamp: now.toISOString(), data });
  const headers = {
    "webhook-id": id,
    "webhook-timestamp": String(Math.floor(now.getTime() / 1000)),
    "webhook-signature": signer.sign(id, now, body),
  };
  return { body, headers };
}

export function signedPostTo({ url, secret }: SignedEndpoint, service: string): SignedPost {
  const signer = signerOf(secret);
  return (id, type, data, options) => sendHttp({ service, url, ...signEvent(signer, id, type, data), ...options });
}
