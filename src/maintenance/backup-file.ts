import { createHash } from "node:crypto";
import { open } from "node:fs/promises";
import { z } from "zod";
import { FORMAT_VERSION, type Row } from "../../adapters/store/port.ts";

/**
 * A backup is JSON Lines: a header, a `[key, record]` for each row, and a footer, which counts the rows and holds the
 * SHA-256 of every line before it, each ended by LF. This is the version of that layout.
 */
const VERSION = 1;
const ROWS_PER_PAGE = 1000;
const BYTES_PER_PAGE = 1024 * 1024;

/** What every version's header has. */
const VERSIONS = z.object({ watchbill: z.literal("backup"), version: z.int(), format: z.int().min(1) });
const HEADER = VERSIONS.extend({ team: z.string(), takenAt: z.iso.datetime() });
const FOOTER = z.object({ rows: z.int(), sha256: z.string() });

export type BackupHeader = Pick<z.output<typeof HEADER>, "format" | "team" | "takenAt">;

function parseJson(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

/** Some readers, Node's among them, end a line at these. */
const lineOf = (data: unknown): string =>
  `${JSON.stringify(data).replaceAll("\u2028", "\\u2028").replaceAll("\u2029", "\\u2029")}\n`;

/** A record that is not JSON is kept as a string, so that one damaged record does not stop every backup. */
const rowLine = ([key, json]: Row): string => lineOf([key, parseJson(json) ?? json]);

/** The text of a backup, a page at a time. */
export async function* serializeBackup(header: BackupHeader, pages: AsyncIterable<Row[]>): AsyncGenerator<string> {
  const sum = createHash("sha256");
  const addToChecksum = (text: string): string => {
    sum.update(text);
    return text;
  };
  let rows = 0;
  yield addToChecksum(lineOf({ watchbill: "backup", version: VERSION, ...header }));
  for await (const page of pages) {
    rows += page.length;
    yield addToChecksum(page.map(rowLine).join(""));
  }
  yield lineOf({ rows, sha256: sum.digest("hex") });
}

/** Reads only the start, so that a large file of another kind is refused at once. */
export async function readBackupHeader(file: string): Promise<BackupHeader | undefined> {
  const handle = await open(file);
  const { buffer, bytesRead } = await handle.read().finally(() => handle.close());
  const first = parseJson(buffer.toString("utf8", 0, bytesRead).trim().split("\n", 1)[0] ?? "");
  const versions = VERSIONS.safeParse(first).data;
  if (versions && (versions.version > VERSION || versions.format > FORMAT_VERSION))
    throw new Error(`${file} was made by a newer Watchbill, in a format that this one cannot read. Upgrade Watchbill.`);
  return HEADER.safeParse(first).data;
}

/** A backup's rows, a page at a time. They must not be trusted until it ends without throwing. */
export async function* readBackupRows(file: string): AsyncGenerator<Row[]> {
  const unusable = (why: string): Error => new Error(`The backup ${file} ${why}. Use another copy of it.`);
  const sum = createHash("sha256");
  const handle = await open(file);
  let page: Row[] = [];
  let bytes = 0;
  let rows = -1;
  let sawFooter = false;
  try {
    for await (const typed of handle.readLines()) {
      const line = typed.trim();
      if (line === "") continue;
      if (sawFooter) throw unusable("is corrupt: it goes on after its end");
      const data = parseJson(line);
      if (Array.isArray(data) && typeof data[0] === "string" && data.length === 2) {
        page.push([data[0], JSON.stringify(data[1])]);
      } else if (rows >= 0) {
        const footer = FOOTER.safeParse(data).data;
        if (!footer) throw unusable(`is corrupt or cut short, at record ${rows + 1}`);
        if (footer.rows !== rows || footer.sha256 !== sum.digest("hex"))
          throw unusable("is corrupt: its checksum is wrong");
        sawFooter = true;
        continue;
      }
      sum.update(`${line}\n`);
      rows++;
      bytes += line.length;
      if (page.length < ROWS_PER_PAGE && bytes < BYTES_PER_PAGE) continue;
      yield page;
      page = [];
      bytes = 0;
    }
  } finally {
    await handle.close();
  }
  if (!sawFooter) throw unusable("is cut short");
  yield page;
}
