/** No shorter term is taken as the start of a word. */
export const SHORTEST_PREFIX = 3;

const startOf = (term: string): string => term.slice(0, SHORTEST_PREFIX);

/** Values by term, grouped by the terms' first letters, so that those with one prefix are found without a look at all. */
export class TermMap<Value> {
  readonly #groups = new Map<string, Map<string, Value>>();

  get(term: string): Value | undefined {
    return this.#groups.get(startOf(term))?.get(term);
  }

  set(term: string, value: Value): void {
    const group = this.#groups.get(startOf(term)) ?? new Map();
    this.#groups.set(startOf(term), group.set(term, value));
  }

  delete(term: string): void {
    const group = this.#groups.get(startOf(term));
    if (group?.delete(term) && group.size === 0) this.#groups.delete(startOf(term));
  }

  /** `prefix` has at least `SHORTEST_PREFIX` letters. */
  *withPrefix(prefix: string): Iterable<Value> {
    for (const [term, value] of this.#groups.get(startOf(prefix)) ?? []) if (term.startsWith(prefix)) yield value;
  }
}
