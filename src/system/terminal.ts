/** Control characters but tab and newline, and the marks that reorder text. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it finds, and \p{Cc} is several times slower.
const UNPRINTABLE = /[\0-\b\v-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** The text without the characters that a terminal would act on. */
export const stripUnprintable = (text: string): string => text.replace(UNPRINTABLE, "");

export const oneLine = (text: string): string => stripUnprintable(text).replace(/\s+/g, " ").trim();

export function print(text: string): void {
  process.stdout.write(`${stripUnprintable(text)}\n`);
}

/** JSON with those characters escaped, so that the data is unchanged. */
export function escapeUnprintable(json: string): string {
  const escaped = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return json.replace(UNPRINTABLE, escaped);
}

/** One line of JSON that is safe to print. */
export const toJson = (data: unknown): string => escapeUnprintable(JSON.stringify(data));

export function printJson(data: unknown): void {
  process.stdout.write(`${toJson(data)}\n`);
}

/** Prints `data` as JSON where `--json` was given, and otherwise in words, if there are any. */
export function printResult<T>(data: T, json: boolean | undefined, words: (data: T) => string): void {
  const text = json ? undefined : words(data);
  if (text === undefined) printJson(data);
  else if (text) print(text);
}

export function printError(message: string): void {
  process.stderr.write(`watchbill: ${oneLine(message)}\n`);
}

/** Rows as lines, with every column but the last padded to its widest cell. */
export function formatTable(rows: readonly (readonly string[])[]): string {
  const widths: number[] = [];
  for (const row of rows) for (const [i, cell] of row.entries()) widths[i] = Math.max(widths[i] ?? 0, cell.length);
  const padded = (cell: string, i: number, row: readonly string[]): string =>
    i === row.length - 1 ? cell : cell.padEnd(widths[i] ?? 0);
  return rows.map((row) => row.map(padded).join("  ")).join("\n");
}
