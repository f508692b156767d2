import { mergeKey } from "../../protocols/delivery/ordering.ts";
import type { Delivery, PostParcel } from "./delivery.ts";
import { isMailbox } from "./mailboxes.ts";
import { dropIfNeedless, trimmed } from "./relevance.ts";
import { predecessorOf } from "./task-order.ts";
import type { Tray } from "./tray.ts";
import { partsOf } from "./wording.ts";

type Post = Delivery<PostParcel>;

/** Few messages hold more lines than this, and it bounds the work of finding how many fit. */
const MOST_PIECES = 50;

/** Posts merge where this is the same. */
function sortOf(post: Post): string | undefined {
  // A restored post may have gone out under its key, and whatever joined it would be taken for that repeat.
  if (post.maybeSentSince !== undefined) return undefined;
  if (post.parts || post.buttons?.length || post.target.type !== "room") return undefined;
  return mergeKey(post, post.hail !== undefined || post.replyTo !== undefined);
}

const union = (lists: readonly (readonly string[])[]): string[] => [...new Set(lists.flat())];

/** Takes into `head` the posts right behind it, as far as they are of its sort and fit one message. */
export function merged(tray: Tray, head: Post, behind: Iterable<Delivery>): Post {
  const sort = sortOf(head);
  if (sort === undefined || (sort === "relay" && isMailbox(tray, head.platform))) return head;
  const run = [head];
  for (const next of behind) {
    if (run.length === MOST_PIECES || next.type !== "post" || sortOf(next) !== sort) break;
    if (predecessorOf(tray.deliveries, next, run)) break;
    if (!dropIfNeedless(tray, next)) run.push(trimmed(tray, next));
  }

  const piecesOf = (count: number): Post["pieces"] => run.slice(0, count).flatMap((post) => post.pieces);
  let fits = 1;
  for (let most = run.length, count = most; fits < most; count = Math.ceil((fits + most) / 2)) {
    if (partsOf(tray, head.platform, piecesOf(count)).length === 1) fits = count;
    else most = count - 1;
  }
  if (fits === 1) return head;

  const taken = run.slice(0, fits);
  for (const post of taken.slice(1)) tray.deliveries.remove(post.id);
  return {
    ...head,
    pieces: piecesOf(fits),
    to: union(taken.map((post) => post.to)),
    about: union(taken.map((post) => post.about)),
    lines: head.lines && taken.flatMap((post) => post.lines ?? []),
  };
}
