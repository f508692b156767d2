import type { StoreReader } from "../../adapters/store/port.ts";
import { type Refusal, refuse } from "../../protocols/core/refusal.ts";
import { subjectOf } from "../../protocols/records/journal.ts";
import { type Note, pathOfSubject } from "../../protocols/records/note.ts";
import type { Records } from "../../protocols/records/records.ts";
import type { Engine } from "../engine/engine.ts";
import { fetchClosed, type Listing, listNotesWithText, onePageOf, withTexts } from "./read-notes.ts";
import { excerptOf, termsOf } from "./search-terms.ts";
import { WordIndex, type WordQuery } from "./word-index.ts";

const NOTES_PER_READ = 250;
const MOST_TERMS = 100;

type Source = Pick<Engine, "read" | "onCommit">;

export interface SearchQuery {
  readonly q: string;
  readonly folder?: string | undefined;
  readonly after?: string | undefined;
  readonly limit: number;
}

export type SearchHit = Note & { readonly excerpt: string };

/** An index. It is valid only while the engine still uses `records`, the ledger from which it was built. */
interface IndexBuild {
  readonly records: Records;
  readonly words: WordIndex;
  /** The notes whose texts have been committed since they were last read. */
  readonly changed: Set<string>;
  /** Resolves once every use of `words` that was requested so far has finished. */
  ready: Promise<unknown>;
}

class NoteSearch {
  readonly #engine: Source;
  #build: IndexBuild | undefined;

  constructor(engine: Source) {
    this.#engine = engine;
    engine.onCommit(({ records, journalEntries }) => {
      if (this.#build?.records !== records) this.#build = undefined;
      for (const entry of journalEntries) {
        const path = entry.reason.startsWith("note.") ? pathOfSubject(subjectOf(entry)) : undefined;
        if (path) this.#build?.changed.add(path);
      }
    });
  }

  async find({ q, folder, after, limit }: SearchQuery): Promise<SearchHit[] | Refusal> {
    const asked = [...new Set(termsOf(q))];
    if (asked.length > MOST_TERMS)
      return refuse("invalid", `A search takes at most ${MOST_TERMS} different words. Give fewer.`);
    const pathPart = /[/.]/.test(q) ? q.trim() : undefined;
    const query = { terms: asked, pathPart, prefix: folder ? `${folder}/` : "", after, limit };
    for (;;) {
      const build = this.#build;
      const { paths = [], terms = [] } = build ? await this.#match(build, query) : {};
      const notes = await this.#engine.read(({ records }, store) => {
        if (build?.records === records) return notesAt(records, store, paths);
        if (this.#build?.records !== records) this.#build = this.#begin(records);
        return undefined;
      });
      if (notes) return this.#withExcerpts(notes, terms);
    }
  }

  /** Reads the texts a page at a time. A note that changes meanwhile is given as it then is, or not at all if deleted. */
  async #withExcerpts(notes: readonly Note[], terms: readonly string[]): Promise<SearchHit[]> {
    const hits: SearchHit[] = [];
    for (let start = 0; start < notes.length; ) {
      const paths = onePageOf(notes.slice(start)).map(({ id }) => id);
      const page = await this.#engine.read(async ({ records }, store) =>
        withTexts(records, store, await notesAt(records, store, paths)),
      );
      for (const { text, ...note } of page) hits.push({ ...note, excerpt: await excerptOf(text, terms) });
      start += paths.length;
    }
    return hits;
  }

  #begin(records: Records): IndexBuild {
    const words = new WordIndex();
    const readAll = async (): Promise<void> => {
      for (let after: string | null = ""; after !== null; ) {
        const listing: Listing = { after: after || undefined, limit: NOTES_PER_READ };
        const { page, next } = await this.#engine.read((ctx, store) => listNotesWithText(ctx.records, store, listing));
        for (const { id, text } of page) await words.update(id, text);
        after = next;
      }
    };
    const ready = readAll();
    // A search that waits for `ready` reports its failure. If the ledger is replaced first, no search waits.
    ready.catch(() => undefined);
    return { records, words, changed: new Set(), ready };
  }

  /** Searches the index once it holds all that was committed before the call. A failure leaves no index. */
  async #match(build: IndexBuild, query: WordQuery): ReturnType<WordIndex["topMatches"]> {
    const paths = [...build.changed];
    build.changed.clear();
    const matches = build.ready.then(() => this.#reread(build.words, paths)).then(() => build.words.topMatches(query));
    build.ready = matches;
    try {
      return await matches;
    } catch (error) {
      if (this.#build === build) this.#build = undefined;
      throw error;
    }
  }

  async #reread(words: WordIndex, paths: readonly string[]): Promise<void> {
    for (let start = 0; start < paths.length; ) {
      const some = paths.slice(start, start + NOTES_PER_READ);
      const texts = await this.#engine.read(async ({ records }, store) => {
        const notes = await notesAt(records, store, some);
        const beyond = notes[onePageOf(notes).length];
        return fetchClosed(records.noteTexts, store, beyond ? some.slice(0, some.indexOf(beyond.id)) : some);
      });
      for (const [i, record] of texts.entries()) await words.update(some[i] as string, record?.text);
      start += texts.length;
    }
  }
}

async function notesAt(records: Records, store: StoreReader, paths: readonly string[]): Promise<Note[]> {
  return (await fetchClosed(records.notes, store, paths)).flatMap((note) => note ?? []);
}

const searches = new WeakMap<Source, NoteSearch>();

/** The committed notes that hold every word, best first. The first search reads them all, between batches. */
export function searchNotes(engine: Source, query: SearchQuery): Promise<SearchHit[] | Refusal> {
  const search = searches.get(engine) ?? new NoteSearch(engine);
  searches.set(engine, search);
  return search.find(query);
}
