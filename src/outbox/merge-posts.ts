import { MAX_MESSAGE_BYTES } from "../../protocols/core/rule-defaults.ts";
import { toPlainText } from "../../protocols/core/text.ts";
import { mergeKey } from "../../protocols/delivery/ordering.ts";
import type { Delivery, PostPayload } from "./delivery.ts";
import { dropIfStale, trimStaleLines } from "./drop-stale.ts";
import { splitPieces } from "./post-text.ts";
import { predecessorOf } from "./task-order.ts";
import { isTodoList } from "./todo-lists.ts";
import type { OutboxTransaction } from "./transaction.ts";

type Post = Delivery<PostPayload>;

/** Few messages hold more lines than this, and it bounds the work of finding how many fit. */
const MOST_PIECES = 50;

/** Posts merge where this is the same. */
function mergeKeyOf(post: Post): string | undefined {
  // A restored post may have gone out under its key, and whatever joined it would be taken for that repeat.
  if (post.maybeSentSince !== undefined) return undefined;
  if (post.parts || post.buttons?.length || post.target.type !== "room") return undefined;
  return mergeKey(post, post.hail !== undefined || post.replyTo !== undefined);
}

const union = (lists: readonly (readonly string[])[]): string[] => [...new Set(lists.flat())];

const lengthOf = (post: Post): number => post.pieces.reduce((sum, { text }) => sum + toPlainText(text).length, 0);

/** The first posts of `behind` that have this key, up to what no message could hold. */
function candidatesOf(head: Post, key: string, behind: Iterable<Delivery>): Post[] {
  const posts: Post[] = [];
  let length = lengthOf(head);
  for (const next of behind) {
    if (posts.length === MOST_PIECES - 1 || next.type !== "post" || mergeKeyOf(next) !== key) break;
    length += lengthOf(next);
    if (length > MAX_MESSAGE_BYTES) break;
    posts.push(next);
  }
  return posts;
}

/** Takes into `head` the posts right behind it, as far as they are of its sort and fit one message. */
export function mergePosts(tx: OutboxTransaction, head: Post, behind: Iterable<Delivery>): Post {
  const key = mergeKeyOf(head);
  if (key === undefined || (key === "relay" && isTodoList(tx, head.platform))) return head;
  const candidates = candidatesOf(head, key, behind);
  // One fetch for all. A fetch for each would undo and repeat the step each time.
  tx.ctx.records.tasks.getAll(candidates.flatMap(({ handoffAt, about }) => (handoffAt === undefined ? [] : about)));
  const run = [head];
  for (const next of candidates) {
    if (predecessorOf(tx.deliveries, next, run)) break;
    if (!dropIfStale(tx, next)) run.push(trimStaleLines(tx, next));
  }

  const piecesOf = (count: number): Post["pieces"] => run.slice(0, count).flatMap((post) => post.pieces);
  let fits = 1;
  for (let most = run.length, count = most; fits < most; count = Math.ceil((fits + most) / 2)) {
    if (splitPieces(tx, head.platform, piecesOf(count)).length === 1) fits = count;
    else most = count - 1;
  }
  if (fits === 1) return head;

  const taken = run.slice(0, fits);
  for (const post of taken.slice(1)) tx.deliveries.remove(post.id);
  return {
    ...head,
    pieces: piecesOf(fits),
    to: union(taken.map((post) => post.to)),
    about: union(taken.map((post) => post.about)),
    handoffAt: taken.every((post) => post.handoffAt !== undefined) ? head.handoffAt : undefined,
    lines: head.lines && taken.flatMap((post) => post.lines ?? []),
  };
}
