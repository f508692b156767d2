import { setImmediate } from "node:timers/promises";
import { MAX_FILE_BYTES } from "../../protocols/core/files.ts";
import type { Failure } from "../results.ts";
import { type FileResult, TOO_LARGE } from "./port.ts";

const ANSWER_WITHIN_MS = 15_000;
const MAX_REDIRECTS = 3;

export interface Download {
  /** How a reason opens, such as "Slack". */
  readonly service: string;
  readonly url: string;
  /** The only origins that are asked, at first and after a redirect. */
  readonly origins: readonly string[];
  readonly request?: Pick<RequestInit, "method" | "body"> & { readonly headers: Readonly<Record<string, string>> };
  /** What to do when the service refuses, or redirects elsewhere. */
  readonly cure?: string;
  /** A web page is the service's way to refuse, and not the file. */
  readonly refusesWithPage?: boolean;
}

export const fileIsGone = (service: string): Failure => ({
  ok: false,
  kind: "gone",
  reason: `${service} no longer has this file. Ask its sender for it again.`,
});

/** A platform's own file hosts, and the host of `apiRoot` where the config sets one. */
export const fileOrigins = (own: readonly string[], apiRoot: string | undefined): readonly string[] =>
  apiRoot ? [...own, new URL(apiRoot).origin] : own;

/** Throws once the file is past the limit, since a service need not say its size, or say it truly. */
async function* withinLimit(body: Response["body"]): AsyncGenerator<Uint8Array> {
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > MAX_FILE_BYTES) throw new Error("The file is past the size limit.");
    yield chunk;
    // From a fast server, megabytes would pass in one turn of the event loop, while a page waits.
    await setImmediate();
  }
}

function resultOf({ status, headers, body }: Response, { service, cure = "", refusesWithPage }: Download): FileResult {
  if (status === 404 || status === 410) return fileIsGone(service);
  if (status === 429 || status >= 500)
    return { ok: false, kind: "retry", reason: `${service} answered ${status} for this file. Try again.` };
  const isPage = refusesWithPage && headers.get("content-type")?.startsWith("text/html");
  if (status !== 200 || isPage) {
    const answer = status === 200 ? "a web page" : status;
    return {
      ok: false,
      kind: "permanent",
      reason: `${service} answered ${answer} in place of the file. ${cure}`.trim(),
    };
  }
  const length = Number(headers.get("content-length")) || undefined;
  if (length !== undefined && length > MAX_FILE_BYTES) return TOO_LARGE;
  // The length of a compressed answer is not the file's.
  return { ok: true, body: withinLimit(body), size: headers.has("content-encoding") ? undefined : length };
}

/** Starts a download, and never throws. No reason quotes an address or an answer, since either may hold a token. */
export async function download(call: Download, signal: AbortSignal): Promise<FileResult> {
  const { service, origins, request, cure = "" } = call;
  const stop = new AbortController();
  const abort = (): void => stop.abort();
  const timer = setTimeout(abort, ANSWER_WITHIN_MS);
  signal.addEventListener("abort", abort);
  if (signal.aborted) abort();
  try {
    let url = URL.parse(call.url);
    for (let redirects = 0; redirects <= MAX_REDIRECTS && url && origins.includes(url.origin); redirects++) {
      const response = await fetch(url, { ...request, redirect: "manual", signal: stop.signal });
      const location = response.status >= 300 && response.status < 400 ? response.headers.get("location") : null;
      const result = location === null ? resultOf(response, call) : undefined;
      if (!result?.ok) await response.body?.cancel();
      if (result) return result;
      url = URL.parse(location ?? "", url.href);
    }
    const reason = `${service} did not give this file from its own file host, and Watchbill asks no other. ${cure}`;
    return { ok: false, kind: "permanent", reason: reason.trim() };
  } catch {
    return { ok: false, kind: "retry", reason: `${service} gave no usable answer for this file. Try again.` };
  } finally {
    clearTimeout(timer);
  }
}
