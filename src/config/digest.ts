import { hash } from "node:crypto";
import { readTextFile } from "./text-file.ts";
import { envFileBeside } from "./variables.ts";

/** A digest of a config and its `.env` as they are on disk. Only somebody who can read both knows it. */
export function configDigest(file: string): string {
  return hash("sha256", JSON.stringify([readTextFile(file), readTextFile(envFileBeside(file))]));
}
