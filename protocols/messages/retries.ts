import type { RuleContext } from "../context/rule-context.ts";
import { fingerprintOf } from "../core/fingerprint.ts";
import type { IdempotencyRecord } from "../records/message.ts";

/** The same sender, reply reference and text are one entry, for a while. */
export function replyKey(from: string, replyTo: string, text: string): string {
  return `reply ${from} ${replyTo} ${fingerprintOf(text)}`;
}

export function earlierReply({ records, team, now }: RuleContext, key: string): IdempotencyRecord | undefined {
  const record = records.idempotency.get(key);
  return record && now - record.at <= team.rules.retryWithin ? record : undefined;
}
