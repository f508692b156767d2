import { Readable } from "node:stream";
import type { preParsingAsyncHookHandler } from "fastify";
import { MAX_MESSAGE_BYTES } from "../../protocols/core/rule-defaults.ts";
import { mayHoldSos } from "../../protocols/messages/oversize.ts";
import type { HttpContext } from "./context.ts";
import { MAX_REQUEST_BYTES, REQUEST_TOO_LARGE } from "./problems.ts";

/** How long to wait for the start of a body that is known to be too large. */
const READ_WITHIN_MS = 2000;
/** The body's own `thread` may come after the cut. No thread can have this name, so the SOS counts as a direct message. */
const NO_SUCH_THREAD = "/";

/** Reads until the body ends, passes the limit or has taken `withinMs`. The rest is discarded as it arrives. */
function readStart(body: Readable, withinMs: number | undefined): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    const collect = (chunk: Buffer): void => {
      chunks.push(chunk);
      size += chunk.length;
      if (size > MAX_REQUEST_BYTES) finish();
    };
    const finish = (): void => {
      clearTimeout(timer);
      body.off("data", collect).off("end", finish);
      resolve(Buffer.concat(chunks.splice(0)));
    };
    const timer = withinMs === undefined ? undefined : setTimeout(finish, withinMs);
    body.on("data", collect).on("end", finish);
    body.on("error", (error) => reject(Object.assign(error, { statusCode: 400 })));
  });
}

/** As much of the field `text` as the start of a JSON object holds. Empty if it has none. */
function textIn(json: string): string {
  const opening = /[{,]\s*"text"\s*:\s*"/.exec(json);
  if (!opening) return "";
  const start = opening.index + opening[0].length;
  let end = start;
  while (end < json.length && json[end] !== '"') {
    const length = json[end] !== "\\" ? 1 : json[end + 1] === "u" ? 6 : 2;
    if (end + length > json.length) break;
    end += length;
  }
  try {
    return JSON.parse(`"${json.slice(start, end)}"`);
  } catch {
    return "";
  }
}

/**
 * A hook for a route that takes posts, after authentication. It refuses a body over the limit, but raises an SOS in its
 * start. Where the route takes other calls too, the start of a post matches `marker`.
 */
export function createOversizePostHook({ perform }: HttpContext, marker = /^/): preParsingAsyncHookHandler {
  return async ({ headers, caller }, _reply, body) => {
    const isChunked = headers["transfer-encoding"] !== undefined;
    if (!isChunked && Number(headers["content-length"] ?? 0) <= MAX_REQUEST_BYTES) return body;
    const start = await readStart(body, isChunked ? undefined : READ_WITHIN_MS);
    if (isChunked && start.length <= MAX_REQUEST_BYTES) return Readable.from([start], { objectMode: false });

    const json = start.toString();
    // Of a text that is too long, the rules apply only an SOS. The padding makes sure that this one is too long.
    const text = (marker.test(json) ? textIn(json) : "").padEnd(MAX_MESSAGE_BYTES + 1);
    const input = { text, thread: NO_SUCH_THREAD };
    const result = mayHoldSos(text) ? await perform({ operation: "post", caller, input }) : undefined;
    const raised = result && "output" in result;
    const outcome = raised ? " The SOS in it was raised, as a direct message. Nothing else in it was applied." : "";
    throw Object.assign(new Error(REQUEST_TOO_LARGE + outcome), { statusCode: 413 });
  };
}
