import { createHmac, randomBytes, timingSafeEqual } from "node:crypto";
import { z } from "zod";
import type { Desk } from "../../protocols/desk.ts";
import type { Infer } from "../../protocols/ledger/fields.ts";
import type { TableSpec } from "../../protocols/ledger/table.ts";
import type { Handle } from "../../protocols/team.ts";
import { DAY } from "../../protocols/time/duration.ts";

/** A longer link would not fit in a push notification beside its text. */
const MOST_INCIDENTS = 80;

const signingKeySchema = z.object({ id: z.string(), key: z.string() });
type SigningKey = Infer<typeof signingKeySchema>;

/** There is one, with the id `acknowledge`. It is in the store so that a link outlives the node that made it. */
export const SIGNING_KEYS: TableSpec<SigningKey> = {
  name: "signing-key",
  schema: signingKeySchema,
  isOpen: () => true,
};

interface Grant {
  readonly owner: Handle;
  readonly incidents: readonly string[];
}

const signatureOf = (key: string, claim: string): string => createHmac("sha256", key).update(claim).digest("base64url");

/** A link to the server at `base` that lets its holder acknowledge just these incidents as this owner, for a day. Call it in a step. */
export function acknowledgeLink({ records, now }: Desk, base: string, { owner, incidents }: Grant): string | undefined {
  if (incidents.length === 0 || incidents.length > MOST_INCIDENTS) return undefined;
  const keys = records.table(SIGNING_KEYS);
  const { key } = keys.open("acknowledge") ?? keys.put({ id: "acknowledge", key: randomBytes(32).toString("hex") });
  const claim = Buffer.from([now + DAY, owner, ...incidents].join(" ")).toString("base64url");
  return `${base}/acknowledge?token=${claim}.${signatureOf(key, claim)}`;
}

/** What a token grants, unless it is forged or expired, or its owner has left. */
export function readGrant({ records, team, now }: Desk, token: string): Grant | undefined {
  const key = records.table(SIGNING_KEYS).open("acknowledge")?.key;
  const [, claim, signature = ""] = /^([\w-]+)\.([\w-]{43})$/.exec(token) ?? [];
  if (!key || !claim || !timingSafeEqual(Buffer.from(signature), Buffer.from(signatureOf(key, claim))))
    return undefined;
  const [expiresAt, owner = "", ...incidents] = Buffer.from(claim, "base64url").toString().split(" ");
  return Number(expiresAt) > now && team.owners.has(owner) ? { owner, incidents } : undefined;
}
