import { createHmac, randomBytes, timingSafeEqual } from "node:crypto";
import { z } from "zod";
import { commandContext } from "../../protocols/commands/command.ts";
import { executeCommand } from "../../protocols/commands/execute.ts";
import type { RuleContext } from "../../protocols/context/rule-context.ts";
import { idsOfKind } from "../../protocols/core/ids.ts";
import { isRefusal, type Refusal, refuse } from "../../protocols/core/refusal.ts";
import type { Handle } from "../../protocols/core/team.ts";
import { toPlainText } from "../../protocols/core/text.ts";
import { findPage } from "../../protocols/incidents/shown-pages.ts";
import type { Infer } from "../../protocols/ledger/schema-fields.ts";
import type { TableSpec } from "../../protocols/ledger/table.ts";
import type { Page } from "../../protocols/records/paging.ts";
import { DAY } from "../../protocols/time/duration.ts";

const signingKeySchema = z.object({ id: z.string(), key: z.string() });
type SigningKey = Infer<typeof signingKeySchema>;

/** There is one, with the id `acknowledge`. It is in the store so that a link outlives the node that made it. */
export const SIGNING_KEYS: TableSpec<SigningKey> = {
  name: "signing-key",
  schema: signingKeySchema,
  isOpen: () => true,
};

interface AcknowledgeClaim {
  readonly owner: Handle;
  readonly page: Page;
}

const signatureOf = (key: string, claim: string): string => createHmac("sha256", key).update(claim).digest("base64url");

/**
 * A link to the server at `base` that lets its holder acknowledge, as this owner and for a day, just what one page
 * showed. `about` holds that page's id. Call it in a step.
 */
export function createAcknowledgeLink(
  { records, now }: RuleContext,
  base: string,
  owner: Handle,
  about: readonly string[],
): string | undefined {
  const page = idsOfKind(about, "page").at(-1);
  if (page === undefined) return undefined;
  const keys = records.table(SIGNING_KEYS);
  const { key } = keys.getOpen("acknowledge") ?? keys.put({ id: "acknowledge", key: randomBytes(32).toString("hex") });
  const claim = Buffer.from([now + DAY, owner, page].join(" ")).toString("base64url");
  return `${base}/acknowledge?token=${claim}.${signatureOf(key, claim)}`;
}

/** What a token grants, unless it is forged or expired, or its owner has left. */
export function verifyAcknowledgeToken(ctx: RuleContext, token: string): AcknowledgeClaim | undefined {
  const { records, team, now } = ctx;
  const key = records.table(SIGNING_KEYS).getOpen("acknowledge")?.key;
  const [, claim, signature = ""] = /^([\w-]+)\.([\w-]{43})$/.exec(token) ?? [];
  if (!key || !claim || !timingSafeEqual(Buffer.from(signature), Buffer.from(signatureOf(key, claim))))
    return undefined;
  const [expiresAt, owner = "", id = ""] = Buffer.from(claim, "base64url").toString().split(" ");
  const page = findPage(ctx, [id]);
  return page && Number(expiresAt) > now && team.owners.has(owner) ? { owner, page } : undefined;
}

/** Acknowledges what the token's page showed. `missed` says that one of its incidents is still open. */
export function acknowledgeByLink(ctx: RuleContext, token: string): { text: string; missed: boolean } | Refusal {
  const claim = verifyAcknowledgeToken(ctx, token);
  if (!claim) return refuse("forbidden", "That link has expired, or is not ours.");
  const answer = executeCommand(commandContext(ctx, claim.owner), { type: "ack", page: claim.page.id });
  // The command is also refused when somebody else has answered first, and that is no failure.
  const missed = Object.keys(claim.page.revisions).some((id) => ctx.records.incidents.getOpen(id)?.status === "open");
  return { text: isRefusal(answer) ? answer.message : toPlainText(answer.text), missed };
}
