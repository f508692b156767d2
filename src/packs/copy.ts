import { createHash } from "node:crypto";
import { closeSync, openSync, rmSync, writeFileSync } from "node:fs";
import { type ChunkReader, UnreadableFile } from "./chunk-reader.ts";
import type { ExclusionReason, PackedFile } from "./manifest.ts";
import { countLines, redact } from "./redaction.ts";
import { isStore } from "./sensitive-files.ts";

const LONGEST_LINE = 32 * 1024 * 1024;
/** More than any key or token takes, so that none is missed where it lies across two chunks. */
const LONGEST_SECRET = 16 * 1024;

type Write = (data: Buffer) => void;

/** Takes a file's chunks, and then none. Gives a reason as soon as the file must be left out. */
type Filter = (chunk?: Buffer) => ExclusionReason | undefined;

/** Text is handled as Latin-1, a character for each byte, so what is not redacted stays the same in any encoding. */
function textFilter(clean: (text: string) => string, write: Write, redacted: number[]): Filter {
  let pending = "";
  let line = 1;
  return (chunk) => {
    pending += chunk?.toString("latin1") ?? "";
    if (pending.length > LONGEST_LINE) return "line-too-long";
    if (chunk && !chunk.includes("\n")) return undefined;
    let end = chunk ? pending.lastIndexOf("\n") + 1 : pending.length;
    const key = chunk ? pending.lastIndexOf("-----BEGIN ", end) : -1;
    if (key >= 0 && end - key < LONGEST_SECRET) end = pending.lastIndexOf("\n", key) + 1;
    const text = pending.slice(0, end);
    pending = pending.slice(end);
    const cleaned = clean(text);
    if (cleaned !== text) {
      const after = cleaned.split("\n");
      for (const [i, before] of text.split("\n").entries()) if (before !== after[i]) redacted.push(line + i);
    }
    line += countLines(text);
    write(Buffer.from(cleaned, "latin1"));
    return undefined;
  };
}

/** Changing a binary would break it, so one with a secret is left out. Without its NULs, UTF-16 is searched too. */
function binaryFilter(clean: (text: string) => string, write: Write): Filter {
  let tail = "";
  return (chunk) => {
    if (!chunk) return undefined;
    const text = tail + chunk.toString("latin1");
    if ([text, text.replaceAll("\0", "")].some((view) => clean(view) !== view)) return "secret-in-binary";
    tail = text.slice(-LONGEST_SECRET);
    write(chunk);
    return undefined;
  };
}

export type CopiedFile = Omit<PackedFile, "path"> & { readonly redacted: number[] };

/** Masks the text of the file `name`, which is read one byte to a character. */
export type Redactor = (text: string, name: string) => string;

/** Make one for a whole pack, so that the pattern for its secrets is built once. */
export function redactorFor(secrets: readonly string[]): Redactor {
  const spelt = secrets.map((secret) => Buffer.from(secret).toString("latin1"));
  return (text, name) => redact(text, name, spelt);
}

/** Copies a file without its secrets to a new one. Where it cannot, it leaves nothing and gives the reason. */
export async function copyFile(
  reader: ChunkReader,
  source: string,
  target: string,
  redactor: Redactor,
): Promise<CopiedFile | ExclusionReason> {
  const hash = createHash("sha256");
  const redacted: number[] = [];
  const clean = (text: string): string => redactor(text, source);
  const file = openSync(target, "wx");
  let bytes = 0;
  const write: Write = (data) => {
    hash.update(data);
    bytes += data.length;
    writeFileSync(file, data);
  };
  let binary = false;
  let filter: Filter | undefined;
  let refusal: ExclusionReason | undefined;
  try {
    for await (const chunk of reader.chunks(source)) {
      if (!filter && isStore(chunk)) {
        refusal = "credential";
        break;
      }
      binary ||= !filter && chunk.includes(0);
      filter ??= binary ? binaryFilter(clean, write) : textFilter(clean, write, redacted);
      refusal = filter(chunk);
      if (refusal) break;
    }
    refusal ??= filter?.();
  } catch (error) {
    if (!(error instanceof UnreadableFile)) throw error;
    refusal = "unreadable";
  } finally {
    closeSync(file);
  }
  if (refusal) rmSync(target);
  return refusal ?? { bytes, sha256: hash.digest("hex"), ...(binary && { binary }), redacted };
}
