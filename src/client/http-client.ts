import type { IncomingMessage } from "node:http";
import { filePath, UNKNOWN_TYPE } from "../../protocols/core/files.ts";
import type { CallApi } from "../operations/catalogue.ts";
import type { OpenFile } from "../operations/files.ts";
import { missingField, WatchbillError } from "../operations/problem.ts";
import { type OperationName, PATH_FIELD, ROUTES } from "../operations/routes.ts";

/** The server reads no request over 2 MiB. This leaves room for a post's other fields. */
const MOST_TEXT_BYTES = 2_000_000;
/** No character takes more than six bytes in JSON. */
const KEPT_AT_EACH_END = 160_000;

/** A text that is too long for a request loses its middle, so that an SOS near either end is still raised. */
function cutToFit(text: string): string {
  if (new Blob([JSON.stringify(text)]).size <= MOST_TEXT_BYTES) return text;
  return `${text.slice(0, KEPT_AT_EACH_END)}\n…\n${text.slice(-KEPT_AT_EACH_END)}`;
}

export interface ClientOptions {
  /** By default `WATCHBILL_URL`, or else http://127.0.0.1:8470. */
  readonly url?: string | undefined;
  /** By default `WATCHBILL_TOKEN`. */
  readonly token?: string | undefined;
  /** How long the server may stay silent, beyond any `wait` that a call asks for. By default 30 s. */
  readonly timeoutMs?: number | undefined;
}

const noAnswerError = (detail: string): WatchbillError => new WatchbillError({ status: 0, detail });

const urlOf = (base: URL, path: string): URL => new URL(base.origin + base.pathname.replace(/\/+$/, "") + path);

/** The URL and body of the request for an operation. */
export function requestFor(base: URL, operation: OperationName, input: object): { url: URL; body: string | undefined } {
  const [method, route] = ROUTES[operation];
  const fields = new Map(Object.entries(input).filter(([, value]) => value !== undefined && value !== null));
  const path = route.replace(PATH_FIELD, (_match, field: string) => {
    const value = encodeURIComponent(fields.get(field) ?? "");
    // A URL drops such a part, and the request would go to another operation.
    if (/^\.{0,2}$/.test(value)) {
      const detail = value ? `The field \`${field}\` is wrong: it cannot be only dots.` : missingField(field);
      throw new WatchbillError({ status: 400, detail });
    }
    fields.delete(field);
    return value;
  });
  const text = operation === "post" && fields.get("text");
  if (typeof text === "string") fields.set("text", cutToFit(text));
  const url = urlOf(base, path);
  if (method === "POST" || method === "PUT") return { url, body: JSON.stringify(Object.fromEntries(fields)) };
  for (const [field, value] of fields) url.searchParams.set(field, String(value));
  return { url, body: undefined };
}

async function outputOf(response: IncomingMessage, origin: string): Promise<unknown> {
  let text = "";
  for await (const chunk of response.setEncoding("utf8")) text += chunk;
  const status = response.statusCode ?? 0;
  let data: { detail?: unknown } | null = null;
  try {
    data = JSON.parse(text);
  } catch {
    // A proxy's page, or another program on that port. It is reported below.
  }
  if (status < 300 && data) return data;
  const foreign = `${origin} answered ${status}, and not as Watchbill does. Check WATCHBILL_URL.`;
  const retryAfter = Number(response.headers["retry-after"]) || undefined;
  throw new WatchbillError({ status, detail: typeof data?.detail === "string" ? data.detail : foreign, retryAfter });
}

interface Connection {
  readonly base: URL;
  /** Makes one request with the token, and gives what `read` makes of the answer. */
  send<T>(
    url: URL,
    request: { method: string; body?: string | undefined; waitMs?: number; signal: AbortSignal | undefined },
    read: (answer: IncomingMessage) => Promise<T>,
  ): Promise<T>;
}

/** Asks a running server. It uses `node:http`, since loading `fetch` takes longer than a check of the inbox. */
function connectionTo(options: ClientOptions): Connection {
  const address = (options.url || process.env.WATCHBILL_URL || "http://127.0.0.1:8470").trim();
  const token = (options.token ?? process.env.WATCHBILL_TOKEN ?? "").trim();
  if (!token) throw noAnswerError("There is no token. Set WATCHBILL_TOKEN to the `token` of your entry in the config.");
  if (/[^ -~]/.test(token)) {
    throw noAnswerError("The token holds a line break, a curly quote or the like. Copy it into WATCHBILL_TOKEN again.");
  }
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address)) {
    throw noAnswerError("The server's address is not a URL. Set WATCHBILL_URL to one such as http://127.0.0.1:8470.");
  }
  const base = new URL(address);
  // An `import` of these would evaluate their lazy exports, and so load `fetch` after all.
  const http = base.protocol === "https:" ? process.getBuiltinModule("https") : process.getBuiltinModule("http");

  return {
    base,
    async send(url, { method, body, waitMs = 0, signal }, read) {
      const timeout = (options.timeoutMs ?? 30_000) + waitMs;
      const headers = { authorization: `Bearer ${token}`, ...(body && { "content-type": "application/json" }) };
      return new Promise<IncomingMessage>((resolve, reject) => {
        const request = http.request(url, { method, headers, timeout, signal }, resolve);
        request.on("timeout", () => request.destroy(new Error("timed out")));
        request.on("error", reject).end(body);
      })
        .then(read)
        .catch((error: NodeJS.ErrnoException) => {
          if (error instanceof WatchbillError) throw error;
          if (signal?.aborted) throw signal.reason;
          const cure = "Check that `watchbill run` is running, and that WATCHBILL_URL points at it.";
          throw noAnswerError(`No answer from ${base.origin} (${error.code ?? error.message}). ${cure}`);
        });
    },
  };
}

export function createHttpCaller(options: ClientOptions = {}): CallApi {
  const { base, send } = connectionTo(options);
  return async (operation, input, signal) => {
    const { url, body } = requestFor(base, operation, input);
    const waitMs = 1000 * (("wait" in input && Number(input.wait)) || 0);
    const request = { method: ROUTES[operation][0], body, waitMs, signal };
    return (await send(url, request, (answer) => outputOf(answer, base.origin))) as never;
  };
}

export function createHttpFileOpener(options: ClientOptions = {}): OpenFile {
  const { base, send } = connectionTo(options);
  return (id, signal) =>
    send(urlOf(base, filePath(id)), { method: "GET", signal }, async (answer) => {
      // Any other answer is a refusal, which this throws.
      if (answer.statusCode !== 200 || !answer.headers["content-disposition"]) await outputOf(answer, base.origin);
      return { type: answer.headers["content-type"] ?? UNKNOWN_TYPE, body: answer };
    });
}
