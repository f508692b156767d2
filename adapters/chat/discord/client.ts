import {
  DefaultRestOptions,
  DiscordAPIError,
  REST,
  type RESTOptions,
  type RequestData,
  type RequestMethod,
  type RouteLike,
} from "@discordjs/rest";
import { sleep } from "../backoff.ts";
import { type DiscordFailure, failureOf, OLD_MESSAGE_THROTTLED } from "./errors.ts";
import type { DiscordSettings } from "./platform.ts";

const TIMEOUT_MS = 15_000;
const MAX_WAIT_MS = 20_000;

export type ApiResult<Body> = { readonly ok: true; readonly body: Body } | DiscordFailure;
export type Query = Readonly<Record<string, string>>;
export type ApiRead = <Body>(route: RouteLike, query?: Query) => Promise<ApiResult<Body>>;

/** The library never reads a 429's body, which has the exact wait and the only sign of a throttled old message. */
const makeRequest: RESTOptions["makeRequest"] = async (url, init) => {
  const response = await DefaultRestOptions.makeRequest(url, init);
  if (response.status !== 429) return response;
  const body = (await response.json().catch(() => null)) as { code?: number; retry_after?: number } | null;
  if (body?.code === OLD_MESSAGE_THROTTLED)
    throw new DiscordAPIError({ code: body.code, message: "" }, body.code, 429, "PATCH", url, {});
  response.headers.set("Retry-After", String(body?.retry_after ?? response.headers.get("Retry-After") ?? 1));
  return response;
};

/** Discord's HTTP API. Nothing here throws, and a call is made once. */
export class DiscordApi {
  readonly token: string;
  readonly #rest: REST;

  constructor({ token, apiRoot }: DiscordSettings) {
    this.token = token.replace(/^Bot\s+/i, "");
    this.#rest = new REST({
      api: apiRoot?.replace(/(\/v\d+)?\/*$/, "") ?? DefaultRestOptions.api,
      retries: 0,
      timeout: TIMEOUT_MS,
      rejectOnRateLimit: () => true,
      makeRequest,
    });
  }

  async call<Body>(method: `${RequestMethod}`, route: RouteLike, data: RequestData = {}): Promise<ApiResult<Body>> {
    // The library's own timeout covers neither its queue nor the response's body.
    const deadline = new AbortController();
    const abort = (): void => deadline.abort();
    const timer = setTimeout(abort, TIMEOUT_MS);
    data.signal?.addEventListener("abort", abort);
    if (data.signal?.aborted) abort();
    try {
      // It forgets the token after a 401, which would hide the cause from every later call.
      this.#rest.setToken(this.token);
      const request = { ...data, fullRoute: route, method: method as RequestMethod, signal: deadline.signal };
      return { ok: true, body: ((await this.#rest.request(request)) ?? {}) as Body };
    } catch (error) {
      return failureOf(error);
    } finally {
      clearTimeout(timer);
      data.signal?.removeEventListener("abort", abort);
    }
  }

  readonly read: ApiRead = (route, query) => this.call("GET", route, { query: new URLSearchParams(query) });

  /** Reads that wait out short rate limits, for catching up, which no outbox paces. They end when `signal` aborts. */
  readWithRetry(signal: AbortSignal): ApiRead {
    return async <Body>(route: RouteLike, query?: Query) => {
      for (const giveUpAt = Date.now() + MAX_WAIT_MS; ; ) {
        const answer = await this.call<Body>("GET", route, { query: new URLSearchParams(query), signal });
        if (answer.ok || answer.retryAfterMs === undefined || signal.aborted) return answer;
        if (Date.now() + answer.retryAfterMs > giveUpAt) return answer;
        await sleep(answer.retryAfterMs, signal);
      }
    };
  }
}
