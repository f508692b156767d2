import { stringify } from "csv-stringify/sync";
import type { ExportRow, ExportTable } from "./export-tables.ts";

export interface ExportFormat {
  head(table: ExportTable): string;
  lines(rows: readonly ExportRow[]): string;
}

/** What a spreadsheet may take for a formula, also after trimming, and such a text with apostrophes before it. */
const FORMULA = /^'*(?:[\t\r]|\s*[=+\-@＝＋－＠])/;
/**
 * The same inside a text. A spreadsheet that splits at semicolons or tabs does not see our quotes as quotes, so it
 * starts a cell after each of those, and after each line break.
 */
const INNER_FORMULA = /[;\t\r\n](?=(?:['"]|[^\S\t\r\n])*[=+\-@＝＋－＠])/g;
/** Before version 18, psql ends the data at such a line, even inside quotes. */
const END_OF_DATA = /(?<=\n)\\\.(?=\r?\n)/g;

const escapeCell = (text: string): string =>
  (FORMULA.test(text) ? `'${text}` : text).replace(INNER_FORMULA, "$&'").replace(END_OF_DATA, "$& ");

const arrayLiteral = (items: readonly string[]): string =>
  `{${items.map((item) => `"${item.replace(/["\\]/g, "\\$&")}"`).join(",")}}`;

/** Every string is quoted and a null is bare, which is how COPY tells an empty one from none. */
function csvLines(rows: readonly ExportRow[]): string {
  const cells = rows.map((row) =>
    Object.values(row).map((value) => {
      const flat = typeof value === "object" && value ? arrayLiteral(value) : value;
      return typeof flat === "string" ? escapeCell(flat) : flat;
    }),
  );
  return stringify(cells, { quoted_string: true, cast: { boolean: String } });
}

export const EXPORT_FORMATS = {
  jsonl: { head: () => "", lines: (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join("") },
  csv: { head: ({ columns }) => stringify([columns.map(({ name }) => name)]), lines: csvLines },
} satisfies Record<string, ExportFormat>;

export function sqlSchemaOf(tables: readonly ExportTable[]): string {
  const create = ({ name, columns }: ExportTable): string => {
    const lines = columns.map((column, i) => `  ${column.name} ${column.type}${i === 0 ? " PRIMARY KEY" : ""}`);
    return `CREATE TABLE IF NOT EXISTS ${name} (\n${lines.join(",\n")}\n);\n`;
  };
  return tables.map(create).join("\n");
}
