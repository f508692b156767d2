import { createHmac, randomBytes, timingSafeEqual } from "node:crypto";
import { z } from "zod";
import { commandContext } from "../../protocols/commands/command.ts";
import { executeCommand } from "../../protocols/commands/execute.ts";
import type { RuleContext } from "../../protocols/context/rule-context.ts";
import { idsOfKind } from "../../protocols/core/ids.ts";
import { isRefusal, type Refusal, refuse } from "../../protocols/core/refusal.ts";
import type { Handle } from "../../protocols/core/team.ts";
import { toPlainText } from "../../protocols/core/text.ts";
import { detailsOf, headlineOf } from "../../protocols/incidents/page-text.ts";
import { findPage, revisionOf } from "../../protocols/incidents/shown-pages.ts";
import type { Infer } from "../../protocols/ledger/schema-fields.ts";
import type { TableSpec } from "../../protocols/ledger/table.ts";
import type { Incident } from "../../protocols/records/incident.ts";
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
function verifyAcknowledgeToken(ctx: RuleContext, token: string): AcknowledgeClaim | undefined {
  const { records, team, now } = ctx;
  const key = records.table(SIGNING_KEYS).getOpen("acknowledge")?.key;
  const [, claim, signature = ""] = /^([\w-]+)\.([\w-]{43})$/.exec(token) ?? [];
  if (!key || !claim || !timingSafeEqual(Buffer.from(signature), Buffer.from(signatureOf(key, claim))))
    return undefined;
  const [expiresAt, owner = "", id = ""] = Buffer.from(claim, "base64url").toString().split(" ");
  const page = findPage(ctx, [id]);
  return page && Number(expiresAt) > now && team.owners.has(owner) ? { owner, page } : undefined;
}

/** One incident of a page, as the holder of the page's link may see it. */
export interface LinkedIncident {
  readonly id: string;
  readonly headline: string;
  /** Empty once it has changed, since the link covers only what its page showed. */
  readonly details: readonly string[];
  /** What has happened to it since the page, if anything has. */
  readonly since: string | undefined;
  readonly needsAcknowledging: boolean;
}

function linkedIncident(ctx: RuleContext, incident: Incident, shownRevision: number | undefined): LinkedIncident {
  const { id, resolved, acknowledged, approval } = incident;
  const isAsShown = revisionOf(incident) === shownRevision;
  const since =
    (resolved && "It is resolved.") ??
    (acknowledged && `${acknowledged.by} has acknowledged it.`) ??
    (approval && `Acknowledging is no answer. Use the dashboard, or /approve ${id} or /deny ${id} in chat.`) ??
    (isAsShown ? undefined : "It has changed since this page. Use the newer page, or the dashboard.");
  return {
    id,
    headline: toPlainText(headlineOf(incident)),
    details: isAsShown && !resolved ? detailsOf(ctx, incident) : [],
    since,
    needsAcknowledging: isAsShown && incident.status === "open",
  };
}

/** Whose link it is, and the incidents of its page. Undefined for a bad link. */
export function describeAcknowledgeLink(
  ctx: RuleContext,
  token: string,
): { owner: Handle; incidents: LinkedIncident[] } | undefined {
  const claim = verifyAcknowledgeToken(ctx, token);
  if (!claim) return undefined;
  const { revisions } = claim.page;
  const found = ctx.records.incidents.getAll(Object.keys(revisions));
  const incidents = found.flatMap((each) => (each ? linkedIncident(ctx, each, revisions[each.id]) : []));
  return { owner: claim.owner, incidents };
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
