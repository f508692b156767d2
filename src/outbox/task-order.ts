import { correctLateMessage, mustFollow, orderedTasks } from "../../protocols/delivery/ordering.ts";
import { compareIds } from "../../protocols/ledger/id-list.ts";
import type { Table } from "../../protocols/ledger/table.ts";
import { type Delivery, deliveryGroups, type PostPayload } from "./delivery.ts";
import { placeName } from "./senders.ts";
import type { OutboxTransaction } from "./transaction.ts";

/** An earlier delivery about the same task that must go first, leaving aside those that go `together` with this one. */
export function predecessorOf(
  deliveries: Table<Delivery>,
  delivery: Delivery,
  together: readonly Delivery[] = [],
): Delivery | undefined {
  if (delivery.type !== "post") return undefined;
  for (const task of orderedTasks(delivery)) {
    const group = deliveryGroups.task(delivery.platform, task);
    const before = deliveries.count(group) - deliveries.countAfter(group, delivery.id) - 1;
    const blocks = (other: Delivery): boolean =>
      other.failedAt === undefined &&
      !together.some(({ id }) => id === other.id) &&
      mustFollow(delivery, other, placeName(other) === placeName(delivery));
    const earlier = deliveries.list(group, Math.max(0, before)).findLast(blocks);
    if (earlier) return earlier;
  }
  return undefined;
}

/** Call once a post is delivered. If it lost its place in the queue, what it says may be out of date. */
export function correctIfLate(tx: OutboxTransaction, post: Delivery<PostPayload>): void {
  if (post.writtenAt === undefined) return;
  const isStillToCome = (other: Delivery): boolean =>
    compareIds(other.id, post.id) > 0 && other.failedAt === undefined && mustFollow(other, post, false);
  const tasks = orderedTasks(post).filter(
    (task) => !tx.deliveries.list(deliveryGroups.task(post.platform, task)).some(isStillToCome),
  );
  correctLateMessage(tx.ctx, post, tasks, post.writtenAt);
}
