import { randomUUID } from "node:crypto";
import { z } from "zod";
import type { SignedPost } from "../../http/signed.ts";
import type { CallResult } from "../../results.ts";
import type { Outgoing, PostResult } from "../port.ts";
import { formatRef, type GatewayChat, gatewayId, parseRef } from "./ref.ts";
import { render } from "./render.ts";

const receipt = z.object({ id: gatewayId });

/** The gateway's id for a post, if its answer gives one. */
function idIn(answer = ""): string | undefined {
  try {
    return receipt.parse(JSON.parse(answer)).id;
  } catch {
    return undefined;
  }
}

export async function send(call: SignedPost, to: GatewayChat, message: Outgoing, key: string): Promise<PostResult> {
  const original = parseRef(message.replyTo);
  // In another chat the same id may name another message.
  const replyTo = original && formatRef({ to, id: original.id }) === message.replyTo ? original.id : undefined;
  const result = await call(key, "message.send", { to, replyTo, ...render(message) }, { readAnswer: true });
  return result.ok ? { ok: true, ref: formatRef({ to, id: idIn(result.answer) ?? key }) } : result;
}

/** Edits, pins or reacts. Each does the same when repeated, so its webhook id need not be stable. */
export async function actOnMessage(call: SignedPost, type: string, ref: string, data: object): Promise<CallResult> {
  const target = parseRef(ref);
  if (!target) return { ok: false, kind: "gone", reason: "That is not a message of the chat gateway." };
  const result = await call(randomUUID(), type, { ...target, ...data });
  if (result.status !== 404) return result;
  return { ok: false, kind: "gone", reason: "The chat gateway no longer has that message." };
}
