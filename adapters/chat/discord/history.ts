import { Routes } from "discord-api-types/v10";
import { compareIds } from "../../../protocols/ledger/id-list.ts";
import { isTransient } from "../../results.ts";
import type { ApiRead, ApiResult, Query } from "./client.ts";
import { type DiscordMessage, sentAt } from "./inbound.ts";
import { idBefore } from "./ref.ts";

export const PAGE = 100;

export const byId = (a: DiscordMessage, b: DiscordMessage): number => compareIds(a.id, b.id);

/** Where the unread part of a channel starts: past the id `after` or, without one, at the time `since`. */
export interface Start {
  readonly after?: string | undefined;
  readonly since: number;
}

export function isUnread(message: DiscordMessage, { after, since }: Start): boolean {
  return after ? compareIds(message.id, after) > 0 : sentAt(message) >= since;
}

/** One page of a channel's history, oldest first. */
export async function readPage(read: ApiRead, channel: string, query: Query): Promise<ApiResult<DiscordMessage[]>> {
  const answer = await read<DiscordMessage[]>(Routes.channelMessages(channel), { limit: String(PAGE), ...query });
  if (!answer.ok) return answer;
  if (!Array.isArray(answer.body)) return { ok: false, kind: "permanent", reason: "Discord gave no history" };
  return { ok: true, body: answer.body.map((message) => ({ ...message, channel_id: channel })).sort(byId) };
}

/** A channel's unread messages, and the read ones just before them, which may have been edited, oldest first. */
export async function readHistory(read: ApiRead, channel: string, start: Start): Promise<ApiResult<DiscordMessage[]>> {
  const page = (query: Query): Promise<ApiResult<DiscordMessage[]>> => readPage(read, channel, query);
  const latest = await page({});
  if (!latest.ok) return latest;
  // Only a short page that is not empty is sure to be the whole history. Otherwise, read on from the cursor.
  if (latest.body.length < PAGE && (latest.body.length > 0 || !start.after)) return latest;
  const found = new Map(latest.body.map((message) => [message.id, message]));
  if (start.after && found.size > 0 && latest.body.every((each) => isUnread(each, start))) {
    const earlier = await page({ before: String(BigInt(start.after) + 1n) });
    if (!earlier.ok && isTransient(earlier)) return earlier;
    for (const message of earlier.ok ? earlier.body : []) found.set(message.id, message);
  }
  let after = start.after ?? latest.body.findLast((each) => !isUnread(each, start))?.id ?? idBefore(start.since);
  for (;;) {
    const next = await page({ after });
    if (!next.ok) return next;
    for (const message of next.body) found.set(message.id, message);
    const newest = next.body.at(-1)?.id ?? after;
    if (next.body.length < PAGE || compareIds(newest, after) <= 0) break;
    after = newest;
  }
  return { ok: true, body: [...found.values()].sort(byId) };
}
