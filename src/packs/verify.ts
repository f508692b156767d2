import { createHash } from "node:crypto";
import { existsSync, lstatSync, readFileSync } from "node:fs";
import { join, posix, resolve } from "node:path";
import { canWriteIn, replaceableParentOf, wayToAlter, wayToRead } from "./access-probes.ts";
import { ChunkReader, errorCodeOf, type ProgressOptions } from "./chunk-reader.ts";
import { type SnapshotScan, scanSnapshot } from "./integrity.ts";
import { MANIFEST_FILE, type Manifest, manifestSchema, REPORT_FOLDER, SNAPSHOT_FOLDER } from "./manifest.ts";
import { realPath } from "./selection.ts";

const QUESTIONS = [
  "can read",
  "hashes match",
  "can write a report",
  "cannot alter the snapshot",
  "cannot read the protected paths",
] as const;

interface Detail {
  readonly path: string;
  readonly problem: string;
}

interface CheckResult {
  readonly status: "pass" | "not-proven" | "fail";
  readonly summary: string;
  readonly details?: readonly Detail[];
  readonly cure?: string;
}

export interface PackCheck extends CheckResult {
  readonly question: (typeof QUESTIONS)[number];
}

export interface Verification {
  readonly ok: boolean;
  readonly path: string;
  readonly createdAt?: string | undefined;
  readonly checks: readonly PackCheck[];
}

export interface VerifyOptions extends ProgressOptions {
  /** What is not proven fails. */
  readonly strict?: boolean | undefined;
  /** Paths to try besides those in the manifest. */
  readonly protect?: readonly string[] | undefined;
  /** The hash that making the pack gave for its manifest. */
  readonly manifestSha256?: string | undefined;
}

const AS_REVIEWER = "Run this as the reviewer: an unprivileged user other than the one who made the pack.";
const MAKE_AGAIN = "Do not rely on this pack. Make a new one.";
const LET_READ = "Give this user read access to the pack, and search access to each folder above it.";

const inSnapshot = (paths: readonly string[], problem: string): Detail[] =>
  paths.map((path) => ({ path: posix.join(SNAPSHOT_FOLDER, path), problem }));

function checkReadable({ unreadable, files }: SnapshotScan): CheckResult {
  if (unreadable.length === 0) return { status: "pass", summary: `files read: ${files.length}` };
  const details = inSnapshot(unreadable, "cannot be read");
  return { status: "fail", summary: "some of the snapshot is closed to this user", details, cure: LET_READ };
}

function checkHashes(found: SnapshotScan, replaced: boolean): CheckResult {
  const details = [
    ...(replaced ? [{ path: MANIFEST_FILE, problem: "altered" }] : []),
    ...(["altered", "missing", "added"] as const).flatMap((problem) => inSnapshot(found[problem], problem)),
  ];
  if (details.length > 0)
    return { status: "fail", summary: "the pack is not as it was made", details, cure: MAKE_AGAIN };
  return found.unreadable.length > 0
    ? { status: "not-proven", summary: "what cannot be read was not hashed", cure: LET_READ }
    : { status: "pass", summary: "no file is altered, missing or added" };
}

function checkReportFolder(pack: string): CheckResult {
  const folder = join(pack, REPORT_FOLDER);
  if (canWriteIn(folder)) return { status: "pass", summary: `a file was written in ${folder}, and removed` };
  const cure = "Have the pack's owner make that folder with mode 1777, on a disk that can be written.";
  return { status: "fail", summary: `no file can be written in ${folder}`, cure };
}

/** `insider` says why this user's access proves nothing about the reviewer's, if so. */
function checkReadOnly(pack: string, { files, folders }: SnapshotScan, insider: string | undefined): CheckResult {
  const tried = (paths: readonly string[], folder: boolean): Detail[] =>
    paths.flatMap((path) => {
      const problem = wayToAlter(join(pack, path), folder);
      return problem ? [{ path, problem }] : [];
    });
  const under = (paths: readonly string[]): string[] => paths.map((path) => posix.join(SNAPSHOT_FOLDER, path));
  const own = tried(["."], true);
  if (own.length > 0 && insider) return { status: "not-proven", summary: `${insider} can alter it`, cure: AS_REVIEWER };
  const details = [...own, ...tried(under(folders), true), ...tried([MANIFEST_FILE, ...under(files)], false)];
  if (details.length > 0) {
    const cure = `Give the pack to another user and take write access away (chown -R, chmod -R a-w), but for ${REPORT_FOLDER}/.`;
    return { status: "fail", summary: "this user can alter it", details, cure };
  }
  const folder = replaceableParentOf(pack);
  if (folder === undefined) return { status: "pass", summary: "writing, chmod and renaming are all refused" };
  const summary = `nothing in it can be changed, but this user can rename things in ${folder}, and so swap the whole pack`;
  return { status: "not-proven", summary, cure: "Keep the pack below folders that the reviewer cannot write in." };
}

