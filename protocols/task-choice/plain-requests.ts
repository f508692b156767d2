import { truncate } from "../context/formatting.ts";
import type { MessageContext } from "../context/message-context.ts";
import type { RuleContext } from "../context/rule-context.ts";
import type { Handle } from "../core/team.ts";
import { saysRequest } from "../matching/status-phrases.ts";
import type { PlainRequest } from "../records/plain-request.ts";
import { HOUR } from "../time/duration.ts";
import type { Instant } from "../time/instant.ts";

const MOST_KEPT = 4;
const REMEMBERED_FOR = 3 * HOUR;
/** The id under which requests that name nobody are kept. No handle can be this. */
const ANYONE = "*";

/** Remembers a message with no statement in it, for each agent that it names. */
export function rememberRequest(incoming: MessageContext, named: readonly Handle[]): void {
  const { ctx, by, message, parsed, at } = incoming;
  const { requests } = ctx.records;
  const text = truncate(incoming.text, 240);
  const asks = by.role === "owner" || saysRequest(text);
  const agents = named.filter((handle) => ctx.team.agents.has(handle));
  const isOpenToAll = asks && message.room !== null && message.thread === undefined;
  const ids = agents.length > 0 && !parsed.everyone ? agents : isOpenToAll ? [ANYONE] : [];
  for (const id of ids) {
    const earlier = requests.getOpen(id)?.latest.filter((each) => each.message !== message.id) ?? [];
    const latest = [...earlier, { message: message.id, from: by.handle, text, at, asks }];
    requests.put({ id, latest: latest.slice(-MOST_KEPT) });
  }
}

/** What others have lately said to an agent, or to anyone. */
export function requestsTo({ records }: RuleContext, handle: Handle, now: Instant): PlainRequest[] {
  return [handle, ANYONE]
    .flatMap((id) => records.requests.getOpen(id)?.latest ?? [])
    .filter(({ from, at }) => from !== handle && now - at <= REMEMBERED_FOR);
}

/** Forgets a request that has become a task. */
export function forgetRequest({ records }: RuleContext, handle: Handle, request: PlainRequest): void {
  for (const id of [handle, ANYONE]) {
    const latest = records.requests.getOpen(id)?.latest ?? [];
    if (latest.includes(request)) records.requests.put({ id, latest: latest.filter((each) => each !== request) });
  }
}
