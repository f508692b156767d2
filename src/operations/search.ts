import { z } from "zod";
import type { RuleContext } from "../../protocols/context/rule-context.ts";
import { isRefusal, type Refusal } from "../../protocols/core/refusal.ts";
import { compareIds } from "../../protocols/ledger/id-list.ts";
import type { StoredRecord, TableSpec } from "../../protocols/ledger/table.ts";
import { parseRows } from "../../protocols/ledger/validation.ts";
import type { Instant } from "../../protocols/time/instant.ts";
import { isInPeriod, type Period } from "../../protocols/time/period.ts";
import { foldText } from "../notes/search-terms.ts";
import { nameField } from "./field-schemas.ts";
import type { ReadServices } from "./operation.ts";
import { firstPage } from "./pagination.ts";
import { PERIOD_FIELDS, type PeriodInput, readPeriod } from "./period.ts";
import { ROWS_PER_SCAN, scanRows } from "./scan.ts";

export const SEARCH_FIELDS = {
  q: nameField.optional().describe("An id, or words that must all be there. Case and accents are ignored."),
  ...PERIOD_FIELDS,
};

interface Query extends PeriodInput {
  readonly limit: number;
  readonly after?: string | undefined;
  readonly open?: boolean | undefined;
  readonly q?: string | undefined;
  readonly order?: "oldest" | "newest" | undefined;
}

interface Searchable<R extends StoredRecord, View> {
  readonly spec: TableSpec<R>;
  /** The group that lists the open records that may be wanted. */
  readonly group: string;
  /** Values that the stored row of a wanted record holds. A row that lacks one is not even parsed. */
  readonly holds: readonly (string | undefined)[];
  /** Finds in a closed row the time that `timeOf` gives. */
  readonly storedTime: RegExp;
  /** The time that `since` and `until` go by. */
  timeOf(record: R): Instant;
  keep(ctx: RuleContext, record: R): boolean;
  prefetch?(ctx: RuleContext, records: readonly R[]): void;
  /** Only the words that the caller may read, since a match would give away any others. */
  wordsOf(ctx: RuleContext, record: R): readonly (string | null | undefined)[];
  viewOf(ctx: RuleContext, record: R): View;
}

/** The words of a search, as `matchesWords` takes them. */
export const wordsIn = (q: string | undefined): string[] => foldText(q ?? "").match(/\S+/g) ?? [];

/** Whether each word is the record's id, or is in its text. */
export function matchesWords(words: readonly string[], id: string, text: string): boolean {
  const folded = foldText(text);
  return words.every((word) => folded.includes(word) || word === id.toLowerCase());
}

/** A quick test that no row of a wanted record fails. */
function rowTest(
  { holds, storedTime }: Pick<Searchable<never, unknown>, "holds" | "storedTime">,
  words: readonly string[],
  period: Period,
): (json: string) => boolean {
  const values = holds.flatMap((value) => (value === undefined ? [] : JSON.stringify(value)));
  // Folding can make a quotation mark or a backslash, which JSON would not have escaped.
  const pieces = words.flatMap((word) => word.split(/["\\]/));
  return (json) => {
    const time = storedTime.exec(json)?.[1];
    if (time !== undefined && !isInPeriod(Number(time), period)) return false;
    return values.every((value) => json.includes(value)) && (pieces.length === 0 || matchesWords(pieces, "", json));
  };
}

/** A page of the open and closed records that match, in id order. Only the last page is short. */
export async function searchRecords<R extends StoredRecord, View extends StoredRecord>(
  engine: ReadServices["engine"],
  query: Query,
  search: Searchable<R, View>,
): Promise<{ page: View[]; next: string | null } | Refusal> {
  const { limit, after, open, q, order } = query;
  const { period, table } = await engine.read((ctx) => ({
    period: readPeriod(ctx, query),
    table: ctx.records.table(search.spec),
  }));
  if (isRefusal(period)) return period;
  const words = wordsIn(q);
  const reverse = order === "newest";
  const compare = (a: string, b: string): number => (reverse ? compareIds(b, a) : compareIds(a, b));
  const matching = (records: readonly R[]): Promise<View[]> =>
    engine.read((ctx) => {
      const kept = records.filter((record) => isInPeriod(search.timeOf(record), period) && search.keep(ctx, record));
      search.prefetch?.(ctx, kept);
      return kept
        .filter((record) => !q || matchesWords(words, record.id, search.wordsOf(ctx, record).join("\n")))
        .slice(0, limit + 1)
        .map((record) => search.viewOf(ctx, record));
    });

  const inMemory: View[] = [];
  if (open !== false) {
    const all = await engine.read(() => table.list(search.group, undefined, reverse ? undefined : after));
    const rest = reverse ? all.filter(({ id }) => after === undefined || compare(id, after) > 0).reverse() : all;
    for (let i = 0; i < rest.length && inMemory.length <= limit; i += ROWS_PER_SCAN)
      inMemory.push(...(await matching(rest.slice(i, i + ROWS_PER_SCAN))));
  }
  const stored: View[] = [];
  if (open !== true) {
    const mayMatch = rowTest(search, words, period);
    const range = { prefix: table.closedPrefix, after: after && table.closedKey(after), reverse };
    for await (const rows of scanRows(engine, range)) {
      const likely = rows.filter(([, json]) => mayMatch(json));
      if (likely.length > 0) stored.push(...(await matching(parseRows(search.spec.schema, likely))));
      if (stored.length > limit) break;
    }
  }
  // A record that closed during the search is in both lists.
  const found = [...new Map([...inMemory, ...stored].map((view) => [view.id, view])).values()];
  return firstPage(
    found.sort((a, b) => compare(a.id, b.id)),
    limit,
  );
}

export const orderField = z.enum(["oldest", "newest"]).optional().describe("By id. The oldest is first by default.");
