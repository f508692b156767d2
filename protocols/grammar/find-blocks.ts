import { type Addressees, parseNameList } from "./addressees.ts";
import { Block } from "./block.ts";
import { fieldKeysOf, subjectKeyOf } from "./field-labels.ts";
import { type Field, fieldOf } from "./fields.ts";
import { headAt } from "./head.ts";
import { formOf, readFields } from "./headless-forms.ts";
import { misplacedTagHint } from "./hints.ts";
import { hasBareKeyword } from "./keywords.ts";
import { type Line, lineAbove } from "./lines.ts";
import { tableAt } from "./markdown-table.ts";
import { EMOJI, OPEN_BRACKET, OPENS_WITH_ID } from "./markup.ts";
import { type Scan, scanLine } from "./scan-line.ts";
import type { Names } from "./statement.ts";
import { introducesTag, isConditional } from "./tag-lead-ins.ts";
import { isAboutATask } from "./tags.ts";

/** Every head holds one of these: a bracket, capitals, a task's id, or a keyword that needs neither. */
const HEAD_SIGN = new RegExp(`${OPEN_BRACKET}|[A-Z]{3}|S\\.O|🆘|:sos:|Approval |[TtIi]\\d`);
const QUOTE_MARK = /^(?:>|&gt;) */;
const MOST_QUOTED = 20;
const ENDS_A_REMARK = new RegExp(`[.!。${EMOJI}]$`);

const mayHaveHead = (text: string): boolean => text[0] === "[" || HEAD_SIGN.test(text) || hasBareKeyword(text);
const mayBeField = (text: string): boolean =>
  text[0] !== "[" && text[0] !== "@" && (text.includes(":") || text.includes("："));

const unquoted = ({ quotation = "" }: Line): Line => ({
  kind: "code",
  text: quotation.replace(QUOTE_MARK, ""),
  indent: 0,
});

/** The names that end a line such as `And for @vega:`. */
function namedIn(text: string, names: Names): Addressees | null {
  const at = text.endsWith(":") ? text.indexOf("@") : -1;
  return at < 0 ? null : parseNameList(text, at, names);
}

/** Tasks that follow one another with nothing between them share the priority and the deadline below the last. */
function shareFields(blocks: readonly Block[]): void {
  for (let at = blocks.length - 2; at >= 0; at--) {
    const [block, next] = [blocks[at], blocks[at + 1]] as [Block, Block];
    if (block.head !== next.head || block.values.size > 1 || next.start.line > block.lastLine + 1) continue;
    for (const key of ["priority", "deadline"]) {
      const value = next.values.get(key);
      if (value) block.values.set(key, value);
    }
  }
}

/** Gives a block a field. A second Task under one handoff's head starts another handoff, which is returned. */
function addFieldTo(block: Block, field: Field, line: Line, index: number, scan: Scan, to?: Addressees | null): Block {
  let target = block;
  if (field.key === "task" && block.head.type === "handoff" && block.values.get("task")) {
    const start = { line: index, text: "", at: 0 };
    target = new Block(block.head, to ?? block.addressees, "", start, start);
    scan.blocks.push(target);
  }
  target.addField(field, line, index);
  return target;
}

