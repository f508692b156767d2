import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from "yaml";
import { ConfigError, type ConfigIssue } from "./error.ts";
import { substitute, type VariableLookup } from "./variables.ts";

export type ConfigPath = readonly PropertyKey[];

/** A config as plain data, with its variables filled in. */
export interface ConfigDocument {
  readonly value: unknown;
  /** Each reference to a variable that has no value. */
  readonly unset: readonly ConfigIssue[];
  /** Whether this text still holds such a reference. */
  isUnset(value: unknown): boolean;
  /** Where the key at that path is, or the nearest key above it. */
  position(path: ConfigPath): { readonly line: number; readonly offset: number };
}

type Advice = readonly [cause: string, cure: string];

const INDENT = "Line it up with its neighbours, and put quotes around a value that holds a colon";
const QUOTE = "Put the value in straight quotes";
/** The parser's own messages can quote the file, and so a secret. */
const SYNTAX: Readonly<Record<string, Advice>> = {
  DUPLICATE_KEY: ["this key is given twice", "Remove or rename one"],
  TAB_AS_INDENT: ["the line is indented with a tab", "Indent with spaces"],
  MULTIPLE_DOCS: ["the file holds a second YAML document", "Remove the --- line"],
  BAD_INDENT: ["the indentation is wrong, or a bracket is not closed", "Line it up, and close each { and ["],
  BLOCK_AS_IMPLICIT_KEY: ["a key stands where a value should", INDENT],
  MULTILINE_IMPLICIT_KEY: ["a key has no colon, or is out of line", "Write key: value, with a space after the colon"],
  MISSING_CHAR: ["a closing quote, bracket, comma, colon or space is missing", "Add it"],
  BAD_DQ_ESCAPE: ["a backslash in double quotes starts an escape", "Use single quotes"],
  BAD_SCALAR_START: ["a value starts with a character that YAML reserves", QUOTE],
  TAG_RESOLVE_FAILED: ["a value starts with !, which YAML reads as a tag", QUOTE],
};
const BARE_VARIABLE = /[{[,]\s*(?:[\w-]+:\s+)?\$\{/;

function syntaxAdvice(code: string, line: string): Advice {
  if (line.startsWith("```")) return ["a Markdown code fence was pasted with the config", "Remove the ``` lines"];
  if (BARE_VARIABLE.test(line)) return ["a variable inside { } or [ ] has no quotes", `Write it as "\${NAME}"`];
  return SYNTAX[code] ?? ["this is not valid YAML", "Check the indentation, quotes and brackets"];
}

function offsetOf(document: Document, path: ConfigPath): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const step of path) {
    if (isAlias(node)) node = node.resolve(document);
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step) : undefined;
    const mark = isSeq(node) ? node.items[Number(step)] : pair?.key;
    if (!isNode(mark)) break;
    offset = mark.range?.[0] ?? offset;
    node = pair ? pair.value : mark;
  }
  return offset;
}

/** Reads YAML or JSON. A number that would not print as it was typed, such as one past 2^53, stays text. */
export function readDocument(typed: string, file: string, lookUp: VariableLookup): ConfigDocument {
  // Text pasted from a web page or a chat brings no-break spaces, which YAML does not count as spaces.
  const source = typed.replace(/\r\n?/g, "\n").replaceAll("\u00a0", " ");
  const lineCounter = new LineCounter();
  const document = parseDocument(source, { lineCounter, merge: true, prettyErrors: false, logLevel: "error" });
  const problemAt = (offset: number, [cause, cure]: Advice): ConfigIssue => ({
    line: Math.max(1, lineCounter.linePos(Math.min(offset, source.trimEnd().length)).line),
    cause,
    cure,
  });
  const refuse = (offset: number, advice: Advice): never => {
    throw new ConfigError(file, [problemAt(offset, advice)]);
  };
  // Only the first syntax error is reported, since the rest usually follow from it.
  const [fault] = [...document.errors, ...document.warnings.filter(({ code }) => code === "TAG_RESOLVE_FAILED")];
  if (fault) {
    const line = source.split("\n")[lineCounter.linePos(fault.pos[0]).line - 1] ?? "";
    refuse(fault.pos[0], syntaxAdvice(fault.code, line));
  }

  const unset: ConfigIssue[] = [];
  const unsetTexts = new Set<unknown>();
  visit(document, {
    Alias(_, node) {
      if (!node.resolve(document)) refuse(node.range?.[0] ?? 0, ["a value starts with * but names no anchor", QUOTE]);
    },
    Scalar(role, node) {
      const { value } = node;
      const offset = node.range?.[0] ?? 0;
      if (typeof value === "number" && (String(value) !== node.source || Math.abs(value) > Number.MAX_SAFE_INTEGER)) {
        node.value = node.source;
      }
      if (role === "key" && value === "__proto__") refuse(offset, ["__proto__ cannot be a key", "Rename it"]);
      if (role === "key" || typeof value !== "string") return;
      if (node.type === "PLAIN" && /^[“”‘’„].*[“”‘’]$/.test(value)) refuse(offset, ["the quotes are curly", QUOTE]);
      const filled = substitute(value, lookUp);
      if (filled.malformed) {
        refuse(offset, [`a \${ opens no variable`, `Write \${NAME} with letters, digits and _, or $\${ for the text`]);
      }
      for (const name of filled.unset) {
        const cure = "Set it in the environment, or in a .env file beside the config";
        unset.push(problemAt(offset, [`the variable ${name} is unset or empty`, cure]));
        unsetTexts.add(filled.text);
      }
      node.value = filled.text;
    },
  });

  let value: unknown;
  try {
    // The round trip gives each alias its own copy, and fails on one that holds itself.
    value = JSON.parse(JSON.stringify(document.toJS()));
  } catch {
    refuse(0, ["its anchors and merges cannot be expanded", "Write those values out"]);
  }
  return {
    value,
    unset,
    isUnset: (text) => unsetTexts.has(text),
    position(path) {
      const offset = offsetOf(document, path);
      return { offset, line: Math.max(1, lineCounter.linePos(offset).line) };
    },
  };
}
