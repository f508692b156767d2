import { Api, type RawApi } from "grammy";
import { failureOf, type TelegramFailure } from "./errors.ts";
import type { TelegramSettings } from "./platform.ts";

export type ApiResult<Result> = { readonly ok: true; readonly result: Result } | TelegramFailure;

/** Makes one Bot API call, and never throws. */
export type ApiCall = <Method extends keyof RawApi>(
  method: Method,
  payload: Parameters<RawApi[Method]>[0] extends infer Payload extends object ? Payload : object,
  signal?: AbortSignal,
) => Promise<ApiResult<Awaited<ReturnType<RawApi[Method]>>>>;

export function createApiCall({ token, apiRoot }: TelegramSettings, timeoutSeconds = 15): ApiCall {
  const { raw } = new Api(token, { timeoutSeconds, ...(apiRoot ? { apiRoot } : {}) });
  return async (method, payload, signal) => {
    // grammY gives the methods that take no parameters no payload argument either.
    const parameters = Object.keys(payload).length > 0 ? [payload, signal] : [signal];
    try {
      return { ok: true, result: await Reflect.apply(raw[method], raw, parameters) };
    } catch (error) {
      return failureOf(error, token);
    }
  };
}
