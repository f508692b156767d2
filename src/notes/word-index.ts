import { setImmediate as nextTurn } from "node:timers/promises";
import MiniSearch from "minisearch";
import { termsOf } from "./search-terms.ts";

/** A note's terms, parted by spaces. */
interface IndexedNote {
  readonly id: string;
  readonly path: string;
  readonly text: string;
}

/** How much a word counts in each field, in the order of `fields`. */
const WEIGHTS = [3, 1];
/** BM25's constants: how soon repeats stop counting, and how much length counts against a note. */
const K = 1.2;
const B = 0.7;
/** Further repeats would hardly raise a score. */
const MOST_REPEATS = 12;
const MOST_COMPLETIONS = 50;
const SHORTEST_PREFIX = 3;
const WORK_FOR_MS = 4;
/** A stretch of text that is quick to read, ending at a space where there is one near. */
const STRETCH = /.{1,16384}\S{0,256}/gs;

/** The words of every note, kept by MiniSearch. */
export class WordIndex extends MiniSearch<IndexedNote> {
  #restedAt = performance.now();

  constructor() {
    super({ fields: ["path", "text"], tokenize: (terms) => terms.split(" "), processTerm: (term) => term });
  }

  /** Takes a note's new text, or forgets the note. It lets other work run every few milliseconds. */
  async update(path: string, text: string | undefined): Promise<void> {
    const counts = new Map<string, number>();
    const terms: string[] = [];
    for (const [stretch] of text?.matchAll(STRETCH) ?? []) {
      for (const term of termsOf(stretch)) {
        const count = counts.get(term) ?? 0;
        counts.set(term, count + 1);
        if (count < MOST_REPEATS) terms.push(term);
      }
      if (performance.now() - this.#restedAt < WORK_FOR_MS) continue;
      await nextTurn();
      this.#restedAt = performance.now();
    }
    if (this.has(path)) this.discard(path);
    if (text === undefined) return;
    this.add({ id: path, path: termsOf(path.replace(/\.md$/i, "")).join(" "), text: terms.join(" ") });
  }

  /**
   * The paths of the best notes that hold every term, and the terms from the rarest on. MiniSearch's own `search` builds
   * and sorts an object for each match, which for a common word takes several times as long.
   */
  topMatches(terms: readonly string[], prefix: string, limit: number): { paths: string[]; terms: string[] } {
    const words = terms.map((term) => ({ term, lists: this.#postingsOf(term) }));
    const size = ({ lists }: (typeof words)[number]): number => lists.reduce((sum, [, list]) => sum + list.size, 0);
    words.sort((a, b) => size(a) - size(b));
    const scores = new Float64Array(this._nextId);
    const matched = new Uint8Array(this._nextId);
    for (const [round, word] of words.entries()) {
      const rarity = Math.log(1 + this._documentCount / (size(word) + 1));
      for (const [field, list] of word.lists) {
        const weight = rarity * (WEIGHTS[field] ?? 1);
        const usual = this._avgFieldLength[field] || 1;
        list.forEach((count, id) => {
          // A discarded note stays in the lists until MiniSearch sweeps them, but has no length.
          const length = (matched[id] as number) < round ? undefined : this._fieldLength.get(id)?.[field];
          if (length === undefined) return;
          matched[id] = round + 1;
          scores[id] = (scores[id] as number) + (weight * count) / (count + K * (1 - B + (B * length) / usual));
        });
      }
    }
    const top: { path: string; score: number }[] = [];
    for (let id = this._nextId - 1; id >= 0; id--) {
      const score = scores[id] as number;
      if (matched[id] !== words.length || score <= (top[limit - 1]?.score ?? 0)) continue;
      const path: string = this._documentIds.get(id);
      if (!path.startsWith(prefix)) continue;
      top.splice(top.findLastIndex((other) => other.score >= score) + 1, 0, { path, score });
      if (top.length > limit) top.pop();
    }
    return { paths: top.map(({ path }) => path), terms: words.map(({ term }) => term) };
  }

  /** For each field, how often each note holds the term. A term that no note holds is the start of a word. */
  #postingsOf(term: string): [field: number, counts: Map<number, number>][] {
    const exact = [...(this._index.get(term) ?? [])];
    for (const [, list] of exact) for (const id of list.keys()) if (this._documentIds.has(id)) return exact;
    if (term.length < SHORTEST_PREFIX) return [];
    const lists: typeof exact = [];
    for (const fields of this._index.atPrefix(term).values()) if (lists.push(...fields) >= MOST_COMPLETIONS) break;
    return lists;
  }
}
