import { FORMAT_VERSION, type Store, type StoreReader, type Write } from "../../adapters/store/port.ts";
import { CLOSED, OPEN } from "../../protocols/ledger/table.ts";
import type { Clock } from "../system/clock.ts";
import type { Logger } from "../system/log.ts";
import { convertOnce, formatRow, readFormat } from "./format.ts";
import { MIGRATIONS } from "./migrations.ts";
import { pastActivityRows } from "./past-activity.ts";
import { restrictFormat1Records } from "./private-records.ts";
import { readPages } from "./rows.ts";

/** The prefixes that a version's steps touch, in the store's order, so that one key says how far it has got. */
function prefixesOf(version: number): string[] {
  const tables = new Set(MIGRATIONS[version]?.map(({ table }) => table));
  return [...tables].flatMap((table) => [`${CLOSED}${table}/`, `${OPEN}${table}/`]).sort();
}

/**
 * Brings the store to the current format. Each commit holds one page of converted rows and the place reached, so after
 * a kill the next leader goes on from there. Commits are fenced by the lease, so only one node can migrate.
 */
export async function migrate(
  store: StoreReader & Pick<Store, "commit">,
  { clock, log }: { readonly clock: Pick<Clock, "soon">; readonly log?: Pick<Logger, "info"> },
): Promise<void> {
  const from = await readFormat(store);
  if (from.version === FORMAT_VERSION) return;
  const isNew = (await store.range({ prefix: OPEN, limit: 1 })).length === 0;
  if (!isNew) log?.info({ from: from.version, to: FORMAT_VERSION }, "Migrating the store");
  // This comes first, since a backup of a half-migrated store counts as migrated.
  if (from.version === 1 && from.after === undefined) {
    await restrictFormat1Records(store);
    for await (const rows of pastActivityRows(store)) await store.commit(rows);
  }
  let changed = 0;
  for (let version = from.version; version < FORMAT_VERSION; version++) {
    for (const prefix of prefixesOf(version)) {
      for await (const rows of readPages(store, prefix, version === from.version ? from.after : undefined)) {
        const writes = rows.flatMap((row): Write[] => {
          const json = convertOnce(row, version);
          return json === row[1] ? [] : [[row[0], json]];
        });
        await store.commit([...writes, formatRow({ version, after: rows.at(-1)?.[0] })]);
        changed += writes.length;
        // SQLite answers without yielding, which would keep signals and health checks waiting.
        await new Promise<void>((resolve) => clock.soon(resolve));
      }
    }
    await store.commit([formatRow({ version: version + 1 })]);
  }
  if (!isNew) log?.info({ changed }, "Migrated the store");
}
