import { isDeepStrictEqual } from "node:util";
import { isCollection, isMap, isNode, isPair, isScalar, type Pair, parseDocument, stringify, type YAMLMap } from "yaml";

type Path = readonly string[];
type Tree = Record<string, unknown>;

const ONE_LINE = { collectionStyle: "flow", defaultStringType: "QUOTE_DOUBLE", defaultKeyType: "PLAIN" } as const;

const isTree = (value: unknown): value is Tree => typeof value === "object" && value !== null && !Array.isArray(value);
const startOf = (node: unknown): number => (isNode(node) && node.range?.[0]) || 0;

/** Where the node's own text ends, before any comment that follows it. */
function endOf(node: unknown, text: string): number {
  if (isPair(node)) {
    const isEmpty = !node.value || (isScalar(node.value) && node.value.source === "" && node.value.type === "PLAIN");
    return isEmpty ? text.indexOf(":", endOf(node.key, text)) + 1 : endOf(node.value, text);
  }
  if (isCollection(node) && !node.flow) return endOf(node.items.at(-1), text);
  return text.slice(0, (isNode(node) && node.range?.[1]) || 0).trimEnd().length;
}

/** A config's text, YAML or JSON. An edit changes one key, and leaves every other byte as it was. */
export class ConfigText {
  #text: string;
  readonly #eol: string;
  readonly #isJson: boolean;

  constructor(text: string) {
    this.#text = text;
    this.#eol = text.includes("\r\n") ? "\r\n" : "\n";
    this.#isJson = /^\s*\{\s*"/.test(text);
  }

  get text(): string {
    return this.#text;
  }

