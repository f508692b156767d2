import type { ZodType } from "zod";
import type { ConfigDocument, ConfigPath } from "./document.ts";
import { ConfigError, type ConfigIssue } from "./error.ts";
import { describeIssue, explainIssue, narrowUnionIssue, type ZodIssue } from "./zod-issues.ts";

type Tree = Record<PropertyKey, unknown>;

/** Each pass can uncover one more level: an empty section, then its values. */
const MAX_COERCIONS = 3;

function valueAt(root: unknown, path: ConfigPath): unknown {
  return path.reduce<unknown>((node, step) => (node as Tree | null | undefined)?.[step], root);
}

/** What else a refused value may mean. Variables are always text, and YAML guesses a type from the spelling. */
function coerceValue(value: unknown, issue: ZodIssue): unknown {
  const expected = issue.code === "invalid_type" ? issue.expected : undefined;
  if (value === null) return expected === "object" || expected === "record" ? {} : undefined;
  if (typeof value === "number" && expected === "string") return String(value);
  if (typeof value !== "string" || expected === "string") return value;
  if (/^(?:true|yes|on)$/i.test(value)) return true;
  if (/^(?:false|no|off)$/i.test(value)) return false;
  return expected === "number" && /^[+-]?\d{1,15}(?:\.\d+)?$/.test(value) ? Number(value) : value;
}

/** Checks the parts of one document, and gathers what is wrong with them. */
export class Checker {
  readonly document: ConfigDocument;
  private readonly file: string;
  private readonly unknownKeys: ConfigIssue[] = [];
  private readonly issues: ConfigIssue[] = [];

  constructor(document: ConfigDocument, file: string) {
    this.document = document;
    this.file = file;
  }

  report(path: ConfigPath, cause: string, cure: string): void {
    this.issues.push({ line: this.document.position(path).line, cause, cure });
  }

  /**
   * The value at `path` as the schema reads it, or undefined once its issues are reported. A value whose variable is
   * unset is not reported; where the schema refuses it, it counts as left out.
   */
  parse<T>(schema: ZodType<T>, value: unknown, path: ConfigPath, siblings: readonly string[] = []): T | undefined {
    const top: Tree = { value: structuredClone(value) };
    for (let pass = 0; ; pass++) {
      const result = schema.safeParse(top.value, { error: describeIssue });
      if (result.success) return result.data;
      const issues = result.error.issues.flatMap(narrowUnionIssue);
      if (pass < MAX_COERCIONS && issues.filter((issue) => this.coerce(top, issue)).length > 0) continue;
      for (const issue of issues) {
        const found = valueAt(value, issue.path);
        if (this.document.isUnset(found)) continue;
        const list = issue.code === "unrecognized_keys" ? this.unknownKeys : this.issues;
        for (const { path: at, cause, cure } of explainIssue(issue, [...path, ...issue.path], found, siblings)) {
          list.push({ line: this.document.position(at).line, cause, cure });
        }
      }
      return undefined;
    }
  }

  /** Throws if anything is wrong. An unknown key comes first, since a misspelt key is also a missing one. */
  throwIfInvalid(further: readonly ConfigIssue[]): void {
    const all = [this.unknownKeys, this.issues, further].flatMap((list) => list.toSorted((a, b) => a.line - b.line));
    if (all.length > 0) throw new ConfigError(this.file, all);
  }

  private coerce(top: Tree, issue: ZodIssue): boolean {
    const path = ["value", ...issue.path];
    const value = valueAt(top, path);
    const other = this.document.isUnset(value) ? undefined : coerceValue(value, issue);
    if (other === value) return false;
    (valueAt(top, path.slice(0, -1)) as Tree)[path.at(-1) ?? "value"] = other;
    return true;
  }
}
