import { timeOf } from "../context/formatting.ts";
import type { RuleContext } from "../context/rule-context.ts";
import { type Refusal, refuse } from "../core/refusal.ts";
import { type Handle, REFEREE } from "../core/team.ts";
import type { Note } from "../records/note.ts";
import { isReservedPath } from "./path.ts";

export const refuseMissingNote = (path: string): Refusal =>
  refuse("not-found", `There is no note ${path}. List its folder, or search for it.`);

/** Describes an item's state, as the start of a refusal. */
export function describeItem(ctx: RuleContext, { id, item }: Note): string {
  if (!item) return `${id} is not a queue item`;
  if (item.until !== undefined) return `${id} is claimed by ${item.holder} until ${timeOf(ctx, item.until)}`;
  return item.state === "done"
    ? `${id} was finished by ${item.holder}`
    : `${id} is ${item.state === "draft" ? "a draft" : "ready and unclaimed"}`;
}

/** Why `by` may not change the note at `path`, if it may not. A human owner always may. */
export function refuseChange(ctx: RuleContext, by: Handle, path: string, note: Note | undefined): Refusal | undefined {
  if (ctx.team.owners.has(by)) return undefined;
  if (isReservedPath(path))
    return refuse("forbidden", `The folder ${REFEREE}/ is the referee's own record. Write in another folder.`);
  const owner = note?.owner;
  if (owner && owner !== by)
    return refuse("forbidden", `Only ${owner} can change ${path}. Propose your amendment to @${owner} by message.`);
  if (note?.item?.state === "claimed" && note.item.holder !== by)
    return refuse("conflict", `${describeItem(ctx, note)}. Wait, or ask its holder by message.`);
  return undefined;
}
