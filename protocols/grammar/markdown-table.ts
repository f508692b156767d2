import { fieldKeyOf, fieldKeysOf, subjectKeyOf } from "./field-labels.ts";
import type { Field } from "./fields.ts";
import type { Line } from "./lines.ts";
import { stripMarkup } from "./markup.ts";
import type { StatementType } from "./statement.ts";

const RULE = /^[-=:+|─━┼├┤ ]{3,}$/;
const MOST_COLUMNS = 12;

function cellsOf(text: string): string[] {
  return text
    .replace(/^[|│]|[|│]$/g, "")
    .split(/(?<!\\)[|│]/, MOST_COLUMNS + 1)
    .map((cell) => cell.trim().replaceAll("\\|", "|"));
}

type TableRows = { readonly rows: Field[][]; readonly last: number };

/**
 * The table at `first`, if its top row holds the labels of this tag's fields: the fields of each row below, with the
 * subject first, and the index of its last line.
 */
export function tableAt(lines: readonly Line[], first: number, type: StatementType): TableRows | null {
  const top = lines[first] as Line;
  if (!top.text.includes("|") && !top.text.includes("│")) return null;
  const labels = cellsOf(top.text).map((cell) => stripMarkup(cell).toLowerCase().replace(/:$/, ""));
  const keys = labels.map((label) => fieldKeyOf(label, type));
  const expected = keys.filter((key) => key !== undefined && fieldKeysOf(type).includes(key)).length;
  const ruled = RULE.test(lines[first + 1]?.text ?? "");
  // `| Task | prune logs |` is a label and its value, unless a `---` line below makes it a row of headings.
  if (labels.length > MOST_COLUMNS || expected < (ruled && labels.length > 2 ? 1 : 2)) return null;
  const subject = keys.indexOf(subjectKeyOf(type));
  const rows: Field[][] = [];
  let last = first;
  for (let line = lines[last + 1]; line?.kind === top.kind; line = lines[++last + 1]) {
    if (RULE.test(line.text)) continue;
    const cells = cellsOf(line.text);
    if (cells.length !== labels.length) break;
    const row = cells.map((value, i) => {
      return { key: keys[i] ?? labels[i] ?? "", known: keys[i] !== undefined, listed: true, value };
    });
    rows.push(subject > 0 ? [...row.splice(subject, 1), ...row] : row);
  }
  return rows.length > 0 ? { rows, last } : null;
}
