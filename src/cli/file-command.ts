import { pipeline } from "node:stream/promises";
import { parseFileId } from "../../protocols/core/files.ts";
import { createHttpFileOpener } from "../client/http-client.ts";

/** Writes a file's content to standard output. Only the id is taken from a URL, so the token goes to no other server. */
export async function fileCommand(given: string): Promise<void> {
  const id = parseFileId(given);
  if (!id)
    throw new Error("That is not a file's address. Give the URL that `watchbill inbox` shows, or an id such as M12/1.");
  if (process.stdout.isTTY) throw new Error("A file is not shown in a terminal. Add `> NAME` to save it.");
  const { body } = await createHttpFileOpener()(id, new AbortController().signal);
  await pipeline(body, process.stdout, { end: false }).catch(() => {
    throw new Error("The download broke off, so the file is not whole. Try again.");
  });
}
