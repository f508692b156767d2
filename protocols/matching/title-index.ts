import { closenessOf, isNumber, sharedStems, stemsOfKey, titleKey } from "./titles.ts";

const MOST_CANDIDATES = 4;

interface Entry {
  readonly id: string;
  readonly key: string;
  readonly stems: readonly string[];
}

/** Entries by word. Most words belong to one entry, which is then held without a set. */
class Postings {
  private readonly lists = new Map<string, Entry | Set<Entry>>();

  get empty(): boolean {
    return this.lists.size === 0;
  }

  add(word: string, entry: Entry): void {
    const list = this.lists.get(word);
    if (list instanceof Set) list.add(entry);
    else this.lists.set(word, list ? new Set([list, entry]) : entry);
  }

  remove(word: string, entry: Entry): void {
    const list = this.lists.get(word);
    if (list instanceof Set && list.size > 1) list.delete(entry);
    else this.lists.delete(word);
  }

  get(word: string): ReadonlySet<Entry> | undefined {
    const list = this.lists.get(word);
    return list === undefined || list instanceof Set ? list : new Set([list]);
  }
}

interface Rank {
  readonly score: number;
  readonly shared: number;
}

/** A list to search, with the best rank that a title not seen in an earlier list could have. */
interface Probe extends Rank {
  readonly entries: ReadonlySet<Entry>;
}

function compare(a: Rank, b: Rank): number {
  return a.score - b.score || a.shared - b.shared;
}

/** The number of stems, negative where one of them is a number. */
function shapeOf(stems: readonly string[]): number {
  return stems.some(isNumber) ? -stems.length : stems.length;
}

/** Finds titles without scanning them. An id has one title at a time. */
export class TitleIndex {
  private readonly entries = new Map<string, Entry>();
  private readonly byKey = new Postings();
  /** Titles of one shape share a bound on their rank, which lets a search stop early. */
  private readonly byShape = new Map<number, Postings>();

  add(id: string, title: string): void {
    const old = this.entries.get(id);
    if (old) this.drop(old);
    const key = titleKey(title);
    const entry = { id, key, stems: stemsOfKey(key) };
    this.entries.set(id, entry);
    this.byKey.add(key, entry);
    const shape = shapeOf(entry.stems);
    const postings = this.byShape.get(shape) ?? new Postings();
    this.byShape.set(shape, postings);
    for (const stem of entry.stems) postings.add(stem, entry);
  }

  /** Does nothing unless the id has that title, so a rename may add before it removes. */
  remove(id: string, title: string): void {
    const entry = this.entries.get(id);
    if (entry?.key === titleKey(title)) this.drop(entry);
  }

  /** The ids with the same title, in the order in which they were added. */
  *findSame(title: string): Iterable<string> {
    for (const entry of this.byKey.get(titleKey(title)) ?? []) yield entry.id;
  }

  /** Up to four accepted ids that are equally closest: by the share of the shorter title's stems, then by their count. */
  findClosest(text: string, accept: (id: string) => boolean): string[] {
    const stems = stemsOfKey(titleKey(text));
    if (stems.length === 0) return [...this.findSame(text)].filter(accept).slice(0, MOST_CANDIDATES);
    const wanted = new Set(stems);
    const numbered = stems.some(isNumber);
    let best: Rank = { score: 0, shared: 0 };
    let found: string[] = [];
    for (const probe of this.probes(stems, numbered)) {
      for (const entry of probe.entries) {
        const room = compare(probe, best);
        if (room < 0 || (room === 0 && found.length === MOST_CANDIDATES)) return found;
        const shared = sharedStems(wanted, numbered, entry.stems);
        const rank = { score: closenessOf(shared, stems.length, entry.stems.length), shared };
        const lead = compare(rank, best);
        if (rank.score === 0 || lead < 0 || found.includes(entry.id) || !accept(entry.id)) continue;
        if (lead > 0) [best, found] = [rank, []];
        if (found.length < MOST_CANDIDATES) found.push(entry.id);
      }
    }
    return found;
  }

  /** The lists that could hold a match, most promising first. Within a shape that is the rarest word first. */
  private probes(stems: readonly string[], numbered: boolean): Probe[] {
    const probes: Probe[] = [];
    for (const [shape, postings] of this.byShape) {
      const size = Math.abs(shape);
      const lists: { stem: string; entries: ReadonlySet<Entry> }[] = [];
      for (const stem of stems) {
        const entries = postings.get(stem);
        if (entries) lists.push({ stem, entries });
      }
      lists.sort((a, b) => a.entries.size - b.entries.size);
      // Where a number must be shared, every match is in some number's list.
      const last = numbered && shape < 0 ? lists.findLastIndex(({ stem }) => isNumber(stem)) : lists.length;
      for (const [index, { entries }] of lists.entries()) {
        const shared = Math.min(lists.length - index, size);
        const score = closenessOf(shared, stems.length, size);
        if (score === 0 || index > last) break;
        probes.push({ entries, score, shared });
      }
    }
    return probes.sort((a, b) => compare(b, a));
  }

  private drop(entry: Entry): void {
    this.entries.delete(entry.id);
    this.byKey.remove(entry.key, entry);
    const shape = shapeOf(entry.stems);
    const postings = this.byShape.get(shape);
    for (const stem of entry.stems) postings?.remove(stem, entry);
    if (postings?.empty) this.byShape.delete(shape);
  }
}
