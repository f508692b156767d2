import { fileFacts } from "../core/files.ts";
import { quote } from "./formatting.ts";

/** One line for each file. It names the file, and does not carry it. */
export function fileLines(files: readonly { name: string; type: string; size?: number | undefined }[]): string[] {
  return files.map((file) => `📎 ${quote(file.name, 200)} (${fileFacts(file)})`);
}
