import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import SearchableMap from "minisearch/SearchableMap";
import { foldText, termsOf } from "./search-terms.ts";

type Field = "path" | "text";

/** How often one term occurs in one field, by the number of each note that has it there. */
interface Postings {
  readonly term: string;
  readonly field: Field;
  readonly counts: Map<number, number>;
}

interface IndexedNote {
  readonly path: string;
  readonly foldedPath: string;
  /** How many different terms each field has. */
  readonly lengths: Record<Field, number>;
  readonly postings: Postings[];
}

export interface WordQuery {
  readonly terms: readonly string[];
  /** A note whose path holds this matches too, and comes first. */
  readonly pathPart: string | undefined;
  /** The start of every path that is wanted. */
  readonly prefix: string;
  /** The last path of the page before. If that note no longer matches, the page starts from the best. */
  readonly after: string | undefined;
  readonly limit: number;
}

/** More than the words of any query can score. */
const PATH_SCORE = 1e6;
const FIELDS: readonly Field[] = ["path", "text"];
const WEIGHTS: Record<Field, number> = { path: 3, text: 1 };
/** BM25's constants: how soon repeats stop counting, and how much length counts against a note. */
const K = 1.2;
const B = 0.7;
/** Further repeats would hardly raise a score. */
const MOST_REPEATS = 12;
const MOST_COMPLETIONS = 50;
const SHORTEST_PREFIX = 3;
const WORK_FOR_MS = 4;
/** A piece of text that is quick to index. It ends at a space, if there is one near. */
const CHUNK = /.{1,16384}\S{0,256}/gs;

/**
 * An inverted index of the notes, ranked by BM25. It uses only MiniSearch's prefix tree, because MiniSearch's own `search`
 * builds and sorts an object for each match, which for a common word takes several times as long.
 */
export class WordIndex {
  readonly #terms = new SearchableMap<Postings[]>();
  /** A note's number is its position here. Each new text gets a new number. */
  readonly #notes: (IndexedNote | undefined)[] = [];
  readonly #numbers = new Map<string, number>();
  readonly #totalLengths: Record<Field, number> = { path: 0, text: 0 };
  #yieldedAt = performance.now();

  /** Takes a note's new text, or forgets the note. It lets other work run every few milliseconds. */
  async update(path: string, text: string | undefined): Promise<void> {
    const counts = {
      path: await this.#countTerms(path.replace(/\.md$/i, "")),
      text: await this.#countTerms(text ?? ""),
    };
    this.#remove(path);
    if (text === undefined) return;
    const note: IndexedNote = {
      path,
      foldedPath: foldText(path),
      lengths: { path: counts.path.size || 1, text: counts.text.size || 1 },
      postings: [],
    };
    const number = this.#notes.push(note) - 1;
    this.#numbers.set(path, number);
    for (const field of FIELDS) {
      this.#totalLengths[field] += note.lengths[field];
      for (const [term, count] of counts[field]) {
        const lists = this.#terms.fetch(term, () => []);
        let list = lists.find((each) => each.field === field);
        if (!list) {
          list = { term, field, counts: new Map() };
          lists.push(list);
        }
        list.counts.set(number, Math.min(count, MOST_REPEATS));
        note.postings.push(list);
      }
    }
  }

  /** The paths of the best notes that hold every term, and the terms from the rarest on. In a tie, the newer is first. */
  topMatches({ terms, pathPart, prefix, after, limit }: WordQuery): { paths: string[]; terms: string[] } {
    const notes = this.#notes;
    const words = terms.map((term) => {
      const lists = this.#postingsOf(term);
      return { term, lists, size: lists.reduce((sum, { counts }) => sum + counts.size, 0) };
    });
    words.sort((a, b) => a.size - b.size);
    const scores = new Float64Array(notes.length);
    const matched = new Uint8Array(notes.length);
    for (const [round, { lists, size }] of words.entries()) {
      const rarity = Math.log(1 + this.#numbers.size / (size + 1));
      for (const { field, counts } of lists) {
        const weight = rarity * WEIGHTS[field];
        const average = this.#totalLengths[field] / this.#numbers.size;
        counts.forEach((count, number) => {
          if ((matched[number] as number) < round) return;
          matched[number] = round + 1;
          const length = (notes[number] as IndexedNote).lengths[field];
          scores[number] =
            (scores[number] as number) + (weight * count) / (count + K * (1 - B + (B * length) / average));
        });
      }
    }
    const foldedPart = pathPart && foldText(pathPart);
    const scoreOf = (number: number): number =>
      (matched[number] === words.length ? (scores[number] as number) : 0) +
      (foldedPart && notes[number]?.foldedPath.includes(foldedPart) ? PATH_SCORE : 0);
    const last = this.#numbers.get(after ?? "") ?? -1;
    const lastScore = scoreOf(last) || Infinity;
    const top: { path: string; score: number }[] = [];
    for (let number = notes.length - 1; number >= 0; number--) {
      const score = scoreOf(number);
      if (score <= (top[limit - 1]?.score ?? 0)) continue;
      if (score > lastScore || (score === lastScore && number >= last)) continue;
      const { path } = notes[number] as IndexedNote;
      if (!path.startsWith(prefix)) continue;
      top.splice(top.findLastIndex((other) => other.score >= score) + 1, 0, { path, score });
      if (top.length > limit) top.pop();
    }
    return { paths: top.map(({ path }) => path), terms: words.map(({ term }) => term) };
  }

  async #countTerms(text: string): Promise<Map<string, number>> {
    const counts = new Map<string, number>();
    for (const [chunk] of text.matchAll(CHUNK)) {
      for (const term of termsOf(chunk)) counts.set(term, (counts.get(term) ?? 0) + 1);
      if (performance.now() - this.#yieldedAt < WORK_FOR_MS) continue;
      await yieldToEventLoop();
      this.#yieldedAt = performance.now();
    }
    return counts;
  }

  #remove(path: string): void {
    const number = this.#numbers.get(path);
    if (number === undefined) return;
    const { lengths, postings } = this.#notes[number] as IndexedNote;
    this.#numbers.delete(path);
    this.#notes[number] = undefined;
    for (const field of FIELDS) this.#totalLengths[field] -= lengths[field];
    for (const list of postings) {
      list.counts.delete(number);
      if (list.counts.size > 0) continue;
      const others = this.#terms.get(list.term)?.filter((each) => each !== list);
      if (others?.length) this.#terms.set(list.term, others);
      else this.#terms.delete(list.term);
    }
  }

  /** A term that no note holds is taken as the start of a word. */
  #postingsOf(term: string): Postings[] {
    const exact = this.#terms.get(term);
    if (exact || term.length < SHORTEST_PREFIX) return exact ?? [];
    const lists: Postings[] = [];
    for (const each of this.#terms.atPrefix(term).values()) if (lists.push(...each) >= MOST_COMPLETIONS) break;
    return lists;
  }
}
