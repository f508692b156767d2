import { createCipheriv, createDecipheriv, hash, randomBytes } from "node:crypto";
import { z } from "zod";
import type { RuleContext } from "../../protocols/context/rule-context.ts";
import { isRefusal } from "../../protocols/core/refusal.ts";
import { type Infer, instantField } from "../../protocols/ledger/schema-fields.ts";
import type { TableSpec } from "../../protocols/ledger/table.ts";
import { HOUR } from "../../protocols/time/duration.ts";
import type { InputSize, KeysToFetch } from "../engine/batcher.ts";
import type { Engine } from "../engine/engine.ts";

/** The stored result of one decision of a forwarded call. */
const forwardedResultSchema = z.object({
  id: z.string(),
  at: instantField,
  /** The result may hold a secret, such as a sign-in link, so it is encrypted under the call's key, which is never stored. */
  sealed: z.string(),
});
type ForwardedResult = Infer<typeof forwardedResultSchema>;

export const FORWARDED_RESULTS: TableSpec<ForwardedResult> = {
  name: "answer",
  schema: forwardedResultSchema,
  isOpen: () => false,
  closedAt: (answer) => answer.at,
  keepFor: HOUR,
};

const CIPHER = "aes-256-ctr";
const IV_BYTES = 16;

const secretOf = (name: string): Buffer => hash("sha256", `seal ${name}`, "buffer");

function encrypt(name: string, result: unknown): string {
  const iv = randomBytes(IV_BYTES);
  const body = createCipheriv(CIPHER, secretOf(name), iv).update(JSON.stringify({ result }));
  return Buffer.concat([iv, body]).toString("base64");
}

function decrypt<T>(name: string, sealed: string): T {
  const bytes = Buffer.from(sealed, "base64");
  const decipher = createDecipheriv(CIPHER, secretOf(name), bytes.subarray(0, IV_BYTES));
  return JSON.parse(decipher.update(bytes.subarray(IV_BYTES)).toString()).result;
}

/**
 * The engine as one call sees it. Each decision is committed with its result, which must be plain data, so that the same
 * call under the same `key`, on any later leader, gets that result and decides nothing again.
 */
export function withIdempotencyKey(engine: Engine, key: string): Engine {
  let decisions = 0;
  function decide<T>(work: (ctx: RuleContext) => T, keysToFetch?: KeysToFetch, size?: InputSize): Promise<T> {
    const name = `${key} ${++decisions}`;
    const id = hash("sha256", name, "base64url");
    const once = (ctx: RuleContext): T => {
      const answers = ctx.records.table(FORWARDED_RESULTS);
      const earlier = answers.get(id);
      if (earlier) return decrypt(name, earlier.sealed);
      const result = work(ctx);
      if (!isRefusal(result)) answers.put({ id, at: ctx.now, sealed: encrypt(name, result) });
      return result;
    };
    return engine.decide(
      once,
      (records) => [...records.table(FORWARDED_RESULTS).missingKeys([id]), ...(keysToFetch?.(records) ?? [])],
      size,
    );
  }
  return new Proxy(engine, {
    get(target, name) {
      const member = name === "decide" ? decide : Reflect.get(target, name);
      return typeof member === "function" ? member.bind(target) : member;
    },
  });
}
