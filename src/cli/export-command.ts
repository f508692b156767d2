import { loadConfig } from "../config/load.ts";
import { exportTables } from "../maintenance/export.ts";
import { requireRestoreFinished } from "../store/loading.ts";
import { openSnapshot } from "../store/open.ts";
import { formatTable, printResult } from "../system/terminal.ts";
import type { ConfigChoice } from "./program.ts";

interface ExportOptions extends ConfigChoice {
  readonly out: string;
  readonly format: Parameters<typeof exportTables>[2];
  readonly json?: boolean;
}

export async function exportCommand({ config: file, out, format, json }: ExportOptions): Promise<void> {
  const config = loadConfig(file, { secrets: "optional" });
  const store = await openSnapshot({ location: config.store, team: config.team.name });
  try {
    await requireRestoreFinished(store);
    const tables = await exportTables(store, out, format);
    const rows = tables.map((each) => [String(each.rows), each.file]);
    printResult({ tables }, json, () => formatTable([["ROWS", "FILE"], ...rows]));
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException;
    if (!syscall) throw error;
    const cure = "Give --out a directory that you can write in, with room to spare.";
    throw new Error(`Cannot write in ${out} (${code}). ${cure}`);
  } finally {
    await store.close();
  }
}
