import { createHmac, randomBytes, timingSafeEqual } from "node:crypto";
import { z } from "zod";
import type { Desk } from "../../protocols/desk.ts";
import { isPageId, type Page, pageAmong } from "../../protocols/incidents/shown.ts";
import type { Infer } from "../../protocols/ledger/fields.ts";
import type { TableSpec } from "../../protocols/ledger/table.ts";
import type { Handle } from "../../protocols/team.ts";
import { DAY } from "../../protocols/time/duration.ts";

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
  readonly page: Page;
}

const signatureOf = (key: string, claim: string): string => createHmac("sha256", key).update(claim).digest("base64url");

/**
 * A link to the server at `base` that lets its holder acknowledge, as this owner and for a day, just what one page
 * showed. `about` holds that page's id. Call it in a step.
 */
export function acknowledgeLink(
  { records, now }: Desk,
  base: string,
  owner: Handle,
  about: readonly string[],
): string | undefined {
  const page = about.findLast(isPageId);
  if (page === undefined) return undefined;
  const keys = records.table(SIGNING_KEYS);
  const { key } = keys.open("acknowledge") ?? keys.put({ id: "acknowledge", key: randomBytes(32).toString("hex") });
  const claim = Buffer.from([now + DAY, owner, page].join(" ")).toString("base64url");
  return `${base}/acknowledge?token=${claim}.${signatureOf(key, claim)}`;
}

/** What a token grants, unless it is forged or expired, or its owner has left. */
export function readGrant(desk: Desk, token: string): Grant | undefined {
  const { records, team, now } = desk;
  const key = records.table(SIGNING_KEYS).open("acknowledge")?.key;
  const [, claim, signature = ""] = /^([\w-]+)\.([\w-]{43})$/.exec(token) ?? [];
  if (!key || !claim || !timingSafeEqual(Buffer.from(signature), Buffer.from(signatureOf(key, claim))))
    return undefined;
  const [expiresAt, owner = "", id = ""] = Buffer.from(claim, "base64url").toString().split(" ");
  const page = pageAmong(desk, [id]);
  return page && Number(expiresAt) > now && team.owners.has(owner) ? { owner, page } : undefined;
}
