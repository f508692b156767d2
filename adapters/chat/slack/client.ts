import { type Logger, LogLevel, WebClient, type WebClientOptions } from "@slack/web-api";
import type { SlackSettings } from "./platform.ts";

export const TIMEOUT_MS = 10_000;

const ignore = (): void => undefined;

/** The libraries would log message bodies and socket tickets. */
export const silentLogger: Logger = {
  debug: ignore,
  info: ignore,
  warn: ignore,
  error: ignore,
  setLevel: ignore,
  setName: ignore,
  getLevel: () => LogLevel.ERROR,
};

/** One try with a timeout, cut short by `stopped`. A new object each time, since the libraries write into it. */
export function clientOptions(settings: SlackSettings, stopped?: AbortSignal): WebClientOptions {
  return {
    slackApiUrl: settings.apiRoot ?? "https://slack.com/api/",
    logger: silentLogger,
    retryConfig: { retries: 0 },
    rejectRateLimitedCalls: true,
    fetch: (url, init) => {
      // Not `AbortSignal.timeout`: inside `AbortSignal.any`, Node 20 may collect it before it fires.
      const timeout = new AbortController();
      setTimeout(() => timeout.abort(), TIMEOUT_MS).unref();
      return fetch(url, { ...init, signal: stopped ? AbortSignal.any([timeout.signal, stopped]) : timeout.signal });
    },
  };
}

export function botClient(settings: SlackSettings, stopped?: AbortSignal): WebClient {
  return new WebClient(settings.botToken, clientOptions(settings, stopped));
}
