import type { IncomingMessage, request } from "node:http";
import { text } from "node:stream/consumers";
import { DAY } from "../../protocols/time/duration.ts";
import type { CallResult, Failure } from "../results.ts";

export interface HttpCall {
  /** How a reason opens, such as "The webhook". */
  readonly service: string;
  readonly url: string;
  /** GET is for a call that says nothing, whose body is empty. */
  readonly method?: "GET" | "POST";
  /** JSON. */
  readonly body: string;
  readonly headers?: Readonly<Record<string, string>> | undefined;
  /** What to do about each status that this service gives for a wrong set-up. */
  readonly cures?: Readonly<Record<number, string>> | undefined;
  /** Waits for the answer's body. Without it, the status is enough. */
  readonly readAnswer?: boolean | undefined;
  /** For a service that answers only when a long job ends. */
  readonly timeoutMs?: number | undefined;
  /** Gives up early. */
  readonly signal?: AbortSignal | undefined;
}

export type HttpResult = CallResult<{ answer?: string }> & { readonly status?: number };

/** Longer than the 15 s that OpenClaw may take, and within the 15 to 30 s that Standard Webhooks advises. */
const TIMEOUT_MS = 20_000;
const MAX_ANSWER_BYTES = 64 * 1024;
const MAX_RETRY_AFTER_MS = DAY;
const TRY_LATER = new Set([408, 409, 425, 429]);

/**
 * Posts once, follows no redirect, and never throws. A reason names only the URL's host, since its path, its
 * credentials and whatever the server answers may each hold a secret.
 */
export async function sendHttp(call: HttpCall): Promise<HttpResult> {
  const { method = "POST" } = call;
  const url = new URL(call.url);
  const who = `${call.service} at ${url.host}`;
  const secure = url.protocol === "https:";
  const client: { request: typeof request } = await (secure ? import("node:https") : import("node:http"));
  const deadline = new AbortController();
  const giveUp = (): void => deadline.abort();
  const timer = setTimeout(giveUp, call.timeoutMs ?? TIMEOUT_MS);
  call.signal?.addEventListener("abort", giveUp);
  if (call.signal?.aborted) giveUp();
  let connected = false;
  let response: IncomingMessage | undefined;
  try {
    response = await new Promise<IncomingMessage>((resolve, reject) => {
      // A kept connection can close just as it is reused. We could then not know whether the request had arrived.
      const headers = { "content-type": "application/json", "user-agent": "watchbill", connection: "close" };
      client
        .request(url, { method, headers: { ...headers, ...call.headers }, signal: deadline.signal }, resolve)
        .on("socket", (socket) => socket.once(secure ? "secureConnect" : "connect", () => (connected = true)))
        .on("error", reject)
        .end(call.body);
    });
    const status = response.statusCode ?? 0;
    if (status >= 300) return { ...failureOfStatus(status, response.headers["retry-after"], who, call), status };
    return call.readAnswer ? { ok: true, answer: await text(limitBytes(response)) } : { ok: true };
  } catch (error) {
    const cause = deadline.signal.aborted ? "timed out" : ((error as NodeJS.ErrnoException).code ?? "failed");
    return connected
      ? { ok: false, kind: "unknown", reason: `${who} gave no whole answer (${cause}).` }
      : { ok: false, kind: "retry", reason: `${who} cannot be reached (${cause}). Check its URL, and that it is up.` };
  } finally {
    clearTimeout(timer);
    call.signal?.removeEventListener("abort", giveUp);
    response?.destroy();
  }
}

async function* limitBytes(response: IncomingMessage): AsyncGenerator<Buffer> {
  let size = 0;
  for await (const chunk of response) {
    yield chunk;
    size += chunk.length;
    if (size > MAX_ANSWER_BYTES) return;
  }
}

function failureOfStatus(status: number, retryAfter: string | undefined, who: string, call: HttpCall): Failure {
  const retryAfterMs = parseRetryAfter(retryAfter);
  const cure = call.cures?.[status] ?? usualCure(status);
  const reason = `${who} answered ${status}.${cure ? ` ${cure}` : ""}`;
  // A 503 that says when to come back is the service's own refusal. Any other 5xx may follow work that was done.
  if (TRY_LATER.has(status) || (status === 503 && retryAfterMs !== undefined)) {
    return { ok: false, kind: "retry", reason, retryAfterMs };
  }
  return status >= 500
    ? { ok: false, kind: "unknown", reason, retryAfterMs }
    : { ok: false, kind: "permanent", reason, ...(status === 401 && { unauthorized: true }) };
}

function usualCure(status: number): string | undefined {
  if (status < 400) return "Redirects are not followed: give the final URL.";
  if (status === 401 || status === 403) return "Check the secret or token.";
  if (status === 404 || status === 405) return "Check the URL.";
  return status === 410 ? "It wants no more calls: give another URL." : undefined;
}

/** Retry-After is a number of seconds, or a date. */
export function parseRetryAfter(header: string | undefined): number | undefined {
  if (!header) return undefined;
  const delay = Number.isNaN(Number(header)) ? Date.parse(header) - Date.now() : Number(header) * 1000;
  return Number.isNaN(delay) ? undefined : Math.min(Math.max(delay, 0), MAX_RETRY_AFTER_MS);
}
