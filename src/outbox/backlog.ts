import { goesFirst, summarizeBacklog } from "../../protocols/delivery/backlog.ts";
import { RANK } from "../../protocols/delivery/ordering.ts";
import { type Delivery, deliveryGroups, isUnsent, type PostPayload } from "./delivery.ts";
import { placeName } from "./senders.ts";
import { isTodoList } from "./todo-lists.ts";
import type { OutboxTransaction } from "./transaction.ts";

type Post = Delivery<PostPayload>;

/** Replaces what is stale in the backlog of a post's room with one line. Gives the posts that should go first. */
export function reviewBacklog(tx: OutboxTransaction, next: Post): Delivery[] {
  const { ctx, deliveries } = tx;
  const { platform, target } = next;
  const place = placeName(next);
  const posts = (["urgent", "usual", "failed"] as const)
    .flatMap((tier) => deliveries.list(deliveryGroups.bucket(tier, place)))
    .filter((each): each is Post => each.type === "post" && (each.failedAt === undefined || each.stranded === true))
    .sort((a, b) => (a.writtenAt ?? a.queuedAt) - (b.writtenAt ?? b.queuedAt));
  const backlog = posts.map((post) => ({
    ...post,
    relays: post.pieces.flatMap(({ relay }) => relay?.message ?? []),
    started: !isUnsent(post),
  }));
  const earlier = posts.find((post) => post.summary && isUnsent(post));
  const review = summarizeBacklog(ctx, platform, backlog, earlier?.summary);
  if (review) {
    const { stale, summary, text } = review;
    for (const { id } of earlier ? [earlier, ...stale] : stale) deliveries.remove(id);
    const label = { kind: "notice", to: [], about: [], rank: RANK.usual } as const;
    // A to-do list gets only messages for an agent.
    if (!isTodoList(tx, platform)) tx.add({ ...label, type: "post", platform, target, pieces: [{ text }], summary });
  }
  return posts.filter((post) => post.failedAt === undefined && post.rank === RANK.usual && goesFirst(ctx, post));
}
