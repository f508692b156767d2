import type { Finding } from "../../results.ts";
import { fail, ok } from "../../results.ts";
import { createGatewayCall, ping } from "./client.ts";
import type { WebhookSetup } from "./platform.ts";

/** Only pings: a running server holds the listening port. */
export async function check({ settings }: WebhookSetup): Promise<Finding[]> {
  const answer = await ping(createGatewayCall(settings), false);
  if (answer.ok) return [ok("The chat gateway answers a signed ping")];
  return [fail("The chat gateway does not answer a signed ping", answer.reason)];
}
