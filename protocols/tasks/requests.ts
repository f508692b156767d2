import { z } from "zod";
import type { Desk } from "../desk.ts";
import { handleField, type Infer, instantField } from "../ledger/fields.ts";
import type { TableSpec } from "../ledger/table.ts";
import { saysRequest } from "../matching/cues.ts";
import type { Turn } from "../messages/turn.ts";
import type { Handle, Instant } from "../team.ts";
import { HOUR } from "../time/duration.ts";
import { clipped } from "../words.ts";

const MOST_KEPT = 4;
const REMEMBERED_FOR = 3 * HOUR;
/** The id under which requests that name nobody are kept. No handle can be this. */
const ANYONE = "*";

const requestSchema = z.object({
  message: z.string(),
  from: handleField,
  text: z.string(),
  at: instantField,
  /** It reads as a request. Otherwise it only informs. */
  asks: z.boolean(),
});
/** Something said to an agent in plain words. A DONE that fits it better than any task is a side job. */
export type Request = Infer<typeof requestSchema>;

const requestsSchema = z.object({ id: z.string(), latest: z.array(requestSchema) });

export const REQUESTS: TableSpec<Infer<typeof requestsSchema>> = {
  name: "request",
  schema: requestsSchema,
  isOpen: () => true,
};

/** Remembers a message with no statement in it, for each agent that it names. */
export function rememberRequest({ desk, by, message, reading, at }: Turn, named: readonly Handle[]): void {
  const { requests } = desk.records;
  const text = clipped(message.text.replace(/^\W{0,3}\[[^\]]{1,40}\]\W{0,3}:?/, ""), 240);
  const asks = by.role === "owner" || saysRequest(text);
  const agents = named.filter((handle) => desk.team.agents.has(handle));
  const isOpenToAll = asks && message.room !== null && message.thread === undefined;
  const ids = agents.length > 0 && !reading.everyone ? agents : isOpenToAll ? [ANYONE] : [];
  for (const id of ids) {
    const earlier = requests.open(id)?.latest.filter((each) => each.message !== message.id) ?? [];
    requests.put({
      id,
      latest: [...earlier, { message: message.id, from: by.handle, text, at, asks }].slice(-MOST_KEPT),
    });
  }
}

/** What others have lately said to an agent, or to anyone. */
export function requestsTo({ records }: Desk, handle: Handle, now: Instant): Request[] {
  return [handle, ANYONE]
    .flatMap((id) => records.requests.open(id)?.latest ?? [])
    .filter(({ from, at }) => from !== handle && now - at <= REMEMBERED_FOR);
}

/** Forgets a request that has become a task. */
export function forgetRequest({ records }: Desk, handle: Handle, request: Request): void {
  for (const id of [handle, ANYONE]) {
    const latest = records.requests.open(id)?.latest ?? [];
    if (latest.includes(request)) records.requests.put({ id, latest: latest.filter((each) => each !== request) });
  }
}
