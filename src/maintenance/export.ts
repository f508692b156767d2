import { mkdir, mkdtemp, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { StoreReader } from "../../adapters/store/port.ts";
import { EXPORT_FORMATS, type ExportFormat, sqlSchemaOf } from "./export-formats.ts";
import { EXPORT_TABLES } from "./export-tables.ts";

export interface ExportedFile {
  readonly table: string;
  readonly file: string;
  rows: number;
}

/** Streams each table into `out`. An earlier export there is replaced only once every file has been written. */
export async function exportTables(
  store: StoreReader,
  out: string,
  extension: keyof typeof EXPORT_FORMATS,
): Promise<ExportedFile[]> {
  const format: ExportFormat = EXPORT_FORMATS[extension];
  await mkdir(out, { recursive: true, mode: 0o700 });
  const staging = await mkdtemp(join(out, ".export-"));
  const names: string[] = [];
  const write = (name: string, text: string | AsyncIterable<string>): Promise<void> => {
    names.push(name);
    return writeFile(join(staging, name), text, { mode: 0o600, flush: true });
  };
  try {
    const results: ExportedFile[] = [];
    await write("schema.sql", sqlSchemaOf(EXPORT_TABLES));
    for (const table of EXPORT_TABLES) {
      const name = `${table.name}.${extension}`;
      const result = { table: table.name, file: join(out, name), rows: 0 };
      const chunks = async function* (): AsyncGenerator<string> {
        yield format.head(table);
        for await (const rows of table.pages(store)) {
          result.rows += rows.length;
          yield format.lines(rows);
        }
      };
      await write(name, chunks());
      results.push(result);
    }
    for (const name of names) await rename(join(staging, name), join(out, name));
    return results;
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
}
