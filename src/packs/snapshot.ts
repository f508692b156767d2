import { chmodSync, copyFileSync, type Dirent, mkdirSync, readdirSync, realpathSync, statSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import { maskSecrets } from "../../protocols/core/secrets.ts";
import type { ChunkReader } from "./chunk-reader.ts";
import { copyFile, type Redactor, redactorFor } from "./copy.ts";
import type { ExclusionReason, Manifest, PackedFile } from "./manifest.ts";
import { isOpenToAll, isReachableByAll } from "./permissions.ts";
import { globMatcher, isWithin, type PackSource, toPosixPath } from "./selection.ts";
import { isArchive, isCredential, isVcsFolder } from "./sensitive-files.ts";

export interface SnapshotPlan {
  readonly sources: readonly PackSource[];
  readonly include: readonly string[];
  readonly exclude: readonly string[];
  readonly secrets: readonly string[];
  /** Real paths that are left out wherever they are met. */
  readonly barred: ReadonlyMap<string, ExclusionReason>;
}

interface Entry {
  readonly source: PackSource;
  readonly real: string;
  /** From its chosen folder. */
  readonly inner: string;
  /** Whether it, or a folder above it, is included. */
  readonly included: boolean;
}

const pathOf = ({ source, inner }: Entry): string => posix.join(source.as, inner);

/** Copies the chosen folders into `root`, and records what became of each thing in them. */
export class Snapshot {
  readonly exclusions: Manifest["exclusions"] = [];
  readonly redactions: Manifest["redactions"] = [];
  readonly files: PackedFile[] = [];
  /** The real paths of the originals that were found to hold secrets. */
  readonly sensitive: string[] = [];
  /** Every folder that was made, each after its parent. */
  readonly folders = new Set<string>();
  /** Whether every user of the machine can read all the originals that were listed or copied. */
  isPublic = true;
  readonly #root: string;
  readonly #plan: SnapshotPlan;
  readonly #redactor: Redactor;
  readonly #reader: ChunkReader;
  readonly #includes: ReturnType<typeof globMatcher>;
  readonly #excludes: ReturnType<typeof globMatcher>;
  readonly #packed = new Map<string, { file: PackedFile; lines: number[] }>();
  readonly #links: Entry[] = [];

  constructor(root: string, plan: SnapshotPlan, reader: ChunkReader) {
    this.#root = root;
    this.#plan = plan;
    this.#redactor = redactorFor(plan.secrets);
    this.#reader = reader;
    this.#includes = globMatcher(plan.include);
    this.#excludes = globMatcher(plan.exclude);
  }

  async take(): Promise<void> {
    const { sources, include } = this.#plan;
    this.#makeFolder(this.#root);
    for (const source of sources) {
      this.isPublic &&= isReachableByAll(source.path);
      const refusal = await this.#walk({ source, real: source.path, inner: "", included: include.length === 0 });
      if (refusal) throw new Error(`${source.path} cannot be read. Run this as a user who can read it.`);
    }
    for (const link of this.#links) {
      this.#leaveOut(link, this.#follow(link));
      await this.#reader.pause();
    }
  }

  async #walk(folder: Entry): Promise<ExclusionReason | undefined> {
    let children: Dirent[];
    try {
      children = readdirSync(folder.real, { withFileTypes: true });
      this.isPublic &&= isOpenToAll(folder.real, 0o5);
    } catch {
      return "unreadable";
    }
    for (const child of children.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const { source } = folder;
      const inner = posix.join(folder.inner, child.name);
      const included = folder.included || this.#includes(inner, source);
      const entry = { source, real: join(folder.real, child.name), inner, included };
      this.#leaveOut(entry, this.#screen(entry, child) ?? (await this.#visit(entry, child)));
      await this.#reader.pause();
    }
    return undefined;
  }

  #screen({ source, real, inner, included }: Entry, child: Dirent): ExclusionReason | undefined {
    const folder = child.isDirectory();
    const barred = this.#plan.barred.get(real);
    if (barred) return barred;
    if (maskSecrets(child.name, this.#plan.secrets) !== child.name) return "secret-in-name";
    if (isCredential(toPosixPath(real), folder)) return "credential";
    if (this.#excludes(inner, source)) return "excluded";
    if (folder) return undefined;
    if (!included) return "not-included";
    return isArchive(inner) ? "archive" : undefined;
  }

  async #visit(entry: Entry, child: Dirent): Promise<ExclusionReason | undefined> {
    if (child.isDirectory()) return this.#walk(entry);
    if (child.isSymbolicLink()) return void this.#links.push(entry);
    if (!child.isFile()) return "special";
    const copy = await copyFile(this.#reader, entry.real, this.#place(entry), this.#redactor);
    if (typeof copy === "string") return copy;
    this.isPublic &&= isOpenToAll(entry.real, 0o4);
    const { redacted, ...facts } = copy;
    const file = { path: pathOf(entry), ...facts };
    this.#packed.set(entry.real, { file, lines: redacted });
    this.#record(file, redacted);
    if (redacted.length > 0) this.sensitive.push(entry.real);
    return undefined;
  }

  /** A link is packed only as a copy of what is in the snapshot already, so it can bring nothing else in. */
  #follow(link: Entry): ExclusionReason | undefined {
    let real: string;
    try {
      real = realpathSync(link.real);
      if (!this.#plan.sources.some(({ path }) => isWithin(real, path))) return "link-out";
      if (statSync(real).isDirectory()) return "link-to-folder";
    } catch {
      return "link-broken";
    }
    const packed = this.#packed.get(real);
    if (!packed) return "link-to-excluded";
    copyFileSync(join(this.#root, packed.file.path), this.#place(link));
    this.#record({ ...packed.file, path: pathOf(link), linkTo: packed.file.path }, packed.lines);
    return undefined;
  }

  #record(file: PackedFile, lines: number[]): void {
    this.files.push(file);
    if (lines.length > 0) this.redactions.push({ path: file.path, lines });
  }

  #leaveOut(entry: Entry, reason: ExclusionReason | undefined): void {
    if (!reason) return;
    const path = pathOf(entry);
    this.exclusions.push({ path: maskSecrets(path, this.#plan.secrets), reason });
    if (reason === "secret-in-binary" || (reason === "credential" && !isVcsFolder(path)))
      this.sensitive.push(entry.real);
  }

  #place(entry: Entry): string {
    const target = join(this.#root, pathOf(entry));
    this.#makeFolder(dirname(target));
    return target;
  }

  #makeFolder(path: string): void {
    if (this.folders.has(path)) return;
    if (path !== this.#root) this.#makeFolder(dirname(path));
    mkdirSync(path);
    this.folders.add(path);
  }

  setFileModes(mode: number): void {
    for (const { path } of this.files) chmodSync(join(this.#root, path), mode);
  }

  setFolderModes(mode: number): void {
    for (const folder of this.folders) chmodSync(folder, mode);
  }
}
