import type { Instant } from "../time/instant.ts";
import { compareIds } from "./id-list.ts";

/** The time at which a record is next due. Once the record gives another time, this is stale and is skipped. */
export interface Deadline {
  readonly at: Instant;
  readonly table: string;
  readonly id: string;
  /** Its table's place in the ledger. That and the id break ties, so that a restart changes no order. */
  readonly rank: number;
}

const before = (a: Deadline, b: Deadline): boolean => (a.at - b.at || a.rank - b.rank || compareIds(a.id, b.id)) < 0;

/** A binary heap of deadlines, soonest first. */
export class DeadlineHeap {
  readonly #heap: Deadline[] = [];

  get size(): number {
    return this.#heap.length;
  }

  peek(): Deadline | undefined {
    return this.#heap[0];
  }

  push(deadline: Deadline): void {
    const heap = this.#heap;
    let i = heap.length;
    while (i > 0) {
      const parent = heap[(i - 1) >> 1] as Deadline;
      if (!before(deadline, parent)) break;
      heap[i] = parent;
      i = (i - 1) >> 1;
    }
    heap[i] = deadline;
  }

  pop(): void {
    const heap = this.#heap;
    const last = heap.pop();
    if (!last || heap.length === 0) return;
    let i = 0;
    for (let next = 1; next < heap.length; next = 2 * i + 1) {
      if (next + 1 < heap.length && before(heap[next + 1] as Deadline, heap[next] as Deadline)) next++;
      const child = heap[next] as Deadline;
      if (!before(child, last)) break;
      heap[i] = child;
      i = next;
    }
    heap[i] = last;
  }

  /** Keeps only the deadlines for which the test returns true. */
  prune(keep: (deadline: Deadline) => boolean): void {
    for (const deadline of this.#heap.splice(0).filter(keep)) this.push(deadline);
  }
}
