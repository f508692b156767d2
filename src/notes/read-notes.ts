import type { StoreReader } from "../../adapters/store/port.ts";
import type { StoredRecord, Table } from "../../protocols/ledger/table.ts";
import { parseRecord, parseRows } from "../../protocols/ledger/validation.ts";
import type { ItemState, Note, NoteText } from "../../protocols/records/note.ts";
import type { Records } from "../../protocols/records/records.ts";
import { takeWithinBytes } from "../store/rows.ts";

/** These bound one read, so that none holds up the referee. */
const SCAN_AT_MOST = 2000;
const TEXT_BYTES_A_PAGE = 1024 * 1024;

export type NoteWithText = Note & NoteText;

/** Committed closed records, straight from the store. */
export async function fetchClosed<R extends StoredRecord>(
  table: Table<R>,
  store: StoreReader,
  ids: readonly string[],
): Promise<(R | undefined)[]> {
  const keys = ids.map((id) => table.closedKey(id));
  const rows = keys.length > 0 ? await store.get(keys) : [];
  return keys.map((key, i) => (rows[i] === undefined ? undefined : parseRecord(table.spec.schema, key, rows[i])));
}

export async function withTexts(records: Records, store: StoreReader, notes: readonly Note[]): Promise<NoteWithText[]> {
  const ids = notes.map(({ id }) => id);
  const texts = await fetchClosed(records.noteTexts, store, ids);
  return notes.map((note, i) => ({ ...note, text: texts[i]?.text ?? "" }));
}

/** The first notes whose texts make one page, and always one. */
export const onePageOf = (notes: readonly Note[]): readonly Note[] =>
  takeWithinBytes(notes, TEXT_BYTES_A_PAGE, (note) => note.bytes);

export interface Listing {
  readonly folder?: string | undefined;
  readonly state?: ItemState | undefined;
  readonly after?: string | undefined;
  readonly limit: number;
}

/** The notes in a folder and those below it, in path order. With `state`, a page before the last may be short. */
export async function listNotes(
  { notes }: Records,
  store: StoreReader,
  { folder, state, after, limit }: Listing,
): Promise<{ page: Note[]; next: string | null }> {
  const scan = state ? SCAN_AT_MOST : limit + 1;
  const prefix = notes.closedKey(folder ? `${folder}/` : "");
  const rows = await store.range({ prefix, after: after && notes.closedKey(after), limit: scan });
  const seen = parseRows(notes.spec.schema, rows);
  const kept = state ? seen.filter(({ item }) => item?.state === state) : seen;
  const last = kept.length > limit ? kept[limit - 1] : seen[scan - 1];
  return { page: kept.slice(0, limit), next: last?.id ?? null };
}

/** As `listNotes`, with the texts, and so with shorter pages where they are long. */
export async function listNotesWithText(
  records: Records,
  store: StoreReader,
  listing: Listing,
): Promise<{ page: NoteWithText[]; next: string | null }> {
  const listed = await listNotes(records, store, listing);
  const page = await withTexts(records, store, onePageOf(listed.page));
  return { page, next: page.length < listed.page.length ? (page.at(-1)?.id ?? null) : listed.next };
}
