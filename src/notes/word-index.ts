import { yieldIfDue } from "../system/slices.ts";
import { foldText, termsOf } from "./search-terms.ts";
import { SHORTEST_PREFIX, TermMap } from "./term-map.ts";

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
  /** Higher for a text that was indexed later. */
  readonly order: number;
  /** How many different terms each field has. */
  readonly lengths: Record<Field, number>;
  readonly postings: Postings[];
}

interface Match {
  readonly score: number;
  readonly note: IndexedNote;
}

const isBetter = (a: Match, b: Match): boolean => (a.score - b.score || a.note.order - b.note.order) > 0;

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
/** How many terms or notes make one small step. */
const STEP = 256;
/** A piece of text that is quick to index. It ends at a space, if there is one near. */
const CHUNK = /.{1,4096}\S{0,256}/gsu;

/**
 * An inverted index of the notes, ranked by BM25. Its methods let other work run between their steps, so wait for one
 * call to end before the next.
 */
export class WordIndex {
  readonly #terms = new TermMap<Postings[]>();
  /** A note's number is its position here. */
  readonly #notes: (IndexedNote | undefined)[] = [];
  readonly #freeNumbers: number[] = [];
  readonly #numbers = new Map<string, number>();
  readonly #totalLengths: Record<Field, number> = { path: 0, text: 0 };
  #updates = 0;

  /** Takes a note's new text, or forgets the note. */
  async update(path: string, text: string | undefined): Promise<void> {
    const counts = {
      path: await this.#countTerms(path.replace(/\.md$/i, "")),
      text: await this.#countTerms(text ?? ""),
    };
    await this.#remove(path);
    if (text === undefined) return;
    const note: IndexedNote = {
      path,
      foldedPath: foldText(path),
      order: ++this.#updates,
      lengths: { path: counts.path.size || 1, text: counts.text.size || 1 },
      postings: [],
    };
    const number = this.#freeNumbers.pop() ?? this.#notes.length;
    this.#notes[number] = note;
    this.#numbers.set(path, number);
    for (const field of FIELDS) {
      this.#totalLengths[field] += note.lengths[field];
      for (const [term, count] of counts[field]) {
        const lists = this.#terms.get(term) ?? [];
        let list = lists.find((each) => each.field === field);
        if (!list) {
          list = { term, field, counts: new Map() };
          this.#terms.set(term, lists.concat(list));
        }
        list.counts.set(number, Math.min(count, MOST_REPEATS));
        if (note.postings.push(list) % STEP === 0) await yieldIfDue();
      }
    }
  }

  /** The paths of the best notes that hold every term, and the terms from the rarest on. In a tie, the newer is first. */
  async topMatches({
    terms,
    pathPart,
    prefix,
    after,
    limit,
  }: WordQuery): Promise<{ paths: string[]; terms: string[] }> {
    const notes = this.#notes;
    const words: { term: string; lists: Postings[]; size: number }[] = [];
    for (const term of terms) {
      const lists = this.#postingsOf(term);
      words.push({ term, lists, size: lists.reduce((sum, { counts }) => sum + counts.size, 0) });
      await yieldIfDue();
    }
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
        await yieldIfDue();
      }
    }
    const foldedPart = pathPart && foldText(pathPart);
    const scoreOf = (number: number): number =>
      (matched[number] === words.length ? (scores[number] as number) : 0) +
      (foldedPart && notes[number]?.foldedPath.includes(foldedPart) ? PATH_SCORE : 0);
    const matchAt = (number: number): Match | undefined => {
      const score = scoreOf(number);
      const note = score > 0 ? notes[number] : undefined;
      return note && { score, note };
    };
    const last = matchAt(this.#numbers.get(after ?? "") ?? -1);
    const top: Match[] = [];
    for (let number = notes.length - 1; number >= 0; number--) {
      if (number % STEP === 0) await yieldIfDue();
      const match = matchAt(number);
      const worst = top[limit - 1];
      if (!match || (worst && isBetter(worst, match)) || (last && !isBetter(last, match))) continue;
      if (!match.note.path.startsWith(prefix)) continue;
      top.splice(top.findLastIndex((other) => isBetter(other, match)) + 1, 0, match);
      if (top.length > limit) top.pop();
    }
    return { paths: top.map(({ note }) => note.path), terms: words.map(({ term }) => term) };
  }

  async #countTerms(text: string): Promise<Map<string, number>> {
    const counts = new Map<string, number>();
    for (const [chunk] of text.matchAll(CHUNK)) {
      for (const term of termsOf(chunk)) counts.set(term, (counts.get(term) ?? 0) + 1);
      await yieldIfDue();
    }
    return counts;
  }

  async #remove(path: string): Promise<void> {
    const number = this.#numbers.get(path);
    if (number === undefined) return;
    const { lengths, postings } = this.#notes[number] as IndexedNote;
    this.#numbers.delete(path);
    this.#notes[number] = undefined;
    this.#freeNumbers.push(number);
    for (const field of FIELDS) this.#totalLengths[field] -= lengths[field];
    for (const [i, list] of postings.entries()) {
      if (i % STEP === 0) await yieldIfDue();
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
    for (const each of this.#terms.withPrefix(term)) if (lists.push(...each) >= MOST_COMPLETIONS) break;
    return lists;
  }
}
