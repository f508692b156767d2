import { hash, randomBytes } from "node:crypto";
import { z } from "zod";
import type { RuleContext } from "../../protocols/context/rule-context.ts";
import type { Handle } from "../../protocols/core/team.ts";
import { handleField, type Infer, instantField } from "../../protocols/ledger/schema-fields.ts";
import type { TableSpec } from "../../protocols/ledger/table.ts";
import type { Engine } from "../engine/engine.ts";
import { stored } from "../oauth/records.ts";

const MINUTE = 60_000;

export const LIFETIME_MS = { link: 10 * MINUTE, session: 30 * 24 * 60 * MINUTE } as const;

/** Past this many links, or sessions, an owner's oldest is withdrawn. */
const MOST_HELD = 20;

/** A link is used once, to get a session. */
type Kind = keyof typeof LIFETIME_MS;

/** An owner's link or session. Its id is the digest of a secret that only the holder has. */
const passSchema = z.object({
  id: z.string(),
  kind: z.enum(["link", "session"]),
  owner: handleField,
  expiresAt: instantField,
});
type Pass = Infer<typeof passSchema>;

export const PASSES: TableSpec<Pass> = {
  name: "pass",
  schema: passSchema,
  isOpen: () => true,
  groups: ({ kind, owner }) => [`${kind} ${owner}`],
};

const digestOf = (secret: string): string => hash("sha256", secret);

const stands = ({ team, now }: Pick<RuleContext, "team" | "now">, pass: Pass): boolean =>
  pass.expiresAt > now && team.owners.has(pass.owner);

/** Forgets the passes that have expired, and those of owners who have left the roster. */
export function sweepPasses(ctx: RuleContext): void {
  const passes = ctx.records.table(PASSES);
  for (const pass of [...passes.all()]) if (!stands(ctx, pass)) passes.remove(pass.id);
}

/** Gives the secret of a new pass. It cannot be had again. */
export function issuePass(ctx: RuleContext, kind: Kind, owner: Handle): string {
  sweepPasses(ctx);
  const passes = ctx.records.table(PASSES);
  const newestFirst = passes.list(`${kind} ${owner}`).sort((a, b) => b.expiresAt - a.expiresAt);
  for (const { id } of newestFirst.slice(MOST_HELD - 1)) passes.remove(id);
  // Hex, since chat apps read dashes and underscores at a link's end as punctuation or markup.
  const secret = randomBytes(24).toString("hex");
  passes.put({ id: digestOf(secret), kind, owner, expiresAt: ctx.now + LIFETIME_MS[kind] });
  return secret;
}

/** The owner whose pass this is, while it stands. */
export function holderOf(ctx: RuleContext, kind: Kind, secret: string): Handle | undefined {
  const pass = ctx.records.table(PASSES).getOpen(digestOf(secret));
  return pass?.kind === kind && stands(ctx, pass) ? pass.owner : undefined;
}

/** The owner whose session this is, by the store, so that a standby can tell too. */
export async function sessionHolder(engine: Engine, secret: string): Promise<Handle | undefined> {
  const pass = await stored(engine, PASSES, digestOf(secret));
  return pass?.kind === "session" && stands({ team: engine.config.team, now: engine.now() }, pass)
    ? pass.owner
    : undefined;
}

/** Ends a pass, and gives the owner whose it was if it stood. */
export function surrender(ctx: RuleContext, kind: Kind, secret: string): Handle | undefined {
  const owner = holderOf(ctx, kind, secret);
  if (owner) ctx.records.table(PASSES).remove(digestOf(secret));
  return owner;
}

/** Ends every link and session of one owner's. */
export function surrenderAll({ records }: RuleContext, owner: Handle): void {
  const passes = records.table(PASSES);
  for (const pass of [...passes.all()]) if (pass.owner === owner) passes.remove(pass.id);
}

/** A new sign-in link to the server at `base`. It works once the step that makes it is committed. */
export function issueLink(ctx: RuleContext, base: string, owner: Handle): string {
  // Under the name `token`, the secret is masked in any message that it is pasted into.
  return `${base}/sign-in?token=${issuePass(ctx, "link", owner)}`;
}
