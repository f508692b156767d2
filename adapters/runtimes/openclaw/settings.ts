import { isDeepStrictEqual } from "node:util";

export type Path = readonly string[];
type Section = Record<string, unknown>;

/** One change to OpenClaw's settings, with what is needed to undo it. */
export type Edit = { readonly path: Path } & (
  | { readonly value: unknown; readonly before?: unknown }
  | { readonly added: readonly string[] }
);

export const isSection = (value: unknown): value is Section =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** A copy of OpenClaw's settings in memory, which records each change. */
export class Settings {
  readonly edits: Edit[] = [];
  readonly #before: Section;
  readonly #root: Section;

  constructor(root: Section) {
    this.#before = root;
    this.#root = structuredClone(root);
  }

  get(path: Path): unknown {
    let value: unknown = this.#root;
    for (const [depth, key] of path.entries()) {
      if (!isSection(value)) return undefined;
      // A list there may be longer than we know, and a new one here would replace it.
      if ("$include" in value) {
        const where = path.slice(0, depth).join(".") || "the top level";
        throw new Error(
          `OpenClaw's config has an $include at ${where}, which \`connect\` cannot follow. Move those settings into the file itself.`,
        );
      }
      value = Object.hasOwn(value, key) ? value[key] : undefined;
    }
    return value;
  }

  /** The value of the first of these paths that is set. */
  first(...paths: readonly Path[]): unknown {
    return paths.map((path) => this.get(path)).find((value) => value !== undefined);
  }

  keys(path: Path): string[] {
    const section = this.get(path);
    return isSection(section) ? Object.keys(section) : [];
  }

  set(path: Path, value: unknown): void {
    const before = this.get(path);
    if (isDeepStrictEqual(before, value)) return;
    if (path.length > 1) this.create(path.slice(0, -1), {});
    this.edits.push({ path, value, before });
    this.#write(path, value);
  }

  /** Sets a value only if there is none. */
  create(path: Path, value: unknown): void {
    if (this.get(path) === undefined) this.set(path, structuredClone(value));
  }

  /** Adds to a list. A new list starts with `inherited`, since it takes the place of that one. */
  add(path: Path, items: readonly string[], inherited: unknown = []): void {
    this.create(path, inherited);
    const list = this.get(path);
    if (!Array.isArray(list)) throw new Error(`OpenClaw's ${path.join(".")} is not a list. Run \`openclaw doctor\`.`);
    const added = [...new Set(items)].filter((item) => !list.map(String).includes(item));
    if (added.length === 0) return;
    this.edits.push({ path, added });
    this.#write(path, [...list, ...added]);
  }

  /** Undoes earlier edits. A value that the user has changed since then stays. */
  undo(edits: readonly Edit[]): void {
    for (const edit of edits.toReversed()) {
      const now = this.get(edit.path);
      if (!("added" in edit)) {
        if (isDeepStrictEqual(now, edit.value)) this.#write(edit.path, edit.before);
      } else if (Array.isArray(now)) {
        this.#write(
          edit.path,
          now.filter((item) => !edit.added.includes(item)),
        );
      }
    }
  }

  /** What has changed, as a JSON merge patch, and the paths of the values in it. */
  changes(): { readonly patch: Section; readonly paths: string[] } {
    const paths: string[] = [];
    const diff = (before: Section, after: Section, above: Path): Section => {
      const changed = Object.keys({ ...before, ...after }).filter((key) => !isDeepStrictEqual(before[key], after[key]));
      const entries = changed.map((key) => {
        const [was, now] = [before[key], after[key]];
        if (isSection(now) && (isSection(was) || was === undefined))
          return [key, diff(was ?? {}, now, [...above, key])];
        paths.push([...above, key].join("."));
        return [key, now ?? null];
      });
      return Object.fromEntries(entries);
    };
    return { patch: diff(this.#before, this.#root, []), paths };
  }

  #write(path: Path, value: unknown): void {
    const section = this.get(path.slice(0, -1));
    if (!isSection(section)) throw new Error(`OpenClaw's ${path.join(".")} cannot be set. Run \`openclaw doctor\`.`);
    const key = path.at(-1) ?? "";
    if (value === undefined) delete section[key];
    else section[key] = structuredClone(value);
  }
}
