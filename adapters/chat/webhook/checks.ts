import type { Finding } from "../../results.ts";
import { createGatewayCall, ping } from "./client.ts";
import type { WebhookSetup } from "./setup.ts";

/** Only pings: a running server holds the listening port. */
export async function check({ settings }: WebhookSetup): Promise<Finding[]> {
  const answer = await ping(createGatewayCall(settings), false);
  if (answer.ok) return [{ status: "ok", what: "The chat gateway answers a signed ping" }];
  return [{ status: "fail", what: "The chat gateway does not answer a signed ping", cure: answer.reason }];
}