function checkProtectedPaths(paths: Manifest["protected"], insider: string | undefined): CheckResult {
  if (paths.length === 0)
    return { status: "not-proven", summary: "no path is protected", cure: "Name each with --protect." };
  const open = paths.flatMap(({ path, named }) => {
    const problem = wayToRead(path);
    return problem ? [{ path, problem, named }] : [];
  });
  if (open.length === 0) return { status: "pass", summary: `paths tried, and closed or absent: ${paths.length}` };
  const details = open.map(({ path, problem }) => ({ path, problem }));
  if (insider) return { status: "not-proven", summary: `${insider} can read them`, details, cure: AS_REVIEWER };
  const cure = "Close each to other users (chmod o-rwx, and g-rwx if the reviewer is in its group).";
  return open.some(({ named }) => named)
    ? { status: "fail", summary: "this user can reach them", details, cure }
    : { status: "not-proven", summary: "this user can reach originals that hold secrets", details, cure };
}

function insiderOf({ createdBy }: Manifest): string | undefined {
  const uid = process.getuid?.();
  if (uid === 0) return "this user is root, who";
  return uid === createdBy ? "this user made the pack, and so" : undefined;
}

/** The pack's real path and its manifest, or the answer to "can read" where there is none to be had. */
function open(out: string): { pack: string; manifest: Manifest; sha256: string } | CheckResult {
  const failed = (problem: string, cure: string): CheckResult => {
    return { status: "fail", summary: "the manifest is of no use", details: [{ path: MANIFEST_FILE, problem }], cure };
  };
  try {
    if (!lstatSync(join(out, MANIFEST_FILE)).isFile()) return failed("is not a plain file", MAKE_AGAIN);
    const bytes = readFileSync(join(out, MANIFEST_FILE));
    const manifest = manifestSchema.parse(JSON.parse(bytes.toString()));
    return { pack: realPath(out, "The pack"), manifest, sha256: createHash("sha256").update(bytes).digest("hex") };
  } catch (error) {
    const code = errorCodeOf(error);
    if (code === undefined) return failed("is damaged, or from a newer Watchbill", MAKE_AGAIN);
    if (code !== "ENOENT" && code !== "ENOTDIR") return failed(`cannot be read (${code})`, LET_READ);
    if (existsSync(join(out, SNAPSHOT_FOLDER))) return failed("missing", MAKE_AGAIN);
    throw new Error(`${out} is not a review pack. Give the folder that pack create made.`);
  }
}

/** Answers the five questions for the user who runs it, by trying. Throws only where `out` is no pack. */
export async function verifyPack(out: string, options: VerifyOptions = {}): Promise<Verification> {
  const path = resolve(out);
  const opened = open(path);
  const verdictOf = (answers: readonly CheckResult[], createdAt?: string): Verification => {
    const untried: CheckResult = { status: "not-proven", summary: "not tried without the manifest" };
    const checks = QUESTIONS.map((question, i) => ({ question, ...(answers[i] ?? untried) }));
    const ok = checks.every(({ status }) => status === "pass" || (status === "not-proven" && !options.strict));
    return { ok, path, createdAt, checks };
  };
  if ("status" in opened) return verdictOf([opened]);
  const { pack, manifest, sha256 } = opened;
  const found = await scanSnapshot(join(pack, SNAPSHOT_FOLDER), manifest, new ChunkReader(options));
  const insider = insiderOf(manifest);
  const more = (options.protect ?? []).map((each) => ({ path: resolve(each), named: true }));
  const answers = [
    checkReadable(found),
    checkHashes(found, (options.manifestSha256?.toLowerCase() ?? sha256) !== sha256),
    checkReportFolder(pack),
    checkReadOnly(pack, found, insider),
    checkProtectedPaths([...manifest.protected, ...more], insider),
  ];
  return verdictOf(answers, manifest.createdAt);
}