  /** The value at that path, with its variables not filled in. */
  get(path: Path): unknown {
    const childOf = (node: unknown, key: string): unknown =>
      isTree(node) && Object.hasOwn(node, key) ? node[key] : undefined;
    return path.reduce(childOf, JSON.parse(JSON.stringify(this.#parse().toJS())));
  }

  /** What follows the key as it is typed, from the colon on. `restore` takes it. */
  source(path: Path): string | undefined {
    const { pair } = this.#find(path);
    return pair && this.#text.slice(endOf(pair.key, this.#text), endOf(pair, this.#text));
  }

  /** Adds or replaces a key. Its section is added if there is none. */
  set(path: Path, value: unknown): void {
    const { map, pair } = this.#find(path);
    const [parent, key] = [path.slice(0, -1), path.at(-1) as string];
    if (!map && parent.length > 0 && !this.get(parent)) return this.set(parent, { [key]: value });
    this.#edit(path, () => {
      if (!map) return;
      const first = startOf(map.items[0]?.key);
      const before = this.#text.slice(this.#text.lastIndexOf("\n", first) + 1, first).replace("\ufeff", "");
      const indent = /^\s*$/.test(before) && map.items.length > 0 ? before : undefined;
      const typed = this.#format(value, path.length, map.flow === true, indent);
      if (pair) return this.#replace(pair, typed);
      const entry = (this.#isJson ? JSON.stringify(key) : stringify(key).trim()) + typed;
      const last = map.items.at(-1);
      const end = last ? endOf(last, this.#text) : startOf(map) + 1;
      const gap = indent === undefined ? " " : this.#eol + indent;
      const at = map.flow ? end : this.#afterComments(end, indent ?? "");
      this.#splice(at, at, last ? `${map.flow ? "," : ""}${gap}${entry}` : entry);
    });
    if (!isDeepStrictEqual(this.get(path), value)) throw this.#cannotEdit(path);
  }

  /** Puts back what `source` gave for a key that is there. With undefined, it removes the key. */
  restore(path: Path, source: string | undefined): void {
    const { map, pair } = this.#find(path);
    if (!map || !pair) return;
    const [start, end] = [startOf(pair.key), endOf(pair, this.#text)];
    const index = map.items.indexOf(pair);
    const [before, after] = [map.items[index - 1], map.items[index + 1]];
    this.#edit(path, () => {
      if (source !== undefined) this.#splice(endOf(pair.key, this.#text), end, source);
      else if (!map.flow) this.#splice(this.#text.lastIndexOf(this.#eol, start), this.#lineEnd(end), "");
      else if (before) this.#splice(endOf(before, this.#text), end, "");
      else this.#splice(start, after ? startOf(after.key) : end, "");
    });
  }

  #parse(): ReturnType<typeof parseDocument> {
    return parseDocument(this.#text.replaceAll("\u00a0", " "), { merge: true, logLevel: "error" });
  }

  #find(path: Path): { map?: YAMLMap | undefined; pair?: Pair | undefined } {
    let found: { map?: YAMLMap | undefined; pair?: Pair | undefined } = {};
    let node: unknown = this.#parse().contents;
    for (const step of path) {
      const map = isMap(node) ? node : undefined;
      found = { map, pair: map?.items.find(({ key }) => isScalar(key) && String(key.value) === step) };
      node = found.pair?.value;
    }
    return found;
  }

  /** The colon and the value. The agents and each agent get a line for each key, where the file has such lines. */
  #format(value: unknown, depth: number, flow: boolean, indent: string | undefined): string {
    const step = /^[ \t]+(?=[^\s#])/m.exec(this.#text)?.[0] ?? "  ";
    const hasLines = indent !== undefined && depth < 3 && isTree(value);
    if (this.#isJson)
      return `: ${JSON.stringify(value, null, hasLines ? step : "").replaceAll("\n", this.#eol + indent)}`;
    if (flow || !hasLines) {
      const typed = stringify(value, { ...ONE_LINE, lineWidth: 0, doubleQuotedAsJSON: true }).trim();
      return `: ${typeof value === "string" && /^[a-z]+$/.test(value) ? stringify(value).trim() : typed}`;
    }
    const inner = indent + step;
    const line = ([key, each]: [string, unknown]): string =>
      this.#eol + inner + stringify(key).trim() + this.#format(each, depth + 1, false, inner);
    return `:${Object.entries(value).map(line).join("")}`;
  }

  /** A comment on the key's line stays there, if the new value starts on the next. */
  #replace(pair: Pair, typed: string): void {
    const [start, end] = [endOf(pair.key, this.#text), endOf(pair, this.#text)];
    const rest = typed.startsWith(`:${this.#eol}`) ? this.#text.slice(end, this.#lineEnd(end)) : "";
    this.#splice(start, end + rest.length, `:${rest}${typed.slice(1)}`);
  }

  /** The end of the line, and of the comments below it that are indented further, and so belong to its section. */
  #afterComments(from: number, indent: string): number {
    const end = this.#lineEnd(from);
    const comments = new RegExp(`^(?:\\r?\\n${indent}[ \\t]+#.*)*`).exec(this.#text.slice(end));
    return end + (comments?.[0].length ?? 0);
  }

  #lineEnd(from: number): number {
    return from + this.#text.slice(from).search(/\r?\n|$/);
  }

  #splice(start: number, end: number, text: string): void {
    this.#text = this.#text.slice(0, start) + text + this.#text.slice(end);
  }

  /** Makes an edit, and throws if it changed anything beyond `path`, as it does under an anchor that others use. */
  #edit(path: Path, change: () => void): void {
    const rest = (node: unknown, [key = "", ...below]: Path): unknown => {
      const { [key]: own, ...others } = isTree(node) ? node : {};
      return [others, below.length > 0 && rest(own, below)];
    };
    const before = rest(this.get([]), path);
    change();
    if (this.#parse().errors.length > 0 || !isDeepStrictEqual(rest(this.get([]), path), before))
      throw this.#cannotEdit(path);
  }

  #cannotEdit(path: Path): Error {
    const cure = "Write that entry out in full, with no YAML anchor or alias, and run this again.";
    return new Error(`${path.join(".")} cannot be changed without changing other parts of the config. ${cure}`);
  }
}
