import { z } from "zod";
import type { Cursors } from "../../adapters/chat/port.ts";
import type { Infer } from "../../protocols/ledger/schema-fields.ts";
import type { TableSpec } from "../../protocols/ledger/table.ts";
import type { Records } from "../../protocols/records/records.ts";

/** A record for each cursor, so that a platform with thousands of threads rewrites only the one that moved. */
const cursorSchema = z.object({ id: z.string(), platform: z.string(), name: z.string(), value: z.string() });
type Cursor = Infer<typeof cursorSchema>;

export const CURSORS: TableSpec<Cursor> = { name: "cursor", schema: cursorSchema, isOpen: () => true };

export function cursorsOf(records: Records, platform: string): Cursors {
  const own = [...records.table(CURSORS).all()].filter((cursor) => cursor.platform === platform);
  return Object.fromEntries(own.map(({ name, value }) => [name, value]));
}

export function moveCursors(records: Records, platform: string, moves: Readonly<Record<string, string | null>>): void {
  const cursors = records.table(CURSORS);
  for (const [name, value] of Object.entries(moves)) {
    const id = `${platform} ${name}`;
    if (value === (cursors.getOpen(id)?.value ?? null)) continue;
    if (value === null) cursors.remove(id);
    else cursors.put({ id, platform, name, value });
  }
}
