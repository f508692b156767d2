import type { Addressees } from "./addressees.ts";
import { fieldKeysOf, subjectKeyOf } from "./field-labels.ts";
import { type Field, fieldOf, splitFields } from "./fields.ts";
import type { Head } from "./head.ts";
import type { Line } from "./lines.ts";
import { BREAKS_OFF, BULLET } from "./markup.ts";
import { noiseOf } from "./noise.ts";
import { isEmptyValue, isNegation } from "./values.ts";

const RULE = /^[-=_*|: ─━]{3,}$/;
const ONE_LINERS = new Set(["priority", "check", "deadline", "review", "authority", "to"]);
const KEYWORD_LABEL = /^(?:hand-?off|sos|escalate|decision|proposal|disagree)$/;
const RUNS_ON = /^[\p{Ll}\d(]/u;

/** A position in a message: a line's index, that line as it was read, and an offset in it. */
export interface Position {
  readonly line: number;
  readonly text: string;
  readonly at: number;
}

/** A statement while it is being read: its head, its text, and the lines that follow. Values keep their markup. */
export class Block {
  readonly values = new Map<string, string>();
  /** The last line, by index, that became part of the block. */
  lastLine: number;
  /** The lines below the head, by index, that became part of the block. */
  readonly lineIndexes: number[] = [];
  /** Where the head starts, and where its text and the fields on its line end. */
  readonly start: Position;
  end: Position;
  readonly head: Head;
  readonly addressees: Addressees | null;
  private readonly text: string;
  /** The field that further lines would extend, and the indent of its label. */
  private key: string | null = null;
  private indent = Number.POSITIVE_INFINITY;
  private lastValue = "";
  private listed = false;
  /** Keys found in the middle of a line. A later line that starts with the same key replaces their value. */
  private joined: Set<string> | undefined;
  /** Prose since the last field. It is part of that field only if another field follows. */
  private pending: { readonly text: string; readonly index: number }[] = [];
  private afterGap = false;
  private lead = "";

  constructor(head: Head, addressees: Addressees | null, text: string, start: Position, end: Position) {
    this.head = head;
    this.addressees = addressees;
    this.start = start;
    this.end = end;
    this.lastLine = end.line;
    this.text = subjectKeyOf(head.type) && head.form !== "fields" ? this.addJoined(text, true) : text;
  }

  /** The head's text. */
  get words(): string {
    return this.text || this.lead;
  }

  /** Whether it holds any of the fields that its tag declares. */
  get hasFormFields(): boolean {
    return this.values.size > 0 && fieldKeysOf(this.head.type).some((key) => this.values.has(key));
  }

  /** Whether nothing but blank lines has followed its head or its last field. */
  get isOpen(): boolean {
    return this.pending.length === 0;
  }

  /** Whether the next line would directly follow its head or its last field. */
  get isUnbroken(): boolean {
    return this.isOpen && !this.afterGap;
  }

  /** An SOS, or a bare `Decision:`, may have its text on the next line. */
  private get takesLead(): boolean {
    const { type, form } = this.head;
    const isBareTag = form === "bare" && type !== "status" && !subjectKeyOf(type);
    const isReason = form === "capitals" && (type === "blocked" || type === "disagree");
    return this.text === "" && (type === "sos" || isReason || isBareTag);
  }

  private get inSubject(): boolean {
    return this.key === subjectKeyOf(this.head.type);
  }

  /** Takes the fields that share a line, and returns what comes before them. */
  addJoined(text: string, spaced: boolean): string {
    const [first, ...fields] = splitFields(text, this.head.type, spaced);
    for (const { key, value } of fields) {
      if (this.values.has(key)) continue;
      this.joined ??= new Set();
      this.joined.add(key);
      this.values.set(key, value);
      this.key = key;
      this.lastValue = value;
    }
    return first;
  }

  /** Whether a line is indented more than the label above it, and so is part of that value whatever it says. */
  encloses(line: Line): boolean {
    if (line.indent <= this.indent + 1 || this.pending.length > 0) return false;
    return !this.inSubject || !this.expects(fieldOf(line.text, this.head.type));
  }

  /** The field that a line gives this block, if any. After a blank line or prose, it must look more clearly like a field. */
  fieldIn(line: Line): Field | null {
    const field = fieldOf(line.text, this.head.type);
    if (!field) return null;
    if (!field.known && KEYWORD_LABEL.test(field.key)) {
      // The next bullet of a block is a field even if its label is a keyword, unless it is a real SOS.
      const continues = !this.afterGap && this.values.size > 0 && field.value !== "" && BULLET.test(line.text);
      return continues && (field.key !== "sos" || isNegation("sos", field.value)) ? { ...field, known: true } : null;
    }
    // "And one more:" may part two tasks under one head.
    if (field.key === "task" && field.listed && this.head.type === "handoff" && this.pending.at(-1)?.text.endsWith(":"))
      return field;
    if (this.afterGap && this.pending.length > 0)
      return this.expects(field) && (field.listed || !this.listed) ? field : null;
    if (field.known) return field;
    if (this.key !== null && this.lastValue === "" && !field.listed) return null;
    return field.listed || !this.afterGap ? field : null;
  }

  addField(field: Field, line: Line, index: number): void {
    const takesProse = !ONE_LINERS.has(this.key ?? "") && !(this.afterGap && this.inSubject);
    if (takesProse) for (const prose of this.pending) this.extend(prose.text, prose.index);
    if (this.pending.length > 0) this.pending = [];
    const { key } = field;
    const earlier = this.joined?.delete(key) ? undefined : this.values.get(key);
    this.values.set(key, earlier ?? "");
    this.key = key;
    const value = this.addJoined(field.value, !BULLET.test(line.text));
    if (!earlier) this.values.set(key, value);
    else if (!ONE_LINERS.has(key) && !isEmptyValue(value)) this.values.set(key, `${earlier}; ${value}`);
    if (this.key === key) this.lastValue = value;
    this.indent = line.indent;
    this.listed = field.listed;
    this.takeLine(index);
  }

  /** Adds a line to the latest value. */
  extend(text: string, index: number): void {
    if (this.key === null) return;
    const value = this.values.get(this.key) ?? "";
    const item = text.replace(BULLET, "");
    const separator = item === text || /[:;,.]/.test(this.lastValue.slice(-1)) ? " " : "; ";
    this.values.set(this.key, value === "" ? item : value + separator + item);
    this.lastValue = item;
    this.takeLine(index);
  }

  private takeLine(index: number): void {
    this.afterGap = false;
    this.lastLine = index;
    this.lineIndexes.push(index);
  }

  /** Takes a line that is neither a field nor a statement. */
  addOther(line: Line, index: number): void {
    if (line.kind === "blank" || line.kind === "other" || RULE.test(line.text)) this.afterGap = true;
    else if (line.kind === "code") {
      if (this.pending.length === 0 && this.key === "context") this.extend(line.text, index);
    } else if (this.wraps(line.text)) this.extend(line.text, index);
    else {
      const followsHead = this.key === null && this.isOpen && (!this.afterGap || this.head.type === "disagree");
      if (followsHead && this.takesLead) {
        this.lead = line.text.replace(BULLET, "");
        this.lineIndexes.push(index);
      }
      this.pending.push({ text: line.text, index });
    }
  }

  private wraps(text: string): boolean {
    if (this.key === null || this.pending.length > 0) return false;
    if (this.lastValue === "") return (!this.afterGap || this.inSubject) && !noiseOf(text);
    if (this.afterGap || ONE_LINERS.has(this.key) || isEmptyValue(this.lastValue)) return false;
    if (BULLET.test(text))
      return !this.listed || this.lastValue !== this.values.get(this.key) || this.lastValue.endsWith(":");
    const end = this.lastValue.slice(-6);
    const unfinished =
      BREAKS_OFF.test(end) || / (?:that|is)$/.test(end) || (RUNS_ON.test(text) && !/[.!?]/.test(end.slice(-1)));
    return unfinished && !noiseOf(text);
  }

  /** Whether a field is one that this block's tag declares, and is still missing. */
  expects(field: Field | null): boolean {
    return field !== null && fieldKeysOf(this.head.type).includes(field.key) && !this.values.has(field.key);
  }
}
