import { isUtf8 } from "node:buffer";
import type { CallToolResult } from "@modelcontextprotocol/server";
import { type FileId, filePath, formatFileId, formatSize } from "../../protocols/core/files.ts";
import { MAX_MESSAGE_BYTES } from "../../protocols/core/rule-defaults.ts";
import type { OpenFile } from "../operations/files.ts";
import { WatchbillError } from "../operations/problem.ts";
import { fenceText } from "./format-results.ts";

/** A tool's result is held whole, and in base64 this much stays under the 5 MB that models take for an image. */
const MAX_RESULT_BYTES = 3.5 * 1024 * 1024;
const IMAGE = /^image\/(?:png|jpeg|gif|webp)$/;

async function readWhole(openFile: OpenFile, id: FileId, cancelled: AbortSignal): Promise<[string, Buffer]> {
  const { type, body } = await openFile(id, cancelled);
  const chunks: Uint8Array[] = [];
  let size = 0;
  try {
    for await (const chunk of body) {
      size += chunk.length;
      if (size > MAX_RESULT_BYTES) break;
      chunks.push(chunk);
    }
  } catch {
    throw new WatchbillError({ status: 502, detail: "The download broke off. Try again." });
  }
  if (size <= MAX_RESULT_BYTES) return [type, Buffer.concat(chunks)];
  const detail = `This tool gives files of at most ${formatSize(MAX_RESULT_BYTES)}. Fetch ${filePath(id)} with your token.`;
  throw new WatchbillError({ status: 413, detail });
}

/** A file as a tool's result: an image, a short text, or else an embedded resource. */
export async function fileContent(openFile: OpenFile, id: FileId, cancelled: AbortSignal): Promise<CallToolResult> {
  const [mimeType, bytes] = await readWhole(openFile, id, cancelled);
  if (IMAGE.test(mimeType)) return { content: [{ type: "image", mimeType, data: bytes.toString("base64") }] };
  if (bytes.length <= MAX_MESSAGE_BYTES && isUtf8(bytes) && !bytes.includes(0))
    return { content: [{ type: "text", text: `file ${formatFileId(id)} ${fenceText(bytes.toString())}` }] };
  const resource = { uri: `watchbill:${filePath(id)}`, mimeType, blob: bytes.toString("base64") };
  return { content: [{ type: "resource", resource }] };
}