/** Whether a line is a field of the block. Some lines, such as `BLOCKED: x`, could also be a new statement. */
function isOwnField(block: Block, field: Field, line: Line, names: Names): boolean {
  const { type, form } = block.head;
  const isForm = subjectKeyOf(type) !== undefined;
  if (field.known && (isForm || form === "fields" || fieldKeysOf(type).includes(field.key))) return true;
  if (!mayHaveHead(line.text)) return true;
  if (headAt(line.text, 0, names)?.form !== "capitals") return field.known && !/[[【]|🚨/.test(field.value);
  return isForm && block.isUnbroken && !OPENS_WITH_ID.test(field.value);
}

/** Whether the quotation that starts at a line holds the fields of the block above it, and is not a ticket or a mail that it shows. */
function quotesFields(block: Block, lines: readonly Line[], first: number): boolean {
  if (!block.isOpen || block.values.size > 0) return false;
  const { type } = block.head;
  const fields: (Field | null)[] = [];
  for (let index = first; lines[index]?.quotation && index < first + MOST_QUOTED; index++) {
    const text = unquoted(lines[index] as Line).text;
    if (text !== "") fields.push(fieldOf(text, type));
  }
  if (isAboutATask(type)) return block.words === "" && fields[0]?.key === "task";
  // A head that has its own text needs nothing from the quotation.
  return block.expects(fields[0] ?? null) && (block.words === "" || fields.every((field) => block.expects(field)));
}

/** The hint for a fence that ends a message and holds only a tag, unless the words above it offer it as an example. */
function hintForFencedTag(lines: readonly Line[], names: Names, scan: Scan): void {
  const last = lines.length - 1;
  if (last < 1 || lines[last]?.kind !== "code" || lines[last - 1]?.kind === "code") return;
  const head = headAt(lines[last].text, 0, names);
  const above = lineAbove(lines, last);
  if (head?.form !== "open" || !ENDS_A_REMARK.test(above.slice(-2)) || /[<…]/.test(lines[last].text)) return;
  if (!introducesTag(above.slice(0, -1)) && !isConditional(above))
    scan.misses.push({ hint: misplacedTagHint(head.type), type: head.type });
}

/** Finds each statement's head, and gives it the lines that belong to it. */
export function findBlocks(lines: readonly Line[], names: Names): Scan {
  const scan: Scan = { blocks: [], unclosed: null, misses: [] };
  let block: Block | undefined;
  /** Whether the code that is being read holds the block's fields. */
  let fenced = false;
  /** Lines up to this one have already been tried as fields with no head. */
  let lookedAt = -1;
  for (let index = 0; index < lines.length; index++) {
    const written = lines[index] as Line;
    const isForm = block !== undefined && subjectKeyOf(block.head.type) !== undefined;
    const awaitsFields = isForm && block?.values.size === 0;
    // Fields in a quotation under their head are read as those in a fence are.
    const isQuotedField = written.quotation && block && (fenced || quotesFields(block, lines, index));
    const line: Line = isQuotedField ? unquoted(written) : written;
    const table = block && awaitsFields && line.kind !== "other" ? tableAt(lines, index, block.head.type) : null;
    if (block && table) {
      for (; index < table.last; index++) block.lineIndexes.push(index);
      for (const row of table.rows) for (const field of row) block = addFieldTo(block, field, line, table.last, scan);
      continue;
    }
    if (line.kind !== "code") fenced = false;
    else if (line !== written) fenced = true;
    else if (block?.isOpen && awaitsFields)
      fenced ||= block.expects(fieldOf(line.text, block.head.type)) || line.text[0] === "|";
    if (line.kind !== "own" && !(fenced && line.text !== "")) {
      block?.addOther(written, index);
      continue;
    }
    if (block?.encloses(line)) {
      block.extend(line.text, index);
      continue;
    }
    let field = block?.fieldIn(line) ?? null;
    if (!fenced && index > lookedAt && !(field && (isForm || block?.isUnbroken)) && mayBeField(line.text)) {
      const { values, last } = readFields(lines, index, names);
      const form = values.size > 0 && !line.aboutPeer ? formOf(values, lines, index, names) : null;
      lookedAt = last;
      if (form) {
        const start = { line: index, text: "", at: 0 };
        block = new Block(form.head, form.head.addressees, form.words, start, start);
        scan.blocks.push(block);
        field = fieldOf(line.text, form.head.type);
      }
    }
    if (!fenced && !(block && field && isOwnField(block, field, line, names)) && mayHaveHead(line.text)) {
      const count = scan.blocks.length;
      const last = scanLine(lines, index, names, scan);
      if (last >= 0) {
        block = scan.blocks.length > count ? scan.blocks.at(-1) : undefined;
        index = last;
        continue;
      }
    }
    if (block && field)
      block = addFieldTo(
        block,
        field,
        line,
        index,
        scan,
        block.isOpen ? null : namedIn(lineAbove(lines, index), names),
      );
    else block?.addOther(fenced ? { ...line, kind: "own" } : line, index);
  }
  shareFields(scan.blocks);
  hintForFencedTag(lines, names, scan);
  return scan;
}
