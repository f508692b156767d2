import { randomUUID } from "node:crypto";
import { renameSync, rmSync, type WriteFileOptions, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

type Options = Pick<Extract<WriteFileOptions, object>, "mode" | "flush"> & {
  /** Runs once the new text is written. If it throws, the file stays as it was. */
  readonly beforeRename?: () => void;
};

/** Writes a file whole or not at all. If `file` is a link, the link is replaced, and not its target. */
export function replaceFile(file: string, text: string, { beforeRename, ...options }: Options): void {
  const temporary = join(dirname(file), `.${randomUUID()}.tmp`);
  try {
    writeFileSync(temporary, text, { ...options, flag: "wx" });
    beforeRename?.();
    renameSync(temporary, file);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  }
}
