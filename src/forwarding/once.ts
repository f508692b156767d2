import { createCipheriv, createDecipheriv, hash, randomBytes } from "node:crypto";
import { z } from "zod";
import type { Desk } from "../../protocols/desk.ts";
import { type Infer, instantField } from "../../protocols/ledger/fields.ts";
import type { TableSpec } from "../../protocols/ledger/table.ts";
import { isRefusal } from "../../protocols/refusal.ts";
import type { Wants } from "../engine/batcher.ts";
import type { Engine } from "../engine/engine.ts";

/** What one decision of a forwarded call came to. */
const answerSchema = z.object({
  id: z.string(),
  at: instantField,
  /** The result may hold a secret, such as a sign-in link, so it is encrypted under the call's key, which is never stored. */
  sealed: z.string(),
});
type Answer = Infer<typeof answerSchema>;

export const ANSWERS: TableSpec<Answer> = {
  name: "answer",
  schema: answerSchema,
  isOpen: () => false,
  closedAt: (answer) => answer.at,
};

const CIPHER = "aes-256-ctr";
const IV_BYTES = 16;

const secretOf = (name: string): Buffer => hash("sha256", `seal ${name}`, "buffer");

function seal(name: string, result: unknown): string {
  const iv = randomBytes(IV_BYTES);
  const body = createCipheriv(CIPHER, secretOf(name), iv).update(JSON.stringify({ result }));
  return Buffer.concat([iv, body]).toString("base64");
}

function unseal<T>(name: string, sealed: string): T {
  const bytes = Buffer.from(sealed, "base64");
  const decipher = createDecipheriv(CIPHER, secretOf(name), bytes.subarray(0, IV_BYTES));
  return JSON.parse(decipher.update(bytes.subarray(IV_BYTES)).toString()).result;
}

/**
 * The engine as one call sees it. Each decision is committed with its result, which must be plain data, so that the same
 * call under the same `key`, on any later leader, gets that result and decides nothing again.
 */
export function decidingOnce(engine: Engine, key: string): Engine {
  let decisions = 0;
  function decide<T>(work: (desk: Desk) => T, wants?: Wants): Promise<T> {
    const name = `${key} ${++decisions}`;
    const id = hash("sha256", name, "base64url");
    const once = (desk: Desk): T => {
      const answers = desk.records.table(ANSWERS);
      const earlier = answers.get(id);
      if (earlier) return unseal(name, earlier.sealed);
      const result = work(desk);
      if (!isRefusal(result)) answers.put({ id, at: desk.now, sealed: seal(name, result) });
      return result;
    };
    return engine.decide(once, (records) => [...records.table(ANSWERS).unfetched([id]), ...(wants?.(records) ?? [])]);
  }
  return new Proxy(engine, {
    get(target, name) {
      const member = name === "decide" ? decide : Reflect.get(target, name);
      return typeof member === "function" ? member.bind(target) : member;
    },
  });
}
