/** Orders ids that differ only in a final number, such as T9 and T10, by that number. */
export function compareIds(a: string, b: string): number {
  return a.length - b.length || (a < b ? -1 : a > b ? 1 : 0);
}

/** The first position whose id is not before `id`, or else `length`. */
function positionOf(id: string, length: number, idAt: (position: number) => string | undefined): number {
  let low = 0;
  let high = length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (compareIds(idAt(middle) as string, id) < 0) low = middle + 1;
    else high = middle;
  }
  return low;
}

const positionIn = (ids: readonly string[], id: string): number => positionOf(id, ids.length, (at) => ids[at]);

export function positionAfter(ids: readonly string[], id: string): number {
  const at = positionIn(ids, id);
  return ids[at] === id ? at + 1 : at;
}

const LONGEST_BLOCK = 512;

/** Distinct ids in order. They are held in blocks, so that a change moves few of them however many there are. */
export class IdList {
  /** Only a sole block can be empty. */
  readonly #blocks: string[][] = [[]];
  #size = 0;

  get size(): number {
    return this.#size;
  }

  add(id: string): void {
    const at = this.#blockFor(id);
    const block = this.#blocks[at] as string[];
    const position = compareIds(block.at(-1) ?? "", id) < 0 ? block.length : positionIn(block, id);
    if (position === block.length) block.push(id);
    else if (block[position] === id) return;
    else block.splice(position, 0, id);
    this.#size++;
    if (block.length > LONGEST_BLOCK) this.#blocks.splice(at + 1, 0, block.splice(LONGEST_BLOCK / 2));
  }

  remove(id: string): void {
    const at = this.#blockFor(id);
    const block = this.#blocks[at] as string[];
    const position = positionIn(block, id);
    if (block[position] !== id) return;
    block.splice(position, 1);
    this.#size--;
    if (block.length === 0 && this.#size > 0) this.#blocks.splice(at, 1);
  }

  /** How many ids are `id` or come before it. */
  countUpTo(id: string): number {
    const at = this.#blockFor(id);
    const before = this.#blocks.slice(0, at).reduce((sum, block) => sum + block.length, 0);
    return before + positionAfter(this.#blocks[at] as string[], id);
  }

  /** At most `limit` ids, leaving out the first `skip`. */
  slice(skip: number, limit: number): string[] {
    const ids: string[] = [];
    let start = skip;
    for (const block of this.#blocks) {
      if (ids.length >= limit) break;
      for (; start < block.length && ids.length < limit; start++) ids.push(block[start] as string);
      start -= block.length;
    }
    return ids;
  }

  /** The position of the block in which the id is, or belongs. */
  #blockFor(id: string): number {
    const blocks = this.#blocks;
    return positionOf(id, blocks.length - 1, (at) => blocks[at]?.at(-1));
  }
}
