import { existsSync } from "node:fs";
import { join } from "node:path";
import type { ProgressOptions } from "../packs/chunk-reader.ts";
import { createPack, type Pack, type PackOptions } from "../packs/create.ts";
import { EXCLUSION_REASONS, MANIFEST_FILE, REPORT_FOLDER, SNAPSHOT_FOLDER } from "../packs/manifest.ts";
import { type PackCheck, type Verification, type VerifyOptions, verifyPack } from "../packs/verify.ts";
import { formatTable, oneLine, printResult } from "../system/terminal.ts";
import type { ConfigChoice } from "./program.ts";

const STATUS = { pass: "yes", "not-proven": "not proven", fail: "NO" };
const READERS = {
  everyone: "every user, as the originals are",
  group: "you and the group",
  maker: "you alone, since not every user can read the originals. For a reviewer, make it with --group",
};
/** A warning's list is cut short. A failure names every path. */
const MOST_WARNED = 5;

const megabytes = (bytes: number): string => `${(bytes / 1e6).toFixed(1)} MB`;

/** Runs `work` with a progress line on a terminal. An interrupt aborts it, so that it can clear up. */
async function withProgress<T>(verb: string, work: (progress: ProgressOptions) => Promise<T>): Promise<T> {
  const interrupt = new AbortController();
  const abort = (): void => interrupt.abort(new Error("Interrupted. Nothing was changed."));
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, abort);
  const draw = (line: string): void => void (process.stderr.isTTY && process.stderr.write(`\r\x1b[K${line}`));
  try {
    return await work({
      signal: interrupt.signal,
      onProgress: ({ files, bytes }) => draw(`${verb}: ${files} files, ${megabytes(bytes)}`),
    });
  } finally {
    draw("");
  }
}

async function teamSecrets({ config, configGiven }: ConfigChoice): Promise<Pick<PackOptions, "secrets" | "private">> {
  if (!configGiven && !existsSync(config)) return {};
  const { loadConfig } = await import("../config/load.ts");
  const { team, directory, store } = loadConfig(config, { secrets: "optional" });
  return { secrets: team.secrets, private: [join(directory, ".env"), store, `${store}-wal`, `${store}-shm`] };
}

function describePack({ path, readers, manifest, manifestSha256 }: Pack): string {
  const { files, exclusions, redactions } = manifest;
  const bytes = files.reduce((sum, file) => sum + file.bytes, 0);
  const counts: [string, number][] = [
    ["Files with secrets redacted", redactions.length],
    ["Binaries copied as they are", files.filter(({ binary }) => binary).length],
    ...Object.entries(EXCLUSION_REASONS).map(([reason, words]): [string, number] => [
      `Left out: ${words}`,
      exclusions.filter((each) => each.reason === reason).length,
    ]),
  ];
  return [
    formatTable([
      ["Files packed", `${files.length} (${megabytes(bytes)})`],
      ...counts.filter(([, n]) => n > 0).map(([words, n]) => [words, `${n}`]),
    ]),
    "",
    formatTable([
      ["Snapshot", join(path, SNAPSHOT_FOLDER)],
      ["Report folder", join(path, REPORT_FOLDER)],
      ["Manifest", join(path, MANIFEST_FILE)],
      ["Its SHA-256", manifestSha256],
      ["Readable by", READERS[readers]],
    ]),
    "",
    "Check it as the reviewer, with watchbill pack verify.",
  ].join("\n");
}

function describeCheck({ question, status, summary, details = [], cure }: PackCheck): string[] {
  const shown = status === "fail" ? details : details.slice(0, MOST_WARNED);
  const notes = [
    ...shown.map(({ path, problem }) => `${oneLine(path)}: ${problem}`),
    ...(shown.length < details.length ? [`and ${details.length - shown.length} more`] : []),
    ...(cure ? [cure] : []),
  ];
  return [`${question}: ${STATUS[status]} (${oneLine(summary)})`, ...notes.map((note) => `  ${note}`)];
}

function describeVerification({ ok, path, createdAt, checks }: Verification): string {
  const unproven = checks.filter(({ status }) => status === "not-proven").length;
  const failed = checks.filter(({ status }) => status === "fail").length;
  const tally = `${checks.length - unproven - failed} of ${checks.length} proven`;
  return [
    oneLine(`${path}${createdAt ? `, made ${createdAt}` : ""}`),
    ...checks.flatMap(describeCheck),
    ok ? `Passed, with ${tally}.` : `Failed, with ${tally}.`,
  ].join("\n");
}

export async function createPackCommand(
  folders: string[],
  options: ConfigChoice & Pick<PackOptions, "out" | "include" | "exclude" | "protect" | "group"> & { json?: boolean },
): Promise<void> {
  const secrets = await teamSecrets(options);
  const pack = await withProgress("Packing", (progress) =>
    createPack({ ...options, ...secrets, ...progress, folders }),
  );
  printResult(pack, options.json, describePack);
}

export async function verifyPackCommand(out: string, options: VerifyOptions & { json?: boolean }): Promise<void> {
  const verdict = await withProgress("Hashing", (progress) => verifyPack(out, { ...options, ...progress }));
  printResult(verdict, options.json, describeVerification);
  if (!verdict.ok) process.exitCode = 1;
}
