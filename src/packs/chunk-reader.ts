import { closeSync, constants, fstatSync, openSync, readSync } from "node:fs";
import { setImmediate } from "node:timers/promises";

const CHUNK = 1024 * 1024;
const PAUSE_EVERY_MS = 100;

/** Opens what is at the path itself, and never waits for the other end of a pipe. */
export const SAFE_OPEN_FLAGS = constants.O_NOFOLLOW | constants.O_NONBLOCK;

export const errorCodeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException).code;

export interface ProgressOptions {
  readonly signal?: AbortSignal | undefined;
  readonly onProgress?: ((done: { files: number; bytes: number }) => void) | undefined;
}

/** The file could not be opened or read. */
export class UnreadableFile extends Error {}

/** Reads files in chunks. The calls are synchronous, which is far quicker for small files, so it pauses now and then. */
export class ChunkReader {
  readonly #progress: ProgressOptions;
  readonly #buffer = Buffer.allocUnsafe(CHUNK);
  readonly #done = { files: 0, bytes: 0 };
  #pausedAt = performance.now();

  constructor(progress: ProgressOptions) {
    this.#progress = progress;
  }

  /** The next chunk overwrites this one. */
  async *chunks(path: string): AsyncGenerator<Buffer> {
    let file: number | undefined;
    try {
      file = openSync(path, constants.O_RDONLY | SAFE_OPEN_FLAGS);
      if (!fstatSync(file).isFile()) throw new Error("not a file");
      for (let size = readSync(file, this.#buffer); size > 0; size = readSync(file, this.#buffer)) {
        this.#done.bytes += size;
        yield this.#buffer.subarray(0, size);
        await this.pause();
      }
      this.#done.files++;
    } catch (cause) {
      this.#progress.signal?.throwIfAborted();
      throw new UnreadableFile(path, { cause });
    } finally {
      if (file !== undefined) closeSync(file);
    }
  }

  /** Now and then, reports progress and lets signal handlers run. Throws once the work is aborted. */
  async pause(): Promise<void> {
    if (performance.now() - this.#pausedAt > PAUSE_EVERY_MS) {
      this.#progress.onProgress?.(this.#done);
      await setImmediate();
      this.#pausedAt = performance.now();
    }
    this.#progress.signal?.throwIfAborted();
  }
}
