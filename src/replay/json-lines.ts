const NOT_JSON =
  "this line is not JSON. Write one object a line, with double quotes, and \\n for a line break in the text";

/** The objects of a JSON Lines text, each with a way to refuse it that names its line. Blank lines are skipped. */
export function* jsonLines(
  source: string,
  name: string,
): Generator<[row: Record<string, unknown>, refuse: (why: string) => Error]> {
  const lines = source.split(/\r\n|\n|\r/);
  for (const [i, line] of lines.entries()) {
    if (line.trim() === "") continue;
    const refuse = (why: string): Error => new Error(`${name}:${i + 1}: ${why}`);
    let row: unknown;
    try {
      row = JSON.parse(line.trim());
    } catch {
      // The parser's own words quote the line, which may hold a secret.
      throw refuse(NOT_JSON);
    }
    if (typeof row !== "object" || row === null || Array.isArray(row))
      throw refuse("this line is not an object. Write one object a line, with no array around them");
    yield [row as Record<string, unknown>, refuse];
  }
}
